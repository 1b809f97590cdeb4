"""Joining: by a code, an invite or an address, or by looking on the local network."""

import re

from msgspec.structs import replace

from p2p_chicago.app.connect import connect, hidden_like, stored_ways
from p2p_chicago.app.requests import JoinRequest, MeetRequest, PlayRequest, Request, ResumeRequest
from p2p_chicago.app.routes import choose_routes, ways_again
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.net.guest.dialer import check_dialling
from p2p_chicago.net.guest.join_target import parse_target, read_line
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.net.servers.code import complete_code
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.sockets.lan_discovery import find_tables
from p2p_chicago.session.events import Player, SessionResult
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.history import find_game
from p2p_chicago.text import Text

#: How long to look for hosts on the local network. Multicast DNS asks again after one second, so a host is
#: found even if the first query is lost.
LOOKING_SECONDS = 2.5


class NoTable(ChicagoError):
    """No host is announcing a game on the local network."""


async def join(request: JoinRequest, home: Home, player: Player) -> SessionResult:
    return await connect(SessionSetup(request.player, home, player), routes_to_join(request, home))


def join_instead(request: Request, home: Home, game: str | None, pasted: str) -> JoinRequest:
    """The request to join by the code or invite `pasted`, for a player who was waiting for a friend.

    It keeps the proxy and the relay-only setting that hid their IP address.
    """
    flags = RouteOptions() if isinstance(request, PlayRequest) else request.routes
    line = routes_in(pasted)
    before = flags
    if isinstance(request, MeetRequest | ResumeRequest):
        games = request.friend.games if isinstance(request, MeetRequest) else find_game(home, game or "")
        key = (
            request.friend.key
            if isinstance(request, MeetRequest)
            else games[0].summary.opponent_key
            if games
            else ""
        )
        before = ways_again(flags, home.settings(), stored_ways(home, key, games))[0]
    routes = replace(hidden_like(before, line), mailbox=line.mailbox or flags.mailbox)
    return JoinRequest(player=request.player, routes=routes)


def routes_to_join(request: JoinRequest, home: Home) -> RouteOptions:
    """The network options for joining. Raises `BadInput` if they are misspelt or contradict each other."""
    routes = choose_routes(request.routes, home.settings())
    check_dialling(routes)
    return routes


def routes_in(pasted: str) -> RouteOptions:
    """The code, invite or address in the text that a friend sent, and any server that the text names.

    Raises `BadInput`, and sends nothing.
    """
    return read_line(pasted)


def code_in(line: str) -> str | None:
    """`line` if it holds a code or an invite, or else None. Raises `BadInput` for a mistyped code."""
    try:
        return None if isinstance(parse_target(routes_in(line).address or ""), Address) else line
    except BadInput:
        if re.match(r"\s*(chicago join |\d+(-[^\W\d]+){2})", line):
            raise
        return None


def complete_address(line: str) -> list[str]:
    """The completions of a half-typed code. An invite or an address has none."""
    return complete_code(line)


async def look_for_tables(home: Home, proxy: str | None = None) -> list[tuple[str, str]]:
    """The name and address of each host on the local network. Raises `NoTable` if there is none."""
    if choose_routes(RouteOptions(proxy=proxy), home.settings()).proxy:
        raise BadInput(
            Text("Looking on the local network would go round the proxy. Give an address or an invite.")
        )
    tables = [(table.name, table.address) for table in await find_tables(LOOKING_SECONDS)]
    if not tables:
        raise NoTable(
            Text('No table was found. Ask for a code, or have the host switch on "Local network" (--lan).')
        )
    return tables
