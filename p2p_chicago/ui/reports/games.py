"""The list of past games."""

from datetime import UTC, datetime

from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.storage.history import PastGame, score
from p2p_chicago.storage.journal import Result
from p2p_chicago.text import Text, dollars, printable
from p2p_chicago.ui.measure import shorten, width
from p2p_chicago.ui.wording.results import tell_score

_NAME_ROOM = 19
_RESULTS: dict[Result, Text] = {
    "won": Text("won"),
    "lost": Text("lost"),
    "drawn": Text("drawn"),
    "cheated": Text("stopped for cheating"),
    "unfinished": Text("unfinished"),
    "damaged": Text("damaged"),
}


def as_json(game: PastGame) -> dict[str, object]:
    summary = game.summary
    key = fingerprint(summary.opponent_key) if summary.opponent_key else None
    return {
        "game": game.id,
        "when": datetime.fromtimestamp(game.when, UTC).isoformat(timespec="seconds"),
        "opponent": {"name": summary.opponent, "fingerprint": key},
        "practice": summary.practice,
        "result": summary.result,
        "resigned": summary.resigned,
        "money": {"you": summary.money[0], "opponent": summary.money[1]},
        "resumable": game.resumable,
        "transcript": str(game.journal.path),
    }


def listing(games: list[PastGame]) -> list[str]:
    if not games:
        return [_("No games yet. Start one with chicago play, host or join.")]
    opponents: dict[str, list[PastGame]] = {}
    for game in games:
        if game.summary.opponent_key and not game.summary.practice:
            opponents.setdefault(game.summary.opponent_key, []).append(game)
    names = [played[0].summary.opponent for played in opponents.values()]
    scores = [
        tell_score(name if names.count(name) == 1 else f"{name} ({fingerprint(key)[:8]})", score(played))
        for name, (key, played) in zip(names, opponents.items(), strict=True)
    ]
    advice = _("An id works with chicago replay, analyse, verify and resume.")
    return [*(f"{game.id[:8]}  {describe(game)}" for game in games), "", *scores, advice]


def describe(game: PastGame) -> str:
    summary = game.summary
    name = shorten(printable(summary.opponent), _NAME_ROOM)
    result = tr(_RESULTS[summary.result])
    if summary.resigned:
        result = _("{result} by resignation", result=result)
    elif summary.result not in ("cheated", "damaged"):
        ours, theirs = map(dollars, summary.money)
        result = _("{result}, {ours} to {theirs}", result=result, ours=ours, theirs=theirs)
    if summary.practice:
        name = shorten(_("(practice)"), _NAME_ROOM)
    padding = " " * (_NAME_ROOM - width(name))
    return f"{datetime.fromtimestamp(game.when):%Y-%m-%d %H:%M}  {name}{padding}  {result}"
