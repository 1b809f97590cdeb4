"""Level 10's search: it reads the opponent's hand, solves the last turns, and thinks longest in doubt."""

from typing import NamedTuple

import numpy as np

from p2p_chicago.bots.boss import endgame
from p2p_chicago.bots.boss.batch import NO_CARD, NOWHERE, Array, Batch
from p2p_chicago.bots.boss.policy import draw
from p2p_chicago.bots.boss.reading import ReadWorlds
from p2p_chicago.bots.boss.search import Search, spread_luck
from p2p_chicago.bots.boss.shortlist import CARD, FIRST, GAME, PLACEMENT, PLAY, placements
from p2p_chicago.rules import Move, View


class _Plan(NamedTuple):
    """How to search while there are this many free corners, or fewer."""

    corners: int
    #: How many candidates start the race, and through how many imagined games.
    runners: int
    games: int
    #: The most imagined games, over all candidates.
    effort: int
    #: The network's own opinion counts for this many imagined games.
    first_sight: float
    #: The least standard deviation to assume between two runners in one game, whatever the first few show.
    noise: float
    #: A runner drops out when it is unlikely to be better than the leader by this much.
    enough: float
    #: The turns that are played after this one, before the network judges. None goes on to the end.
    depth: int | None


# The network misjudges a turn more and more as the end nears, so more turns get to run.
_PLANS = (
    _Plan(corners=3, runners=400, games=32, effort=20_000, first_sight=1, noise=0.2, enough=0, depth=None),
    _Plan(corners=4, runners=120, games=8, effort=3200, first_sight=2, noise=0.25, enough=0.008, depth=None),
    _Plan(corners=6, runners=64, games=10, effort=2800, first_sight=5, noise=0.25, enough=0.008, depth=None),
    _Plan(corners=8, runners=30, games=14, effort=1800, first_sight=12, noise=0.25, enough=0.012, depth=None),
    _Plan(corners=24, runners=22, games=10, effort=1100, first_sight=6, noise=0.09, enough=0.003, depth=3),
)
_HANDICAP = 0.005  # for each better turn with the same card, which keeps the field varied
_HOPELESS = 0.15  # this far behind at first sight, a turn runs only near the end
_SOLVED = 3  # imagined games are solved from this many free corners
_DOUBT = 1.6  # standard errors
_USUAL_GAMES = 8  # the spread of the whole field counts for this many games of a runner's own


