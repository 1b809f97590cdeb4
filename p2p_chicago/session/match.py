"""One seat of one game: every record passes the referee, then the disk, and only then the link.

Each public method takes in a move, a message or a change of link, and then calls `_advance`. That signs the
entries that are due, sends those that the opponent lacks, and returns what happened.

Signing two different entries for one number is cheating, yet our files may be an old backup that has
forgotten the first. We cannot know, so we sign freely and take care only over what we send. A link starts
with each side's head: the list of its entries' hashes. We send entries only where they extend the opponent's
list, or where the lists part at an entry of the opponent's. Where they part at one of ours, the opponent
sends the line that was really played, and we yield to it. Our second signature for that number thus never
leaves this computer.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from typing import Protocol

from msgspec import Struct

from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.keys import Identity
from p2p_chicago.fairplay.ledger import Ledger
from p2p_chicago.fairplay.outcome import Outcome, is_complete, outcome_of
from p2p_chicago.fairplay.records import OTHER, Entry, Evidence, Record, ResignationNote, Seat
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.refusals import Cheating, Damaged, Repeated
from p2p_chicago.fairplay.secret_shuffle import Secret
from p2p_chicago.fairplay.signer import Signer
from p2p_chicago.log import log
from p2p_chicago.rules import Move, parse_move
from p2p_chicago.session.messages import Head, Message
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.game_meta import KeptMove, ResumeInfo, summarise
from p2p_chicago.storage.journal import Journal
from p2p_chicago.text import Text


class State(Enum):
    """A state follows from the records that are held, so a merge can lead from any one to any other."""

    PLAYING = auto()
    #: The game has ended, and a closing entry is missing.
    CLOSING = auto()
    #: The chain gets no more entries. The opponent may not have the last one yet.
    COMPLETE = auto()
    #: The opponent holds every entry too, or we have stopped waiting to hear so.
    FINISHED = auto()
    CHEATED = auto()
    #: The seat is given up, or the disk has failed. Nothing more is signed or sent.
    STOPPED = auto()


COMPLETE_STATES = frozenset({State.COMPLETE, State.FINISHED})


class Stored(Struct, frozen=True):
    record: Entry | ResignationNote


class Replaced(Struct, frozen=True):
    """The chain was not merely extended: we have yielded, or merged files that changed behind our back."""


class Entered(Struct, frozen=True):
    state: State


MatchEvent = Stored | Replaced | Entered


class Carrier(Protocol):
    """What a match needs of the link that carries it."""

    def send(self, message: Message) -> None: ...

    def hang_up(self) -> None: ...


class Match:
    """A game in progress.

    It holds the seat's lock until `close`. Methods that move it on return its events.
    """

    def __init__(
        self, journal: Journal, referee: Referee, identity: Identity, secret: Secret | None, *, resumed: bool
    ) -> None:
        self.journal = journal
        self.resumed = resumed
        self.game = journal.game
        self.seat = journal.seat
        self.opponent = referee.ledger.offer.party(OTHER[self.seat])
        self.state = State.PLAYING
        self._identity = identity
        self._secret = secret
        self._follow(referee)
        self._kept = journal.readable_meta().kept_move
        self._events: list[MatchEvent] = []
        self._carrier: Carrier | None = None
        #: The opponent's list of hashes, once all that we sent has arrived. None until their head has come.
        self._theirs: list[str] | None = None
        #: The hash with which the opponent's chain ends, as far as they have shown.
        self._their_last: str | None = None
        self._records_at_opening = referee.records()

    @classmethod
    def begin(
        cls, home: Home, identity: Identity, seat: Seat, first: Entry, secret: Secret, resume_info: ResumeInfo
    ) -> "Match":
        referee = Referee(first)
        journal = Journal(home, referee.ledger.game, seat)
        with _locked(journal):
            if journal.exists():
                raise Damaged(Text("The host offered a game that was already played."))
            journal.create(first, secret.raw, resume_info)
            return cls(journal, referee, identity, secret, resumed=False)

    @classmethod
    def resume(cls, journal: Journal, identity: Identity, first: Entry | None = None) -> "Match":
        """`first` is entry 0 as the opponent handed it back, for files that have lost it."""
        held = [first] if first else []
        with _locked(journal):
            referee = journal.open(held)
            if referee.ledger.offer.party(journal.seat).key != identity.key:
                raise StorageError(
                    Text(
                        "Game {game} was played under another key. Restore your identity.json.",
                        game=journal.game[:8],
                    )
                )
            raw = journal.secret()
            match = cls(journal, referee, identity, Secret(raw) if raw else None, resumed=True)
            match._advance()
            return match

    @property
    def ledger(self) -> Ledger:
        return self.referee.ledger

    @property
    def accepted(self) -> bool:
        """Whether the guest has signed entry 1. Until then it is only an offer."""
        return len(self.referee.entries) > 1

    @property
    def over(self) -> bool:
        """Whether nothing is left to play, though entries may be left to exchange."""
        summary = self.journal.readable_meta().summary if self.journal.has_gap else None
        return self.ledger.ended or bool(self.referee.notes) or summary is not None

    @property
    def outcome(self) -> Outcome | None:
        return outcome_of(self.referee)

    @property
    def won(self) -> bool:
        return self._has_won(self.referee)

    @property
    def secret_lost(self) -> bool:
        return self.state is State.PLAYING and self._secret is None

    @property
    def connected(self) -> bool:
        """Whether a link carries it, and the heads are compared."""
        return self._theirs is not None

    @property
    def in_step(self) -> bool:
        """Whether the opponent holds our chain and no more, so that our next entry would be sent."""
        return self._theirs == self.referee.hashes

    def must_decide(self) -> bool:
        return self._may_decide() and not self.kept_move()

    def kept_move(self) -> Move | None:
        """The move that waits to be signed, if the game is still where it was chosen."""
        if self._kept and self._kept.number == len(self.referee.entries) and self._may_decide():
            with suppress(BadInput):  # the file can be edited
                move = parse_move(self._kept.move)
                self.signer.view().check(move)
                return move
        return None

    def start(self, carrier: Carrier) -> list[MatchEvent]:
        """Play a new game over the link that agreed on it."""
        self._carrier = carrier
        self._theirs = [] if self.seat == "host" else [self.game]
        return self._advance()

    def connect(self, carrier: Carrier) -> None:
        """Carry on over a new link, starting from the heads."""
        self._unlink()
        self._refresh()
        self._carrier = carrier
        carrier.send(self._head())

    def disconnect(self) -> list[MatchEvent]:
        self._unlink()
        return self._advance()

    def refresh(self) -> list[MatchEvent]:
        """Take in whatever another computer has put in the files."""
        self._refresh()
        return self._advance()

    def stop_waiting_for_confirmation(self) -> list[MatchEvent]:
        """Count a closed chain as confirmed.

        An unclosed one still waits: theirs may be longer, and end otherwise.
        """
        if self.ledger.turn is None:
            self._their_last = self.referee.hashes[-1]
        return self._advance()

    def move(self, move: Move) -> list[MatchEvent]:
        """Make a move.

        It is kept, and can be taken back, until it can be sent. A winning one is signed at once.
        """
        if not self._refresh() and self.must_decide():  # a resignation may have come in meanwhile
            self.signer.view().check(move)
            self._kept = KeptMove(len(self.referee.entries), str(move))
        events = self._advance()
        if self.kept_move():
            self.journal.update_meta(kept_move=self._kept)
        return events

    def take_back(self) -> None:
        self._kept = None
        self.journal.update_meta(kept_move=None)

    def resign(self) -> list[MatchEvent]:
        """Resign by a note, even on our turn: a note has no number, so it holds on any line of the game.

        For the same reason it would undo a win, so none is signed once the game is won, or across a gap.
        """
        self._refresh()
        if self.state is State.PLAYING and not (self.over or self.won or self.journal.has_gap):
            note = self.signer.resign()
            self._store(note)
            self._send(note)
        return self._advance()

    def receive(self, message: Head | Entry | ResignationNote) -> list[MatchEvent]:
        """Take in the opponent's message. If this raises `Damaged`, nothing of the message was kept."""
        self._refresh()
        if self._carrier is None or self.state in (State.CHEATED, State.STOPPED):
            pass
        elif isinstance(message, Head):
            self._compare(message)
        elif self.ledger.turn:  # a game that both have closed never changes
            self._take(message)
        return self._advance()

    def close(self) -> None:
        try:
            with suppress(StorageError):  # every record is saved already
                if self.state is not State.STOPPED:
                    self._refresh()
                    self._update_state()
                    if self.referee.records() != self._records_at_opening:
                        self.journal.update_meta()
        finally:
            self._enter(State.STOPPED)
            self.journal.unlock()

    def _follow(self, referee: Referee) -> None:
        self.referee = referee
        self.signer = Signer(self._identity, self.seat, self._secret, referee)
        # A wrong secret would sign false openings, so it counts as lost.
        if self._secret and not self.signer.has_secret():
            self._secret = None
            self._follow(referee)

    def _replace(self, referee: Referee) -> None:
        self._follow(referee)
        self._events.append(Replaced())
        if self._kept:
            self.take_back()

    def _refresh(self) -> bool:
        """Merge files that changed behind our back, and return whether that changed the game."""
        if self.state is State.STOPPED:
            return False
        with self._stopped_on_error():
            merged = self.journal.refresh(self.referee)
            if merged is self.referee:
                return False
            same_notes = merged.notes == self.referee.notes
            self._replace(merged)
        # The opponent is answering the head that we sent before the merge. The link can go on only if the
        # merge added nothing but entries that they hold.
        if not (same_notes and (self._theirs or [])[: len(merged.hashes)] == merged.hashes):
            if self._carrier:
                self._carrier.hang_up()
            self._unlink()
        return True

    def _unlink(self) -> None:
        self._carrier = None
        self._theirs = None

    def _head(self) -> Head:
        return Head(self.game, tuple(self.referee.hashes))

    def _compare(self, head: Head) -> None:
        if head.game != self.game:
            return
        self._their_last = head.hashes[-1] if head.hashes else None
        if self._theirs is None:
            self._theirs = list(head.hashes)
            # Notes go first, or the opponent could close before seeing one, and so make it void.
            for note in self.referee.notes.values() if self.ledger.turn else ():
                self._send(note)

    def _send_what_they_lack(self) -> None:
        ours = self.referee.hashes
        theirs = self._theirs
        if theirs is None:
            return
        shared = _shared_length(ours, theirs)
        if shared < len(ours) and self._may_send(shared, theirs):
            self._theirs = ours.copy()
            for entry in self.referee.entries[shared:]:
                self._send(entry)

    def _may_send(self, number: int, theirs: list[str]) -> bool:
        """Whether we may send from that entry on.

        If they hold another of ours there, ours would be an offence.
        """
        return number == len(theirs) or self.referee.entries[number].body.seat != self.seat

    def _take(self, record: Entry | ResignationNote) -> None:
        try:
            if isinstance(record, Entry) and self._is_our_other_line(record):
                self._yield_to(record)
            else:
                self._store(record)
        except Repeated:
            return
        except Cheating as offence:
            self.referee.take(Evidence(offence.entry))
            self._append(Evidence(offence.entry))
            return
        if isinstance(record, Entry) and self._theirs == self.referee.hashes[:-1]:
            self._theirs = self.referee.hashes.copy()
            self._their_last = self._theirs[-1]

    def _is_our_other_line(self, entry: Entry) -> bool:
        """Whether our seat signed it for a number at which our chain holds something else."""
        body = entry.body
        return (
            body.seat == self.seat
            and 0 < body.number < len(self.referee.entries)
            and body.previous == self.referee.hashes[body.number - 1]
            and body != self.referee.entries[body.number].body
            and self.referee.is_genuine(entry)
        )

    def _yield_to(self, entry: Entry) -> None:
        line = self.referee.up_to(entry.body.number)
        line.take(entry)
        log("match", "yielded at entry", entry.body.number)
        with self._stopped_on_error():
            self.journal.keep(line)
            self._replace(line)

    def _advance(self) -> list[MatchEvent]:
        """Sign each entry that is due, send what may be sent, and say what happened."""
        while True:
            if self.journal.beyond_gap:  # the last record may have filled it
                self._refresh()
            self._send_what_they_lack()
            self._update_state()
            entry = self._next_entry()
            if entry is None:
                break
            self._store(entry)
        events = self._events
        self._events = []
        return events

    def _next_entry(self) -> Entry | None:
        if self.state not in (State.PLAYING, State.CLOSING) or self.journal.has_gap:
            return None
        move = self.kept_move()
        if move is None:
            return self.signer.routine()
        entry = self.signer.decide(move)
        return entry if self.in_step or self._wins(entry) else None

    def _may_decide(self) -> bool:
        can_sign = self.state is State.PLAYING and not (self.secret_lost or self.journal.has_gap)
        return can_sign and self.signer.must_decide()

    def _wins(self, entry: Entry) -> bool:
        draft = self.referee.draft()
        draft.take(entry)
        return self._has_won(draft)

    def _has_won(self, referee: Referee) -> bool:
        outcome = outcome_of(referee)
        return outcome is not None and outcome.seat == self.seat

    def _update_state(self) -> None:
        if self.state is State.STOPPED:
            return
        if self.referee.offence:
            self._enter(State.CHEATED)
        elif is_complete(self.referee):
            settled = self.state is State.FINISHED and self.ledger.turn is None
            confirmed = settled or self._their_last == self.referee.hashes[-1]
            self._enter(State.FINISHED if confirmed else State.COMPLETE)
        else:
            self._enter(State.CLOSING if self.ledger.ended else State.PLAYING)
        if self.state in (State.FINISHED, State.CHEATED):  # a game that is not closed can still take a note
            self.journal.finish(summarise(self.referee, self.seat))

    def _enter(self, state: State) -> None:
        """The one place where the state changes."""
        if state is self.state:
            return
        self.state = state
        log("match", state.name, f"at entry {len(self.referee.entries)}")
        self._events.append(Entered(state))
        if state in COMPLETE_STATES and self.referee.notes:  # honest players end with the same bytes
            self.journal.keep(self.referee)
        if state is State.FINISHED:  # they may be waiting to hear that their last entry arrived
            self._send(self._head())
        if state in (State.FINISHED, State.CHEATED) or (state is State.COMPLETE and not self.ledger.turn):
            self.journal.forget_secret()

    def _store(self, record: Entry | ResignationNote) -> None:
        self.referee.take(record)
        self._append(record)
        self._events.append(Stored(record))

    def _append(self, record: Record) -> None:
        with self._stopped_on_error():
            self.journal.append(record)

    @contextmanager
    def _stopped_on_error(self) -> Iterator[None]:
        """Stop the match if the block fails. After a failed write we do not know what the disk holds."""
        try:
            yield
        except BaseException:
            self._enter(State.STOPPED)
            raise

    def _send(self, message: Message) -> None:
        if self._carrier and self.connected and self.state is not State.STOPPED:
            self._carrier.send(message)


def _shared_length(ours: list[str], theirs: list[str]) -> int:
    differences = (at for at, (one, other) in enumerate(zip(ours, theirs, strict=False)) if one != other)
    return next(differences, min(len(ours), len(theirs)))


@contextmanager
def _locked(journal: Journal) -> Iterator[None]:
    """Keep the lock unless the block fails."""
    journal.lock()
    try:
        yield
    except BaseException:
        journal.unlock()
        raise
