"""The search of level 9, "boss".

The network ranks every move, then the best moves are compared in simulated games, over rounds ("heats") that
each drop the weaker moves.
"""

import numpy as np

from p2p_chicago.bots.neural.batch import Array, Batch
from p2p_chicago.bots.neural.choices import Choices
from p2p_chicago.bots.neural.network import Network, trained
from p2p_chicago.bots.neural.policy import ImaginedPlay, spread_luck
from p2p_chicago.bots.neural.worlds import Worlds
from p2p_chicago.rules import Move, View

#: About how many turns are simulated for one decision. Work is counted, not timed, so a seed always gives the
#: same move.
EFFORT = 1200
_HEATS = 3
_RUNNERS = 14
_RUNNERS_PER_CARD = 6
_HOPELESS = 0.15  # A move that the network scores this far below the best is not searched.
_FIRST_SIGHT = 16  # The network's score for a move weighs as much as this many simulated games.
_DOUBT = 1.7  # A move is dropped once it lags the best by this many standard errors.
_TURNS_AHEAD = 3
_ENDGAME = 6  # With this many free corners or fewer, simulated games are played to the end.


class Grasping(Network):
    """The network, changed so that of two finished games with the same winner it prefers more money."""

    def for_mover(self, batch: Batch, seen: Array) -> Array:
        chances = super().for_mover(batch, seen)
        return chances if batch.free_corners() else chances + batch.margin * np.float32(1e-4)


class Search:
    """The search for one decision, in the card, reaction or place phase."""

    def __init__(self, view: View, seed: int, worlds: Worlds | None = None, depth: int | None = None) -> None:
        """`depth` is how many turns each imagined game lasts after this one."""
        self._view = view
        self._rng = np.random.default_rng(seed)
        self._policy = ImaginedPlay(Grasping(trained().weights))
        self._worlds = worlds or Worlds(view)
        self._depth = turns_ahead(view) if depth is None else depth
        self._choices = Choices(view, self._worlds.imagine(1, self._rng), self._policy, every_placement=False)
        #: The legal moves, and the network's score for each before any search.
        self.moves = self._choices.moves
        self.first_sight = self._choices.first_sight

    def best(self, effort: int = EFFORT) -> Move:
        runners = self._runners()
        if not self._depth and self._view.position.phase != "reaction":
            runners = runners[:1]  # On the last turn, the scores before any search are already exact.
        results = np.empty((len(runners), 0))
        for heat in range(_HEATS):
            if len(runners) == 1:
                break
            games = max(4, effort // (_HEATS * len(runners) * max(self._depth, 2)))
            results = np.concatenate([results, self.outcomes(runners, min(games, 32 << heat))], axis=1)
            run = results.shape[1]
            scores = (results.sum(axis=1) + _FIRST_SIGHT * self.first_sight[runners]) / (run + _FIRST_SIGHT)
            order = np.argsort(-scores, kind="stable")
            # A move is kept while its gap to the best is within the sampling error.
            doubt = ((results - results[order[0]]).std(axis=1) + 0.01) / np.sqrt(run)
            close = scores + _DOUBT * doubt > scores.max()
            order = order[close[order]][: max(2, len(order) // 2)]
            runners, results = runners[order], results[order]
        return self.moves[int(runners[0])]

    def outcomes(self, moves: Array, games: int) -> Array:
        """Our score after each of `moves`, in `games` simulated games. All moves get the same draws."""
        move, world = np.repeat(moves, games), np.tile(np.arange(games), len(moves))
        batch = self._choices.finish_turn(self._worlds.imagine(games, self._rng), move, world)
        tonys = self._policy.play_on(batch, spread_luck(self._rng, self._depth, games)[..., world])
        return (tonys if self._view.you == "tony" else 1 - tonys).reshape(len(moves), games)

    def _runners(self) -> Array:
        """The indexes of the moves worth simulating, best first.

        Of the plays of one card that have the same score, only one is kept.
        """
        if self._view.position.phase == "reaction":
            return np.arange(len(self.moves))
        runners: list[int] = []
        kinds = self._choices.cards_played(np.arange(len(self.moves)))
        for move in np.argsort(-self.first_sight, kind="stable"):
            value = self.first_sight[move]
            if len(runners) == _RUNNERS or value < self.first_sight.max() - _HOPELESS:
                break
            alike = [other for other in runners if kinds[other] == kinds[move]]
            if not alike or (len(alike) < _RUNNERS_PER_CARD and self.first_sight[alike[-1]] - value > 1e-6):
                runners.append(move)
        return np.array(runners)


def turns_ahead(view: View) -> int:
    """How many turns are simulated after the current turn."""
    left = len(view.position.numbers) - 1
    return left if left <= _ENDGAME else _TURNS_AHEAD
