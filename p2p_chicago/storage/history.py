"""Past and unfinished games, and the score against each opponent."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from p2p_chicago.errors import BadInput
from p2p_chicago.rules import STANDARD, Ruleset
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import Stamp, StorageError, explained
from p2p_chicago.storage.game_meta import GameMeta, Summary, summarise
from p2p_chicago.storage.journal import Journal
from p2p_chicago.storage.versioned_json import Document, Fields, load, save
from p2p_chicago.text import Text, excerpt

SHORTEST_ID = 4

_JOURNAL = re.compile(r"([0-9a-f]{64})\.(host|guest)\.(?:jsonl|twin)")
#: Sync tools keep both sides of a conflict, one under a name such as "ID.host (conflicted copy).jsonl".
_CONFLICT = re.compile(r"([0-9a-f]{64}\.(?:host|guest)).+\.(?:jsonl|twin)")
_DAMAGED = Summary("?", "", False, "damaged", (0, 0), False, 0, closed=False)


class Score(Struct, frozen=True):
    """The outcomes of games against one opponent, from our side."""

    won: int = 0
    lost: int = 0
    drawn: int = 0
    #: Not counted in `won`.
    won_with_hints: int = 0


class PastGame(Struct, frozen=True):
    """One seat of one game."""

    journal: Journal
    #: When it was last played, in seconds since 1970.
    when: float
    summary: Summary
    #: Whether something is left to do: moves, or only the exchange of the closing entries.
    resumable: bool
    dropped: bool
    hinted: bool = False

    @property
    def id(self) -> str:
        return self.journal.game

    @property
    def unfinished(self) -> bool:
        """Whether moves are left to play. A resignation that has yet to be delivered leaves none."""
        return self.resumable and self.summary.turn is not None

    def kept_move(self) -> str | None:
        """Our move that waits for the opponent. It lapses once the game has moved on."""
        if not (self.unfinished and self.summary.turn == "you"):
            return None
        with suppress(StorageError):
            kept = self.journal.meta().kept_move
            if kept and kept.number == len(self.journal.replay().entries):
                return kept.move
        return None

    @property
    def never_began(self) -> bool:
        """Whether it is an offer that the opponent did not take. Lists leave it out."""
        return self.dropped and not self.summary.accepted

    @property
    def left_to_do(self) -> bool:
        """Whether the game needs the player. A damaged journal does, since it must be mended or dropped."""
        return self.resumable or (self.summary.result == "damaged" and not self.dropped)


class _Row(Struct, frozen=True, array_like=True):
    """What was found of one journal, good for as long as its two files keep these stamps."""

    journal: Stamp
    meta: Stamp | None
    when: float
    summary: Summary
    resumable: bool
    dropped: bool
    hinted: bool = False


def _judge_open_games_again(fields: Fields) -> Fields:
    """A migration that makes each open game be judged again, by giving its row a stamp that no file has."""
    rows = fields.get("rows")
    for row in rows.values() if isinstance(rows, dict) else ():
        match row:
            case [_, _, _, {"result": "unfinished"}, *_] | [_, _, _, {"closed": False}, *_]:
                row[1] = (-1, 0)
    return fields


class Index(Document, frozen=True):
    """`index.json` spares each listing from verifying each game again. Nothing is lost with it."""

    remedy = Text("Delete it.")
    migrations = (_judge_open_games_again, _judge_open_games_again)
    rows: dict[str, _Row]


def past_games(home: Home) -> list[PastGame]:
    """Every stored game, latest first. One damaged game does not hide the others."""
    with explained(home.folder):
        files = home.disk.listing(home.games)
    path = home.folder / "index.json"
    known = {}
    rows = {}
    games = []
    with suppress(StorageError):
        known = (load(home.disk, path, Index) or Index(rows={})).rows
    conflicts: dict[str, list[Path]] = {}
    for conflict in filter(None, map(_CONFLICT.fullmatch, sorted(files))):
        conflicts.setdefault(conflict[1], []).append(home.games / conflict[0])
    for name, stamp in files.items():
        if not (found := _JOURNAL.fullmatch(name)):
            continue
        stem = f"{found[1]}.{found[2]}"
        transcript = f"{stem}.jsonl"
        if name != transcript and transcript in files:  # a twin is listed only when it is alone
            continue
        journal = Journal(home, found[1], "host" if found[2] == "host" else "guest", conflicts.get(stem, ()))
        row = known.get(transcript)
        meta = files.get(f"{stem}.json")
        if (
            row is None
            or (row.journal, row.meta) != (stamp, meta)
            or row.summary.result == "damaged"
            or stem in conflicts
        ):
            row = _look_at(journal, stamp, meta, row)
        if f"{stem}.secret" in files and (row.summary.closed or row.summary.result == "cheated"):
            _forget_leftover_secret(journal)
        rows[transcript] = row
        games.append(PastGame(journal, row.when, row.summary, row.resumable, row.dropped, row.hinted))
    if rows != known:
        with suppress(StorageError):  # a read-only folder can still be listed
            save(home.disk, path, Index(rows=rows))
    return sorted(games, key=lambda game: (game.when, game.id, game.journal.seat), reverse=True)


def _look_at(journal: Journal, stamp: Stamp, meta_stamp: Stamp | None, before: _Row | None) -> _Row:
    """Read one game's row. If that fails, the row gets no `meta_stamp`, so the next listing tries again."""
    try:
        meta = journal.meta()
    except StorageError:
        meta = GameMeta()
        meta_stamp = None
    summary = meta.summary
    # Version 1 of the side file stored no outcome for a game with cheating.
    if summary is None or (summary.result == "cheated" and summary.outcome is None):
        try:
            summary = summarise(journal.replay(), journal.seat)
        except StorageError:
            summary = summary or _DAMAGED
            meta_stamp = None
    if meta.dropped:
        summary = replace(summary, turn=None)
    resumable = meta.summary is None and not meta.dropped and summary.result not in ("cheated", "damaged")
    if meta.summary and meta.summary.closed and not meta.dropped:
        with suppress(StorageError):  # the opponent can hand back what both files have lost
            resumable = journal.needs_the_opponent()
    # Copying a folder changes the date of each file, but not its size.
    file_date = before.when if before and before.journal[0] == stamp[0] else stamp[1]
    return _Row(
        stamp, meta_stamp, meta.last_played or file_date, summary, resumable, meta.dropped, meta.hinted
    )


