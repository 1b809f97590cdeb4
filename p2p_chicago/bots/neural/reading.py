"""Guessing the opponent's hand: a hand is likelier the better it explains the moves that they made."""

from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np

from p2p_chicago.bots.neural.batch import (
    BRIBE,
    DETOUR,
    LAUNDER,
    NOWHERE,
    OVERTIME,
    RAID,
    TIPOFF,
    TRADE,
    Array,
    Batch,
    play_of,
)
from p2p_chicago.bots.neural.longlist import longlist
from p2p_chicago.bots.neural.network import trained
from p2p_chicago.bots.neural.policy import ImaginedPlay, allowed, raided
from p2p_chicago.bots.neural.shortlist import CARD, FIRST, GAME, PLACEMENT, placements
from p2p_chicago.bots.neural.worlds import Worlds, tally
from p2p_chicago.rules import CARDS, RIVAL, Discard, Played, Son, View
from p2p_chicago.rules.pieces import HAND_SIZE

_GUESSES = 4000
#: How often the opponent is assumed to err: a choice whose log-odds of winning are lower by this much is
#: taken e (2.718) times less often.
_CARELESSNESS = 0.15
_CARELESSNESS_IN_REACTING = 0.17
#: The share of the opponent's choices assumed to be random, so that one odd move rules out no hand.
_SLIPS = 0.03
#: A number for each kind of card, chosen so that the sum over a hand (its "code") identifies the hand.
_CODES = (HAND_SIZE + 1) ** np.arange(len(CARDS), dtype=np.int16)
_FIRST_DISCARDED = [BRIBE, DETOUR, LAUNDER, TIPOFF, TRADE, OVERTIME, RAID]
_PLAYED, _DISCARDED = range(2)


class ReadWorlds(Worlds):
    """Imagined games in which the opponent's hands and decks come up as often as their moves suggest."""

    def __init__(self, view: View, rng: np.random.Generator) -> None:
        super().__init__(view)
        rival = RIVAL[view.you]
        side = view.position.sides[rival]
        self._side = int(view.position.mover != rival)
        unshown = [CARDS.index(card) for card in view.position.unshown(rival).elements()]
        # Each guess deals the unshown cards: to the hand, to the deck, and the rest to the discards.
        cards = rng.permuted(np.tile(np.array(unshown, np.int8)[:, None], _GUESSES), axis=0)
        hands, decks, discards = np.split(cards, [side.hand_size, side.hand_size + side.deck_size])
        weights = self._weigh(view, hands, discards, rng)
        # The guesses are sorted by hand, so that the evenly spaced picks of `imagine` give each hand its
        # share.
        order = _CODES[hands].sum(axis=0, dtype=np.int16).argsort(kind="stable")
        self._hands, self._decks = hands[:, order], decks[:, order]
        self._ends = weights[order].cumsum() / weights.sum()

    def imagine(self, count: int, rng: np.random.Generator) -> Batch:
        batch = super().imagine(count, rng)
        picks = np.searchsorted(self._ends[:-1], (np.arange(count) + rng.random()) / count)
        batch.hand[self._side] = tally(self._hands[:, picks])
        batch.deck[self._side] = tally(self._decks[:, picks])
        return batch

    def _weigh(self, view: View, hands: Array, discards: Array, rng: np.random.Generator) -> Array:
        """How likely the opponent's past moves are under each guess at their hand and their discards."""
        held = _CODES[hands]
        weights = np.ones(_GUESSES)
        guesses = np.arange(_GUESSES)
        unseen = iter(discards)
        for played, raid_odds in reversed(list(zip(view.history, self.raid_odds, strict=False))):
            if played.by == view.you or played.before.phase not in ("card", "reaction"):
                continue
            chances = _chances_of_choices(played, raid_odds)
            if isinstance(played.move, Discard):
                how = _DISCARDED
                card = next(unseen)
            elif played.move.plays:
                how = _PLAYED
                card = np.full(_GUESSES, CARDS.index(played.move.plays))
            else:
                weights *= 1 - chances[_PLAYED, RAID].take(held.sum(axis=0))
                continue
            # The hand before this move is rebuilt: the spent card replaces a random card, taken to be the one
            # drawn since.
            if len(held) == played.before.sides[played.by].hand_size:
                held[rng.integers(len(held), size=_GUESSES), guesses] = _CODES[card]
            else:
                held = np.concatenate([held, _CODES[card][None]])
            # If the hand held two copies of the card, either may be the one that was spent.
            weights *= chances[how, card, held.sum(axis=0)] / (held == _CODES[card]).sum(axis=0)
        return weights


