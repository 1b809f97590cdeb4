"""An evening of two friends, on networks and through mishaps that follow from a seed.

They meet by a code, by crossed codes or by an address, and may call a game off or play a rematch. Meanwhile
laptops sleep and move, servers restart, programs are killed at the result or at a question, and a folder is
restored. After a crash a player does what the docs say: pick the friend's name, or start over if one does not
know the other yet.
"""

from contextlib import suppress

import trio

from p2p_chicago.app.requests import HostRequest, MeetRequest, RouteOptions
from p2p_chicago.errors import ChicagoError
from p2p_chicago.rules import PRESETS
from p2p_chicago.session.events import (
    Began,
    CallOff,
    Cheated,
    Ended,
    Leave,
    Listening,
    Met,
    Rematch,
    TypedCode,
    Updated,
)
from p2p_chicago.storage.friends import known_friends
from p2p_chicago.storage.history import past_games
from tests.simulation.internet.computers import OUTLETS
from tests.simulation.internet.world import Person, run_in_world

LONGEST_RUN = 850
#: After this long with no mishap, whatever is on the screen must work.
SETTLED_SECONDS = 30
MISHAPS = ("sleep", "move", "black_hole", "stall", "reset", "restart")
#: The events and the questions at which a program may be killed.
CRASH_POINTS = (
    "Met",
    "Updated",
    "Ended",
    "CheckPhrase",
    "AdmitKnown",
    "AcceptRules",
    "AgreeToCallOff",
    "NewGame",
)
OPENINGS = ("code",) * 5 + ("crossed codes",) * 2 + ("address", "known address")


class Evening:
    """What the two friends share: their plans, and what has gone wrong so far."""

    def __init__(self, world):
        dice = world.dice
        self.world = world
        self.opening = dice.choice(OPENINGS)
        self.games_wanted = dice.choice([1, 1, 2])
        self.resigns_after = dice.choice([4, 4, 12, 12, 24] + [999] * (self.games_wanted == 1))
        self.rules = dice.choice(list(PRESETS.values()))
        #: The start and the end of each mishap, with its kind.
        self.spells = []
        kind = dice.choice(["bot", "person", "person"])
        self.host, self.guest = self.friends = [Friend(self, name, kind) for name in ("Léa", "Tom")]
        self.resigner = dice.choice(self.friends)
        dice.choice(self.friends).calls_off = kind == "person" and dice.random() < 0.4
        dice.choice(self.friends).restores = True

    @property
    def by_address(self):
        return "address" in self.opening

    @property
    def happened(self):
        return {self.opening, *(kind for _, _, kind in self.spells)}

    def note(self, kind, seconds=0):
        self.spells.append((trio.current_time(), trio.current_time() + seconds, kind))

    def disturbed_since(self, when):
        lossy = any(friend.laptop.loss for friend in self.friends)
        return lossy or any(end > when - SETTLED_SECONDS for _, end, _ in self.spells)

    def know_each_other(self):
        return all(
            any(friend.home.folder.joinpath("friends") == path.parent for path in friend.files)
            for friend in self.friends
        )


