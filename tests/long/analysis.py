"""Measure whether the analysis tells skill from luck, and whether its chances come true.

Run it from the checkout's root: python -m tests.long.analysis FILE [--games 200] [--seed 2000]
Each game's result is kept in FILE, so a run that is stopped goes on from there.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads, as in the game's own workers

import argparse
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import sqrt
from pathlib import Path
from statistics import fmean

from msgspec import Struct, json

from p2p_chicago.bots.analysis import SIGNS, Swing
from p2p_chicago.bots.arena import Series, interval, play_game
from p2p_chicago.rules import SONS, STANDARD
from p2p_chicago.ui.analysis.turning_points import turning_points
from tests.bots.games import analyse_here

#: The stronger level comes first.
LEVELS = {"unequal": ("8", "normal"), "equal": ("8", "8")}
_BANDS = (0.5, 0.6, 0.7, 0.8, 0.9, 1.001)
_Z = 1.96


class Measured(Struct):
    """One game, from the first level's side."""

    match: str
    seed: int
    number: int
    chances: list[float]
    given_away: tuple[float, float]
    luck: float
    causes: list[str]
    mistakes: int
    unpunished: int


def measure(match: str, seed: int, number: int) -> Measured:
    # The seed differs between the matches, or they would share their deals.
    series = Series(*LEVELS[match], games=0, seed=seed + list(LEVELS).index(match), ruleset=STANDARD)
    analysis = analyse_here(play_game(series, number)[1])
    first, second = SONS[number % 2], SONS[1 - number % 2]
    costs = {son: sum(judged.cost for judged in analysis.judgements if judged.by == son) for son in SONS}
    grades = [point.grade for point in turning_points(analysis) if point.grade]
    return Measured(
        match,
        seed,
        number,
        chances=[chance if first == "tony" else 1 - chance for chance in analysis.chances],
        given_away=(costs[first], costs[second]),
        luck=SIGNS[first] * (analysis.chances[0] - 0.5 + sum(analysis.luck)),
        causes=[_kind(swing) for swing in analysis.swings],
        mistakes=len(grades),
        unpunished=grades.count("unpunished"),
    )


def _kind(swing: Swing) -> str:
    cause = "mistake" if swing.mistake else swing.other_cause
    return cause if isinstance(cause, str) else type(cause).__name__.lower()


def mean_with_margin(values: Sequence[tuple[int, float]]) -> tuple[float, float]:
    """Of (game's number, value) pairs, with a 95% margin. Values from one deal are not independent."""
    mean, deals = fmean(value for _number, value in values), dict[int, float]()
    for number, value in values:
        deals[number // 2] = deals.get(number // 2, 0) + value - mean
    spread = sum(total**2 for total in deals.values()) * len(deals) / max(len(deals) - 1, 1)
    return mean, _Z * sqrt(spread) / len(values)


def report(games: Sequence[Measured]) -> list[str]:
    lines = []
    if unequal := [game for game in games if game.match == "unequal"]:
        luck, margin = mean_with_margin([(game.number, game.luck) for game in unequal])
        blamed = {game.number: float(game.given_away[1] > game.given_away[0]) for game in unequal}
        strong, weak = (fmean(game.given_away[side] for game in unequal) for side in (0, 1))
        lines += [
            f"{len(unequal)} unequal games. The stronger scored {fmean(g.chances[-1] for g in unequal):.1%}.",
            f"  given away: {100 * strong:.1f} by the stronger, {100 * weak:.1f} by the weaker",
            f"  luck of the stronger: {100 * luck:+.1f} ± {100 * margin:.1f}",
            "  weaker charged more: {:.1%} ({:.1%} to {:.1%})".format(
                fmean(blamed.values()), *interval(blamed)
            ),
        ]
    equal = [game for game in games if game.match == "equal"]
    lines.append(f"{len(equal)} equal games. The favourite's chances, and score:")
    steps = [
        (game.number, max(chance, 1 - chance), game.chances[-1] if chance >= 0.5 else 1 - game.chances[-1])
        for game in equal
        for chance in game.chances[:-1]
    ]
    for low, high in pairwise(_BANDS):
        if band := [step for step in steps if low <= step[1] < high]:
            gap, margin = mean_with_margin([(number, score - chance) for number, chance, score in band])
            said = fmean(chance for _number, chance, _score in band)
            lines.append(f"  {low:.0%} to {high:.0%}: {said:.1%}, {said + gap:.1%} ± {100 * margin:.1f}")
    causes = Counter(cause for game in games for cause in game.causes)
    return [
        *lines,
        f"{causes.total()} swings: " + ", ".join(f"{count} {cause}" for cause, count in causes.most_common()),
        f"{sum(g.mistakes for g in games)} mistakes, {sum(g.unpunished for g in games)} of them unpunished",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="where the games' results are kept")
    parser.add_argument("--games", type=int, default=200, help="for each of the two matches")
    parser.add_argument("--seed", type=int, default=2000)
    args = parser.parse_args()
    with args.file.open("ab+") as file:
        file.seek(0)
        kept = {(g.match, g.seed, g.number): g for g in json.Decoder(Measured).decode_lines(file.read())}
        wanted = [(match, args.seed, number) for number in range(args.games) for match in LEVELS]
        for key in wanted:
            if key not in kept:
                kept[key] = measure(*key)
                file.write(json.encode(kept[key]) + b"\n")
                file.flush()
    print(*report([kept[key] for key in wanted]), sep="\n")


if __name__ == "__main__":
    main()