def _chances_of_choices(played: Played, raid_odds: dict[Son, Array]) -> Array:
    """The chance that the author of `played` would play, or discard, each card with each possible hand.

    The shape is (play or discard, cards, hand's code in `_CODES`).
    """
    position = played.before
    batch = Batch.of([position])
    for side, son in enumerate((position.mover, RIVAL[position.mover])):
        # The network uses only the number of the hidden cards, so any cards can stand in for them.
        batch.hand[side, BRIBE] = position.sides[son].hand_size
        batch.deck[side, BRIBE] = position.sides[son].deck_size
        batch.raid_odds[side] = raid_odds[son]
    codes, chances = _choices(batch.data.tobytes(), play_of(position.pending) if position.pending else None)
    table = np.zeros((2, len(CARDS), HAND_SIZE * int(_CODES[-1]) + 1), np.float32)
    table[..., codes] = chances
    return table


@lru_cache(maxsize=128)  # Every later decision of the game asks about the same past moves.
def _choices(column: bytes, pending: tuple[int, int, int] | None) -> tuple[Array, Array]:
    """The codes of the hands that the actor could hold, and the chance of each choice with each hand."""
    side = int(pending is not None)
    batch = _with_every_hand(Batch(np.frombuffer(column, np.int8)[:, None]), side)
    chances = _reactions(batch, pending) if pending else _card_choices(batch)
    return _CODES @ batch.hand[side], chances


def _with_every_hand(known: Batch, side: int) -> Batch:
    size = known.hand[side].sum()
    deck_size = known.deck[side].sum()
    hands = tally(np.array(list(combinations_with_replacement(range(len(CARDS)), size))).T)
    hands = hands[:, (hands <= known.unshown[side]).all(axis=0)]
    batch = known.take(np.zeros(hands.shape[1], np.intp))
    rest = (known.unshown[side] - hands)[_FIRST_DISCARDED]
    discarded = rest[:, 0].sum() - deck_size
    batch.hand[side] = hands
    batch.deck[side, _FIRST_DISCARDED] = np.clip(rest.cumsum(axis=0) - discarded, 0, rest)
    return batch


def _card_choices(batch: Batch) -> Array:
    turns, values, _ = ImaginedPlay(trained(), longlist).options(batch)
    best = np.zeros((2, len(CARDS), len(batch)), np.float32)
    how = np.where(turns[FIRST] == NOWHERE, _DISCARDED, _PLAYED)
    np.maximum.at(best, (how, turns[CARD], turns[GAME]), values)
    odds = _log_odds(best)
    possible = np.broadcast_to(batch.hand[0] > 0, odds.shape)
    liking = np.exp((odds - odds.max(axis=(0, 1))) / _CARELESSNESS) * possible
    chances: Array = (1 - _SLIPS) * liking / liking.sum(axis=(0, 1)) + _SLIPS * possible / possible.sum(
        axis=(0, 1)
    )
    return chances


def _reactions(batch: Batch, pending: tuple[int, int, int]) -> Array:
    chances = np.zeros((2, len(CARDS), len(batch)), np.float32)
    if (able := np.flatnonzero(batch.hand[1, RAID])).size:
        plays = np.tile(np.array(pending)[:, None], len(able))
        gain = _once_placed(raided(batch.take(able))) - _once_placed(allowed(batch.take(able), plays))
        chances[_PLAYED, RAID, able] = 0.5 + (1 - _SLIPS) / 2 * np.tanh(
            gain / (2 * _CARELESSNESS_IN_REACTING)
        )
    return chances


def _once_placed(batch: Batch) -> Array:
    """The log-odds that the player who is not moving wins, after the mover's best tile placement."""
    turns = placements(batch)
    values = trained().chances(batch.take(turns[GAME]).place(turns[PLACEMENT]), -batch.seat[0])
    return _log_odds(values.reshape(len(batch), -1).min(axis=1))


def _log_odds(chances: Array) -> Array:
    """The log-odds of `chances`, with 0.05 added to both sides.

    That keeps the result finite, and makes differences count for less in a game that is nearly decided.
    """
    odds: Array = np.log((chances + 0.05) / (1.05 - chances))
    return odds
