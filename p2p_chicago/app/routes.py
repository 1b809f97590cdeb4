"""Choosing how to connect to a friend, from flags, settings and earlier meetings; and storing the choice.

A `RouteOptions` is one "way" to a friend: we listen (as host) or dial (as guest). A flag outranks everything.
Next come the settings that guard privacy, then the options stored at the last meeting, which the friend
expects, and last the other settings. To meet again, we use the last meeting's way together with our latest
way in the other role. So two friends still find each other if they have swapped who hosts, and one has since
restored a backup from before the swap.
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
    """Combine the flags, the settings and the options `stored` at the last meeting.

    `can_ask` means that a host can be asked whether their friend is on another network. If so, and no flag
    but the port is given, `internet` keeps its value from the settings, which may be None for undecided.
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
    # Stored options that clash with a proxy or with relay-only are dropped without an error, since the player
    # did not type them today.
    if stored:
        if routes.proxy and not stored.proxy:
            routes = replace(routes, lan=False, upnp=False, bind=flags.bind)
        if routes.relay_only:
            routes = replace(routes, lan=False, upnp=False, advertise=None)
    return routes


def ways_again(flags: RouteOptions, settings: Settings, stored: Iterable[ResumeInfo]) -> list[RouteOptions]:
    """The options for meeting a friend again: one set, or two to both listen and dial.

    `stored` has the latest first.
    """
    latest, *earlier = _readable(stored) or [RouteOptions(relay=settings.relay)]
    # With these flags we meet at a relay, so the stored address is not dialled.
    if flags.internet or flags.relay:
        latest = replace(latest, address=None, internet=None, relay=None)
    way = choose_routes(flags, settings, latest)
    for other in earlier if flags.address is None and not way.relay_only else ():
        # The other role's options are used only if they hid our IP address as the latest ones did, with the
        # same proxy and relay-only setting.
        if _dials(other) != _dials(way) and _privacy(other) == _privacy(latest):
            return [
                way,
                choose_routes(_privacy_flags(flags), settings, replace(other, lan=False, upnp=False)),
            ]
    return [way]


def to_store(routes: RouteOptions, settings: Settings) -> ResumeInfo:
    """The network options to store for the next meeting.

    For a guest, relay-only is stored only if a flag asked for it, since the settings are read again next
    time.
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
    # The stored port is only a preference, unless it was advertised: a router may forward that very port.
    elif not options.get("advertise"):
        options["last_port"] = options.pop("port", None)
    try:
        return msgspec.convert(options, RouteOptions)
    except msgspec.ValidationError:
        raise BadInput(
            Text("The route saved with this game is damaged. Host or join again: it will be offered.")
        ) from None


def _readable(stored: Iterable[ResumeInfo]) -> list[RouteOptions]:
    """The stored options that can be read. A damaged set raises `BadInput` only if no set is readable."""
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
