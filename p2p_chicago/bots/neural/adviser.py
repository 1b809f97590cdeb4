"""A short version of level 10's search, which gives the hints and judges the moves of past games.

Hints and analysis both use `Adviser.best`, which depends only on what the player could see. So the analysis
never calls a hinted move a mistake.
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

#: The rounds ("heats") of the search. Each key is the most free corners for which its rounds are used.
_HEATS = {
    3: (Heat(200, 1, 24, 0, 0.95), Heat(16, 0.15, 120, 0, 0.87)),
    4: (Heat(60, 0.5, 8, 0, 0.65), Heat(12, 0.25, 32, 0, 0.72), Heat(4, 0.13, 64, 0, 0.75)),
    8: (Heat(24, 0.3, 6, 1, 0.55), Heat(5, 0.15, 24, 2, 0.65)),
    24: (Heat(12, 0.08, 6, 1, 0.6), Heat(3, 0.04, 20, 2, 0.65)),
}
_SMALLEST_HEAT = 32
#: For estimating a move's score: (games to simulate, turns to simulate after the current turn). Each key is
#: the most free corners for which its pair is used.
_ESTIMATES = {4: (160, 0), 6: (48, 2), 9: (32, 2), 24: (32, 1)}
_SURE = 0.015  # When the score is this close to a certain win or loss, a quarter of the games are simulated.
_LEAST_LEAD = 0.005
_PLACEMENTS = 4  # After a card, this many of the best tile placements are compared by simulation.
#: With more free corners than this, the network picks the tile placement with no simulation.
_TILE_DECIDES = 8
_GAMES_WITH_OPEN_HANDS = 16


class Adviser:
    """The search for one decision.

    A "choice" is the index of a move together with its tile placement. Scores are the winning chances of the
    player who decides.
    """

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
        """The choice that pairs `move` with its best tile placement, so that a card is judged on its own."""
        if move == self.moves[self.best]:
            return self.best
        choices = np.array([choice for choice, other in enumerate(self.moves) if other == move])
        choices = choices[np.argsort(-self._search.choices.first_sight[choices], kind="stable")][:_PLACEMENTS]
        if len(choices) == 1 or self._corners > _TILE_DECIDES:
            return int(choices[0])
        scores = self._search.play_out(choices, self.imagine(self.worlds, 0.5), self._depth)
        return int(choices[scores.mean(axis=1).argmax()])

    def lead_over(self, choice: int) -> float:
        """How much more `self.best` scores than `choice`: maybe negative, and 0 if within sampling error.

        The gap is measured on new simulated games, since the games that picked `best` are biased in its
        favour.
        """
        if choice == self.best:
            return 0
        games = self.imagine(self.worlds)
        leads = np.subtract(*self.play((self.best, games), (choice, games)))
        lead = float(leads.mean())
        error = float(leads.std() / np.sqrt(len(leads)))
        return lead if abs(lead) > max(error, _LEAST_LEAD) else 0

    def best_knowing(self, worlds: Worlds, choice: int) -> int:
        """The best choice for a player who could see the hands in `worlds`.

        Before the last turns this is just `choice`: only the endgame solver plays as if both hands were
        visible.
        """
        if self._corners > SOLVED:
            return choice
        games = worlds.imagine(_GAMES_WITH_OPEN_HANDS, self._rng)
        scores = self._search.play_out(np.arange(len(self.moves)), games, 0).mean(axis=1)
        return int(scores.argmax()) if scores.max() > scores[choice] else choice

    def imagine(self, worlds: Worlds, effort: float = 1) -> Batch:
        return worlds.imagine(round(self._games * effort), self._rng)

    def play(self, *trials: tuple[int, Batch]) -> Array:
        """The scores of each trial, which is a choice and the games to play it in. All get the same draws."""
        return self._search.play_each(trials, self._depth)
