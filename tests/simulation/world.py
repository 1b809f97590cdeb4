"""Two real sessions on virtual time, with mishaps that follow from a seed.

Either side crashes, resigns, loses the link, and finds a file damaged. One side may also go back to a
backup, change computers, and have its folder synced while it plays.
"""

import errno
import random
import re
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

import trio
from trio.testing import MockClock

from p2p_chicago.errors import ChicagoError, first_error
from p2p_chicago.fairplay.keys import PublicKey
from p2p_chicago.fairplay.outcome import is_complete
from p2p_chicago.fairplay.records import SEATS, Entry, ResignationNote
from p2p_chicago.fairplay.transcript import dump
from p2p_chicago.fairplay.verifier import Audit
from p2p_chicago.net.link.frames import HEADER_BYTES
from p2p_chicago.rules import PRESETS, STANDARD
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.context import Declined
from p2p_chicago.session.events import Cheated, Decided, Ended, Met
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import read_message
from p2p_chicago.session.session import run_session
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.history import past_games
from tests.pair import IDENTITIES, NAMES
from tests.player import RandomPlayer
from tests.simulation import setbacks
from tests.simulation.disk import DiskContents, ForgetfulDisk
from tests.simulation.network import Dialer, Listener, Network

FOLDER = Path("/simulated")
LONGEST_RUN = 3600
LEFT_AS_WE_CAME = "left before"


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
    #: The chance that a crash leaves the twin or the transcript damaged.
    damage: float = 0
    #: The seat that keeps a second copy of its folder, and the steps before which it makes one.
    traveller: str | None = None
    backups: set = field(default_factory=set)
    #: Seconds between the times when files of that copy arrive in the folder that is in use.
    syncs: list = field(default_factory=list)

    @classmethod
    def from_seed(cls, seed):
        dice = random.Random(seed)
        last_move = dice.choice([2, 6, 20, 75])
        resigners = dice.choice(
            [(), ("host",), ("guest",), SEATS] if last_move == 75 else [SEATS[:1], SEATS[1:], SEATS]
        )
        steps = range(80 + 8 * last_move)
        traveller = dice.choice([None, *SEATS])
        return cls(
            seed,
            dice.choice(list(PRESETS.values())),
            crashes={
                seat: set(dice.sample(steps, dice.randrange(5) + 3 * (seat == traveller))) for seat in SEATS
            },
            resignations={seat: last_move - dice.randrange(3) for seat in resigners},
            mishaps=[dice.uniform(0, last_move / 2) for _ in range(dice.randrange(4))],
            damage=dice.choice([0, 0.5]),
            traveller=traveller,
            backups=set(dice.sample(steps, 3)),
            syncs=[dice.uniform(0, last_move / 2) for _ in range(dice.choice([0, 0, 2, 4]))],
        )


class Sitting(RandomPlayer):
    """A machine's player, for the length of one session."""

    def __init__(self, dice, plays, resigns_after):
        super().__init__(dice, 0.25, resigns_after)
        self.met = False
        #: The games that this player was told that they had won.
        self.wins = set()
        self._plays = plays

    def react(self, event):
        self.met |= isinstance(event, Met)
        assert not isinstance(event, Cheated), "an honest player was blamed"
        if isinstance(event, Ended | Decided):
            winner = event.winner if isinstance(event, Ended) else event.outcome.winner
            self.wins |= {event.game} if winner == event.you else set()
        super().react(event)

    async def confirm(self, question):
        return self._plays


def _read_only(name):
    raise OSError(errno.EROFS, name)


