"""Two real sessions on virtual time, with crashes, drops, stalls and resignations that follow from a seed."""

import errno
import json
import random
import re
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

import trio
from trio.testing import MockClock

from p2p_chicago.errors import ChicagoError, first_error
from p2p_chicago.fairplay.audit import Audit
from p2p_chicago.fairplay.keys import PublicKey
from p2p_chicago.fairplay.records import SEATS, Entry, Note
from p2p_chicago.net.frames import HEADER_BYTES
from p2p_chicago.rules import PRESETS, STANDARD
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.conversation import Declined
from p2p_chicago.session.events import CarryOn, Cheated, Ended, Leave, Met, Resign, Updated
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import read_message
from p2p_chicago.session.session import run_session
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.history import past_games
from p2p_chicago.storage.home import Home
from tests.pair import IDENTITIES, NAMES
from tests.simulation.disk import DiskContents, ForgetfulDisk
from tests.simulation.network import Dialer, Listener, Network

FOLDER = Path("/simulated")
LONGEST_RUN = 3600
LEFT_AS_WE_CAME = "left before|not let you in"


class Crash(BaseException):
    pass


@dataclass
class Plan:
    seed: int = 0
    ruleset: object = STANDARD
    #: For each seat, the writes, syncs and sends before which its machine dies: each is a number, or a
    #: name such as "remove .secret", which stands for the first such step.
    crashes: dict = field(default_factory=dict)
    #: For each seat that resigns, after how many moves.
    resignations: dict = field(default_factory=dict)
    #: Seconds between one mishap on the link and the next.
    mishaps: list = field(default_factory=list)
    #: The chance that a crash is a power cut, not just a kill.
    power_cuts: float = 0.6
    #: The least and the most seconds for which a crashed machine stays down.
    downtime: tuple = (0, 8)
    #: Whether each crash ruins the journal, so that the opponent's copy takes its place.
    copies: bool = False

    @classmethod
    def from_seed(cls, seed):
        dice = random.Random(seed)
        last_move = dice.choice([2, 6, 20, 75])
        resigners = dice.choice(
            [(), ("host",), ("guest",), SEATS] if last_move == 75 else [SEATS[:1], SEATS[1:], SEATS]
        )
        steps = range(80 + 6 * last_move)
        return cls(
            seed,
            dice.choice(list(PRESETS.values())),
            crashes={seat: set(dice.sample(steps, dice.randrange(5))) for seat in SEATS},
            resignations={seat: last_move - dice.randrange(3) for seat in resigners},
            mishaps=[dice.uniform(0, last_move / 2) for _ in range(dice.randrange(4))],
            copies=dice.random() < 0.3,
        )


class RandomPlayer:
    """Plays at random, so that a move made twice would differ."""

    def __init__(self, dice, plays, resigns_after):
        self.met = False
        self._dice, self._plays, self._resigns_after = dice, plays, resigns_after
        self._send_intent, self._intents = trio.open_memory_channel(8)

    def notify(self, event):
        self.met |= isinstance(event, Met)
        assert not isinstance(event, Cheated), "an honest player was blamed"
        if isinstance(event, Ended):
            self._send_intent.send_nowait(Leave())
        elif isinstance(event, Updated) and len(event.view.history) >= self._resigns_after:
            self._resigns_after = float("inf")
            self._send_intent.send_nowait(Resign())

    async def choose(self, view):
        await trio.sleep(self._dice.random() / 2)
        return self._dice.choice(view.legal_moves())

    async def confirm(self, question):
        return self._plays or isinstance(question, CarryOn)

    async def next_intent(self):
        return await self._intents.receive()


def _read_only(name):
    raise OSError(errno.EROFS, name)


