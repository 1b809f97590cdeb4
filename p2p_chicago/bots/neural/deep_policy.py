"""How level 10 simulates a turn: level 9's quick network proposes a few, and level 10's network picks one."""

import numpy as np

from p2p_chicago.bots.neural.batch import NO_CARD, NOWHERE, Array, Batch
from p2p_chicago.bots.neural.longlist import longlist
from p2p_chicago.bots.neural.network import Network, trained
from p2p_chicago.bots.neural.policy import ImaginedPlay
from p2p_chicago.bots.neural.shortlist import CARD, FIRST, GAME

_PROPOSALS = 5


class DeepPolicy(ImaginedPlay):
    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self._quick = ImaginedPlay(trained(), longlist)

    def options(self, batch: Batch) -> tuple[Array, Array, Array]:
        turns, values, fallback = self._quick.options(batch)
        order = np.lexsort((-values, turns[GAME]))
        games = turns[GAME, order]
        turns = turns[:, order[np.arange(len(order)) - np.searchsorted(games, games) < _PROPOSALS]]
        played = np.zeros((NO_CARD + 1, len(batch)), bool)
        played[np.where(turns[FIRST] == NOWHERE, NO_CARD, turns[CARD]), turns[GAME]] = True
        card, game = np.nonzero(played[:NO_CARD])
        discards = fallback[:, game]
        discards[CARD] = card
        return turns, self.values_of(batch, turns, discards), fallback
