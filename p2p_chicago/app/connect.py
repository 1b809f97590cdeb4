"""Running a session over the chosen routes: by listening, by dialling, or both."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from p2p_chicago.app.either_way import EitherWay, Way
from p2p_chicago.app.routes import choose_again, from_store, to_store
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.log import log
from p2p_chicago.net.dialer import open_dialer
from p2p_chicago.net.listener import open_listener, relays_of
from p2p_chicago.net.routes.options import Routes
from p2p_chicago.net.tasks import background
from p2p_chicago.session.events import Listening, OfferedRoute, SessionResult
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.home import Home


async def connect(setup: SessionSetup, *choices: Routes) -> SessionResult:
    """By each of the `choices` that can be opened, of which there must be one."""
    ways: list[Way] = []
    errors: list[ChicagoError] = []
    async with AsyncExitStack() as stack:
        for routes in choices:
            first_listener = all(way.dials for way in ways)
            opening = (
                _listen(setup, routes, first_listener) if routes.address is None else _dial(setup, routes)
            )
            try:
                ways.append(await stack.enter_async_context(opening))
            except ChicagoError as error:
                log("route", "not opened:", error.text.template)
                errors.append(error)
        if not ways:
            raise errors[0]
        if len(ways) == 1:
            return await setup.run(ways[0].connector, ways[0].info)
        either = EitherWay(ways, await stack.enter_async_context(background()))
        return await setup.run(either, ways[0].info, either.latest_way)


async def connect_again(setup: SessionSetup, flags: Routes, *stored: ResumeInfo | None) -> SessionResult:
    """`stored` are the ways of the last meeting and of the game to resume, as far as there are any.

    Both friends hold the first, with opposite roles. One whose release is 1.1.0 resumes by the second alone.
    """
    return await connect(setup, *routes_again(flags, setup.home, *stored))


def routes_again(flags: Routes, home: Home, *stored: ResumeInfo | None) -> list[Routes]:
    before = _readable([info for info in stored if info]) or [Routes()]
    return choose_again(flags, home.settings(), before)


def _readable(stored: list[ResumeInfo]) -> list[Routes]:
    """A damaged one is an error only if there is no other."""
    readable = []
    for info in stored:
        with suppress(BadInput):
            readable.append(from_store(info))
    return readable or [from_store(info) for info in stored]


@asynccontextmanager
async def _listen(setup: SessionSetup, routes: Routes, announced: bool) -> AsyncIterator[Way]:
    async with open_listener(setup.local_peer(), routes) as listener:
        offered = tuple(OfferedRoute(address, reach) for address, reach in listener.offered)

        def announce() -> None:
            event = Listening(
                listener.port, listener.invite, offered, listener.advice, listener.code, listener.own_mailbox
            )
            setup.player.notify(event)

        # A friend finds us at the relay by the token that we share, so there is no invite to send.
        if announced and not (setup.friend and relays_of(routes)):
            announce()
        listener.on_new_code = announce
        yield Way(listener, to_store(listener.routes))


@asynccontextmanager
async def _dial(setup: SessionSetup, routes: Routes) -> AsyncIterator[Way]:
    async with open_dialer(setup.local_peer(), routes) as dialer:
        yield Way(dialer, to_store(dialer.routes))
