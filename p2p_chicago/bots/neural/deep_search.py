"""Level 10's search: many candidate turns get short simulated games, then the best few get long ones."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from p2p_chicago.bots.neural import deep_network, endgame
from p2p_chicago.bots.neural.batch import SEATS, Array, Batch, joined
from p2p_chicago.bots.neural.choices import Choices
from p2p_chicago.bots.neural.deep_policy import DeepPolicy
from p2p_chicago.bots.neural.policy import ImaginedPlay, draw, spread_luck
from p2p_chicago.bots.neural.reading import ReadWorlds
from p2p_chicago.bots.neural.shortlist import PLACEMENT, PLAY
from p2p_chicago.bots.neural.worlds import Worlds
from p2p_chicago.rules import Move, View


class Heat(NamedTuple):
    runners: int
    #: A candidate turn whose score is further than this below the best is dropped before this round.
    within: float
    games: int
    #: How many more turns are simulated before the network scores the game. A game that gets near enough to
    #: its end is solved exactly instead.
    depth: int
    #: The weight of this round's results in each turn's new score. The rest of the weight goes to the turn's
    #: previous score, which starts as the network's estimate.
    share: float


#: The rounds ("heats") of the search. Each key is the most free corners for which its rounds are used. The
#: network errs most near the end of a game, so more candidate turns are tried there.
_HEATS = {
    3: (Heat(400, 1, 40, 0, 0.95), Heat(50, 0.15, 240, 0, 0.87)),
    4: (Heat(120, 0.5, 10, 0, 0.65), Heat(32, 0.25, 32, 0, 0.72), Heat(8, 0.13, 128, 0, 0.75)),
    8: (
        Heat(80, 0.4, 8, 1, 0.55),
        Heat(20, 0.2, 24, 2, 0.65),
        Heat(8, 0.13, 64, 4, 0.6),
        Heat(3, 0.06, 112, 4, 0.52),
    ),
    12: (Heat(48, 0.2, 9, 1, 0.65), Heat(12, 0.09, 36, 2, 0.7), Heat(4, 0.05, 84, 3, 0.6)),
    24: (Heat(32, 0.12, 9, 1, 0.65), Heat(8, 0.055, 30, 2, 0.68), Heat(3, 0.028, 72, 3, 0.58)),
}
#: A round simulates at least this many games in all: fewer would take NumPy about as long.
_SMALLEST_HEAT = 64
SOLVED = 3  # A simulated game is solved exactly once it has only this many free corners.
_DECIDED = 0.004  # The search stops once the best score is this close to a certain win or loss.
#: A candidate turn is marked down by this share of `Heat.within` for each better turn that plays the same
#: card, so that several different cards stay in the search.
_HANDICAP = 0.02


def level_10_move(view: View, seed: int) -> Move:
    worlds = ReadWorlds(view, np.random.default_rng([seed, 1]))
    search = DeepSearch(view, seed, worlds, DeepPolicy(deep_network.trained()))
    choice, _score = search.race(_HEATS, _SMALLEST_HEAT)
    return search.choices.moves[choice]


class DeepSearch:
    """The search for one decision. A card play is a separate candidate for each tile placement after it."""

    def __init__(self, view: View, seed: int, worlds: Worlds, policy: ImaginedPlay) -> None:
        self._view = view
        self._worlds = worlds
        self._policy = policy
        self._rng = np.random.default_rng(seed)
        self._corners = len(view.position.numbers)
        self.choices = Choices(view, worlds.imagine(1, self._rng), policy, every_placement=True)

    def race(self, heats: Mapping[int, Sequence[Heat]], smallest_heat: int) -> tuple[int, float]:
        """Run the rounds in `heats`, which is shaped like `_HEATS`. Return the best choice and its score."""
        runners, scores = np.arange(len(self.choices.moves)), self.choices.first_sight
        for heat in next(heats[corners] for corners in heats if self._corners <= corners):
            field = self._field(runners, scores, heat)
            runners, scores = runners[field], scores[field]
            if len(runners) == 1:
                break
            worlds = self._worlds.imagine(max(heat.games, smallest_heat // len(runners)), self._rng)
            scores = scores + heat.share * (self.play_out(runners, worlds, heat.depth).mean(axis=1) - scores)
            if not _DECIDED < scores.max() < 1 - _DECIDED:
                break
        return int(runners[scores.argmax()]), float(scores.max())

    def play_out(self, choices: Array, worlds: Batch, depth: int) -> Array:
        """Our score after each of `choices` in each game of `worlds`. All choices get the same draws."""
        games = len(worlds)
        choice, world = np.repeat(choices, games), np.tile(np.arange(games), len(choices))
        luck = spread_luck(self._rng, self._corners, games)
        return self._scores(worlds, luck, choice, world, depth).reshape(len(choices), games)

    def play_each(self, trials: Sequence[tuple[int, Batch]], depth: int) -> Array:
        """As `play_out`, but each trial pairs a choice with its own batch of games, all of one size."""
        choices, batches = zip(*trials, strict=True)
        worlds = joined(batches)
        games = len(batches[0])
        luck = np.tile(spread_luck(self._rng, self._corners, games), len(trials))
        scores = self._scores(worlds, luck, np.repeat(choices, games), np.arange(len(worlds)), depth)
        return scores.reshape(len(trials), games)

    def _scores(self, worlds: Batch, luck: Array, choice: Array, world: Array, depth: int) -> Array:
        until_solved = self._corners - 1 - SOLVED
        scores: Array
        if until_solved <= 0:
            scores = (self._solve_turn(worlds, luck, choice, world) + 1) / 2
        elif until_solved <= depth:
            batch = self.choices.finish_turn(worlds, choice, world)
            for draws in luck[:until_solved]:
                batch = self._policy.take_turn(draw(batch, draws[..., world]))
            scores = (self._solve(batch, luck[until_solved:][..., world]) + 1) / 2
        else:
            batch = self.choices.finish_turn(worlds, choice, world)
            tonys = self._policy.play_on(batch, luck[:depth, ..., world])
            scores = tonys if self._view.you == "tony" else 1 - tonys
        return scores

    def _field(self, runners: Array, scores: Array, heat: Heat) -> Array:
        """The indexes, in `runners`, of the candidates good enough for the round `heat`.

        Of candidates with the same card and the same score, only one is kept.
        """
        if self._view.position.pending:
            return np.flatnonzero(scores >= scores.max() - heat.within)
        cards = self.choices.cards_played(runners)
        merits = np.full(len(runners), -np.inf)
        for card in np.unique(cards):
            alike = np.flatnonzero((cards == card) & (scores >= scores.max() - heat.within))
            alike = alike[np.argsort(-scores[alike], kind="stable")]
            alike = alike[np.diff(scores[alike], prepend=2) < -1e-6]
            merits[alike] = scores[alike] - _HANDICAP * heat.within * np.arange(len(alike))
        return np.argsort(-merits, kind="stable")[: min(heat.runners, np.isfinite(merits).sum())]

    def _solve(self, batch: Batch, luck: Array) -> Array:
        results: Array = endgame.solve(batch, luck) * batch.seat * SEATS[self._view.you]
        return results

    def _solve_turn(self, worlds: Batch, luck: Array, choice: Array, world: Array) -> Array:
        if self._view.position.pending:
            batch = self.choices.answered(worlds, choice, world)
            return -endgame.after_best_placement(batch, luck[..., world])
        turns = self.choices.turns[:, choice]
        batch = worlds.take(world).spend(turns[PLAY]).allow(turns[PLAY]).place(turns[PLACEMENT])
        results = self._solve(batch, luck[..., world])
        if self._view.position.phase == "place":
            return results
        if_raided = endgame.if_raided(worlds, luck)[self.choices.cards_played(choice), world]
        capped: Array = np.minimum(results, if_raided)
        return capped
