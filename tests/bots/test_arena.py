from random import Random

import pytest
from msgspec.structs import replace

from p2p_chicago.bots import strategies
from p2p_chicago.bots.arena import Bout, Series, interval, play_bout, play_series, standing
from p2p_chicago.rules import STANDARD


def test_each_deal_is_played_from_both_seats(monkeypatch):
    openings = []

    def first_move(level, view, seed, chair):
        if not view.history:
            openings.append((level, view))
        return view.legal_moves()[0]

    monkeypatch.setattr(strategies, "decide", first_move)
    scores = [play_bout(Series("easy", "normal", 4, 1, STANDARD), number).score for number in range(4)]
    levels, views = zip(*openings, strict=True)
    assert levels == ("easy", "normal", "easy", "normal")
    assert views[0] == views[1] != views[2] == views[3]
    assert scores[0] + scores[1] == scores[2] + scores[3] == 1


async def test_the_result_depends_on_the_seed_and_not_on_the_jobs():
    async def result(seed, jobs):
        seen = []
        match = Series("easy", "easy", 21, seed, STANDARD)
        final = await play_series(match, jobs, lambda: seen.append(1))
        assert len(seen) == final.games == 21
        return replace(final, seconds_per_move={})

    assert await result(1, 1) == await result(1, 2) != await result(2, 1)


def test_the_figures_of_a_standing():
    result = standing([Bout(number, score, (3, 1), (30, 20)) for number, score in enumerate([1, 1, 0.5, 1])])
    assert (result.score, result.wins, result.draws, result.losses) == (0.875, 3, 1, 0)
    assert result.tony_score == 0.375
    assert result.seconds_per_move == pytest.approx({"a": 0.1, "b": 0.05})


def test_a_clean_sweep_has_wilsons_interval():
    assert interval(dict.fromkeys(range(20), 1.0)) == pytest.approx((0.8389, 1), abs=1e-4)
    assert interval({0: 0.0}) == pytest.approx((0, 0.7935), abs=1e-4)


@pytest.mark.parametrize(("truth", "luck_of_the_deal"), [(0.5, 0), (0.5, 0.4), (0.7, 0.25), (0.95, 0)])
def test_the_interval_holds_the_truth_95_times_in_100(truth, luck_of_the_deal):
    rng, held = Random(1), 0
    for _ in range(1000):
        scores = {}
        for deal in range(50):
            edge = rng.choice([-1, 1]) * luck_of_the_deal
            scores[2 * deal], scores[2 * deal + 1] = rng.random() < truth + edge, rng.random() < truth - edge
        low, high = interval(scores)
        held += low <= truth <= high
    assert 930 <= held <= 985
