"""One seat of one game: every record passes the referee, then the disk, and only then the link."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from msgspec import Struct

from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.keys import Identity
from p2p_chicago.fairplay.outcome import Outcome, outcome_of
from p2p_chicago.fairplay.records import OTHER, Entry, Evidence, Note, Record, Seat
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.refusals import Cheating, Damaged, Repeated
from p2p_chicago.fairplay.secret import Secret
from p2p_chicago.fairplay.signer import Signer
from p2p_chicago.fairplay.table import Table
from p2p_chicago.log import log
from p2p_chicago.rules import Move, parse_move
from p2p_chicago.session.match_states import BEHIND, OPEN, SIGNING, STEPS, State, Step
from p2p_chicago.session.messages import Head, Message
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.game_meta import KeptMove, ResumeInfo, summarise
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.journal import Journal
from p2p_chicago.text import Text

#: No game has this many entries, so a head that counts more is false.
MOST_ENTRIES = 200
#: Links in a row on which the entries that a head promised may fail to come.
MOST_BROKEN_PROMISES = 3


class Stored(Struct, frozen=True):
    record: Entry | Note


class Entered(Struct, frozen=True):
    state: State


class FalseHead(Struct, frozen=True):
    """The opponent claimed entries that they do not have. We sign again."""


MatchEvent = Stored | Entered | FalseHead


class Match:
    """Each method that can move it on returns what happened. It holds the seat's lock until `close`."""

    def __init__(self, journal: Journal, referee: Referee, signer: Signer, *, resumed: bool) -> None:
        self.journal, self.referee, self.signer, self.resumed = journal, referee, signer, resumed
        self.game, self.seat = journal.game, journal.seat
        self.opponent = referee.table.offer.party(OTHER[self.seat])
        self.state = State.CATCHING_UP if resumed else State.PLAYING
        self._has_secret = not resumed or signer.has_secret()
        self._kept = journal.readable_meta().kept_move
        self._events: list[MatchEvent] = []
        self._send: Callable[[Message], None] | None = None
        #: What the opponent's head on this link counts. Until it has come, records are not sent.
        self._their_entries: int | None = None
        self._broken_promises = 0
        self._records_at_opening = self._records()

    @classmethod
    def begin(
        cls, home: Home, identity: Identity, seat: Seat, first: Entry, secret: Secret, resume_info: ResumeInfo
    ) -> "Match":
        referee = Referee(first)
        journal = Journal(home, referee.table.game, seat)
        with _locked(journal):
            if journal.data() is not None:
                raise Damaged(Text("The host offered a game that was already played."))
            journal.create(first, secret.raw, resume_info)
            return cls(journal, referee, Signer(identity, seat, secret, referee), resumed=False)

    @classmethod
    def resume(cls, journal: Journal, identity: Identity) -> "Match":
        with _locked(journal):
            referee, raw = journal.replay(), journal.secret()
            if referee.table.offer.party(journal.seat).key != identity.key:
                raise StorageError(
                    Text(
                        "Game {game} was played under another key. Restore your identity.json.",
                        game=journal.game[:8],
                    )
                )
            journal.recover(referee)
            signer = Signer(identity, journal.seat, Secret(raw) if raw else None, referee)
            if not signer.has_secret():  # a wrong one would sign false openings
                signer = Signer(identity, journal.seat, None, referee)
            match = cls(journal, referee, signer, resumed=True)
            match._advance()
            return match

    @property
    def table(self) -> Table:
        return self.referee.table

    @property
    def over(self) -> bool:
        """Whether nothing is left to play, though entries may be left to exchange."""
        return self.table.ended or bool(self.referee.notes)

    @property
    def outcome(self) -> Outcome | None:
        return outcome_of(self.referee)

    @property
    def won(self) -> bool:
        outcome = self.outcome
        return outcome is not None and outcome.seat == self.seat

    @property
    def secret_lost(self) -> bool:
        return self.state in OPEN and not self._has_secret

    @property
    def connected(self) -> bool:
        """Whether a link carries it, and the heads are compared."""
        return self._their_entries is not None

    def must_decide(self) -> bool:
        """While catching up a move can be chosen, and is signed later."""
        return (
            self.state in OPEN and self.signer.must_decide() and not self.secret_lost and not self.kept_move()
        )

    def kept_move(self) -> Move | None:
        """The move that waits to be signed, if the game is still where it was chosen."""
        if self._kept and self._kept.number == len(self.referee.entries) and self.signer.must_decide():
            with suppress(BadInput):  # the file can be edited, and the secret lost
                move = parse_move(self._kept.move)
                self.signer.view().check(move)
                return None if self.secret_lost else move
        return None

    def start(self, send: Callable[[Message], None]) -> list[MatchEvent]:
        """Play a new game over the link that agreed on it."""
        self._send, self._their_entries = send, 1
        if self.seat == "host":
            send(self.referee.entries[0])
        return self._advance()

    def connect(self, send: Callable[[Message], None]) -> None:
        """Carry on over a new link, starting from the heads."""
        self._send, self._their_entries = send, None
        send(self._head())

    def disconnect(self) -> list[MatchEvent]:
        if self.state in BEHIND and self._their_entries is not None:
            self._broken_promises += 1
        self._send = self._their_entries = None
        return self.stop_catching_up() if self._broken_promises >= MOST_BROKEN_PROMISES else []

    def stop_catching_up(self) -> list[MatchEvent]:
        """Waiting protects us from an old backup only if the opponent is honest, and this one is not."""
        if self.state in BEHIND:
            self._take(Step.CAUGHT_UP)
            self._events.append(FalseHead())
        return self._advance()

    def stop_waiting_for_confirmation(self) -> list[MatchEvent]:
        if self.state is State.CLOSED:
            self._take(Step.CONFIRMED)
        return self._advance()

    def move(self, move: Move) -> list[MatchEvent]:
        if self.must_decide():  # a resignation may have come in meanwhile
            self.signer.view().check(move)
            self._kept = KeptMove(len(self.referee.entries), str(move))
            if self.state is State.CATCHING_UP:
                self.journal.update_meta(kept_move=self._kept)
        return self._advance()

    def take_back(self) -> None:
        self._kept = None
        self.journal.update_meta(kept_move=None)

    def resign(self) -> list[MatchEvent]:
        """A note first, even in turn: it takes no number, so it is safe while the link is down.

        A note names no position either, so none is signed once the game is won.
        """
        if self.state in OPEN and not (self.referee.notes or self.won):
            self._write(self.signer.resign())
        return self._advance()

    def receive(self, message: Head | Entry | Note) -> list[MatchEvent]:
        """Raises `Damaged`, having changed nothing."""
        if isinstance(message, Head):
            return self._compare(message)
        if self.state in (OPEN if isinstance(message, Note) else BEHIND | SIGNING):
            try:
                with suppress(Repeated):
                    self._store(message)
                    self._broken_promises = 0
                    if self.table.turn is None:  # they wait to hear that the last entry arrived
                        self._their_entries = len(self.referee.entries)
                        self._tell(self._head())
            except Cheating as offence:
                self._append(Evidence(offence.entry))
        return self._advance()

    def close(self) -> None:
        try:
            with suppress(StorageError):  # every record is saved already
                if self.state is not State.STOPPED:
                    self.journal.restore()
                    if self._records() != self._records_at_opening:
                        self.journal.update_meta()
        finally:
            self._stop()
            self.journal.unlock()

    @contextmanager
    def closed_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise

    def _records(self) -> int:
        return len(self.referee.entries) + len(self.referee.notes)

    def _head(self) -> Head:
        return Head(self.game, len(self.referee.entries), self.referee.hashes[-1])

    def _compare(self, head: Head) -> list[MatchEvent]:
        if head.game != self.game:
            return []
        first, self._their_entries = self._their_entries is None, head.entries
        if first:
            hashes = self.referee.hashes
            # On a fork, send everything: their referee finds who signed twice.
            forked = 0 < head.entries <= len(hashes) and hashes[head.entries - 1] != head.hash
            for entry in self.referee.entries[1 if forked else head.entries :]:
                self._tell(entry)
            for note in self.referee.notes.values():
                self._tell(note)
        return self.stop_catching_up() if head.entries > MOST_ENTRIES else self._advance()

    def _drop_void_notes(self) -> None:
        """Honest players end with the same bytes. A note whose signer played on is kept, and goes last."""
        table, notes = self.table, self.referee.notes
        placed_last = None if table.resigned else table.seat_of(table.history[-1].by)
        for seat in notes.keys() - {placed_last}:
            del notes[seat]
        self.journal.rewrite(self.referee.records())

    def _advance(self) -> list[MatchEvent]:
        """Take each step that is due, and sign each entry that is."""
        while True:
            if step := next(filter(self._is_due, STEPS[self.state]), None):
                self._take(step)
            elif self.state in SIGNING and (entry := self._next_entry()):
                self._write(entry)
            else:
                events, self._events = self._events, []
                return events

    def _next_entry(self) -> Entry | None:
        move = self.kept_move()
        return self.signer.decide(move) if move else self.signer.routine()

    def _is_due(self, step: Step) -> bool:
        ours, theirs = len(self.referee.entries), self._their_entries
        match step:
            case Step.OFFENCE:
                return self.referee.offence is not None
            case Step.ENDING:
                return self.table.ended
            case Step.BOTH_CLOSED:
                return self.table.turn is None
            case Step.CAUGHT_UP:
                return theirs is not None and ours >= theirs
            case Step.CONFIRMED:
                return ours == theirs
            case Step.STOP:
                return False

    def _take(self, step: Step) -> None:
        """The one place where the state changes, and so the one way to finish."""
        self.state = STEPS[self.state][step]
        log("match", step.name, "->", self.state.name, f"at entry {len(self.referee.entries)}")
        self._events.append(Entered(self.state))
        if step in (Step.ENDING, Step.BOTH_CLOSED) and self.referee.notes:
            self._drop_void_notes()
        if self.state in (State.CLOSED, State.CHEATED):
            self.journal.forget_secret()
        if self.state in (State.FINISHED, State.CHEATED):
            self.journal.finish(summarise(self.referee, self.seat))

    def _stop(self) -> None:
        if self.state is not State.STOPPED:
            self._take(Step.STOP)

    def _write(self, record: Entry | Note) -> None:
        self._store(record)
        self._tell(record)

    def _store(self, record: Entry | Note) -> None:
        self.referee.take(record)
        self._append(record)
        self._events.append(Stored(record))

    def _append(self, record: Record) -> None:
        try:
            self.journal.append(record)
        except BaseException:
            self._stop()  # the referee is now ahead of the disk
            raise

    def _tell(self, message: Message) -> None:
        if self._send and self.connected and self.state is not State.STOPPED:
            self._send(message)


@contextmanager
def _locked(journal: Journal) -> Iterator[None]:
    """Keep the lock unless the block fails."""
    journal.lock()
    try:
        yield
    except BaseException:
        journal.unlock()
        raise
