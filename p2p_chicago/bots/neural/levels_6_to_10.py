"""Levels 6 to 10, which use the networks."""

from collections.abc import Callable
from random import Random

import numpy as np
from msgspec import Struct

from p2p_chicago.bots import levels_1_to_5
from p2p_chicago.bots.neural.deep_search import level_10_move
from p2p_chicago.bots.neural.search import Search
from p2p_chicago.bots.neural.starts import best_start
from p2p_chicago.bots.neural.worlds import Worlds
from p2p_chicago.rules import RIVAL, Move, View

_GAMES_FOR_REACTION = 4


class _FirstSight(Struct, frozen=True):
    """A level that plays what looks best to the network, and never works out the opponent's reply."""

    #: The chance that this level overlooks each card in its hand, a Raid included, at each decision.
    misses_card: float
    expects_raids: bool

    def __call__(self, view: View, rng: Random) -> Move:
        if view.position.phase == "start":
            return levels_1_to_5.normal(view, rng)
        moves = levels_1_to_5.noticed_moves(view, self.misses_card, rng)
        if len(moves) == 1:
            return moves[0]
        worlds = Worlds(view)
        if not self.expects_raids:
            worlds.rule_out_raids(RIVAL[view.you])
        search = Search(view, rng.getrandbits(64), worlds, depth=0)
        values = search.first_sight
        if view.position.pending:
            values = search.outcomes(np.arange(len(search.moves)), _GAMES_FOR_REACTION).mean(axis=1)
        return max(moves, key=dict(zip(search.moves, values, strict=True)).__getitem__)


def _boss(view: View, rng: Random) -> Move:
    # The network was trained only on boards whose twelve starting tiles are already placed.
    if view.position.phase == "start":
        return levels_1_to_5.normal(view, rng)
    return Search(view, rng.getrandbits(64)).best()


def _level_10(view: View, rng: Random) -> Move:
    if view.position.phase == "start":
        return best_start(view)
    if len(moves := view.legal_moves()) == 1:
        return moves[0]
    if len(view.position.numbers) == 1:  # Level 9's quicker search already plays the last turn perfectly.
        return _boss(view, rng)
    return level_10_move(view, rng.getrandbits(64))


STRATEGIES: dict[str, Callable[[View, Random], Move]] = {
    "6": _FirstSight(misses_card=0.25, expects_raids=False),
    "7": _FirstSight(misses_card=0.12, expects_raids=False),
    "8": _FirstSight(misses_card=0, expects_raids=True),
    "boss": _boss,
    "10": _level_10,
}
