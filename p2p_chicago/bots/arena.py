"""Bots against each other, with no network or signatures. Each deal is played twice, with seats swapped."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from math import sqrt
from random import Random
from statistics import NormalDist, fmean

from msgspec import Struct

from p2p_chicago.bots import strategies
from p2p_chicago.bots.levels import check_level
from p2p_chicago.bots.worker import open_workers, share_out
from p2p_chicago.rules import SONS, Game, Recap, Ruleset

_Z = NormalDist().inv_cdf(0.975)


class Series(Struct, frozen=True):
    a: str
    b: str
    games: int
    seed: int
    ruleset: Ruleset


class Bout(Struct, frozen=True):
    """One game between bots A and B. A is Tony in the even games. Each pair of figures is A's, then B's."""

    number: int
    #: A's score: 1, 0.5 or 0.
    score: float
    seconds: tuple[float, float]
    moves: tuple[int, int]


class Standing(Struct, frozen=True):
    """A series' results, from A's side except for Tony's figures. The intervals are at 95% confidence."""

    games: int
    score: float
    interval: tuple[float, float]
    wins: int
    draws: int
    losses: int
    tony_score: float
    tony_interval: tuple[float, float]
    seconds_per_move: dict[str, float]


def play_bout(series: Series, number: int) -> Bout:
    return play_game(series, number)[0]


def play_game(series: Series, number: int) -> tuple[Bout, Recap]:
    deal, swapped = divmod(number, 2)
    game = Game.deal(series.ruleset, Random(f"deal {series.seed} {deal}").randrange)
    # The bots' random seed is independent of the deal's seed, and differs between a deal's two games.
    seed = Random(f"bots {series.seed} {number}").getrandbits(64)
    levels = (series.a, series.b)
    seconds = [0.0, 0.0]
    moves = [0, 0]
    for chair, level in enumerate(levels):
        strategies.prepare(level, chair)
    while not game.over:
        view = game.view()
        chair = SONS.index(view.you) ^ swapped
        asked = time.perf_counter()
        move = strategies.decide(levels[chair], view, seed, chair)
        seconds[chair] += time.perf_counter() - asked
        moves[chair] += 1
        game.play(move)
    score = 0.5 if game.position.leader is None else float(game.position.leader == SONS[swapped])
    return Bout(number, score, (seconds[0], seconds[1]), (moves[0], moves[1])), game.recap()


async def play_series(series: Series, jobs: int, progress: Callable[[], None]) -> Standing:
    """Play the games, calling `progress` after each. The result depends on the seed, and not on `jobs`."""
    check_level(series.a)
    check_level(series.b)
    bouts: list[Bout] = []

    def record(bout: Bout) -> None:
        bouts.append(bout)
        progress()

    async with open_workers(min(jobs, series.games)) as workers:
        await share_out(partial(play_bout, series), range(series.games), workers, record)
    return standing(bouts)


def standing(bouts: Sequence[Bout]) -> Standing:
    scores = {bout.number: bout.score for bout in sorted(bouts, key=lambda bout: bout.number)}
    tonys = {number: 1 - score if number % 2 else score for number, score in scores.items()}
    results = list(scores.values())
    return Standing(
        games=len(bouts),
        score=fmean(results),
        interval=interval(scores),
        wins=results.count(1),
        draws=results.count(0.5),
        losses=results.count(0),
        tony_score=fmean(tonys.values()),
        tony_interval=interval(tonys),
        seconds_per_move={
            name: sum(bout.seconds[chair] for bout in bouts) / sum(bout.moves[chair] for bout in bouts)
            for chair, name in enumerate("ab")
        },
    )


def interval(scores: dict[int, float]) -> tuple[float, float]:
    """The 95% Wilson interval of the mean score, corrected because each deal is played twice."""
    mean = fmean(scores.values())
    games = len(scores)
    deals: dict[int, float] = {}
    for number, score in scores.items():
        deals[number // 2] = deals.get(number // 2, 0) + score - mean
    # Two imaginary deals with the greatest variance keep a short or one-sided match's interval wide.
    spread = mean * (1 - mean)
    effect = (sum(total**2 for total in deals.values()) + 2) / (games * spread + 2)
    weight = _Z**2 * effect / games
    centre = mean + weight / 2
    half = sqrt(weight * (spread + weight / 4))
    return max(0, min(mean, (centre - half) / (1 + weight))), min(
        1, max(mean, (centre + half) / (1 + weight))
    )
