"""A real session against an opponent who, by seed, sends anything at all, in a game and at later meetings.

Between meetings the honest player's files are damaged, replaced by the cheat's copy, synced with an older
folder, or put back to a backup. After a backup, and only then, the cheat must hand the game back.
"""

import math
import random
import re
from contextlib import suppress

import trio
from msgspec.structs import replace

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.encoding import encode, entry_hash, sign_entry
from p2p_chicago.fairplay.records import Close, Entry, Open, Party, ResignAction, ResignationNote
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.refusals import Refusal
from p2p_chicago.fairplay.secret_shuffle import Secret
from p2p_chicago.fairplay.signer import Signer, offer_entry
from p2p_chicago.fairplay.transcript import dump
from p2p_chicago.fairplay.verifier import Audit
from p2p_chicago.net.link.link import LinkLost
from p2p_chicago.rules import PRESETS, RIVAL, Deck, legal_moves, play
from p2p_chicago.session import messages
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.context import Declined
from p2p_chicago.session.events import Began, Cheated, Decided, Ended, Leave, Resign, Updated
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import Answer, Greeting, Head, HeldGame, Proposal
from p2p_chicago.session.session import run_session
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.history import past_games
from tests.pair import IDENTITIES, NAMES
from tests.player import FakePlayer
from tests.session.harness import RawPeer
from tests.simulation import setbacks
from tests.simulation.disk import DiskContents, ForgetfulDisk
from tests.simulation.network import PEERS, Dialer, Listener, Network
from tests.simulation.world import FOLDER, run_seeded

HONEST, CHEAT = "host", "guest"  # whose identity each holds, whatever their seats
MEETING_SECONDS = 50
ZERO = "00" * 32
#: Few cards make a short game, so that most runs reach an ending.
RULESETS = [replace(PRESETS["default"], deck=Deck(0, 0, 0, 1, 1, 0, 1))] * 7 + [PRESETS["short"]]


class WalkOut(Exception):
    pass


class Game:
    """The cheat's own honest record of one game."""

    def __init__(self, first, seat):
        self.referee, self.seat = Referee(first), seat
        self.id = self.referee.ledger.game
        self.signer = None
        self.withholds_last_tile = False
        #: The length of the copy that was handed over, if the cheat is to say that the game stops there.
        self.pretends = None
        #: The referee of the game as it was played, if the honest player has since gone back to a backup.
        self.owed = None
        #: Each entry that the honest player has sent, by its game and number.
        self.theirs = {}

    def head(self):
        return Head(self.id, tuple(self.referee.hashes))


