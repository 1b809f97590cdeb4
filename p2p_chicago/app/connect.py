"""Connecting to a friend by listening or dialling, playing, and storing how to reach them next time."""

from collections.abc import Iterable
from contextlib import suppress

import trio
from msgspec.structs import replace

from p2p_chicago.app.routes import choose_routes, to_store, ways_again
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.guest.dialer import check_dialling
from p2p_chicago.net.guest.join_target import read_line
from p2p_chicago.net.host.listener import Listener, relays_of
from p2p_chicago.net.link.link import Link
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.net.switchboard import Switchboard, open_switchboard
from p2p_chicago.net.tasks import background
from p2p_chicago.session.events import Intent, Listening, Notice, OfferedRoute, SessionResult, TypedCode
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.history import PastGame
from p2p_chicago.storage.last_meeting import load_meeting, remember_ways
from p2p_chicago.text import Text


async def connect(setup: SessionSetup, *ways: RouteOptions, fresh: bool = False) -> SessionResult:
    async with (
        open_switchboard(setup.local_peer(), *ways, fresh=fresh) as switchboard,
        background() as nursery,
    ):
        # An invite is shown, unless a known friend can find us at a relay by the secret that we share.
        if switchboard.listener and ways[0].address is None and not (setup.friend and relays_of(ways[0])):
            _keep_announcing(setup, switchboard.listener)
        info = to_store(switchboard.ways[0], setup.home.settings())
        player = _TakingCodes(setup, switchboard, nursery)
        return await setup.run(_Remembering(setup, switchboard), info, player)


def stored_ways(home: Home, key: str, games: Iterable[PastGame]) -> list[ResumeInfo]:
    """How to reach the player `key`: the routes of our last meeting, then those of unfinished `games`."""
    meeting = None
    with suppress(StorageError):  # `_Remembering` reports a damaged file once the friend connects.
        meeting = load_meeting(home, key)
    of_games = (game.journal.readable_meta().resume_info for game in games if game.left_to_do or game.dropped)
    return [*(meeting.ways if meeting else ()), *filter(None, of_games)]


async def connect_again(setup: SessionSetup, flags: RouteOptions, stored: list[ResumeInfo]) -> SessionResult:
    ways = ways_again(flags, setup.home.settings(), stored)
    return await connect(setup, *ways, fresh=flags.address is not None)


def hidden_like(before: RouteOptions, line: RouteOptions) -> RouteOptions:
    """`line`, the routes of a typed code, with the proxy and the relay-only setting of `before`.

    So typing a code while waiting does not reveal an IP address that was being hidden.
    """
    return replace(line, proxy=before.proxy, direct=False if before.relay_only else None)


def _keep_announcing(setup: SessionSetup, listener: Listener) -> None:
    offered = tuple(OfferedRoute(address, reach) for address, reach in listener.offered)

    def announce() -> None:
        setup.player.notify(
            Listening(
                listener.port, listener.invite, offered, listener.advice, listener.code, listener.own_mailbox
            )
        )

    announce()
    listener.on_new_code = announce


class _Remembering:
    """Wraps the switchboard: each time a friend connects, it stores how to reach that friend again."""

    def __init__(self, setup: SessionSetup, switchboard: Switchboard) -> None:
        self._setup = setup
        self._switchboard = switchboard
        self._told = False
        self.free_seat = switchboard.free_seat
        self.stop_looking = switchboard.stop_looking

    async def next_link(self) -> Link:
        link = await self._switchboard.next_link()
        home = self._setup.home
        try:
            if link.peer.key != self._setup.identity.key:
                ways = [to_store(way, home.settings()) for way in self._switchboard.ways]
                remember_ways(home, link.peer.key, ways)
        except StorageError as error:  # The game can go on even if the routes were not stored.
            if not self._told:
                self._setup.player.notify(Notice(error.text, warning=True))
            self._told = True
        return link


class _TakingCodes:
    """Wraps the player, to dial any code that they type while waiting for a friend.

    We keep listening meanwhile, in case the friend types our code.
    """

    def __init__(self, setup: SessionSetup, switchboard: Switchboard, nursery: trio.Nursery) -> None:
        self._setup = setup
        self._switchboard = switchboard
        self._nursery = nursery
        self._calling = trio.CancelScope()
        self.notify = setup.player.notify
        self.choose = setup.player.choose
        self.confirm = setup.player.confirm

    async def next_intent(self) -> Intent:
        while isinstance(intent := await self._setup.player.next_intent(), TypedCode):
            self._calling.cancel()
            self._calling = trio.CancelScope()
            self._nursery.start_soon(self._call, intent.line, self._calling)
        return intent

    async def _call(self, typed: str, scope: trio.CancelScope) -> None:
        listener = self._switchboard.listener
        assert listener, "only an open table takes codes"
        with scope:
            try:
                line = read_line(typed)
                if line.address in (listener.code, listener.invite):
                    raise ChicagoError(Text("That is your own code. Give it to your friend, or type theirs."))
                flags = replace(
                    hidden_like(listener.routes, line), mailbox=line.mailbox or listener.routes.mailbox
                )
                routes = choose_routes(flags, self._setup.home.settings())
                check_dialling(routes)
                await self._switchboard.call(routes)
            except ChicagoError as error:
                self.notify(Notice(error.text, warning=True, until_linked=True))
