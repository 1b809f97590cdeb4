"""One player's side of one game. Each signed record is checked, then saved, and only then sent.

The public methods take a move, a message or a change of connection, and then call `_advance`. That signs the
entries that are due, sends those that the opponent lacks, and returns what happened.

Signing two different entries with one number is cheating, yet our files may be an old backup that has
forgotten the first. We cannot know, so we sign freely and take care only over what we send. On connecting,
each side sends its `Head`: the list of its entries' hashes. We send entries only if they extend the
opponent's list, or if the lists first differ at an entry that the opponent signed. If they first differ at an
entry of ours, the opponent sends the entries that were really played, and those replace ours. Our second
signature for that number thus never leaves this computer.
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
    """How far a game has got.

    It is worked out from the stored records, so merging in another copy of the game can lead to any state.
    """

    PLAYING = auto()
    #: Play has ended, but a player has yet to sign their closing entry, the last that they add to a game.
    CLOSING = auto()
    #: No more entries will be signed. The opponent may not have the last one yet.
    COMPLETE = auto()
    #: The opponent has confirmed holding every entry, or we have stopped waiting for that confirmation.
    FINISHED = auto()
    CHEATED = auto()
    #: The match was closed, or a disk write failed. Nothing more is signed or sent.
    STOPPED = auto()


COMPLETE_STATES = frozenset({State.COMPLETE, State.FINISHED})


class Stored(Struct, frozen=True):
    record: Entry | ResignationNote


class Replaced(Struct, frozen=True):
    """The game's entries were replaced: by the opponent's copy, or by files changed outside this program."""


class Entered(Struct, frozen=True):
    state: State


MatchEvent = Stored | Replaced | Entered


class Carrier(Protocol):
    """The connection to the opponent, as far as a `Match` uses it."""

    def send(self, message: Message) -> None: ...

    def hang_up(self) -> None: ...


class Match:
    """One player's side of a game in progress.

    The game's files stay locked until `close`. Methods that change the game return a list of what happened.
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
        #: The entry hashes that the opponent will hold once all we sent arrives. None until their `Head`
        #: comes.
        self._theirs: list[str] | None = None
        #: The hash of the last entry that the opponent has shown us that they hold.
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
        """Reopen a saved game. `first` is the opponent's copy of entry 0, in case our files have lost it."""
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
        """Whether the guest has signed entry 1. Until then the game is only the host's offer."""
        return len(self.referee.entries) > 1

    @property
    def over(self) -> bool:
        """Whether the game has ended or been resigned, even if its last entries are not yet exchanged."""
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
        """Whether we are connected, and the opponent has told us which entries of this game they hold."""
        return self._theirs is not None

    @property
    def in_step(self) -> bool:
        """Whether the opponent holds exactly our entries, so that our next entry could be sent at once."""
        return self._theirs == self.referee.hashes

    def must_decide(self) -> bool:
        return self._may_decide() and not self.kept_move()

    def kept_move(self) -> Move | None:
        """The move that our player chose but we have not signed yet. None if the game has since moved on."""
        if self._kept and self._kept.number == len(self.referee.entries) and self._may_decide():
            # The saved move comes from a file that may have been edited, so it may be illegal.
            with suppress(BadInput):
                move = parse_move(self._kept.move)
                self.signer.view().check(move)
                return move
        return None

    def start(self, carrier: Carrier) -> list[MatchEvent]:
        """Start a new game, on the connection over which the two players agreed to it."""
        self._carrier = carrier
        self._theirs = [] if self.seat == "host" else [self.game]
        return self._advance()

    def connect(self, carrier: Carrier) -> None:
        """Resume over a new connection, by first telling the opponent which entries we hold."""
        self._unlink()
        self._refresh()
        self._carrier = carrier
        carrier.send(self._head())

    def disconnect(self) -> list[MatchEvent]:
        self._unlink()
        return self._advance()

    def refresh(self) -> list[MatchEvent]:
        """Merge in any records that another computer has added to the game's files, as by folder sync."""
        self._refresh()
        return self._advance()

    def stop_waiting_for_confirmation(self) -> list[MatchEvent]:
        """Stop waiting for the opponent to confirm our last entry, if both players have closed the game.

        Otherwise keep waiting: the opponent's copy may be longer, and end differently.
        """
        if self.ledger.turn is None:
            self._their_last = self.referee.hashes[-1]
        return self._advance()

    def move(self, move: Move) -> list[MatchEvent]:
        """Make our player's move.

        Until the opponent can receive it, the move is saved unsigned and can be taken back. A winning move is
        signed at once.
        """
        # A resignation may have arrived while the player was choosing.
        if not self._refresh() and self.must_decide():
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
        """Resign by signing a note, which has no entry number and so is valid at any point of the game.

        A note could therefore undo a win. None is signed if we have won, or if entries are missing from our
        files.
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
        # Once both players have signed their closing entries, new records are ignored.
        elif self.ledger.turn:
            self._take(message)
        return self._advance()

    def close(self) -> None:
        try:
            with suppress(StorageError):  # A failure here loses no move, since every record is already saved.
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
        # With the wrong secret we would reveal cards that do not match our commitments, which is cheating. So
        # a wrong secret counts as lost.
        if self._secret and not self.signer.has_secret():
            self._secret = None
            self._follow(referee)

    def _replace(self, referee: Referee) -> None:
        self._follow(referee)
        self._events.append(Replaced())
        if self._kept:
            self.take_back()

    def _refresh(self) -> bool:
        """Merge in changes made to the game's files from outside, and return whether the game changed."""
        if self.state is State.STOPPED:
            return False
        with self._stopped_on_error():
            merged = self.journal.refresh(self.referee)
            if merged is self.referee:
                return False
            same_notes = merged.notes == self.referee.notes
            self._replace(merged)
        # The opponent still relies on the list of entries that we sent before this merge. So we hang up,
        # unless the merge added only entries that they already hold.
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
            # Send resignations before entries, or the opponent could close the game without seeing one, which
            # would make the resignation void.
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
        """Whether we may send our entries from `number` on.

        Not if the opponent holds a different entry of ours with that number: a second one would prove us a
        cheat.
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
        """Whether we really signed `entry`, although our copy holds a different entry with its number."""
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
        """Sign each entry that is ready, send those that the opponent lacks, and return what happened."""
        while True:
            # Our files lack some entries, and the last record received may have filled that gap.
            if self.journal.beyond_gap:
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
        # The summary is saved each time, since a resignation can still arrive until both have closed.
        if self.state in (State.FINISHED, State.CHEATED):
            self.journal.finish(summarise(self.referee, self.seat))

    def _enter(self, state: State) -> None:
        """Change the match's state. No other method does."""
        if state is self.state:
            return
        self.state = state
        log("match", state.name, f"at entry {len(self.referee.entries)}")
        self._events.append(Entered(state))
        # Rewrite the transcript in its standard order, so that both players' files are identical.
        if state in COMPLETE_STATES and self.referee.notes:
            self.journal.keep(self.referee)
        if state is State.FINISHED:  # The opponent may be waiting to hear that their last entry arrived.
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
    """Lock the game's files. They stay locked after the block, unless it raises."""
    journal.lock()
    try:
        yield
    except BaseException:
        journal.unlock()
        raise