class Cheat:
    def __init__(self, dice, only):
        """`only` names the tricks of a cheat who is honest until the end is near."""
        self.dice, self.games, self.frames = dice, {}, [encode(messages.Ping())]
        #: The chance of a trick in mid-game, and once the end is near, where a loser needs one.
        self._early, self._late = dice.choice([0, 0.05, 0.15, 0.3]), dice.choice([0, 0.2, 0.5])
        tricks = [name for name in vars(Cheat) if name.startswith("_trick_")]
        self._tricks = dice.sample(tricks, dice.randint(1, len(tricks)))
        #: The chance that something happens to the honest player's files between two meetings.
        self.setbacks = dice.choice([0, 0.8])
        self.only_setback = None
        if only:
            self._early = 0.15 if "gap" in only else 0  # a gap matters only in a game that is left open
            self._late = 0.3
            self.only_setback = next((name for name in only if name in SETBACKS), None)
            self.setbacks = bool(self.only_setback)
            self._tricks = [f"_trick_{name}" for name in only if name not in SETBACKS]
        self._peer = self._game = self._offered = None

    async def attend(self, connector):
        for _ in range(4):
            link = await connector.next_link()
            self._peer, self._game = RawPeer(link), None
            with suppress(LinkLost, WalkOut):
                await self._converse()
            await link.aclose()

    async def _send(self, *sent):
        self.frames += [frame if isinstance(frame, bytes) else encode(frame) for frame in sent]
        await self._peer.send(*sent)

    async def _converse(self):
        self._listed = [game for game in self.games.values() if self.dice.random() < 0.8][::-1]
        await self._send(Greeting(tuple(HeldGame(game.id, game.seat) for game in self._listed), named=False))
        while True:
            message = await self._peer.receive()
            self.frames.append(encode(message))
            await self._react(message)
            await self._maybe_trick()
            while self._game and (entry := self._next_entry()):
                self._game.referee.take(entry)
                await self._send(entry)
                await self._maybe_trick()

    async def _react(self, message):
        match message:
            case Greeting(games=theirs):
                await self._answer_greeting(theirs)
            case Answer(yes=True, nonce=nonce) if self._offered:
                secret, me = Secret.generate(), Party(IDENTITIES[CHEAT].key, NAMES[CHEAT], ZERO)
                them = Party(IDENTITIES[HONEST].key, NAMES[HONEST], nonce)
                first = offer_entry(IDENTITIES[CHEAT], secret, self._offered, me, them)
                self._begin(first, "host", secret)
                await self._send(first)
            case Proposal(nonce=nonce, table=table) if not self._offered or (
                table and IDENTITIES[HONEST].key < IDENTITIES[CHEAT].key
            ):
                await self._send(Answer(nonce, True, ZERO, None))
            case messages.Off(game):
                await self._send(self.dice.choice([messages.Off, messages.Keep])(game))
            case Entry(body) if body.number == 0 and entry_hash(body).hex() not in self.games:
                self._begin(message, "guest", Secret.generate())
            case Entry() | ResignationNote() if self._game:
                if isinstance(message, Entry) and message.body.seat != self._game.seat:
                    first = self._game.theirs.setdefault((message.body.game, message.body.number), message)
                    assert first == message, "the honest player signed twice"
                with suppress(Refusal):  # after a trick, their chain may differ from ours
                    self._game.referee.take(message)
            case Head(game, hashes) if self._game and game == self._game.id and not self._game.owed:
                await self._send(*self._game.referee.entries[len(hashes) :])

    async def _answer_greeting(self, theirs):
        """The cheat plays on in one game, and asks for a new one as well."""
        games = [*(self.games[held.game] for held in theirs if held.game in self.games), *self._listed]
        games = list(dict.fromkeys(games))
        for game in games[1:]:
            await self._send(game.head())
        if games:
            await self._carry_on(games[0])
        self._offered = self.dice.choice([*RULESETS, *[None] * len(RULESETS)])
        if self._offered:
            await self._send(Proposal(self._offered, ZERO, table=True))

    def _begin(self, first, seat, secret):
        game = self._game = Game(first, seat)
        game.signer = Signer(IDENTITIES[CHEAT], seat, secret, game.referee)
        self.games[game.id] = game

    async def _carry_on(self, game):
        self._game = game
        if played := game.owed:
            await self._send(Head(game.id, tuple(played.hashes)), *played.notes.values(), *played.entries[1:])
        if length := game.pretends:
            game.pretends = None
            await self._send(Head(game.id, tuple(game.referee.hashes[:length])))
            await self._trick_resign_and_think()
        if self.dice.random() < 0.5:
            await getattr(self, self.dice.choice(self._tricks))()
        await self._send(game.head())

    def _next_entry(self):
        signer = self._game.signer
        if signer.must_decide():
            if self._game.withholds_last_tile and _is_last_tile(signer.view().position):
                return None
            return signer.decide(self.dice.choice(signer.view().legal_moves()))
        return signer.routine()

    async def _maybe_trick(self):
        ledger = self._game and self._game.referee.ledger
        late = ledger and (ledger.ended or (ledger.position and len(ledger.position.numbers) <= 1))
        while self._game and self.dice.random() < (self._late if late else self._early):
            await getattr(self, self.dice.choice(self._tricks))()

    async def _trick_junk(self):
        frame = bytearray(self.dice.choice(self.frames) or b" ")
        frame[self.dice.randrange(len(frame))] = self.dice.choice(b'0a"}\xff')
        await self._send(self.dice.choice([bytes(frame), b"", b"[" * 2000]))

    async def _trick_replay(self):
        await self._send(self.dice.choice(self.frames))

    async def _trick_out_of_place(self):
        game = self._game
        wrong = [
            Proposal(RULESETS[0], ZERO, table=True),
            Greeting((), named=False),
            Answer(ZERO, False, ZERO, None),
            messages.Withdraw(),
            messages.Keep(game.id),
        ]
        await self._send(self.dice.choice([*wrong, messages.Bye()]))

    async def _trick_false_head(self):
        hashes = self._game.referee.hashes
        false = [*hashes[: self.dice.randint(0, len(hashes))], *[ZERO] * self.dice.choice([0, 1, 20, 999])]
        await self._send(Head(self._game.id, tuple(false)))

    async def _trick_fork(self):
        """Sign one of our entries again, most often the last: as a resignation, or with a mark."""
        ours = [entry.body for entry in self._game.referee.entries[1:] if entry.body.seat == self._game.seat]
        if ours:
            body = self.dice.choice([ours[-1], self.dice.choice(ours)])
            change = self.dice.choice([{"ext": {"again": True}}, {"actions": (ResignAction(),)}])
            await self._send(sign_entry(IDENTITIES[CHEAT], replace(body, **change)))

    async def _trick_false_close(self):
        await self._send(self._game.signer.sign([Close(), Open(f"{self._game.seat}-deck", 0, 0, ZERO)]))

    async def _trick_resign_and_play_on(self):
        await self._send(self._game.signer.resign())

    async def _trick_resign_and_leave(self):
        await self._send(self._game.signer.resign())
        await trio.sleep(MEETING_SECONDS)

    async def _trick_resign_and_think(self):
        """Long enough for the resignation to be shown."""
        await self._send(self._game.signer.resign())
        await trio.sleep(4)

    async def _trick_resign_back(self):
        """Play on past their resignation and resign too, before claiming theirs."""
        game = self._game
        await trio.sleep(0.1)
        if game.referee.notes and game.referee.ledger.turn == (game.seat, "decide"):
            entry = game.signer.decide(self.dice.choice(game.signer.view().legal_moves()))
            game.referee.take(entry)
            await self._send(entry)
            await self._trick_resign_and_think()

    async def _trick_withhold_last_tile(self):
        self._game.withholds_last_tile = True
        await trio.sleep(0.1)

    def cut_copy(self, game):
        game = self.games[game]
        count = len(game.referee.entries)
        length = self.dice.choice([self.dice.randint(1, count), max(1, count - self.dice.randint(0, 3))])
        game.pretends = self.dice.choice([length, None])
        return dump([*game.referee.entries[:length], *self.dice.choice([[], [game.signer.resign()]])])

    async def _trick_walk_out(self):
        raise WalkOut

    async def _trick_stall(self):
        for _ in range(self.dice.choice([1, 9])):
            await trio.sleep(4)
            await self._send(messages.Ping())


