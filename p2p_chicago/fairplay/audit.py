"""The verdict on one game, from one or more copies of its transcript."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from p2p_chicago.fairplay.encoding import entry_hash
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.outcome import Outcome, outcome_of
from p2p_chicago.fairplay.records import Entry, Note, Record
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.refusals import Cheating, Refusal, Repeated, Unsupported
from p2p_chicago.fairplay.transcript import read
from p2p_chicago.text import Text

Verdict = Literal["finished", "unfinished", "cheated", "damaged", "unsupported"]


class Problem(Struct, frozen=True):
    source: str
    line: int
    text: Text


class Audit:
    def __init__(self, copies: Iterable[tuple[str, bytes]]) -> None:
        """Each copy is a name and its bytes. Raises `NotATranscript`."""
        self.sources: list[str] = []
        #: None when entry 0 is refused.
        self.referee: Referee | None = None
        #: The copies with text around the game.
        self.passed_over: set[str] = set()
        #: The copies that a web page carried.
        self.pages: set[str] = set()
        #: The first damage in each copy that has some.
        self.bad_copies: dict[str, Problem] = {}
        self._problems: dict[Verdict, Problem] = {}
        waiting: list[tuple[str, bytes]] = []
        for source, data in copies:
            self.sources.append(source)
            waiting.append((source, data))
            if referee := self.referee or self._begin(source, data):
                self.referee = referee
                while waiting:
                    self._merge(referee, *waiting.pop(0))

    @property
    def verdict(self) -> Verdict:
        for verdict in ("unsupported", "cheated", "damaged"):
            if verdict in self._problems:
                return verdict
        return "finished" if self.referee and self.referee.table.ended else "unfinished"

    @property
    def outcome(self) -> Outcome | None:
        """Judged on the valid part of all the copies, so that a bad one takes nothing away."""
        return outcome_of(self.referee) if self.referee else None

    @property
    def problem(self) -> Problem | None:
        """The earliest offence or the first damage, whichever gave the verdict."""
        return self._problems.get(self.verdict)

    def signers(self) -> set[str]:
        """The fingerprints of those who signed. Entry 0 can name anybody as the guest."""
        if self.referee is None:
            return set()
        offer = self.referee.table.offer
        return {fingerprint(offer.party(seat).key) for seat in {e.body.seat for e in self.referee.entries}}

    def _begin(self, source: str, data: bytes) -> Referee | None:
        line, first = next(read(data))
        try:
            if isinstance(first, Refusal):
                raise first
            return Referee(first)
        except Refusal as refusal:
            verdict: Verdict = "unsupported" if isinstance(refusal, Unsupported) else "damaged"
            self._problems.setdefault(verdict, Problem(source, line, refusal.text))
            return None

    def _merge(self, referee: Referee, source: str, data: bytes) -> None:
        seen: set[tuple[type, str]] = set()
        forked = False
        for line, record in read(data, lambda: self.passed_over.add(source), lambda: self.pages.add(source)):
            offence = referee.offence
            refusal = record if isinstance(record, Refusal) else _take(referee, record, seen)
            if referee.offence and referee.offence is not offence:
                self._problems["cheated"] = Problem(source, line, referee.offence.text)
            if isinstance(refusal, Cheating):
                forked = True  # the rest of an honest copy may follow the branch that was refused
            elif refusal:
                problem = Problem(source, line, refusal.text)
                self._problems.setdefault("damaged", problem)
                if not forked:
                    self.bad_copies.setdefault(source, problem)


def _take(referee: Referee, record: Record, seen: set[tuple[type, str]]) -> Refusal | None:
    """`seen` is what this copy has held so far: another copy may hold the same."""
    try:
        referee.take(record)
    except Repeated as repeat:
        if _name(record) in seen:
            return repeat
    except Refusal as refusal:
        return refusal
    seen.add(_name(record))
    return None


def _name(record: Record) -> tuple[type, str]:
    """Tells apart the records that one referee accepts."""
    if isinstance(record, Entry):
        return Entry, str(record.body.number)
    return type(record), record.seat if isinstance(record, Note) else ""


def game_of(data: bytes) -> str | None:
    """The id that a transcript claims, unchecked: enough to find the copies of one game."""
    _line, first = next(read(data))
    return entry_hash(first.body).hex() if isinstance(first, Entry) and first.body.number == 0 else None


def signed_by_both(referee: Referee) -> int:
    """How many entries both players stand behind: the later ones bear one player's signature alone."""
    entries = referee.entries
    last = entries[-1].body.seat
    return next((entry.body.number + 1 for entry in reversed(entries) if entry.body.seat != last), 0)
