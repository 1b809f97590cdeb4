"""Choosing the routes from the flags, the settings and an earlier meeting; and storing them."""

from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from p2p_chicago.errors import BadInput
from p2p_chicago.net.routes.options import ROUTE_SETTINGS, Routes
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.settings import Settings
from p2p_chicago.text import Text


def choose_routes(
    flags: Routes, settings: Settings, stored: Routes | None = None, *, can_ask: bool = False
) -> Routes:
    """A flag outranks everything. Next come the settings that guard privacy, then the routes `stored` from
    the last meeting, which the opponent counts on, and last the other settings.

    `internet` stays open only for a host who is to be asked where their friend is. That takes a person
    whom we `can_ask`, and who has named no route. Only then does their remembered answer count.
    """
    given, routes = _said(flags), settings.routes()
    if stored:
        routes = _with_privacy(replace(stored, internet=None) if flags.address else stored, settings)
    elif flags.address is not None:
        routes = _with_privacy(Routes(), settings)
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
    insists = flags.relay_only or (stored is not None and stored.relay_only)
    return replace(routes, direct_if_no_relay=routes.relay_only and not insists)


def choose_again(flags: Routes, settings: Settings, before: list[Routes]) -> list[Routes]:
    """For each way by which we met `before`. What hid our address on one of them hides it on all."""
    if flags.address:
        before = before[-1:]
    if flags.proxy is None:
        proxies = (settings.proxy, *(routes.proxy for routes in before))
        flags = replace(flags, proxy=next(filter(None, proxies), None))
    if flags.direct is None and any(routes.relay_only for routes in before):
        flags = replace(flags, direct=False)
    return list(dict.fromkeys(choose_routes(flags, settings, routes) for routes in before))


def to_store(routes: Routes) -> ResumeInfo:
    """In the form that every release since 1.0.0 has written."""
    if routes.address is None:
        options = {name: getattr(routes, name) for name in (*ROUTE_SETTINGS, "bind", "token")}
        switches = {"lan": bool(routes.lan), "upnp": bool(routes.upnp), "direct": not routes.relay_only}
        return ResumeInfo("host", options | switches | {"port": routes.local_port})
    direct = "if no relay" if routes.direct_if_no_relay else "never" if routes.relay_only else "always"
    options = {"address": routes.address, "proxy": routes.proxy or None, "mailbox": routes.mailbox or None}
    return ResumeInfo("join", options | {"internet": bool(routes.internet), "direct": direct})


def from_store(info: ResumeInfo | None) -> Routes:
    """With nothing stored, we listen."""
    if info is None:
        return Routes()
    options = dict(info.options)
    if info.command == "join":
        # "if no relay" came from a setting, which is read afresh.
        options["direct"] = options.get("direct") != "never"
        options["address"] = options.get("address") or ""
    elif not options.get("advertise"):  # A forwarded port cannot give way to another.
        options["last_port"] = options.pop("port", None)
    try:
        return msgspec.convert(options, Routes)
    except msgspec.ValidationError:
        raise BadInput(
            Text("The route saved with this game is damaged. Host or join again: it will be offered.")
        ) from None


def _with_privacy(routes: Routes, settings: Settings) -> Routes:
    return replace(
        routes,
        proxy=settings.proxy or routes.proxy,
        mailbox=settings.mailbox or routes.mailbox,
        direct=routes.direct if settings.direct else False,
    )


def _said(flags: Routes) -> dict[str, Any]:
    return {name: value for name, value in asdict(flags).items() if value != getattr(Routes(), name)}
