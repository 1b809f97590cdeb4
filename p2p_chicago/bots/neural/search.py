"""Choosing a move: the network ranks them all, then the best race each other through imagined games."""

import numpy as np

from p2p_chicago.bots.neural.batch import NO_CARD, NOWHERE, SEATS, Array, Batch, joined, play_of
from p2p_chicago.bots.neural.network import Network, trained
from p2p_chicago.bots.neural.policy import Policy, allowed, best_of, raided
from p2p_chicago.bots.neural.shortlist import CARD, CORNER, GAME, PLACEMENT, PLAY, placements
from p2p_chicago.bots.neural.worlds import Worlds
from p2p_chicago.rules import CARDS, CORNERS, Allow, Card, Corner, Discard, Move, Place, Raid, Trick, View
from p2p_chicago.rules.pieces import FACE_UP

#: Imagined turns for one decision. Work is counted, not timed, so a seed always gives the same move.
EFFORT = 1200
_HEATS = 3
_RUNNERS = 14
_RUNNERS_PER_CARD = 6
_HOPELESS = 0.15  # this far behind at first sight, a move does not run
_FIRST_SIGHT = 16  # the network's own opinion counts for this many imagined games
_DOUBT = 1.7  # standard errors
_TURNS_AHEAD = 3
_ENDGAME = 6  # with this few corners left, imagined games go on to the end


class _Grasping(Network):
    """Of two endings with the same winner, it prefers the richer."""

    def for_mover(self, batch: Batch, seen: Array) -> Array:
        chances = super().for_mover(batch, seen)
        return chances if batch.free_corners() else chances + batch.margin * np.float32(1e-4)


