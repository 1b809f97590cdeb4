"""Reaching an opponent in the role and by the routes of an earlier meeting, as `resume` and `meet` do."""

from typing import TypeVar

import msgspec
from msgspec.structs import replace

from p2p_chicago.app.host import listen
from p2p_chicago.app.join import dial, dial_options, direct_policy, proxy_for
from p2p_chicago.app.requests import JoinRequest, RouteChanges
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.errors import BadInput
from p2p_chicago.net.dialer import DialOptions
from p2p_chicago.net.listener import ListenOptions
from p2p_chicago.session.events import SessionResult
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.home import Home
from p2p_chicago.text import Text

Options = TypeVar("Options", ListenOptions, DialOptions)


def stored_routes(info: ResumeInfo | None, changes: RouteChanges, home: Home) -> ListenOptions | DialOptions:
    """With nothing stored and no address given, we host."""
    before = info.options if info else {}
    proxy = before.get("proxy") if info and changes.proxy is None else proxy_for(home, changes.proxy)
    direct = False if changes.direct is None and before.get("direct") == "never" else changes.direct
    if changes.address is not None:
        joining = JoinRequest(
            address=changes.address, proxy=proxy or "", mailbox=before.get("mailbox"), direct=direct
        )
        return dial_options(joining, home)
    if info and info.command == "join":
        return replace(_read(info, DialOptions), proxy=proxy, direct=direct_policy(home, direct))
    given = {"bind": changes.bind, "port": changes.port, "direct": changes.direct}
    return replace(
        _read(info, ListenOptions) if info else ListenOptions(),
        proxy=proxy,
        **{name: value for name, value in given.items() if value is not None},
    )


async def listen_or_dial(setup: SessionSetup, options: ListenOptions | DialOptions) -> SessionResult:
    return await (listen(setup, options) if isinstance(options, ListenOptions) else dial(setup, options))


def _read(info: ResumeInfo, kind: type[Options]) -> Options:
    try:
        return msgspec.convert(info.options, kind)
    except msgspec.ValidationError:
        raise BadInput(
            Text("The route saved with this game is damaged. Host or join again: it will be offered.")
        ) from None
