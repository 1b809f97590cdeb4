"""Joining: by a code, an invite or an address, or by looking on the local network."""

from contextlib import suppress

import msgspec

from p2p_chicago.app.requests import HostRequest, JoinRequest, Request
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.net.address import Address
from p2p_chicago.net.dialer import DialOptions, DirectPolicy, check_dial_options, open_dialer
from p2p_chicago.net.routes.code import complete_code
from p2p_chicago.net.routes.lan import find_tables
from p2p_chicago.net.target import parse_target, read_address
from p2p_chicago.session.events import Player, SessionResult
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.home import Home
from p2p_chicago.text import Text

LOOKING_SECONDS = 2.5


class NoTable(ChicagoError):
    """Nobody announces one on the local network."""


async def join(request: JoinRequest, home: Home, player: Player) -> SessionResult:
    return await dial(SessionSetup(request.player, home, player), dial_options(request, home))


def join_instead(request: Request, address: str) -> JoinRequest:
    """For a player who was waiting by `request`. What hid their address still does."""
    routes = request.routes if isinstance(request, HostRequest) else request
    proxy, direct = getattr(routes, "proxy", None), getattr(routes, "direct", None)
    return JoinRequest(
        player=request.player,
        address=address,
        proxy=proxy,
        mailbox=getattr(routes, "mailbox", None),
        direct=False if direct is False else None,
    )


def dial_options(request: JoinRequest, home: Home) -> DialOptions:
    """Raises `BadInput` for options that are misspelt or at odds, and sends nothing."""
    mailbox = (home.settings().mailbox if request.mailbox is None else request.mailbox) or None
    options = DialOptions(
        request.address, proxy_for(home, request.proxy), mailbox, direct=direct_policy(home, request.direct)
    )
    check_dial_options(options)
    return options


async def dial(setup: SessionSetup, options: DialOptions) -> SessionResult:
    async with open_dialer(setup.local_peer(), options) as dialer:
        return await setup.run(dialer, ResumeInfo("join", msgspec.to_builtins(dialer.options)))


def address_in(pasted: str) -> str:
    """Raises `BadInput`, and sends nothing."""
    return read_address([pasted])


def code_in(line: str) -> str | None:
    """The code or the invite in a typed line, if it holds one. Nothing is sent."""
    with suppress(BadInput):
        if not isinstance(target := parse_target(line), Address):
            return target.encode()
    return None


def complete_address(line: str) -> list[str]:
    """Only the words of a code can be completed."""
    return complete_code(line)


def proxy_for(home: Home, given: str | None) -> str | None:
    return (home.settings().proxy if given is None else given) or None


def direct_policy(home: Home, given: bool | None) -> DirectPolicy:
    """The setting is first of all about hosting, so it does not forbid a table that has no relay."""
    if given is None:
        return "always" if home.settings().direct else "if no relay"
    return "always" if given else "never"


async def look_for_tables(home: Home, proxy: str | None = None) -> list[tuple[str, str]]:
    """The name and address of each table on the local network: at least one."""
    if proxy_for(home, proxy):
        raise BadInput(
            Text("Looking on the local network would go round the proxy. Give an address or an invite.")
        )
    tables = [(table.name, table.address) for table in await find_tables(LOOKING_SECONDS)]
    if not tables:
        raise NoTable(Text("No table was found. The host must add --lan, or give you their code or invite."))
    return tables
