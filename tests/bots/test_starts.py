import numpy as np

from p2p_chicago.bots import levels_1_to_5
from p2p_chicago.bots.neural.deep_network import trained
from p2p_chicago.bots.neural.starts import best_start
from p2p_chicago.bots.neural.worlds import Worlds
from tests.bots.games import RULESETS, moments


def test_level_10_comes_out_of_the_start_better_than_normal_would():
    def chances(seed, son, strategy):
        def player(view, rng):
            return strategy(view, rng) if view.you == son else levels_1_to_5.normal(view, rng)

        game = next(
            game for game in moments(seed, RULESETS["chosen"], player) if game.position.phase == "card"
        )
        world = Worlds(game.view(son)).imagine(1, np.random.default_rng(0))
        return trained().chances(world, 1 if son == "tony" else -1)[0]

    gains = [
        chances(seed, son, lambda view, _: best_start(view)) - chances(seed, son, levels_1_to_5.normal)
        for seed, son in enumerate(["tony", "tino"] * 2)
    ]
    # Minimax expects the best reply, so in a single deal `normal` may profit more from a poor one.
    assert np.mean(gains) > 0.01
