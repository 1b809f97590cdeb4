"""Hosting a game: listen for a friend, show the invite, and play whoever joins."""

from p2p_chicago.app.connect import connect
from p2p_chicago.app.requests import HostRequest
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.net.host.listener import check_listening
from p2p_chicago.session.events import Player, SessionResult
from p2p_chicago.storage.data_folder import Home


async def host(request: HostRequest, home: Home, player: Player) -> SessionResult:
    return await connect(SessionSetup(request.player, home, player, request.ruleset), request.routes)


def check_routes(request: HostRequest) -> None:
    """Raise `BadInput` if the network options are misspelt or contradict each other. No port is opened."""
    check_listening(request.routes)
