"""Sessions on memory streams, with players whom a test moves by hand."""

import math
from pathlib import Path

import trio
from msgspec.structs import replace

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.encoding import encode
from p2p_chicago.fairplay.records import SEATS
from p2p_chicago.net.link.link import Link
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.events import Began, Leave, Notice
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import Answer, Greeting, Ping, Proposal, read_message
from p2p_chicago.session.session import run_session
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.history import past_games
from p2p_chicago.text import Text
from tests.pair import IDENTITIES, NAMES, Pair
from tests.player import FakePlayer
from tests.simulation.disk import DiskContents, ForgetfulDisk
from tests.simulation.network import PEERS, Dialer, Listener, Network
from tests.stored import store

NO_GAMES = Greeting((), named=False)


async def settle(seconds=2):
    """On virtual time, this returns once nothing is left to happen."""
    await trio.sleep(seconds)


def notices(player):
    return " ".join(str(notice.text) for notice in player.saw(Notice))


def no(question):
    return False


def on_the_board(player):
    return player.saw(Began)[-1].game


def unfinished(harness, seed=0):
    """A game on both disks, in which it is Léa's move."""
    pair = Pair(seed).play(lambda pair: len(pair.entries) > 9 and pair.ledger.turn == ("host", "decide"))
    for who in SEATS:
        harness.store(pair, who)
    return pair


class ScriptedPlayer(FakePlayer):
    """Makes `moves` moves, then thinks until it is given more."""

    def __init__(self, moves=math.inf, says=lambda question: True):
        super().__init__()
        self.moves = moves
        self.says = says
        self.questions = []
        self.thinking = None
        #: The session's `SessionResult`, or its error.
        self.result = None

    async def choose(self, view):
        self.thinking = view
        try:
            while self.moves <= 0:  # noqa: ASYNC110
                await trio.sleep(0.5)
        finally:
            self.thinking = None
        self.moves -= 1
        return await super().choose(view)

    async def confirm(self, question):
        self.questions.append(question)
        answer = self.says(question)
        return await trio.sleep_forever() if answer is None else answer


class Harness:
    """Léa's home is `host` and Tom's is `guest`, whoever listens."""

    def __init__(self, nursery):
        self._nursery, self.network = nursery, Network(dict(PEERS))
        self.homes = {who: Home(Path("/simulated"), ForgetfulDisk(DiskContents())) for who in SEATS}
        self.connectors = {}

    def games(self, who):
        return past_games(self.homes[who])

    def store(self, pair, who="host"):
        """Put that game on a disk, as far as it has got."""
        store(self.homes[who], pair, who)

    def seat(self, who, player=None, resume=False, hosting=None, **changes):
        player, hosting = player or ScriptedPlayer(), who == "host" if hosting is None else hosting
        self.network.peers["host" if hosting else "guest"] = replace(
            PEERS[who], name=changes.get("name", NAMES[who])
        )
        config = SessionConfig(
            self.homes[who],
            IDENTITIES[who],
            NAMES[who],
            ResumeInfo("host" if hosting else "join", {}),
            hosting,
        )
        wanted = [game for game in self.games(who) if resume in (True, game.id)] if resume else []
        match = Match.resume(wanted[0].journal, IDENTITIES[who]) if resume else None
        connector = self.connectors[who] = (Listener if hosting else Dialer)(self.network)

        async def run():
            try:
                player.result = await run_session(replace(config, **changes), connector, player, match)
            except ChicagoError as error:
                player.result = error
            if hosting:
                self.network.listener = None

        self._nursery.start_soon(run)
        return player

    async def both(self, moves=math.inf, **options):
        players = [self.seat(who, ScriptedPlayer(moves), **options) for who in SEATS]
        await settle()
        return players

    async def leave(self, *players):
        for player in players:
            player.asks(Leave())
        await settle()

    def by_hand(self):
        """A guest whose every message a test writes."""
        return RawPeer(Link(self.network.dial(), PEERS["host"], Text("memory")))


class RawPeer:
    def __init__(self, link):
        self.link = link

    async def send(self, *messages):
        for message in messages:
            await self.link.send(message if isinstance(message, bytes) else encode(message))

    async def receive(self):
        while isinstance(message := read_message(await self.link.receive()), Ping):
            pass
        return message

    async def all_received(self):
        """What has come so far. Time is virtual, so nothing is still on its way."""
        messages = []
        with trio.move_on_after(0.1):
            while True:
                messages.append(await self.receive())
        return messages

    async def accept(self):
        """Say yes to the proposal that follows the other side's greeting."""
        while not isinstance(proposal := await self.receive(), Proposal):
            pass
        await self.send(Answer(proposal.nonce, True, "00" * 32, None))
