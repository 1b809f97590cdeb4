"""Level 10's search: many turns race through short imagined games, then the best few through long ones."""

from typing import NamedTuple

import numpy as np

from p2p_chicago.bots.neural import deep_network, endgame
from p2p_chicago.bots.neural.batch import NO_CARD, NOWHERE, Array, Batch
from p2p_chicago.bots.neural.deep_policy import DeepPolicy
from p2p_chicago.bots.neural.policy import draw
from p2p_chicago.bots.neural.reading import ReadWorlds
from p2p_chicago.bots.neural.search import Search, spread_luck
from p2p_chicago.bots.neural.shortlist import CARD, FIRST, GAME, PLACEMENT, PLAY, placements
from p2p_chicago.rules import Move, View


class _Heat(NamedTuple):
    runners: int
    #: A turn that is further behind the leader does not run.
    within: float
    games: int
    #: The turns played after this one before the network judges, unless the game can be solved by then.
    depth: int
    #: This heat's share in the new scores. The rest is the old ones, which start as the network's opinion.
    share: float


#: By the most free corners that they serve. The network errs most near the end, so more turns run there.
_HEATS = {
    3: (_Heat(400, 1, 40, 0, 0.95), _Heat(50, 0.15, 240, 0, 0.87)),
    4: (_Heat(120, 0.5, 10, 0, 0.65), _Heat(32, 0.25, 32, 0, 0.72), _Heat(8, 0.13, 128, 0, 0.75)),
    8: (
        _Heat(80, 0.4, 8, 1, 0.55),
        _Heat(20, 0.2, 24, 2, 0.65),
        _Heat(8, 0.13, 64, 4, 0.6),
        _Heat(3, 0.06, 112, 4, 0.52),
    ),
    12: (_Heat(48, 0.2, 9, 1, 0.65), _Heat(12, 0.09, 36, 2, 0.7), _Heat(4, 0.05, 84, 3, 0.6)),
    24: (_Heat(32, 0.12, 9, 1, 0.65), _Heat(8, 0.055, 30, 2, 0.68), _Heat(3, 0.028, 72, 3, 0.58)),
}
_SMALLEST_HEAT = 64  # imagined games over all runners: fewer would take NumPy about as long
_SOLVED = 3  # imagined games are solved from this many free corners
_DECIDED = 0.004  # this close to a certain win or loss, the race is over
_HANDICAP = 0.02  # of `within`, for each better turn with the same card, which keeps the field varied


class DeepSearch(Search):
    """One decision, with at least two corners free. A card runs once with each placement after it."""

    def __init__(self, view: View, seed: int) -> None:
        worlds = ReadWorlds(view, np.random.default_rng([seed, 1]))
        super().__init__(view, seed, worlds, policy=DeepPolicy(deep_network.trained()))
        self._corners = len(view.position.numbers)

    def race(self) -> Move:
        runners, scores = np.arange(len(self.moves)), self.first_sight
        for heat in next(heats for corners, heats in _HEATS.items() if self._corners <= corners):
            field = self._field(runners, scores, heat)
            runners, scores = runners[field], scores[field]
            if len(runners) == 1:
                break
            scores = scores + heat.share * (self._run(runners, heat).mean(axis=1) - scores)
            if not _DECIDED < scores.max() < 1 - _DECIDED:
                break
        return self.moves[int(runners[scores.argmax()])]

    def _field(self, runners: Array, scores: Array, heat: _Heat) -> Array:
        """Which of the runners go on to that heat. No two of them are the same to the network."""
        if self._view.position.pending:
            return np.flatnonzero(scores >= scores.max() - heat.within)
        cards, merits = self._cards_played(runners), np.full(len(runners), -np.inf)
        for card in np.unique(cards):
            alike = np.flatnonzero((cards == card) & (scores >= scores.max() - heat.within))
            alike = alike[np.argsort(-scores[alike], kind="stable")]
            alike = alike[np.diff(scores[alike], prepend=2) < -1e-6]
            merits[alike] = scores[alike] - _HANDICAP * heat.within * np.arange(len(alike))
        return np.argsort(-merits, kind="stable")[: min(heat.runners, np.isfinite(merits).sum())]

    def _cards_played(self, moves: Array) -> Array:
        return np.where(self._turns[FIRST, moves] == NOWHERE, NO_CARD, self._turns[CARD, moves])

    def _run(self, moves: Array, heat: _Heat) -> Array:
        """The score of each of those `moves` in the same imagined games, with the same draws."""
        games, until_solved = max(heat.games, _SMALLEST_HEAT // len(moves)), self._corners - 1 - _SOLVED
        move, world = np.repeat(moves, games), np.tile(np.arange(games), len(moves))
        worlds, luck = self._worlds.imagine(games, self._rng), spread_luck(self._rng, self._corners, games)
        scores: Array
        if until_solved <= 0:
            scores = (self._solve_turn(worlds, luck, move, world) + 1) / 2
        elif until_solved <= heat.depth:
            batch = self._finish_turn(worlds, move, world)
            for draws in luck[:until_solved]:
                batch = self._policy.take_turn(draw(batch, draws[..., world]))
            scores = (self._solve(batch, luck[until_solved:][..., world]) + 1) / 2
        else:
            tonys = self._policy.play_on(
                self._finish_turn(worlds, move, world), luck[: heat.depth, ..., world]
            )
            scores = tonys if self._view.you == "tony" else 1 - tonys
        return scores.reshape(len(moves), games)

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
        capped: Array = np.minimum(results, endgame.if_raided(worlds, luck)[self._cards_played(move), world])
        return capped

    def _card_moves(self, root: Batch) -> tuple[list[Move], Array]:
        """A discard, too, runs with every placement."""
        moves, move_of, turns, values = self._card_turns(root)
        plain, is_discard = placements(root), turns[FIRST] == NOWHERE
        discards = np.tile(plain, is_discard.sum())
        discards[CARD] = np.repeat(turns[CARD, is_discard], plain.shape[1])
        after = root.take(discards[GAME]).spend(discards[PLAY]).place(discards[PLACEMENT])
        self._turns = np.concatenate([discards, turns[:, ~is_discard]], axis=1)
        move_of = np.concatenate([np.repeat(move_of[is_discard], plain.shape[1]), move_of[~is_discard]])
        values = np.concatenate([self._policy.network.chances(after, self._seat), values[~is_discard]])
        return [moves[move] for move in move_of], values