def _forget_leftover_secret(journal: Journal) -> None:
    """Remove a secret that a crash left after the game's last entry. That entry is synced to disk first."""
    with suppress(StorageError):
        journal.sync()
        journal.forget_secret()


def games_with(home: Home, key: str) -> list[PastGame]:
    return [game for game in past_games(home) if game.summary.opponent_key == key]


def find_game(home: Home, start: str) -> list[PastGame]:
    """Our seats in the game whose id starts so: none, one, or both in a game against oneself."""
    start = start.strip().lower()
    if len(start) < SHORTEST_ID or not re.fullmatch("[0-9a-f]+", start):
        return []
    found = [game for game in past_games(home) if game.id.startswith(start)]
    if len({game.id for game in found}) > 1:
        raise BadInput(Text('Several games start with "{start}". Type more of the id.', start=excerpt(start)))
    return found


def named_game(home: Home, start: str) -> list[PastGame]:
    """As `find_game`, for a game that must be there."""
    if not (seats := find_game(home, start)):
        raise BadInput(Text('You have no game "{game}". `chicago games` lists them.', game=excerpt(start)))
    return seats


def score(games: Iterable[PastGame]) -> Score:
    winners = Counter(
        "hints" if game.hinted and outcome.winner == "you" else outcome.winner
        for game in games
        if (outcome := game.summary.outcome)
    )
    return Score(winners["you"], winners["opponent"], winners[None], winners["hints"])


def last_rules(games: Iterable[PastGame]) -> Ruleset:
    """The rules of the first of those games that can be read, or else the standard ones."""
    for game in games:
        with suppress(StorageError):
            return game.journal.replay().ledger.offer.ruleset
    return STANDARD


def one_seat_each(games: list[PastGame]) -> list[PastGame]:
    """One seat of each game. A game against oneself is on the disk twice, and the host's seat is kept."""
    hosted = {game.id for game in games if game.journal.seat == "host"}
    return [game for game in games if game.journal.seat == "host" or game.id not in hosted]