class Friend(Person):
    calls_off = restores = False

    def __init__(self, evening, name, kind):
        dice = self._dice = evening.world.dice
        super().__init__(evening.world, name, **_network(dice, by_address=evening.by_address))
        self.kind = kind
        self.yes = evening.by_address and kind == "bot"
        self._evening = evening
        self._crash_points = set(dice.sample(CRASH_POINTS, dice.choice([0, 0, 2, 4])))
        if evening.opening == "address" and dice.random() < 0.4:  # No other opening has this question.
            self._crash_points.add("CheckPhrase")
        self._life = trio.CancelScope()
        self._backup = self._on_the_disk = None
        self._listening = None
        self._closing = False

    @property
    def other(self):
        return next(friend for friend in self._evening.friends if friend is not self)

    @property
    def files(self):
        return self.home.disk.contents.files

    def games(self):
        return [game for game in past_games(self.home) if game.summary.accepted]

    def has_played_enough(self):
        return sum(game.summary.result != "unfinished" for game in self.games()) >= self._evening.games_wanted

    async def spend_the_evening(self):
        evening = self._evening
        while not self.has_played_enough():
            began = trio.current_time()
            with trio.CancelScope() as self._life:
                try:
                    await (self._pick_the_name() if evening.know_each_other() else self._open())
                except ChicagoError as error:
                    assert not [when for when in self.times(Began) if when > began] or "left before" in str(
                        error
                    ), f"{self.name} was put out of a game: {error.text}"
                    assert evening.disturbed_since(began), (
                        f"what was on the screen did not work: {error.text}"
                    )
            self._listening = None
            if self._life.cancel_called:
                self._come_back()
            await trio.sleep(self._dice.uniform(2, 8))
            await trio.sleep_until(max(friend.laptop.stalled_until for friend in evening.friends) + 2)

    async def meet_to_close(self):
        self._crash_points = set()
        self._closing = True
        with suppress(ChicagoError):
            await self._pick_the_name()

    async def _pick_the_name(self):
        await self.run(MeetRequest(player=self.options, friend=known_friends(self.home)[0]))

    async def _open(self):
        evening = self._evening
        if self is evening.host or evening.opening == "crossed codes":
            routes = RouteOptions(internet=not evening.by_address)
            async with trio.open_nursery() as nursery:
                if evening.opening == "crossed codes":
                    nursery.start_soon(self._type_their_code)
                await self.run(HostRequest(player=self.options, routes=routes, ruleset=evening.rules))
                nursery.cancel_scope.cancel()
            return
        await trio.sleep(self._dice.uniform(0, self._dice.choice([1, 10, 70])))
        await self.join(await self._what_they_show())

    async def _what_they_show(self):
        other = self.other
        by_address = self._evening.by_address
        await other.until(lambda: other._listening and (by_address or other._listening.code))
        return f"[{other.laptop.public[0]}]:{other._listening.port}" if by_address else other._listening.code

    async def _type_their_code(self):
        met = len(self.times(Met))
        await self.until(lambda: self._listening)
        while len(self.times(Met)) == met:
            code = await self._what_they_show()
            await trio.sleep(self._dice.uniform(0, self._dice.choice([0.05, 0.5])))
            began = trio.current_time()
            if len(self.times(Met)) == met:
                self.asks(TypedCode(code))
            await trio.sleep(20)
            assert len(self.times(Met)) > met or self._evening.disturbed_since(began), (
                "crossed codes did not meet"
            )

    def _maybe_crash(self, point):
        if point in self._crash_points and (point != "Updated" or self._dice.random() < 0.1):
            self._crash_points.remove(point)
            self._evening.note(f"crash at {point}", 10)
            self._on_the_disk = self.home.disk.contents.copy()
            for connection in self.laptop.connections():
                self._dice.choice([connection.kill, connection.reset])()
            self._life.cancel()

    def _come_back(self):
        """With the files as the crash left them, or else with a backup."""
        restored = self._backup and self._dice.random() < 0.7
        if restored:
            self._evening.note("restored folder", 10)
        self.use_disk((self._backup if restored else self._on_the_disk).copy())

    def notify(self, event):
        if not self._life.cancel_called or self._closing:
            super().notify(event)
            self._maybe_crash(type(event).__name__)

    def react(self, event):
        evening = self._evening
        assert not isinstance(event, Cheated), "an honest player was blamed"
        if isinstance(event, Listening):
            self._listening = event
        elif self._closing:
            pass
        elif isinstance(event, Began):
            self.resigns_after = evening.resigns_after if self is evening.resigner else float("inf")
            self._backup = self.home.disk.contents.copy() if self.restores else None
        elif isinstance(event, Ended):
            self.asks(Leave() if self.has_played_enough() else Rematch())
        elif isinstance(event, Updated):
            super().react(event)

    async def choose(self, view):
        if self._closing:
            await trio.sleep_forever()
        if self.calls_off:
            self.calls_off = False
            self._evening.spells.append((0, 0, "call-off"))
            self.asks(CallOff())
            await trio.sleep(10)
        return await super().choose(view)

    async def confirm(self, question):
        await trio.sleep(self._dice.uniform(0, 1) * (self.kind == "person"))
        self._maybe_crash(type(question).__name__)
        await trio.lowlevel.checkpoint()
        return type(question).__name__ != "AgreeToCallOff" or self._dice.random() < 0.7