def _is_last_tile(position):
    return (position.phase, len(position.numbers)) == ("place", 1)


def _cannot_be_caught(view):
    position = view.position
    if _is_last_tile(position):
        position, _ = play(position, *legal_moves(position, ()))
    return position.money[view.you] - position.money[RIVAL[view.you]] > sum(position.rackets.values())


def _one_corner_is_left(view):
    return len(view.position.numbers) == 1


class HonestPlayer(FakePlayer):
    """Looks at what they hold after each thing that they are told."""

    def __init__(self, dice, home):
        super().__init__()
        self._dice = dice
        self._home = home
        self._game = None
        self._resigned = False
        self._closed = {}
        self.outcomes = {}
        self.told = set()
        self._resigns_after = dice.choice([3, 12, *[math.inf] * 6])
        self._resigns_when = dice.choice([_cannot_be_caught, _one_corner_is_left, None, None])
        self.contents = home.disk.contents
        #: The folder as it was at some moment of an earlier meeting.
        self.spare = None
        self.suffered = []

    def react(self, event):
        assert not (isinstance(event, Cheated) and event.by_you), "the honest player was blamed"
        if isinstance(event, Began):
            self._game = event.game
        elif isinstance(event, Updated):
            self._see(event.view)
        elif isinstance(event, Cheated | Decided | Ended):
            self.told.add(event.transcript if isinstance(event, Cheated) else event.game)
            self.look()

    def _see(self, view):
        if self._dice.random() < 0.1:
            self.spare = self.contents.copy()
        if _cannot_be_caught(view) and not self._resigned:
            self.outcomes[self._game] = "you"  # seen on the board, whatever the files will say
        if len(view.history) >= self._resigns_after or (self._resigns_when and self._resigns_when(view)):
            self._resigns_after, self._resigns_when, self._resigned = math.inf, None, True
            self.asks(Resign())

    def games(self):
        return [game for game in self.look() if game.summary.accepted]

    def forget(self, game):
        """What only the files that went back had proved is lost, until the cheat hands it back."""
        self.outcomes.pop(game, None)
        self._closed.pop(game, None)

    def look(self):
        worth = {"opponent": 0, "open": 1, None: 2, "you": 3}
        games = past_games(self._home)
        for game in games:
            now = game.summary.outcome.winner if game.summary.outcome else "open"
            before = self.outcomes.get(game.id, "open")
            if before != "open" and not (before is None and self._resigned):  # a draw can be given away
                assert worth[now] >= worth[before], "an outcome got worse"
            self.outcomes[game.id] = now
            assert game.summary.result != "damaged", "the journal was damaged"
            if game.summary.closed or game.id in self._closed:
                held = game.summary, game.journal.replay().entries
                assert self._closed.setdefault(game.id, held) == held, "a closed game was changed"
        return games

    async def choose(self, view):
        await trio.lowlevel.checkpoint()
        return self._dice.choice(view.legal_moves())

    async def confirm(self, question):
        return self._dice.random() < 0.95