class Search:
    """One decision, in the card, reaction or place phase."""

    def __init__(
        self,
        view: View,
        seed: int,
        worlds: Worlds | None = None,
        depth: int | None = None,
        policy: Policy | None = None,
    ) -> None:
        """`depth` is how many turns each imagined game lasts after this one."""
        self._view, self._seat = view, SEATS[view.you]
        self._rng = np.random.default_rng(seed)
        self._policy = policy or Policy(_Grasping(trained().weights))
        self._worlds = worlds or Worlds(view)
        self._depth = _turns_ahead(view) if depth is None else depth
        root = self._root = self._worlds.imagine(1, self._rng)
        #: The legal moves, and the network's opinion of each.
        self.moves: list[Move]
        if view.position.phase == "card":
            self.moves, self.first_sight = self._card_moves(root)
        elif view.position.phase == "place":
            self._turns = placements(root)
            self.moves = [Place(int(value), CORNERS[corner]) for value, corner in self._turns[PLACEMENT].T]
            after = root.take(self._turns[GAME]).place(self._turns[PLACEMENT])
            self.first_sight = self._policy.network.chances(after, self._seat)
        else:
            self.moves = view.legal_moves()
            self.first_sight = np.full(len(self.moves), 0.5)

    def best(self, effort: int = EFFORT) -> Move:
        runners = self._runners()
        if not self._depth and self._view.position.phase != "reaction":
            runners = runners[:1]  # on the last turn, first sight is exact
        results = np.empty((len(runners), 0))
        for heat in range(_HEATS):
            if len(runners) == 1:
                break
            games = max(4, effort // (_HEATS * len(runners) * max(self._depth, 2)))
            results = np.concatenate([results, self.outcomes(runners, min(games, 32 << heat))], axis=1)
            run = results.shape[1]
            scores = (results.sum(axis=1) + _FIRST_SIGHT * self.first_sight[runners]) / (run + _FIRST_SIGHT)
            order = np.argsort(-scores, kind="stable")
            # A move stays in the race while luck could explain its lag.
            doubt = ((results - results[order[0]]).std(axis=1) + 0.01) / np.sqrt(run)
            close = scores + _DOUBT * doubt > scores.max()
            order = order[close[order]][: max(2, len(order) // 2)]
            runners, results = runners[order], results[order]
        return self.moves[int(runners[0])]

    def outcomes(self, moves: Array, games: int) -> Array:
        """The score of each of those `moves` in the same imagined games, with the same draws."""
        move, world = np.repeat(moves, games), np.tile(np.arange(games), len(moves))
        batch = self._finish_turn(self._worlds.imagine(games, self._rng), move, world)
        tonys = self._policy.play_on(batch, spread_luck(self._rng, self._depth, games)[..., world])
        return (tonys if self._view.you == "tony" else 1 - tonys).reshape(len(moves), games)

    def lead_over(self, move: Move, other: Move, games: int) -> float:
        """How much better `move` does, or 0 if luck could explain it.

        It takes new games, since those that picked the move would flatter it.
        """
        pair = [self.moves.index(move), self.moves.index(other)]
        if self._view.position.phase == "card" and _near_the_end(self._view):
            pair = [self._with_best_tile(index, games // 4) for index in pair]
        first, second = self.outcomes(np.array(pair), games)
        lead = float((first - second).mean())
        return lead if lead > _DOUBT * (first - second).std() / np.sqrt(games) else 0

    def corner_after(self, move: Move) -> Corner | None:
        """Where the tile is meant to go after that move, if it plays a card."""
        return CORNERS[int(self._turns[CORNER, self.moves.index(move)])] if isinstance(move, Trick) else None

    def _with_best_tile(self, move: int, games: int) -> int:
        """A new turn: that card, then the placement that plays out best. A card is not blamed for a tile."""
        play = self._turns[PLAY, move, None]
        turns = placements(self._root.copy().allow(play))
        turns[PLAY] = play
        added = self._turns.shape[1] + np.arange(turns.shape[1])
        self._turns = np.concatenate([self._turns, turns], axis=1)
        return int(added[self.outcomes(added, games).mean(axis=1).argmax()])

    def _card_moves(self, root: Batch) -> tuple[list[Move], Array]:
        """Each goes with the placement that looks best after it."""
        moves, move_of, turns, values = self._card_turns(root)
        best = best_of(move_of, values)
        self._turns = turns[:, best]
        return moves, values[best]

    def _card_turns(self, root: Batch) -> tuple[list[Move], Array, Array, Array]:
        """The legal moves; then, for each turn that they can begin, its move, the turn and its value."""
        tricks = [move for move in self._view.legal_moves() if isinstance(move, Trick)]
        plays = np.array([play_of(trick) for trick in tricks], np.intp).reshape(-1, 3).T
        turns = np.empty((6, 0), np.intp)
        if tricks:
            turns = placements(root.take(np.zeros(len(tricks), np.intp)).allow(plays))
        trick_of = turns[GAME].copy()
        turns[PLAY], turns[GAME] = plays[:, trick_of], 0
        self._fallback = self._policy.place(root)
        turns, values = self._policy.weigh(root, turns, self._fallback)
        discards = [Discard(CARDS[card]) for card in turns[CARD, : len(values) - len(trick_of)]]
        move_of = np.concatenate([np.arange(len(discards)), len(discards) + trick_of])
        return [*discards, *tricks], move_of, turns, values

    def _runners(self) -> Array:
        """The likeliest moves, best first, of which no two are the same to the network."""
        if self._view.position.phase == "reaction":
            return np.arange(len(self.moves))
        runners: list[int] = []
        kinds = np.where(self._turns[PLAY][1] == NOWHERE, NO_CARD, self._turns[CARD])
        for move in np.argsort(-self.first_sight, kind="stable"):
            value = self.first_sight[move]
            if len(runners) == _RUNNERS or value < self.first_sight.max() - _HOPELESS:
                break
            alike = [other for other in runners if kinds[other] == kinds[move]]
            if not alike or (len(alike) < _RUNNERS_PER_CARD and self.first_sight[alike[-1]] - value > 1e-6):
                runners.append(move)
        return np.array(runners)

    def _finish_turn(self, worlds: Batch, move: Array, world: Array) -> Batch:
        position = self._view.position
        if position.pending:
            batch = self._answered(worlds, move, world)
            return batch.place(self._policy.place(batch)[PLACEMENT])
        batch, turns = worlds.take(world), self._turns[:, move]
        if position.phase == "place":
            return batch.place(turns[PLACEMENT])
        return self._policy.carry_out(batch, turns, self._fallback[:, np.zeros_like(move)])

    def _answered(self, worlds: Batch, move: Array, world: Array) -> Batch:
        assert self._view.position.pending
        plays = _repeated(self._view.position.pending, len(worlds))
        answers = {Allow(): allowed(worlds.copy(), plays), Raid(): raided(worlds.copy())}
        return joined(answers[answer] for answer in self.moves).take(move * len(worlds) + world)


def tonys_chances(view: View, rival_hand: tuple[Card, ...], games: int) -> float:
    """As somebody would put them who saw both hands."""
    position, rng, policy = view.position, np.random.default_rng(0), Policy(trained())
    batch = Worlds(view, rival_hand).imagine(games, rng)
    if position.pending:
        plays = _repeated(position.pending, games)
        turns = policy.place(batch.copy().allow(plays))
        turns[PLAY] = plays
        batch = policy.react(batch, turns, policy.place(batch))
    elif position.phase == "place" and _near_the_end(view):  # where one tile can decide, each is played out
        luck = spread_luck(rng, _turns_ahead(view), games)
        tiles = placements(batch.take(np.zeros(1, np.intp)))[PLACEMENT].T
        ends = [policy.play_on(batch.copy().place(np.tile(tile[:, None], games)), luck) for tile in tiles]
        return (max if position.mover == "tony" else min)(float(end.mean()) for end in ends)
    else:
        for luck in spread_luck(rng, FACE_UP, games):  # a game may stop before its tiles are turned up
            batch.draw(luck)
        in_card_phase = position.phase == "card"
        batch = policy.take_turn(batch) if in_card_phase else batch.place(policy.place(batch)[PLACEMENT])
    return float(policy.play_on(batch, spread_luck(rng, _turns_ahead(view), games)).mean())


def _turns_ahead(view: View) -> int:
    """After this one."""
    return len(view.position.numbers) - 1 if _near_the_end(view) else _TURNS_AHEAD


def _near_the_end(view: View) -> bool:
    return len(view.position.numbers) - 1 <= _ENDGAME


def spread_luck(rng: np.random.Generator, turns: int, games: int) -> Array:
    """Spread evenly over the games, so that each card and tile comes up its fair share of times."""
    return rng.permuted((np.arange(games) + rng.random((turns, 2, 2, 1))) / games, axis=-1)


def _repeated(trick: Trick, games: int) -> Array:
    return np.tile(np.array(play_of(trick))[:, None], games)
