"""The summary, the chart and the list agree. `tests/long/agreement.py` tries 50 games between bots."""

from pathlib import Path

import pytest

from p2p_chicago.app.replay import load_replay
from p2p_chicago.errors import ChicagoError
from p2p_chicago.storage.data_folder import Home
from tests.ui.analysis.agreement import check, game_between_bots

VECTORS = Path(__file__).parents[3] / "protocol" / "vectors"
APART = "short-deck", "last-card-withheld"


def vector(name):
    return load_replay(Home.find(), str(VECTORS / f"{name}.jsonl"))


def test_over_the_other_vectors():
    recaps = []
    for path in sorted(VECTORS.glob("*.jsonl")):
        try:
            replay = vector(path.stem)
        except ChicagoError:  # It stops before the deal.
            continue
        if path.stem not in APART and replay.recap not in recaps:
            recaps.append(replay.recap)
            check(replay)
    assert len(recaps) > 20


def test_a_costly_move_by_a_player_who_had_lost_already_is_no_turning_point():
    analysis, points = check(vector("short-deck"))
    (late,) = (judged for judged in analysis.judgements if judged.step == 48)
    assert late.cost > 0.3 and analysis.chances[48:50] == (1, 1)
    assert not any(text.startswith("Move 49") for text in points.values())


def test_cards_that_were_never_shown_are_not_told_of_at_each_swing():
    analysis, points = check(vector("last-card-withheld"))
    assert analysis.sealed and len(points) > 5
    assert all(text.endswith("%.") for text in points.values())


@pytest.mark.parametrize("seed", [0, 6])
def test_over_games_between_bots(tmp_path, seed):
    assert check(game_between_bots(seed, tmp_path))[1]
