"""The list of past games."""

from datetime import UTC, datetime

from msgspec import to_builtins

from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.storage.game_meta import Who
from p2p_chicago.storage.history import PastGame, score
from p2p_chicago.text import Text, dollars
from p2p_chicago.ui.terminal.measure import shorten, width
from p2p_chicago.ui.wording.names import mark, quoted
from p2p_chicago.ui.wording.results import tell_score

_NAME_ROOM = 19
_WINNERS: dict[Who | None, Text] = {"you": Text("won"), "opponent": Text("lost"), None: Text("drawn")}


def as_json(game: PastGame) -> dict[str, object]:
    summary = game.summary
    key = fingerprint(summary.opponent_key) if summary.opponent_key else None
    return {
        "game": game.id,
        "when": datetime.fromtimestamp(game.when, UTC).isoformat(timespec="seconds"),
        "opponent": {"name": summary.opponent, "fingerprint": key},
        "practice": summary.against_self,
        "result": summary.result,
        "resigned": summary.resigned,
        "money": {"you": summary.money[0], "opponent": summary.money[1]},
        "resumable": game.resumable,
        "outcome": to_builtins(summary.outcome),
        "turn": summary.turn,
        "kept_move": game.kept_move(),
        "dropped": game.dropped,
        "hinted": game.hinted,
        "transcript": str(game.journal.path),
    }


def listing(games: list[PastGame]) -> list[str]:
    if not games:
        return [_("No games yet. Start one with chicago play, host or join.")]
    opponents: dict[str, list[PastGame]] = {}
    for game in games:
        if game.summary.opponent_key and not game.summary.against_self:
            opponents.setdefault(game.summary.opponent_key, []).append(game)
    # Collect each opponent's name from every game, since an opponent may have changed names between games.
    listed = {_opponent(game) for played in opponents.values() for game in played}
    marks = {each: mark(*each, listed) for each in listed}
    scores = [
        tell_score(played[0].summary.opponent, score(played), marks[_opponent(played[0])])
        for played in opponents.values()
    ]
    rows = [f"{game.id[:8]}  {describe(game, marks.get(_opponent(game), ''))}" for game in games]
    advice = _("An id works with chicago replay, analyse, verify and resume.")
    return [*rows, "", *scores, advice]


def _opponent(game: PastGame) -> tuple[str, str]:
    return game.summary.opponent_key, game.summary.opponent


def describe(game: PastGame, mark: str = "") -> str:
    summary = game.summary
    name = shorten(quoted(summary.opponent), _NAME_ROOM - len(mark)) + mark if summary.opponent_key else "?"
    result = _("{result} (hints)", result=_tell_result(game)) if game.hinted else _tell_result(game)
    if summary.against_self:
        name = shorten(_("(practice)"), _NAME_ROOM)
    padding = " " * (_NAME_ROOM - width(name))
    return f"{when(game)}  {name}{padding}  {result}"


def tell_own_turn(game: PastGame) -> str:
    return _("your turn; a move is kept") if game.kept_move() else _("your turn")


def when(game: PastGame) -> str:
    return f"{datetime.fromtimestamp(game.when):%Y-%m-%d %H:%M}"


def _tell_result(game: PastGame) -> str:
    summary = game.summary
    outcome = game.summary.outcome
    if summary.result == "damaged":
        return _("dropped") if game.dropped else _("damaged")
    if outcome is None:
        if summary.result == "cheated":
            return _("stopped for cheating")
        if game.kept_move():
            return tell_own_turn(game)
        theirs = Text("{name}'s turn", name=shorten(quoted(summary.opponent), _NAME_ROOM))
        turns = {"you": Text("your turn"), "opponent": theirs, None: Text("unfinished")}
        result = Text("dropped") if game.dropped else turns[summary.turn]
    else:
        result = _WINNERS[outcome.winner]
        if outcome.by == "forfeit":
            return _("won: they cheated") if outcome.winner == "you" else _("lost by forfeit")
        if outcome.by == "resignation":
            return _("{result} by resignation", result=result)
        if summary.result == "unfinished":
            # The last tile is forced and decides the result, but the totals lack it, so show no money.
            if outcome.by == "play":
                return _("{result}, last tile unplayed", result=result)
            result = Text("{result} early", result=result)
    if game.hinted:  # Leave out the money, to make room for the "(hints)" that `describe` adds.
        return tr(result)
    ours, theirs = map(dollars, summary.money)
    return _("{result}, {ours} to {theirs}", result=result, ours=ours, theirs=theirs)
