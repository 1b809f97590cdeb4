"""Hosting: open the routes, show the invite, and play whoever takes the seat."""

from p2p_chicago.app.connect import connect
from p2p_chicago.app.requests import HostRequest
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.net.host.listener import check_listening
from p2p_chicago.session.events import Player, SessionResult
from p2p_chicago.storage.data_folder import Home


async def host(request: HostRequest, home: Home, player: Player) -> SessionResult:
    return await connect(SessionSetup(request.player, home, player, request.ruleset), request.routes)


def check_routes(request: HostRequest) -> None:
    """Raise `BadInput` for routes that are misspelt or at odds, without opening anything."""
    check_listening(request.routes)