class DeepSearch(Search):
    """One decision, with at least two corners free. A card runs once with each placement after it."""

    def __init__(self, view: View, seed: int) -> None:
        self._corners = len(view.position.numbers)
        self._plan = next(plan for plan in _PLANS if self._corners <= plan.corners)
        super().__init__(view, seed, ReadWorlds(view, np.random.default_rng([seed, 1])), self._plan.depth)

    def race(self) -> Move:
        """Ever longer heats of imagined games, until one runner or no effort is left."""
        plan, runners = self._plan, self._runners()
        results, effort = np.empty((len(runners), 0)), plan.effort
        while len(runners) > 1:
            # A heat has a cost of its own, so a small field gets more games.
            games = max(plan.games, results.shape[1], plan.runners * plan.games // (3 * len(runners)))
            if (games := min(games, effort // len(runners))) < plan.games:
                break
            effort -= len(runners) * games
            results = np.concatenate([results, self.outcomes(runners, games)], axis=1)
            kept = self._still_running(results, self.first_sight[runners])
            runners, results = runners[kept], results[kept]
        return self.moves[int(runners[0])]

    def _still_running(self, results: Array, first_sight: Array) -> Array:
        """The leader, then those of the better half that could yet prove better."""
        plan, games = self._plan, results.shape[1]
        scores = (results.sum(axis=1) + plan.first_sight * first_sight) / (games + plan.first_sight)
        order = np.argsort(-scores, kind="stable")
        leader, rest = order[0], order[1 : max(2, len(order) // 2)]
        best, variances = scores[leader], (results[rest] - results[leader]).var(axis=1)
        likely = (games * best + 0.5) / (games + 1)  # a few wins in a row are no certainty
        usual = max(variances.mean(), 4 * likely * (1 - likely) * plan.noise**2)
        variances = (games * variances + _USUAL_GAMES * usual) / (games + _USUAL_GAMES)
        gains = scores[rest] + _DOUBT * np.sqrt(variances / (games + plan.first_sight)) - best
        return np.array([leader, *rest[np.minimum(gains, 1 - likely) > plan.enough]])

    def outcomes(self, moves: Array, games: int) -> Array:
        if self._plan.depth:
            return super().outcomes(moves, games)
        move, world = np.repeat(moves, games), np.tile(np.arange(games), len(moves))
        worlds, luck = self._worlds.imagine(games, self._rng), spread_luck(self._rng, self._corners, games)
        if self._corners <= _SOLVED + 1:
            results = self._solve_turn(worlds, luck, move, world)
        else:
            batch, played = self._finish_turn(worlds, move, world), self._corners - 1 - _SOLVED
            for draws in luck[:played]:
                batch = self._policy.take_turn(draw(batch, draws[..., world]))
            results = self._solve(batch, luck[played:][..., world])
        scores: Array = (results.reshape(len(moves), games) + 1) / 2
        return scores

    def _solve(self, batch: Batch, luck: Array) -> Array:
        results: Array = endgame.solve(batch, luck) * batch.seat * self._seat
        return results

    def _solve_turn(self, worlds: Batch, luck: Array, move: Array, world: Array) -> Array:
        if self._view.position.pending:
            batch = self._answered(worlds, move, world)
            return -endgame.after_best_placement(batch, luck[..., world])
        turns = self._turns[:, move]
        batch = worlds.take(world).spend(turns[PLAY]).allow(turns[PLAY]).place(turns[PLACEMENT])
        results = self._solve(batch, luck[..., world])
        if self._view.position.phase == "place":
            return results
        card = np.where(turns[FIRST] == NOWHERE, NO_CARD, turns[CARD])
        capped: Array = np.minimum(results, endgame.if_raided(worlds, luck)[card, world])
        return capped

    def _card_moves(self, root: Batch) -> tuple[list[Move], Array]:
        moves, move_of, self._turns, values = self._card_turns(root)
        if not self._plan.depth:  # a discard, too, runs with every placement
            plain, discards = placements(root), np.flatnonzero(self._turns[FIRST] == NOWHERE)
            more = np.tile(plain, len(discards))
            more[CARD] = np.repeat(self._turns[CARD, discards], plain.shape[1])
            after = root.take(more[GAME]).spend(more[PLAY]).place(more[PLACEMENT])
            self._turns = np.concatenate([self._turns, more], axis=1)
            move_of = np.concatenate([move_of, np.repeat(move_of[discards], plain.shape[1])])
            values = np.concatenate([values, self._policy.network.chances(after, self._seat)])
        return [moves[move] for move in move_of], values

    def _runners(self) -> Array:
        """The likeliest turns, best first, of which no two are the same to the network."""
        if self._view.position.phase == "reaction":
            return np.arange(len(self.moves))
        kinds = np.where(self._turns[FIRST] == NOWHERE, NO_CARD, self._turns[CARD])
        runners, merits = [], []
        for kind in np.unique(kinds):
            turns = np.flatnonzero(kinds == kind)
            turns = turns[np.argsort(-self.first_sight[turns], kind="stable")]
            turns = turns[np.diff(self.first_sight[turns], prepend=2) < -1e-6]
            runners.append(turns)
            merits.append(self.first_sight[turns] - _HANDICAP * np.arange(len(turns)))
        order = np.argsort(-np.concatenate(merits), kind="stable")[: self._plan.runners]
        field: Array = np.concatenate(runners)[order]
        if self._plan.depth:
            field = field[self.first_sight[field] > self.first_sight.max() - _HOPELESS]
        return field
