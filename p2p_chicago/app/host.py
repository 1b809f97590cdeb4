"""Hosting: open the routes, show the invite, and play whoever takes the seat."""

import msgspec

from p2p_chicago.app.requests import HostRequest
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.net.listener import ListenOptions, check_listen_options, open_listener
from p2p_chicago.session.events import Listening, OfferedRoute, Player, SessionResult
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.home import Home


async def host(request: HostRequest, home: Home, player: Player) -> SessionResult:
    return await listen(SessionSetup(request.player, home, player, request.ruleset), _options(request))


def check_routes(request: HostRequest) -> None:
    """Raise `BadInput` for routes that are misspelt or at odds, without opening anything."""
    check_listen_options(_options(request))


async def listen(setup: SessionSetup, options: ListenOptions) -> SessionResult:
    async with open_listener(setup.local_peer(), options) as listener:
        routes = tuple(OfferedRoute(address, reach) for address, reach in listener.routes)

        def announce() -> None:
            setup.player.notify(
                Listening(listener.port, listener.invite, routes, listener.advice, listener.code)
            )

        if not (setup.friend and options.relays):  # who is found at a relay needs no line
            announce()
        listener.on_new_code = announce
        return await setup.run(listener, ResumeInfo("host", msgspec.to_builtins(listener.options)))


def _options(request: HostRequest) -> ListenOptions:
    return ListenOptions(bind=request.bind, **request.routes.route_values())
