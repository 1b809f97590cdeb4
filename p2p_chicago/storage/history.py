"""Past and unfinished games, and the score against each opponent."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.records import OTHER, Seat
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.refusals import Refusal
from p2p_chicago.rules import RIVAL
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.journal import GameMeta, Journal, Result, Summary, journals
from p2p_chicago.text import Text, excerpt

SHORTEST_ID = 4


class Score(Struct, frozen=True):
    """Finished games against one opponent, from our side."""

    won: int = 0
    lost: int = 0
    drawn: int = 0


class PastGame(Struct, frozen=True):
    """One seat of one game. `summary.opponent` is a peer's text."""

    journal: Journal
    #: When it was last played, in seconds since 1970.
    when: float
    summary: Summary
    #: Whether something is left to do: moves, or only the exchange of the closing entries.
    resumable: bool

    @property
    def id(self) -> str:
        return self.journal.game


def summarise(referee: Referee, seat: Seat) -> Summary:
    table = referee.table
    me, them, you = table.offer.party(seat), table.offer.party(OTHER[seat]), table.sons[seat]
    result: Result = "unfinished"
    if referee.offence:
        result = "cheated"
    elif table.ended:
        result = "drawn" if table.winner is None else "won" if table.winner == you else "lost"
    money = (table.position.money[you], table.position.money[RIVAL[you]]) if table.position else (0, 0)
    return Summary(
        them.name, them.key, me.key == them.key, result, money, bool(table.resigned), len(table.history)
    )


def past_games(home: Home) -> list[PastGame]:
    """The latest first. One damaged game does not hide the others."""
    return [_look_at(journal, when) for journal, when in journals(home)]


def _look_at(journal: Journal, when: float) -> PastGame:
    try:
        label = journal.label()
    except StorageError:
        label = GameMeta()
    if label.summary:
        return PastGame(journal, when, label.summary, resumable=False)
    try:
        summary = summarise(journal.replay(), journal.seat)
    except (Refusal, StorageError):
        summary = Summary("?", "", False, "damaged", (0, 0), False, 0)
    return PastGame(journal, when, summary, resumable=summary.result not in ("cheated", "damaged"))


def find_game(home: Home, start: str) -> list[PastGame]:
    """Our seats in the game whose id starts so: none, one, or both in a practice game."""
    start = start.strip().lower()
    if len(start) < SHORTEST_ID:
        return []
    found = [_look_at(journal, when) for journal, when in journals(home) if journal.game.startswith(start)]
    if len({game.id for game in found}) > 1:
        raise BadInput(Text('Several games start with "{start}". Type more of the id.', start=excerpt(start)))
    return found


def score(games: Iterable[PastGame]) -> Score:
    results = Counter(game.summary.result for game in games)
    return Score(results["won"], results["lost"], results["drawn"])


def one_seat_each(games: list[PastGame]) -> list[PastGame]:
    """A practice game is on the disk twice: keep the host's seat."""
    hosted = {game.id for game in games if game.journal.seat == "host"}
    return [game for game in games if game.journal.seat == "host" or game.id not in hosted]
