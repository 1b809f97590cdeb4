"""Choosing the routes from the flags, the settings and earlier meetings; and storing them.

A `RouteOptions` is one way to a friend: it listens, or it dials. A flag outranks everything. Next come the
settings that guard privacy, then what was stored at the last meeting, which the friend counts on, and last
the other settings. To meet again we take the last meeting's way, and with it our latest way in the other
role. So two friends still find each other when one has gone back to a backup from before they swapped who
hosts.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from p2p_chicago.errors import BadInput
from p2p_chicago.net.route_options import ROUTE_SETTINGS, RouteOptions
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.settings import Settings
from p2p_chicago.text import Text


def choose_routes(
    flags: RouteOptions, settings: Settings, stored: RouteOptions | None = None, *, can_ask: bool = False
) -> RouteOptions:
    """Combine the flags, the settings and the `stored` way into one way to a friend.

    `internet` is left as the settings have it, which may be undecided, only for a host whom we `can_ask`
    where their friend is, and who has named no route.
    """
    given = _said(flags)
    routes = settings.routes()
    if stored:
        routes = _with_privacy(replace(stored, internet=None) if flags.address else stored, settings)
    elif flags.address is not None:
        routes = _with_privacy(RouteOptions(), settings)
    elif flags.mailbox:
        routes = replace(routes, internet=True)
    elif not (can_ask and given.keys() <= {"port"}):
        routes = replace(routes, internet=False)
    routes = replace(routes, **given)
    if stored:  # The player did not ask for these today, so they are dropped rather than refused.
        if routes.proxy and not stored.proxy:
            routes = replace(routes, lan=False, upnp=False, bind=flags.bind)
        if routes.relay_only:
            routes = replace(routes, lan=False, upnp=False, advertise=None)
    return routes


def ways_again(flags: RouteOptions, settings: Settings, stored: Iterable[ResumeInfo]) -> list[RouteOptions]:
    """The one or two ways by which to meet a friend again. `stored` has the latest first."""
    latest, *earlier = _readable(stored) or [RouteOptions(relay=settings.relay)]
    if flags.internet or flags.relay:  # These flags name a meeting place, so no stored address is dialled.
        latest = replace(latest, address=None, internet=None, relay=None)
    way = choose_routes(flags, settings, latest)
    for other in earlier if flags.address is None and not way.relay_only else ():
        # An address that we once hid, or reached only by a proxy, is not used in the open.
        if _dials(other) != _dials(way) and _privacy(other) == _privacy(latest):
            return [
                way,
                choose_routes(_privacy_flags(flags), settings, replace(other, lan=False, upnp=False)),
            ]
    return [way]


def to_store(routes: RouteOptions, settings: Settings) -> ResumeInfo:
    """What to store of a way.

    A guest's `direct` is stored only if a flag set it: the setting is read anew.
    """
    if routes.address is None:
        options = {name: getattr(routes, name) for name in (*ROUTE_SETTINGS, "bind")}
        switches = {"lan": bool(routes.lan), "upnp": bool(routes.upnp), "direct": not routes.relay_only}
        return ResumeInfo("host", options | switches | {"port": routes.local_port})
    direct = "never" if routes.relay_only and settings.direct else "always"
    options = {"address": routes.address, "proxy": routes.proxy or None, "mailbox": routes.mailbox or None}
    return ResumeInfo("join", options | {"internet": bool(routes.internet), "direct": direct})


def from_store(info: ResumeInfo) -> RouteOptions:
    options = dict(info.options)
    if info.command == "join":
        options["direct"] = options.get("direct") != "never"
        options["address"] = options.get("address") or ""
    elif not options.get("advertise"):  # A forwarded port cannot give way to another.
        options["last_port"] = options.pop("port", None)
    try:
        return msgspec.convert(options, RouteOptions)
    except msgspec.ValidationError:
        raise BadInput(
            Text("The route saved with this game is damaged. Host or join again: it will be offered.")
        ) from None


def _readable(stored: Iterable[ResumeInfo]) -> list[RouteOptions]:
    """The stored ways that can be read. A damaged one is an error only if there is no other."""
    infos = list(stored)
    readable = []
    for info in infos:
        with suppress(BadInput):
            readable.append(from_store(info))
    return readable or [from_store(info) for info in infos]


def _dials(routes: RouteOptions) -> bool:
    return routes.address is not None


def _privacy(routes: RouteOptions) -> tuple[str | None, bool]:
    return routes.proxy or None, routes.relay_only


def _privacy_flags(flags: RouteOptions) -> RouteOptions:
    return RouteOptions(proxy=flags.proxy, mailbox=flags.mailbox, direct=flags.direct)


def _with_privacy(routes: RouteOptions, settings: Settings) -> RouteOptions:
    return replace(
        routes,
        proxy=settings.proxy or routes.proxy,
        mailbox=settings.mailbox or routes.mailbox,
        direct=routes.direct if settings.direct else False,
    )


def _said(flags: RouteOptions) -> dict[str, Any]:
    return {name: value for name, value in asdict(flags).items() if value != getattr(RouteOptions(), name)}
