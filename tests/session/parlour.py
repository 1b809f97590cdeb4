"""Sittings on memory streams, with players whom a test moves by hand."""

import math
from pathlib import Path

import trio
from msgspec.structs import replace

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.encoding import encode
from p2p_chicago.fairplay.records import SEATS
from p2p_chicago.net.link import Link
from p2p_chicago.session.events import Leave
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import Ping, read_message
from p2p_chicago.session.past import past_games
from p2p_chicago.session.sitting import sit
from p2p_chicago.session.terms import Terms
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.journal import Way
from p2p_chicago.text import Text
from tests.pair import IDENTITIES, NAMES
from tests.simulation.disk import ForgetfulDisk, Platter
from tests.simulation.network import PEERS, GuestDoor, HostDoor, Network


async def settle(seconds=2):
    """On virtual time, this returns once nothing is left to happen."""
    await trio.sleep(seconds)


class Puppet:
    """Makes `moves` moves, then thinks until it is given more."""

    def __init__(self, moves=math.inf, says=lambda question: True):
        self.moves, self.says = moves, says
        self.events, self.questions = [], []
        self.thinking = None
        #: The sitting's `Outcome`, or its error.
        self.result = None
        self._wishes, self._requests = trio.open_memory_channel(math.inf)

    def saw(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def asks(self, request):
        self._wishes.send_nowait(request)

    def notify(self, event):
        self.events.append(event)

    async def choose(self, view):
        self.thinking = view
        try:
            while self.moves <= 0:  # noqa: ASYNC110
                await trio.sleep(0.5)
        finally:
            self.thinking = None
        self.moves -= 1
        return view.legal_moves()[0]

    async def confirm(self, question):
        self.questions.append(question)
        return self.says(question)

    async def request(self):
        return await self._requests.receive()


class Parlour:
    """Léa's home is `host` and Tom's is `guest`, whoever listens."""

    def __init__(self, nursery):
        self._nursery, self.network = nursery, Network(dict(PEERS))
        self.homes = {who: Home(Path("/simulated"), ForgetfulDisk(Platter())) for who in SEATS}
        self.doors = {}

    def games(self, who):
        return past_games(self.homes[who])

    def seat(self, who, puppet=None, resume=False, hosting=None, **changes):
        puppet, hosting = puppet or Puppet(), who == "host" if hosting is None else hosting
        self.network.peers["host" if hosting else "guest"] = PEERS[who]
        terms = Terms(
            self.homes[who], IDENTITIES[who], NAMES[who], Way("host" if hosting else "join", {}), hosting
        )
        match = Match.resume(self.games(who)[0].journal, IDENTITIES[who]) if resume else None
        door = self.doors[who] = (HostDoor if hosting else GuestDoor)(self.network)

        async def run():
            try:
                puppet.result = await sit(replace(terms, **changes), door, puppet, match)
            except ChicagoError as error:
                puppet.result = error
            if hosting:
                self.network.listener = None

        self._nursery.start_soon(run)
        return puppet

    async def both(self, moves=math.inf, **options):
        puppets = [self.seat(who, Puppet(moves), **options) for who in SEATS]
        await settle()
        return puppets

    async def leave(self, *puppets):
        for puppet in puppets:
            puppet.asks(Leave())
        await settle()

    def by_hand(self):
        """A guest that is no program of ours."""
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
