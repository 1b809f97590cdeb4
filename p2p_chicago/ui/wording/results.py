"""How a game ended, in words."""

from p2p_chicago.language.i18n import _, plural, tr
from p2p_chicago.rules import RIVAL, Recap, Son
from p2p_chicago.session.events import Cheated, Decided, Ended
from p2p_chicago.storage.history import Score
from p2p_chicago.text import dollars
from p2p_chicago.ui.wording.moves import Perspective
from p2p_chicago.ui.wording.names import in_quotes, quoted


def tell_winner(ended: Ended, perspective: Perspective) -> str:
    if ended.resigned:
        return _tell_resignation(perspective, ended.resigned)
    # There is no `recap` if the game ended before the cards were dealt, which only resignations can cause.
    if ended.recap is None:
        return _("A draw: both players resigned.")
    return tell_ending(perspective, ended.recap)


def _tell_resignation(perspective: Perspective, son: Son) -> str:
    return _(
        "{loser} resigns. {name} is the new boss.",
        loser=perspective.names[son],
        name=perspective.names[RIVAL[son]],
    )


def tell_ending(perspective: Perspective, recap: Recap) -> str:
    last = recap.last
    if recap.resigned:
        return _tell_resignation(perspective, recap.resigned)
    if recap.both_resigned:
        return _("A draw: both players resigned.")
    if recap.drawn:
        return _("It is a draw, even if the last tile is never placed.")
    if last.phase != "over" and recap.awarded:
        return _("The game stops here, and goes to {name}.", name=perspective.names[recap.awarded])
    if last.phase != "over":
        return _("The game stops here, unfinished.")
    if recap.awarded:
        return _("{name} won by forfeit.", name=perspective.names[recap.awarded])
    high, low = (dollars(amount) for amount in sorted(last.money.values(), reverse=True))
    if last.leader is None:
        return _("A draw, at {high} each.", high=high)
    return _(
        "{name} is the new boss, {high} to {low}.", name=perspective.names[last.leader], high=high, low=low
    )


def tell_score(name: str, score: Score, mark: str = "") -> str:
    return _("Against {name}: {record}.", name=quoted(name) + mark, record=tell_record(score))


def tell_standing(name: str, score: Score) -> str:
    """Say whether the player or the opponent `name` has won more of their games together."""
    if score.won == score.lost:
        return _("You and {name} are level: {n} to {n}.", name=name, n=score.won)
    if score.won > score.lost:
        return plural(
            "You lead {name} by {n} game to {fewer}.",
            "You lead {name} by {n} games to {fewer}.",
            score.won,
            name=name,
            fewer=score.lost,
        )
    return plural(
        "{name} leads you by {n} game to {fewer}.",
        "{name} leads you by {n} games to {fewer}.",
        score.lost,
        name=name,
        fewer=score.won,
    )


def tell_cheer(ended: Ended) -> str:
    """A word of praise if the player has won, or else nothing."""
    if ended.winner != ended.you:
        return ""
    if ended.hinted:
        return _("Well played! With hints, this win does not count in the score.")
    # `score` counts games against this opponent only, so "first win" means the first against them.
    return _("A first win!") if ended.score.won == 1 else _("The district is yours!")


def tell_record(score: Score) -> str:
    record = _("won {won}, lost {lost}, drawn {drawn}", won=score.won, lost=score.lost, drawn=score.drawn)
    if not score.won_with_hints:
        return record
    return _("{record}, won with hints {won}", record=record, won=score.won_with_hints)


def tell_result(ended: Ended) -> list[str]:
    """The lines left on the terminal after a game: the winner, the score and the transcript's path."""
    perspective = Perspective.of(ended.you, ended.names)
    return [
        tell_winner(ended, perspective),
        tell_score(perspective.names[perspective.far], ended.score),
        _(
            "Transcript verified, {entries} signed entries: {path}",
            entries=ended.entries,
            path=ended.transcript,
        ),
    ]


def tell_decided(decided: Decided) -> str:
    perspective = Perspective.of(decided.you, decided.names)
    winner = decided.outcome.winner
    name = perspective.names[perspective.far]
    if decided.outcome.by == "resignation" and winner is None:
        return _("A draw: both players resigned.")
    if decided.outcome.by == "resignation":
        return (
            _("{name} has resigned: you win.", name=name)
            if winner == decided.you
            else _("You have resigned: {name} wins.", name=name)
        )
    if winner is None:
        return _("It is a draw, even if the last tile is never placed.")
    # `tell_out_of_reach` has already announced the unbeatable lead, so say only who wins.
    if winner == decided.you:
        return _("You win, even if {name} never comes back.", name=name)
    return _("{name} wins, even if the game stops here.", name=name)


def tell_cheating(cheated: Cheated) -> list[str]:
    """Say who cheated. The verdict uses no name, since a cheat could choose a misleading one."""
    seat = _("host") if cheated.seat == "host" else _("guest")
    if cheated.by_you:
        verdict = _("Your own key signed an offence, so you forfeit. An old backup of a game can cause this.")
    else:
        verdict = _("Your opponent cheated, not you. The game stops here, and you win by forfeit.")
    return [
        verdict,
        _(
            "Signed by the {seat}, named {name}, fingerprint {key}.",
            seat=seat,
            name=in_quotes(cheated.name),
            key=cheated.fingerprint,
        ),
        tr(cheated.offence),
        _(
            "The transcript proves it to anybody who runs chicago verify on it: {path}",
            path=cheated.transcript,
        ),
    ]


def how_to_resume(game: str) -> str:
    return _("The game is saved. To carry on: chicago resume {game}", game=game[:8])