class Machine:
    def __init__(self, seat, plan, network, dice):
        self.seat, self._plan, self._network, self._dice = seat, plan, network, dice
        self.contents = DiskContents()
        # Looking must not tidy up for the program: listing games removes a leftover secret.
        self.home = Home(FOLDER, ForgetfulDisk(self.contents, _read_only))
        self.steps = 0
        self.opponent = None
        #: Every record that left this machine, as an opponent who keeps everything would have it.
        self.sent = []
        #: How each session began, and its player.
        self.sessions = []
        self._crashes, self._dead = set(plan.crashes.get(seat, ())), False

    def games(self):
        """Offers that were never accepted aside."""
        return [game for game in past_games(self.home) if game.journal.data().count(b"\n") > 1]

    async def live(self):
        """Start again after each crash, as a player would: by `resume`, or by `host` and `join`."""
        while all(game.resumable for game in self.games()):
            self._dead = turned_back = False
            # After the ending the friend may have gone home, and only `resume` stops waiting for them.
            over = any(game.summary.turn is None for game in self.games())
            try:
                await self._run_session(over or self._dice.random() < 0.7)
                break
            except* Crash:
                self._go_down()
            except* ChicagoError as errors:
                # A friend who has the ending may leave just as we join. `meet_again` then closes the game.
                assert re.search(LEFT_AS_WE_CAME, str(first_error(errors)))
                assert [game.summary.turn for game in self.opponent.games()] == [None]
                turned_back = True
            if turned_back:
                break
            await trio.sleep(self._dice.uniform(*self._plan.downtime))
            if self._plan.copies:
                self._take_copies()

    async def meet_again(self):
        """By `host` and `join`, turning down the new game that follows."""
        self._crashes = set()
        try:
            await self._run_session(resuming=False, plays=False)
        except ChicagoError as error:  # a friend who has only just learnt the result leaves on it
            assert isinstance(error, Declined) or re.search(LEFT_AS_WE_CAME, str(error))

    async def _run_session(self, resuming, plays=True):
        hosting, identity = self.seat == "host", IDENTITIES[self.seat]
        home = Home(FOLDER, ForgetfulDisk(self.contents, self._step))
        info = ResumeInfo("host" if hosting else "join", {})
        config = SessionConfig(
            home, identity, NAMES[self.seat], info, hosting, self._plan.ruleset, player_kind="bot"
        )
        unfinished = [game for game in past_games(home) if game.resumable and resuming]
        match = Match.resume(unfinished[0].journal, identity) if unfinished else None
        player = RandomPlayer(self._dice, plays, self._plan.resignations.get(self.seat, float("inf")))
        self.sessions.append(("resume" if match else "host or join", player))
        try:
            outcome = await run_session(
                config, (Listener if hosting else Dialer)(self._network, self._send), player, match
            )
        finally:
            if hosting:
                self._network.listener = None
        assert outcome.verdict == "finished"

    def _step(self, name):
        if not self._dead:
            self._dead = not self._crashes.isdisjoint({self.steps, name})
            self._crashes.discard(name)
            self.steps += 1
            # A kill hangs up; a power cut, decided here, just goes silent.
            self._power_cut = self._dead and self._dice.random() < self._plan.power_cuts
            self._network.cable.silent |= self._power_cut
        if self._dead:
            raise Crash

    def _go_down(self):
        if self._power_cut:
            self.contents.lose_power(self._dice)
        else:
            self._network.cable.cut()

    def _take_copies(self):
        theirs = {game.id: game.journal.data() for game in past_games(self.opponent.home)}
        for game in past_games(self.home):
            if game.id in theirs:
                ForgetfulDisk(self.contents).put(game.journal.path, theirs[game.id])
                game.journal.replay()

    def _send(self, data):
        self._step("send")
        frame = data[HEADER_BYTES:]
        record = read_message(frame)
        if isinstance(record, Entry | Note):
            self.sent.append(frame)
        if isinstance(record, Entry):
            journals = [path for path in self.contents.durable if frame in self.contents.surviving(path)]
            assert journals, "an entry was sent before it was safe on the disk"
            secret = self.contents.surviving(journals[0].with_suffix(".secret"))
            assert secret or b'"close"' in self.contents.surviving(journals[0]), "the secret was not safe"
            if record.body.seat == self.seat and record.body.number:
                mark = json.loads(self.contents.surviving(journals[0].with_suffix(".json")))["mark"]
                numbers = [entry["body"]["number"] for entry in mark["entries"]]
                assert max(numbers, default=0) >= record.body.number, "the mark was not safe"


async def _mishaps(plan, network, dice):
    for pause in plan.mishaps:
        await trio.sleep(pause)
        if dice.random() < 0.5:
            network.cable.cut()
        else:
            network.cable.silent = True


async def _until_home(machine, deadline_scope):
    await machine.live()
    if any(game.resumable for game in machine.games()):  # the other may be waiting for an ending
        deadline_scope.deadline = trio.current_time() + 300


async def _run(plan):
    dice, network = random.Random(plan.seed), Network()
    machines = [Machine(seat, plan, network, dice) for seat in SEATS]
    machines[0].opponent, machines[1].opponent = reversed(machines)
    with trio.fail_after(LONGEST_RUN):
        async with trio.open_nursery() as weather:
            weather.start_soon(_mishaps, plan, network, dice)
            async with trio.open_nursery() as players:
                for machine in machines:
                    players.start_soon(_until_home, machine, players.cancel_scope)
            weather.cancel_scope.cancel()
        # An outage longer than a bot's patience can hold an ending back until the two next meet.
        if any(game.resumable for machine in machines for game in machine.games()):
            with trio.move_on_after(10):
                async with trio.open_nursery() as players:
                    for machine in machines:
                        players.start_soon(machine.meet_again)
    return machines


def run_seeded(seed, function, *arguments):
    """On virtual time, with the secrets and trio's scheduling following from the seed."""
    real, checked = PublicKey.signed, {}

    def signed(key, *what):  # a journal is read many times, and checking it is most of the cost
        name = key._key and key._key.public_bytes_raw(), *what
        return checked[name] if name in checked else checked.setdefault(name, real(key, *what))

    with (
        mock.patch.object(PublicKey, "signed", signed),
        mock.patch.object(secrets, "token_bytes", random.Random(seed).randbytes),
        mock.patch("trio._core._run._r", random.Random(seed)),
        mock.patch("trio._core._run._ALLOW_DETERMINISTIC_SCHEDULING", True),
    ):
        return trio.run(function, *arguments, clock=MockClock(autojump_threshold=0))


def simulate(plan):
    """Run the plan and check how it ends. Return each seat's machine."""
    machines = run_seeded(plan.seed, _run, plan)
    (ours,), (theirs,) = (machine.games() for machine in machines)
    transcript = ours.journal.data()
    assert transcript == theirs.journal.data(), "the transcripts differ"
    assert ours.journal.secret() is None and theirs.journal.secret() is None
    audit = Audit([("transcript", transcript)])
    assert audit.verdict == "finished" and audit.referee.table.turn is None
    for frame in (frame for machine in machines for frame in machine.sent):
        if b'"says":"resign"' not in frame and ours.id.encode() in frame:
            assert frame in transcript, "an honest player signed two entries for one number"
    return {machine.seat: machine for machine in machines}


def every_crash(stride=1, **plan):
    """One plan for each write, sync and send of each seat in an otherwise quiet game."""
    machines = simulate(Plan(**plan))
    return [
        Plan(crashes={seat: {step}}, **plan)
        for seat in SEATS
        for step in range(0, machines[seat].steps, stride)
    ]
