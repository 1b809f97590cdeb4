"""Joining: by an invite or an address, or by looking on the local network."""

import msgspec

from p2p_chicago.app.requests import JoinRequest
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.net.dialer import DialOptions, open_dialer, read_address
from p2p_chicago.net.routes.lan import find_tables
from p2p_chicago.session.events import Player, SessionResult
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.journal import ResumeInfo
from p2p_chicago.text import Text

LOOKING_SECONDS = 2.5


async def join(request: JoinRequest, home: Home, player: Player) -> SessionResult:
    options = DialOptions(request.address, proxy_for(home, request.proxy))
    return await dial(SessionSetup(request.player, home, player), options)


async def dial(setup: SessionSetup, options: DialOptions) -> SessionResult:
    async with open_dialer(setup.local_peer(), options) as dialer:
        return await setup.run(dialer, ResumeInfo("join", msgspec.to_builtins(options)))


def address_in(pasted: str) -> str:
    """Raises `BadInput`, and sends nothing."""
    return read_address([pasted])


def proxy_for(home: Home, given: str | None) -> str | None:
    return (home.settings().proxy if given is None else given) or None


async def look_for_tables(home: Home, proxy: str | None = None) -> list[tuple[str, str]]:
    """The name and address of each table on the local network: at least one."""
    if proxy_for(home, proxy):
        raise BadInput(
            Text("Looking on the local network would go round the proxy. Give an address or an invite.")
        )
    tables = [(table.name, table.address) for table in await find_tables(LOOKING_SECONDS)]
    if not tables:
        raise ChicagoError(Text("No table was found. The host must add --lan, or send you their invite."))
    return tables
