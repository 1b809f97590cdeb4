"""Running a session over the chosen routes: by listening, or by dialling."""

from p2p_chicago.app.routes import to_store
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.net.dialer import open_dialer
from p2p_chicago.net.listener import open_listener, relays_of
from p2p_chicago.net.routes.options import Routes
from p2p_chicago.session.events import Listening, OfferedRoute, SessionResult


async def connect(setup: SessionSetup, routes: Routes) -> SessionResult:
    return await (_listen if routes.address is None else _dial)(setup, routes)


async def _listen(setup: SessionSetup, routes: Routes) -> SessionResult:
    async with open_listener(setup.local_peer(), routes) as listener:
        offered = tuple(OfferedRoute(address, reach) for address, reach in listener.offered)

        def announce() -> None:
            event = Listening(
                listener.port, listener.invite, offered, listener.advice, listener.code, listener.own_mailbox
            )
            setup.player.notify(event)

        # A friend finds us at the relay by the token that we share, so there is no invite to send.
        if not (setup.friend and relays_of(routes)):
            announce()
        listener.on_new_code = announce
        return await setup.run(listener, to_store(listener.routes))


async def _dial(setup: SessionSetup, routes: Routes) -> SessionResult:
    async with open_dialer(setup.local_peer(), routes) as dialer:
        return await setup.run(dialer, to_store(dialer.routes))
