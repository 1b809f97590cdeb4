"""A short version of level 10's search, which gives the hints and judges the moves of past games.

Both start from `Adviser.best`, which depends on the view alone. So a hinted move never has a cost.
"""

import numpy as np

from p2p_chicago.bots.hint_reasons import reason_for
from p2p_chicago.bots.neural import deep_network, network
from p2p_chicago.bots.neural.batch import Array, Batch
from p2p_chicago.bots.neural.deep_policy import DeepPolicy
from p2p_chicago.bots.neural.deep_search import SOLVED, DeepSearch, Heat
from p2p_chicago.bots.neural.policy import ImaginedPlay
from p2p_chicago.bots.neural.search import Grasping
from p2p_chicago.bots.neural.worlds import Worlds
from p2p_chicago.rules import Move, View
from p2p_chicago.text import Text

#: Each key is the largest number of free corners for which its heats are used.
_HEATS = {
    3: (Heat(200, 1, 24, 0, 0.95), Heat(16, 0.15, 120, 0, 0.87)),
    4: (Heat(60, 0.5, 8, 0, 0.65), Heat(12, 0.25, 32, 0, 0.72), Heat(4, 0.13, 64, 0, 0.75)),
    8: (Heat(24, 0.3, 6, 1, 0.55), Heat(5, 0.15, 24, 2, 0.65)),
    24: (Heat(12, 0.08, 6, 1, 0.6), Heat(3, 0.04, 20, 2, 0.65)),
}
_SMALLEST_HEAT = 32
#: Each key is a largest number of free corners. Its value is how many games an estimate imagines there, and
#: how many turns each lasts after this one.
_ESTIMATES = {4: (160, 0), 6: (48, 2), 9: (32, 2), 24: (32, 1)}
_SURE = 0.015  # this close to a certain result, a quarter of the games are enough
_LEAST_LEAD = 0.005
_PLACEMENTS = 4  # This many placements are played out after a card.
_TILE_DECIDES = 8  # with more corners free, the network's own choice of placement will do
_GAMES_WITH_OPEN_HANDS = 16


class Adviser:
    """The search for one decision. A choice is a move with its placement. Scores are the actor's."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._corners = len(view.position.numbers)
        self._rng = np.random.default_rng(1)
        self.worlds = Worlds(view)
        # On the last turn no network is needed, and the richer of two endings is the natural advice.
        last = self._corners == 1
        policy = (
            ImaginedPlay(Grasping(network.trained().weights)) if last else DeepPolicy(deep_network.trained())
        )
        self._search = DeepSearch(view, 0, self.worlds, policy)
        self.moves = self._search.choices.moves
        self.best, score = self._search.race(_HEATS, _SMALLEST_HEAT)
        games, self._depth = next(_ESTIMATES[most] for most in _ESTIMATES if self._corners <= most)
        self._games = games if _SURE < score < 1 - _SURE else games // 4

    def reason(self, choice: int) -> Text | None:
        return reason_for(self._view, self.moves[choice], self._search.choices.corner_after(choice))

    def choice_of(self, move: Move) -> int:
        """The choice for `move` with its best placement, so that a card is not blamed for its tile."""
        if move == self.moves[self.best]:
            return self.best
        choices = np.array([choice for choice, other in enumerate(self.moves) if other == move])
        choices = choices[np.argsort(-self._search.choices.first_sight[choices], kind="stable")][:_PLACEMENTS]
        if len(choices) == 1 or self._corners > _TILE_DECIDES:
            return int(choices[0])
        scores = self._search.play_out(choices, self.imagine(self.worlds, 0.5), self._depth)
        return int(choices[scores.mean(axis=1).argmax()])

    def lead_over(self, choice: int) -> float:
        """How much better `best` does, which may be less than 0. It is 0 if its own error is as large.

        It is measured on new games, since those that picked `best` are biased in its favour.
        """
        if choice == self.best:
            return 0
        games = self.imagine(self.worlds)
        leads = np.subtract(*self.play((self.best, games), (choice, games)))
        lead = float(leads.mean())
        error = float(leads.std() / np.sqrt(len(leads)))
        return lead if abs(lead) > max(error, _LEAST_LEAD) else 0

    def best_knowing(self, worlds: Worlds, choice: int) -> int:
        """The best choice for a player who knows `worlds`.

        It is `choice` until the last turns, which imagined games play as if both hands were open.
        """
        if self._corners > SOLVED:
            return choice
        games = worlds.imagine(_GAMES_WITH_OPEN_HANDS, self._rng)
        scores = self._search.play_out(np.arange(len(self.moves)), games, 0).mean(axis=1)
        return int(scores.argmax()) if scores.max() > scores[choice] else choice

    def imagine(self, worlds: Worlds, effort: float = 1) -> Batch:
        return worlds.imagine(round(self._games * effort), self._rng)

    def play(self, *trials: tuple[int, Batch]) -> Array:
        """The scores of each choice in its games. The draws are the same for all."""
        return self._search.play_each(trials, self._depth)
