"""The summary, the chart and the list agree over 50 games between bots: pytest tests/long/agreement.py"""

import pytest

from tests.ui.analysis.agreement import check, game_between_bots


@pytest.mark.parametrize("seed", range(50))
def test_over_games_between_bots(tmp_path, seed):
    check(game_between_bots(seed, tmp_path))