def _network(dice, *, by_address):
    outlet = "anything" if by_address else dice.choice(["anything"] * 5 + list(OUTLETS))
    return {
        "outlet": outlet,
        "lag": dice.choice([0.002, 0.01, 0.01, 0.04, 0.15]),
        "loss": dice.choice([0, 0, 0, 0.1]),
        "punchable": dice.choice([(4, 6), (4, 6), (4, 6), (4,), (6,), ()]),
        "open_to": (6,) if by_address else dice.choice([(), (), (), (), (6,)]),
        "forgetful": dice.random() < 0.2,
        # A proxy makes its own sockets, and is on the near side of any tunnel.
        "narrow": dice.random() < 0.2 and outlet != "proxy",
    }


async def _mishaps(evening):
    world = evening.world
    dice = world.dice
    # With no relay, a host who has moved must send a new invite.
    kinds = [kind for kind in MISHAPS if not (kind == "move" and evening.by_address)]
    for _ in range(dice.randrange(5)):
        await trio.sleep(dice.uniform(0, dice.choice([2, 8, 25])))
        kind = dice.choice(kinds)
        seconds = dice.uniform(0, dice.choice([2, 8, 40]))
        evening.note(kind, seconds)
        if kind != "restart":
            await getattr(dice.choice(evening.friends).laptop, kind)(seconds)
            continue
        server = dice.choice(world.mailboxes + world.relays)
        server.stop()
        await trio.sleep(seconds)
        if server in world.mailboxes and dice.random() < 0.5:
            server.forget()
        server.start()


async def _until_one_goes_home(evening):
    """The other then has a minute. If they are cut off just then, they lack the last entries."""

    async def spend(friend):
        await friend.spend_the_evening()
        gone_at.append(trio.current_time())
        nursery.cancel_scope.relative_deadline = 60

    gone_at = []
    with trio.move_on_after(LONGEST_RUN):
        async with trio.open_nursery() as nursery:
            for friend in evening.friends:
                nursery.start_soon(spend, friend)
    notices = [friend.notices for friend in evening.friends]
    assert gone_at, f"the games did not finish: {evening.opening}, {evening.spells}, {notices}"
    assert len(gone_at) == 2 or evening.disturbed_since(gone_at[0]), (
        f"one was left without the result: {notices}"
    )


async def _meet_to_close(evening, games):
    def all_closed():
        return not any(
            game.resumable for friend in evening.friends for game in friend.games() if game.id in games
        )

    with trio.move_on_after(120):
        async with trio.open_nursery() as nursery:
            for friend in evening.friends if not all_closed() else ():
                nursery.start_soon(friend.meet_to_close)
            while not all_closed():  # noqa: ASYNC110
                await trio.sleep(1)
            nursery.cancel_scope.cancel()


async def _play(world):
    evening = Evening(world)
    world.internet.tick = world.dice.choice([0, 1 / 64, 1 / 16])
    if evening.opening == "known address":
        for friend in evening.friends:
            friend.home.remember(friend.other.home.identity().key, friend.other.name)
    async with trio.open_nursery() as weather:
        weather.start_soon(_mishaps, evening)
        await _until_one_goes_home(evening)
    ended = {
        game.id
        for friend in evening.friends
        for game in friend.games()
        if game.summary.result != "unfinished"
    }
    await _meet_to_close(evening, ended)
    hers, his = (
        {game.id: game.journal.data() for game in friend.games() if game.id in ended}
        for friend in evening.friends
    )
    assert hers == his, "the transcripts differ"
    assert len(ended) == evening.games_wanted, "a game was played that nobody asked for"
    return evening


def simulate_internet(seed):
    """Return the `Evening`."""
    return run_in_world(seed, _play)