class Machine:
    def __init__(self, seat, plan, network, dice):
        self.seat, self._plan, self._network, self._dice = seat, plan, network, dice
        self.contents = DiskContents()
        #: A backup, or the traveller's other computer.
        self.spare = None
        #: The names of the setbacks that it has had.
        self.suffered = []
        #: The records that its files held after the last setback, which the program must not lose.
        self._held = set()
        self.steps = 0
        self.opponent = None
        #: Every record that left this machine, as an opponent who keeps everything would have it.
        self.sent = []
        #: How each session began, and its player.
        self.sessions = []
        self._crashes, self._dead = set(plan.crashes.get(seat, ())), False

    @property
    def home(self):
        """Looking must not tidy up for the program: listing games removes a leftover secret."""
        return Home(FOLDER, ForgetfulDisk(self.contents, _read_only))

    @property
    def may_go_back(self):
        """Were both to lose one entry, nobody could hand it back."""
        return self.seat == self._plan.traveller or "lose_an_entry_of_both" in self.suffered

    def games(self):
        """Offers that were never accepted aside."""
        return [game for game in past_games(self.home) if game.summary.accepted]

    def check_nothing_is_lost(self):
        now = setbacks.entries_held(self.contents)
        assert self._held <= now, "a record was lost"
        self._held = now

    def sync_folders(self):
        if self.spare:
            self._suffer(setbacks.sync)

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
            self._have_setbacks()

    async def meet_again(self):
        """By `host` and `join`, turning down the new game that follows."""
        self._crashes = set()
        self._dead = False
        try:
            await self._run_session(resuming=False, plays=False)
        except ChicagoError as error:  # a friend who has only just learnt the result leaves on it
            assert isinstance(error, Declined) or re.search(LEFT_AS_WE_CAME, str(error))

    async def _run_session(self, resuming, plays=True):
        hosting, identity = self.seat == "host", IDENTITIES[self.seat]
        home = Home(FOLDER, ForgetfulDisk(self.contents, self._step))
        info = ResumeInfo("host" if hosting else "join", {})
        config = SessionConfig(
            home,
            identity,
            NAMES[self.seat],
            info,
            hosting,
            self._plan.ruleset if hosting else None,
            player_kind="bot",
        )
        unfinished = [game for game in past_games(home) if game.resumable and resuming]
        match = Match.resume(unfinished[0].journal, identity) if unfinished else None
        player = Sitting(self._dice, plays, self._plan.resignations.get(self.seat, float("inf")))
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
            if name in ("rename .twin", "rename .jsonl"):  # The file is about to be written over.
                self.check_nothing_is_lost()
            if self.seat == self._plan.traveller and self.steps in self._plan.backups:
                self._back_up()
            self._dead = not self._crashes.isdisjoint({self.steps, name})
            self._crashes.discard(name)
            self.steps += 1
            # A kill hangs up; a power cut, decided here, just goes silent.
            self._power_cut = self._dead and self._dice.random() < self._plan.power_cuts
            self._network.cable.silent |= self._power_cut
        if self._dead:
            raise Crash

    def _go_down(self):
        self.check_nothing_is_lost()
        if self._power_cut:
            self.contents.lose_power(self._dice)
            self._held = setbacks.entries_held(self.contents)
        else:
            self._network.cable.cut()

    def _back_up(self):
        if self.games():  # a copy from before the game has no secret, and can only resign it
            self.spare = self.contents.copy()

    def _have_setbacks(self):
        if self.spare and self._dice.random() < 0.7:
            self._suffer(self._dice.choice([setbacks.restore_backup, setbacks.change_computers]))
        if self.games() and self._dice.random() < self._plan.damage:
            self._suffer(self._dice.choice(setbacks.DAMAGE))

    def _suffer(self, setback):
        self.check_nothing_is_lost()
        setback(self, self._dice)
        self.suffered.append(setback.__name__)
        self._held = setbacks.entries_held(self.contents)

    def _send(self, data):
        self._step("send")
        frame = data[HEADER_BYTES:]
        record = read_message(frame)
        if isinstance(record, Entry | ResignationNote):
            self.sent.append(frame)
        # A sync can put older files in place between the write and the send.
        if isinstance(record, Entry) and "sync" not in self.suffered:
            journals = [path for path in self.contents.durable if frame in self.contents.surviving(path)]
            suffixes = {path.suffix for path in journals}
            assert suffixes >= {".jsonl", ".twin"}, "an entry was sent before it was safe on the disk"
            journals = [path for path in journals if path.suffix == ".jsonl"]
            secret = self.contents.surviving(journals[0].with_suffix(".secret"))
            assert secret or b'"close"' in self.contents.surviving(journals[0]) or self._is_complete(), (
                "the secret was not safe"
            )

    def _is_complete(self):
        return all(is_complete(game.journal.replay()) for game in self.games())


async def _mishaps(plan, network, dice):
    for pause in plan.mishaps:
        await trio.sleep(pause)
        if dice.random() < 0.5:
            network.cable.cut()
        else:
            network.cable.silent = True


async def _syncs(plan, machines):
    for pause in plan.syncs:
        await trio.sleep(pause)
        for machine in machines:
            machine.sync_folders()


async def _until_home(machine, deadline_scope):
    await machine.live()
    deadline_scope.deadline = trio.current_time() + 300  # the other may be waiting for an ending


async def _run(plan):
    dice, network = random.Random(plan.seed), Network()
    machines = [Machine(seat, plan, network, dice) for seat in SEATS]
    machines[0].opponent, machines[1].opponent = reversed(machines)
    with trio.fail_after(LONGEST_RUN):
        async with trio.open_nursery() as weather:
            weather.start_soon(_mishaps, plan, network, dice)
            weather.start_soon(_syncs, plan, machines)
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
    for machine in machines:
        machine.check_nothing_is_lost()
    # A game that is over is mended only when somebody asks for its file.
    transcript, their_transcript = (dump(_kept(game.journal.replay())) for game in (ours, theirs))
    assert transcript == their_transcript, "the transcripts differ"
    for machine, game in zip(machines, (ours, theirs), strict=True):
        assert not game.resumable, "the game was left open"
        if not machine.suffered:
            assert game.journal.data() == transcript, "the file is not the game"
            assert game.journal.secret() is None
    audit = Audit([("transcript", transcript)])
    assert audit.verdict == "finished" and is_complete(audit.referee)
    for machine, game in zip(machines, (ours, theirs), strict=True):
        winner = audit.outcome.seat and ("you" if audit.outcome.seat == machine.seat else "opponent")
        assert game.summary.outcome.winner == winner, "the list disagrees with the transcript"
        if machine.seat != plan.traveller:
            assert winner == "you" or not any(player.wins for _, player in machine.sessions), "a win was lost"
            for frame in machine.sent:
                if b'"says":"resign"' not in frame and ours.id.encode() in frame:
                    assert frame in transcript, "an honest player signed two entries for one number"
    return {machine.seat: machine for machine in machines}


def _kept(referee):
    return referee.records() if referee.ledger.turn else referee.entries


def every_crash(stride=1, **plan):
    """One plan for each write, sync and send of each seat in an otherwise quiet game."""
    machines = simulate(Plan(**plan))
    return [
        Plan(crashes={seat: {step}}, **plan)
        for seat in SEATS
        for step in range(0, machines[seat].steps, stride)
    ]
