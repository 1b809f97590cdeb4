"""The options that a player has at one decision, in the form that the search simulates."""

import numpy as np

from p2p_chicago.bots.neural.batch import NO_CARD, NOWHERE, SEATS, Array, Batch, joined, play_of
from p2p_chicago.bots.neural.policy import ImaginedPlay, allowed, best_of, raided
from p2p_chicago.bots.neural.shortlist import CARD, CORNER, FIRST, GAME, PLACEMENT, PLAY, placements
from p2p_chicago.rules import CARDS, CORNERS, Allow, Corner, Discard, Move, Place, Raid, Trick, View


class Choices:
    """The options at one decision.

    A "choice" is an index into `moves` and `first_sight`, and also into `turns` unless the player is deciding
    whether to raid a card.
    """

    def __init__(self, view: View, root: Batch, policy: ImaginedPlay, *, every_placement: bool) -> None:
        """`root` is the current position, with the hidden cards guessed.

        With `every_placement`, a card play is listed once for each tile placement that can follow it;
        otherwise only with the best one.
        """
        self._view = view
        self._root = root
        self._policy = policy
        self.moves: list[Move]
        #: The network's score for each choice, before any search.
        self.first_sight: Array
        if view.position.phase == "card":
            self._list_cards(every_placement)
        elif view.position.phase == "place":
            self.turns = placements(root)
            self.moves = [Place(int(value), CORNERS[corner]) for value, corner in self.turns[PLACEMENT].T]
            self.first_sight = self._after_placing(self.turns)
        else:
            self.moves = view.legal_moves()
            self.first_sight = np.full(len(self.moves), 0.5)

    def cards_played(self, choices: Array) -> Array:
        """The card that each of those choices plays, or NO_CARD for a discard."""
        return np.where(self.turns[FIRST, choices] == NOWHERE, NO_CARD, self.turns[CARD, choices])

    def corner_after(self, choice: int) -> Corner | None:
        """The corner where that choice places its tile after playing a card. None if it plays no card."""
        return CORNERS[int(self.turns[CORNER, choice])] if isinstance(self.moves[choice], Trick) else None

    def finish_turn(self, worlds: Batch, choice: Array, world: Array) -> Batch:
        """Play each `choice` in its game, `worlds[world]`, until the turn's tile is placed."""
        position = self._view.position
        if position.pending:
            batch = self.answered(worlds, choice, world)
            return batch.place(self._policy.place(batch)[PLACEMENT])
        batch = worlds.take(world)
        turns = self.turns[:, choice]
        if position.phase == "place":
            return batch.place(turns[PLACEMENT])
        return self._policy.carry_out(batch, turns, self._fallback[:, np.zeros_like(choice)])

    def answered(self, worlds: Batch, choice: Array, world: Array) -> Batch:
        """For each `choice` (Allow or Raid), the game of `worlds` that `world` indexes, after that answer."""
        assert self._view.position.pending
        plays = repeated(self._view.position.pending, len(worlds))
        answers = {Allow(): allowed(worlds.copy(), plays), Raid(): raided(worlds.copy())}
        return joined(answers[answer] for answer in self.moves).take(choice * len(worlds) + world)

    def _list_cards(self, every_placement: bool) -> None:
        root = self._root
        tricks = [move for move in self._view.legal_moves() if isinstance(move, Trick)]
        plays = np.array([play_of(trick) for trick in tricks], np.intp).reshape(-1, 3).T
        turns = np.empty((6, 0), np.intp)
        if tricks:
            turns = placements(root.take(np.zeros(len(tricks), np.intp)).allow(plays))
        trick_of = turns[GAME].copy()
        turns[PLAY] = plays[:, trick_of]
        turns[GAME] = 0
        self._fallback = self._policy.place(root)
        turns, values = self._policy.weigh(root, turns, self._fallback)
        # `weigh` lists the discards first, one for each kind of card held.
        held = len(values) - len(trick_of)
        moves: list[Move] = [*(Discard(CARDS[card]) for card in turns[CARD, :held]), *tricks]
        move_of = np.concatenate([np.arange(held), held + trick_of])
        if not every_placement:
            best = best_of(move_of, values)
            self.moves = moves
            self.turns = turns[:, best]
            self.first_sight = values[best]
            return
        plain = placements(root)
        discards = np.tile(plain, held)
        discards[CARD] = np.repeat(turns[CARD, :held], plain.shape[1])
        self.turns = np.concatenate([discards, turns[:, held:]], axis=1)
        self.moves = [moves[move] for move in (*np.repeat(move_of[:held], plain.shape[1]), *move_of[held:])]
        self.first_sight = np.concatenate([self._after_placing(discards), values[held:]])

    def _after_placing(self, turns: Array) -> Array:
        after = self._root.take(turns[GAME]).spend(turns[PLAY]).place(turns[PLACEMENT])
        return self._policy.network.chances(after, SEATS[self._view.you])


def repeated(trick: Trick, games: int) -> Array:
    return np.tile(np.array(play_of(trick))[:, None], games)
