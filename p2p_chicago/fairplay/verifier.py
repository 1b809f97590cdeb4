"""The verdict on one game, from one or more copies of its transcript: section 8 of the spec.

All the copies are read into one referee. An entry whose predecessor is missing damages its copy, but is
judged again if another copy supplies the predecessor. Evidence of cheating is judged last, against the whole
chain of entries.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Literal

from msgspec import Struct

from p2p_chicago.fairplay.encoding import decode, encode, entry_hash
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.outcome import Outcome, is_confirmed, outcome_of
from p2p_chicago.fairplay.records import Entry, Evidence, Record, ResignationNote
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.refusals import Cheating, Damaged, Refusal, Repeated, Unsupported
from p2p_chicago.fairplay.transcript import read
from p2p_chicago.text import Text

Verdict = Literal["finished", "unfinished", "cheated", "damaged", "unsupported"]


class Problem(Struct, frozen=True):
    source: str
    line: int
    text: Text


class _Copy:
    def __init__(self, source: str, data: bytes) -> None:
        self.source = source
        self.passed_over = False
        self.in_page = False
        self.lines = list(read(data, self._pass_over, self._enter_page))
        #: What has been read from this copy so far: entries by their number, resignations by their seat.
        self.held: set[int | str] = set()
        self.damage: list[Problem] = []
        self.offending_lines: list[int] = []

    def _pass_over(self) -> None:
        self.passed_over = True

    def _enter_page(self) -> None:
        self.in_page = True

    def refuse(self, line: int, why: Text) -> None:
        self.damage.append(Problem(self.source, line, why))

    def first_damage(self) -> Problem | None:
        """This copy's first damaged line, or None if there is none or a cheating entry comes before it.

        Lines after a cheating entry may be refused only because they build on that entry.
        """
        first = min(self.damage, key=lambda problem: problem.line, default=None)
        return first if first and all(first.line < line for line in self.offending_lines) else None

    def hold(self, line: int, record: Entry | ResignationNote) -> None:
        """Note that this copy contains `record`.

        A repeated record or a missing entry damages this copy, even if another copy has the missing entry.
        """
        name = record.seat if isinstance(record, ResignationNote) else record.body.number
        if name in self.held:
            self.refuse(line, Text("The record is there twice."))
        elif isinstance(name, int) and name > 0 and name - 1 not in self.held:
            self.refuse(line, Text("The entry before this one is missing, or out of order."))
        self.held.add(name)


class Audit:
    def __init__(self, copies: Iterable[tuple[str, bytes]]) -> None:
        """Each copy is a name and its bytes. Raises `NotATranscript`."""
        opened = [_Copy(source, data) for source, data in copies]
        self.sources = [copy.source for copy in opened]
        #: The names of the copies that had other text, such as a greeting, before or after the records.
        self.passed_over = {copy.source for copy in opened if copy.passed_over}
        #: The names of the copies that were read out of a game's web page.
        self.pages = {copy.source for copy in opened if copy.in_page}
        #: The referee that holds the merged game, or None if no copy has a valid first entry.
        self.referee = next(filter(None, map(_begin, opened)), None)
        self._offence: Problem | None = None
        self._unsupported: Problem | None = None
        if self.referee:
            self._merge(self.referee, opened)
        else:
            self._explain_no_game(opened)
        #: The first damage in each copy that has some.
        self.bad_copies = {copy.source: first for copy in opened if (first := copy.first_damage())}

    @property
    def verdict(self) -> Verdict:
        if self._unsupported:
            return "unsupported"
        if self._offence:
            return "cheated"
        if self.bad_copies:
            return "damaged"
        return "finished" if self.referee and self.referee.ledger.ended else "unfinished"

    @property
    def outcome(self) -> Outcome | None:
        """The outcome of the valid part of all the copies, so that a bad copy takes nothing away."""
        return outcome_of(self.referee) if self.referee else None

    @cached_property
    def confirmed(self) -> bool:
        return self.referee is not None and is_confirmed(self.referee)

    @property
    def problem(self) -> Problem | None:
        """The line that gave the verdict."""
        return self._unsupported or self._offence or next(iter(self.bad_copies.values()), None)

    def signers(self) -> set[str]:
        """The fingerprints of the players who signed an entry.

        A guest whom the host merely named is left out, since the host can name anybody.
        """
        if self.referee is None:
            return set()
        offer = self.referee.ledger.offer
        return {fingerprint(offer.party(seat).key) for seat in {e.body.seat for e in self.referee.entries}}

    def _explain_no_game(self, copies: list[_Copy]) -> None:
        for copy in copies:
            for line, item in copy.lines:
                if isinstance(item, Unsupported):
                    self._unsupported = self._unsupported or Problem(copy.source, line, item.text)
            line, first = copy.lines[0]
            copy.refuse(line, _why_no_offer(first))

    def _merge(self, referee: Referee, copies: list[_Copy]) -> None:
        waiting: defaultdict[str | None, list[tuple[_Copy, int, Entry]]] = defaultdict(list)
        evidence: list[tuple[_Copy, int, Evidence]] = []
        for copy in copies:
            for line, item in copy.lines:
                if isinstance(item, Refusal):
                    copy.refuse(line, item.text)
                elif isinstance(item, Evidence):
                    evidence.append((copy, line, item))
                elif self._judge(referee, copy, line, item):
                    copy.hold(line, item)
                    while followers := waiting.pop(referee.hashes[-1], None):
                        for follower in followers:
                            self._judge(referee, *follower)
                elif isinstance(item, Entry) and item.body.previous not in referee.hashes:
                    waiting[item.body.previous].append((copy, line, item))
        for piece in evidence:
            self._judge(referee, *piece)

    def _judge(self, referee: Referee, copy: _Copy, line: int, record: Record) -> bool:
        """Put the record to the referee. Return whether the referee now holds it."""
        earliest = referee.offence
        try:
            with suppress(Repeated):
                referee.take(record)
        except Cheating:
            copy.offending_lines.append(line)
        except Damaged as damage:
            copy.refuse(line, damage.text)
        else:
            return True
        finally:
            if referee.offence and referee.offence is not earliest:
                self._offence = Problem(copy.source, line, referee.offence.text)
        return False


def _begin(copy: _Copy) -> Referee | None:
    game = _game_named(item for _line, item in copy.lines)
    for _line, item in copy.lines:
        if isinstance(item, Entry) and item.body.number == 0 and _names(item) == game:
            with suppress(Refusal):
                return Referee(item)
    return None


def _why_no_offer(first: Record | Refusal) -> Text:
    if isinstance(first, Refusal):
        return first.text
    try:
        Referee(first)
    except Refusal as refusal:
        if _accents_were_split(first):
            return Text("A program has respelt the accents of a signed name. Ask for the original file.")
        return refusal.text
    return Text("The entry belongs to another game, or was altered.")


def _accents_were_split(offer: Record) -> bool:
    with suppress(Refusal):
        Referee(decode(unicodedata.normalize("NFC", encode(offer).decode()).encode()))
        return True
    return False


def game_of(data: bytes) -> str | None:
    """The game id that a transcript claims. It is not verified, and serves only to group a game's copies."""
    return _game_named(item for _line, item in read(data))


def _game_named(items: Iterable[Record | Refusal]) -> str | None:
    """The first game id that two records agree on, or else the first id found.

    One record is not trusted alone, since a damaged id would separate the file from the game's other copies.
    """
    named: list[str] = []
    for game in filter(None, map(_names, items)):
        if game in named:
            return game
        named.append(game)
    return named[0] if named else None


def _names(item: Record | Refusal) -> str | None:
    if isinstance(item, Entry):
        return entry_hash(item.body).hex() if item.body.number == 0 else item.body.game
    return item.game if isinstance(item, ResignationNote) else None


def signed_by_both(referee: Referee) -> int:
    """How many entries, from the start, both players' signatures cover through the hash chain.

    Any later entries are signed by one player only.
    """
    entries = referee.entries
    last = entries[-1].body.seat
    return next((entry.body.number + 1 for entry in reversed(entries) if entry.body.seat != last), 0)
