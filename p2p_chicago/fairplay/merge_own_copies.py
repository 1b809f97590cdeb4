"""One game out of all the copies that a player holds of it: section 9 of the spec, "Merging".

The records of every copy go into one pool, and the chain is followed through that pool from entry 0. Damage
therefore costs nothing unless every copy has lost the same entry. Copies from two computers can differ though
nobody cheated, so a fork here is no offence: the branch that was really played is kept.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from msgspec import Struct

from p2p_chicago.fairplay.records import Entry, Evidence, Record
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.refusals import Cheating, Refusal


class Merged(Struct, frozen=True):
    referee: Referee
    #: Signed entries that come after an entry which every copy has lost.
    beyond_gap: tuple[Entry, ...]


def merge(game: str, records: Iterable[Record]) -> Merged | None:
    """Merge the records, or return None if entry 0 is lost.

    Of two branches that rank equally, the one given first is kept.
    """
    pool = list(records)
    referee = _opening(game, pool)
    if referee is None:
        return None
    walk = _Walk(pool)
    referee = walk.best_line(referee)
    beyond_gap = {
        entry.signature: entry
        for entries in walk.unreached.values()
        for entry in entries
        if entry.body.number > len(referee.entries) and referee.is_genuine(entry)
    }
    return Merged(referee, tuple(beyond_gap.values()))


def _opening(game: str, pool: list[Record]) -> Referee | None:
    for record in pool:
        if isinstance(record, Entry) and record.body.number == 0:
            with suppress(Refusal):
                referee = Referee(record)
                if referee.ledger.game == game:
                    return referee
    return None


class _Walk:
    def __init__(self, pool: list[Record]) -> None:
        #: The entries not yet tried, by the hash of their predecessor. A list is removed once it is tried.
        self.unreached: dict[str | None, list[Entry]] = defaultdict(list)
        self._beside_chain: list[Record] = []
        for record in pool:
            if not isinstance(record, Entry):
                self._beside_chain.append(record)
            elif record not in self.unreached[record.body.previous]:
                self.unreached[record.body.previous].append(record)

    def best_line(self, referee: Referee) -> Referee:
        while len(branches := self._branches(referee)) == 1:
            (referee,) = branches
        if branches:
            fork = len(referee.entries)
            return max(map(self.best_line, branches), key=lambda line: _weight(line, fork))
        for record in self._beside_chain:
            with suppress(Refusal):
                referee.take(record)
        return referee

    def _branches(self, referee: Referee) -> list[Referee]:
        by_hash: dict[str, Referee] = {}
        for entry in self.unreached.pop(referee.hashes[-1], ()):
            branch = referee.draft()
            try:
                branch.take(entry)
            except Cheating:
                self._beside_chain.append(Evidence(entry))
            except Refusal:
                continue
            else:
                by_hash.setdefault(branch.hashes[-1], branch)
        return list(by_hash.values())


def _weight(line: Referee, fork: int) -> tuple[bool, bool, bool]:
    """A sort key for the branches that diverge at entry `fork`: the highest is kept.

    Proof of cheating ranks first, then a closed game, then a branch that both players signed, and so really
    played.
    """
    answered = len({entry.body.seat for entry in line.entries[fork:]}) == 2
    return line.offence is not None, line.ledger.turn is None, answered
