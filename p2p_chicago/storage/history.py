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
    #: Wins in which the player asked for a hint. They are not counted in `won`.
    won_with_hints: int = 0


class PastGame(Struct, frozen=True):
    """A stored game, as one of its players (host or guest) holds it."""

    journal: Journal
    #: When it was last played, in seconds since 1970.
    when: float
    summary: Summary
    #: Whether the game can be resumed: moves are left, or the closing entries are yet to be exchanged.
    resumable: bool
    dropped: bool
    hinted: bool = False

    @property
    def id(self) -> str:
        return self.journal.game

    @property
    def unfinished(self) -> bool:
        """Whether moves are left to play.

        False once we have resigned, even if the opponent is yet to hear.
        """
        return self.resumable and self.summary.turn is not None

    def kept_move(self) -> str | None:
        """The move that we chose but could not send yet, as when the opponent was offline; or None.

        The move is ignored if the game has gained an entry since it was chosen.
        """
        if not (self.unfinished and self.summary.turn == "you"):
            return None
        with suppress(StorageError):
            kept = self.journal.meta().kept_move
            if kept and kept.number == len(self.journal.replay().entries):
                return kept.move
        return None

    @property
    def never_began(self) -> bool:
        """Whether we offered this game and dropped it before the opponent accepted. Lists leave it out."""
        return self.dropped and not self.summary.accepted

    @property
    def left_to_do(self) -> bool:
        """Whether the player still has to resume this game or, if its files are damaged, mend or drop it."""
        return self.resumable or (self.summary.result == "damaged" and not self.dropped)


class _Row(Struct, frozen=True, array_like=True):
    """One game's cached row in `index.json`.

    It is valid while the transcript and the side file keep the sizes and dates in `journal` and `meta`.
    """

    journal: Stamp
    meta: Stamp | None
    when: float
    summary: Summary
    resumable: bool
    dropped: bool
    hinted: bool = False


def _judge_open_games_again(fields: Fields) -> Fields:
    """A migration that has each unclosed game verified again, by giving its row an impossible file size."""
    rows = fields.get("rows")
    for row in rows.values() if isinstance(rows, dict) else ():
        match row:
            case [_, _, _, {"result": "unfinished"}, *_] | [_, _, _, {"closed": False}, *_]:
                row[1] = (-1, 0)
    return fields


class Index(Document, frozen=True):
    """`index.json`: a cache, so that listing games need not verify each again. Deleting it loses nothing."""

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
        # A game's backup (".twin") is listed only if its transcript is missing.
        if name != transcript and transcript in files:
            continue
        journal = Journal(home, found[1], "host" if found[2] == "host" else "guest", conflicts.get(stem, ()))
        row = known.get(transcript)
        meta = files.get(f"{stem}.json")
        twin_size, _ = files.get(f"{stem}.twin", stamp)
        if (
            row is None
            or (row.journal, row.meta) != (stamp, meta)
            or row.summary.result == "damaged"
            or stem in conflicts
            or twin_size != stamp[0]  # a crash came between the two writes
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
    """Build a game's index row from its files.

    If one cannot be read, the row gets no `meta_stamp`, so the next listing tries again.
    """
    try:
        meta = journal.meta()
    except StorageError:
        meta = GameMeta()
        meta_stamp = None
    summary = meta.summary
    # Version 1 of the game's ".json" file stored no outcome for a game with cheating.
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
        # A closed game that has lost entries is resumed, to get them back from the opponent.
        with suppress(StorageError):
            resumable = journal.needs_the_opponent()
    # Copying a folder changes files' dates, so the earlier date is kept while the size is unchanged.
    file_date = before.when if before and before.journal[0] == stamp[0] else stamp[1]
    return _Row(
        stamp, meta_stamp, meta.last_played or file_date, summary, resumable, meta.dropped, meta.hinted
    )


def _forget_leftover_secret(journal: Journal) -> None:
    """Delete a finished game's secret, which a crash left behind.

    The transcript is flushed to disk first, since its last entry could not be written again without the
    secret.
    """
    with suppress(StorageError):
        journal.sync()
        journal.forget_secret()


def games_with(home: Home, key: str) -> list[PastGame]:
    return [game for game in past_games(home) if game.summary.opponent_key == key]


def find_game(home: Home, start: str) -> list[PastGame]:
    """The stored game whose id begins with `start`: no item, one, or two if the player took both seats."""
    start = start.strip().lower()
    if len(start) < SHORTEST_ID or not re.fullmatch("[0-9a-f]+", start):
        return []
    found = [game for game in past_games(home) if game.id.startswith(start)]
    if len({game.id for game in found}) > 1:
        raise BadInput(Text('Several games start with "{start}". Type more of the id.', start=excerpt(start)))
    return found


def named_game(home: Home, start: str) -> list[PastGame]:
    """As `find_game`, but raise `BadInput` if there is no such game."""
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
