"""One seat of one game: every record passes the referee, then the disk, and only then the link."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from p2p_chicago.fairplay.keys import Identity
from p2p_chicago.fairplay.records import OTHER, Entry, Evidence, Note, Record, Seat
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.refusals import Cheating, Repeated
from p2p_chicago.fairplay.secret import Secret
from p2p_chicago.fairplay.signer import Signer
from p2p_chicago.fairplay.table import Table
from p2p_chicago.rules import Move
from p2p_chicago.session.messages import Again, Head, Message
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.history import summarise
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.journal import GameMeta, Journal, ResumeInfo
from p2p_chicago.text import Text


class Match:
    """It holds the seat's lock until `close`."""

    def __init__(self, journal: Journal, referee: Referee, signer: Signer, resumed: bool) -> None:
        self.journal, self.referee, self.signer, self.resumed = journal, referee, signer, resumed
        self.game, self.seat = journal.game, journal.seat
        self.opponent = referee.table.offer.party(OTHER[self.seat])
        self.secret_lost = not signer.has_secret() and not referee.table.ended
        #: Whether nothing is left to do: both have closed and hold the same entries, or one has cheated.
        self.done = False
        self._send: Callable[[Message], None] | None = None
        self._compared = not resumed
        self._asked_again = False
        self._stopped = False
        self._their_entries: int | None = None
        # After a restart our disk may be an old backup, until we hold as many entries as the opponent.
        self._caught_up = not resumed

    @classmethod
    def begin(
        cls, home: Home, identity: Identity, seat: Seat, first: Entry, secret: Secret, way: ResumeInfo
    ) -> "Match":
        referee = Referee(first)
        journal = Journal(home, referee.table.game, seat)
        journal.lock()
        try:
            if journal.data() is not None:
                raise StorageError(Text("The host offered a game that was already played. Join again."))
            journal.create(first, secret.raw, way)
        except BaseException:
            journal.unlock()
            raise
        return cls(journal, referee, Signer(identity, seat, secret, referee), resumed=False)

    @classmethod
    def resume(cls, journal: Journal, identity: Identity) -> "Match":
        journal.lock()
        try:
            referee, raw = journal.replay(), journal.secret()
            if referee.table.offer.party(journal.seat).key != identity.key:
                raise StorageError(
                    Text(
                        "Game {game} was played under another key. Restore your identity.json.",
                        game=journal.game[:8],
                    )
                )
            journal.recover()
        except BaseException:
            journal.unlock()
            raise
        signer = Signer(identity, journal.seat, Secret(raw) if raw else None, referee)
        if not signer.has_secret():  # a wrong one would sign false openings
            signer = Signer(identity, journal.seat, None, referee)
        return cls(journal, referee, signer, resumed=True)

    @property
    def table(self) -> Table:
        return self.referee.table

    @property
    def closed(self) -> bool:
        return self.table.turn is None

    @property
    def behind(self) -> bool:
        """Whether we wait for entries that the opponent says they hold."""
        return not self._caught_up and self._their_entries is not None

    def must_decide(self) -> bool:
        return self._may_sign() and self.signer.must_decide() and not self.secret_lost

    def connect(self, send: Callable[[Message], None]) -> None:
        """Carry on over a new link, starting from the heads."""
        self._send, self._compared, self._asked_again = send, False, False
        send(self._head())

    def start(self, send: Callable[[Message], None]) -> None:
        """Play a new game over the link that agreed on it."""
        self._send = send
        if self.seat == "host":
            send(self.referee.entries[0])
        self._advance()

    def move(self, move: Move) -> None:
        if self.must_decide():  # a resignation may have come in meanwhile
            self.signer.view().check(move)
            self._write(self.signer.decide(move))
            self._advance()

    def resign(self) -> None:
        """A note first, even in turn: it takes no number, so it is safe while the link is down."""
        if not self.table.ended and self.seat not in self.referee.notes:
            self._write(self.signer.resign())
            self._advance()

    def hear(self, message: Head | Entry | Note) -> None:
        """Raises `Damaged`. After cheating, `referee.offence` is set."""
        if self.referee.offence or self._stopped:
            return
        if isinstance(message, Head):
            self._compare(message)
        elif isinstance(message, Entry) or not self.table.ended:
            try:
                with suppress(Repeated):
                    self._store(message)
                    if self.closed:  # they wait to hear that the last entry arrived
                        self._their_entries = len(self.referee.entries)
                        self._tell(self._head())
            except Cheating as offence:
                self.journal.append(Evidence(offence.entry))
        self._advance()

    def ask_again(self) -> None:
        """Ask for a rematch, once on each link, as soon as the game is closed."""
        if self.closed and self._compared and not self._asked_again:
            self._asked_again = True
            self._tell(Again(self.game))

    def close(self) -> None:
        self._stopped = True
        self.journal.unlock()

    @contextmanager
    def closed_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise

    def give_up_waiting(self) -> None:
        """If only their word that the last entry arrived is missing, stop offering the game for it."""
        if self.closed and not self.done:
            self.journal.forget_secret()  # a crash may have come between the last entry and this
            self._finish()

    def _head(self) -> Head:
        return Head(self.game, len(self.referee.entries), self.referee.hashes[-1])

    def _compare(self, head: Head) -> None:
        if head.game != self.game:
            return
        self._their_entries = head.entries
        if not self._compared:
            self._compared = True
            hashes = self.referee.hashes
            # On a fork, send everything: their referee finds who signed twice.
            forked = 0 < head.entries <= len(hashes) and hashes[head.entries - 1] != head.hash
            notes = () if self.table.ended else self.referee.notes.values()
            for record in (*self.referee.entries[1 if forked else head.entries :], *notes):
                self._tell(record)

    def _may_sign(self) -> bool:
        return self._caught_up and not (self.referee.offence or self._stopped)

    def _advance(self) -> None:
        if self._stopped:
            return
        self._caught_up |= (
            self._their_entries is not None and len(self.referee.entries) >= self._their_entries
        )
        while self._may_sign() and (entry := self.signer.routine()):
            self._write(entry)
        if self.table.ended and self.referee.notes and not self.referee.offence:
            # Notes are void now, and both players must end with the same bytes.
            self.referee.notes.clear()
            self.journal.rewrite(self.referee.entries)
        if self.closed or self.referee.offence:
            self.journal.forget_secret()
        if self.referee.offence or (self.closed and self._their_entries == len(self.referee.entries)):
            self._finish()

    def _finish(self) -> None:
        if not self.done or self.referee.offence:
            self.journal.save_meta(GameMeta(summary=summarise(self.referee, self.seat)))
        self.done = True

    def _store(self, record: Record) -> None:
        self.referee.take(record)
        try:
            self.journal.append(record)
        except StorageError:
            self._stopped = True  # the referee is now ahead of the disk: nothing more may be signed or sent
            raise

    def _write(self, record: Entry | Note) -> None:
        if not self._stopped:
            self._store(record)
            self._tell(record)

    def _tell(self, message: Message) -> None:
        if self._send and self._compared and not self._stopped:
            self._send(message)
