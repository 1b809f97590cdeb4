"""The result of `chicago arena`, a series of games between two bots, in words."""

from p2p_chicago.bots.arena import Series, Standing
from p2p_chicago.language.i18n import _, decimal, plural


def _percent(share: float) -> str:
    return _("{share}%", share=decimal(100 * share))


def standing_lines(series: Series, standing: Standing) -> list[str]:
    low, high = standing.interval
    if low <= 0.5 <= high:
        verdict = _("These games do not tell which is stronger.")
    else:
        verdict = _("{bot} is stronger.", bot=series.a if low > 0.5 else series.b)
    times = {name: decimal(1000 * seconds) for name, seconds in standing.seconds_per_move.items()}
    return [
        plural(
            "{a} against {b}: {n} game, seed {seed}",
            "{a} against {b}: {n} games, seed {seed}",
            standing.games,
            a=series.a,
            b=series.b,
            seed=series.seed,
        ),
        _score(series.a, standing.score, standing.interval),
        _(
            "Won {wins}, drawn {draws}, lost {losses}.",
            wins=standing.wins,
            draws=standing.draws,
            losses=standing.losses,
        ),
        verdict,
        _score(_("Tony, who moves first,"), standing.tony_score, standing.tony_interval),
        _("Time for a move: {a} ms against {b} ms.", **times),
    ]


def _score(who: str, score: float, interval: tuple[float, float]) -> str:
    low, high = map(_percent, interval)
    return _(
        "{who} scores {score} ({confidence} interval: {low} to {high}).",
        who=who,
        confidence=_("{share}%", share=95),
        score=_percent(score),
        low=low,
        high=high,
    )