async def _meet(home, player, cheat, dice):
    unfinished = [game for game in player.look() if game.resumable]
    match = (
        Match.resume(unfinished[0].journal, IDENTITIES[HONEST])
        if unfinished and dice.random() < 0.6
        else None
    )
    listening = dice.random() < 0.5
    network = Network(PEERS if listening else {"host": PEERS[CHEAT], "guest": PEERS[HONEST]})
    ours, theirs = (Listener(network), Dialer(network))[:: 1 if listening else -1]
    info = ResumeInfo("host" if listening else "join", {})
    config = SessionConfig(home, IDENTITIES[HONEST], NAMES[HONEST], info, listening, dice.choice(RULESETS))
    player.sit_down()

    async def leave_later():
        await trio.sleep(MEETING_SECONDS)
        player.asks(Leave())

    began = trio.current_time()
    async with trio.open_nursery() as nursery:
        nursery.start_soon(cheat.attend, theirs)
        nursery.start_soon(leave_later)
        try:
            result = await run_session(config, ours, player, match)
        except ChicagoError as error:  # with no game on the screen, a guest has nothing to stay for
            parted = isinstance(error, Declined) or re.search("left before", str(error))
            has_board = match is not None and match.accepted  # an unanswered offer is no game
            assert parted and not listening and not has_board, f"the program ended: {error}"
        else:
            stayed = trio.current_time() >= began + MEETING_SECONDS
            assert stayed or result.verdict == "cheated", "the program ended"
            for game in player.look():
                if game.id == result.game and game.summary.outcome:
                    assert {game.id, str(game.journal.path)} & player.told, "a result was not told"
        nursery.cancel_scope.cancel()


def _take_cut_copy(player, cheat, dice):
    game = dice.choice(player.games())
    if game.id in cheat.games:
        player.contents.plant(game.journal.path.with_suffix(".twin"), dump(game.journal.replay().records()))
        player.contents.plant(game.journal.path, cheat.cut_copy(game.id))


def _damage(player, cheat, dice):
    dice.choice(setbacks.MENDED_BY_THE_TWIN)(player, dice)


def _sync_one_file(player, cheat, dice):
    game = dice.choice(player.games())
    whole = dump(game.journal.replay().records())
    fresh, stale = dice.sample(setbacks.copies_of(game), 2)
    if player.spare and player.spare.data(stale):
        player.contents.plant(fresh, whole)
        player.contents.plant(stale, player.spare.data(stale))


def _lose_one_entry_twice(player, cheat, dice):
    """The cheat is free to withhold it, and to say that the game stops there."""
    game = dice.choice(player.games())
    referee = game.journal.replay()
    theirs = max(entry.body.number for entry in referee.entries if entry.body.seat != game.journal.seat)
    # Without a later entry of the cheat's, nothing shows that there is a gap, and the files are a backup.
    if game.id in cheat.games and not game.summary.outcome and theirs > 2:
        lost = dice.randrange(2, theirs)
        setbacks.lose_entry(player.contents, game, lost)
        cheat.games[game.id].pretends = lost


def _go_back(player, cheat, dice):
    """To a backup, or to the other computer."""
    game = dice.choice(player.games())
    played = game.journal.replay()
    has_backup = player.spare and player.spare.data(game.journal.path)
    if has_backup and game.id in cheat.games and not game.journal.beyond_gap:
        before = cheat.games[game.id].owed
        if before is None or set(before.hashes) <= set(played.hashes):
            cheat.games[game.id].owed = played
        player.forget(game.id)
        for suffix in (".twin", ".jsonl", ".json", ".secret"):
            path = game.journal.path.with_suffix(suffix)
            player.contents.plant(path, player.spare.data(path))


SETBACKS = {
    "cut_copy": _take_cut_copy,
    "damage": _damage,
    "sync": _sync_one_file,
    "gap": _lose_one_entry_twice,
    "backup": _go_back,
}


async def _run(seed, only):
    dice, home = random.Random(seed), Home(FOLDER, ForgetfulDisk(DiskContents()))
    player, cheat = HonestPlayer(dice, home), Cheat(dice, only)
    for _ in range(dice.randint(2, 3)):
        if player.games() and dice.random() < cheat.setbacks:
            SETBACKS[cheat.only_setback or dice.choice(list(SETBACKS))](player, cheat, dice)
        held = setbacks.entries_held(player.contents)
        await _meet(home, player, cheat, dice)
        assert held <= setbacks.entries_held(player.contents), "a record was lost"
    return player, cheat


def simulate_cheat(seed, only=()):
    """Check how it ends, and return how each game did, as `games` would list it."""
    player, cheat = run_seeded(seed, _run, seed, only)
    games = player.look()
    for game in games:
        # The cheat kept every frame, and may show any of them to a third party.
        records = (frame for frame in dict.fromkeys(cheat.frames) if game.id.encode() in frame)
        data = dump(game.journal.replay().records())
        extra = [frame + b"\n" for frame in records if b'"signature"' in frame and frame not in data]
        first = data[: data.index(b"\n") + 1]
        if extra and (
            offence := Audit([("ours", data), *(("", first + line) for line in extra)]).referee.offence
        ):
            assert offence.entry.body.seat != game.journal.seat, "the honest player can be blamed"
    return [game.summary for game in games]
