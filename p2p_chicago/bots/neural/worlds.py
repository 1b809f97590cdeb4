"""Guessing the cards that a player cannot see. Each guess gives one "world": a game to simulate."""

import numpy as np

from p2p_chicago.bots.neural import raids
from p2p_chicago.bots.neural.batch import RAID, SEATS, Array, Batch, counts, play_of
from p2p_chicago.rules import CARDS, RIVAL, Allow, Raid, Son, View


class Worlds:
    def __init__(self, view: View, rival_view: View | None = None) -> None:
        """`rival_view` shows the opponent's hand. It is given only to analyse a past game, never in play."""
        position = view.position
        #: Each player's odds of holding Raids: an item before each move so far, and a last one for now.
        self.raid_odds = _raid_odds(view)
        self._known = Batch.of([position])
        self._sides = []
        for side, son in enumerate((position.mover, RIVAL[position.mover])):
            seen = view if son == view.you else rival_view
            hand, rest = (seen.hand, seen.own_deck()) if seen else ((), position.unshown(son))
            self._known.hand[side, :, 0] = counts(hand, CARDS)
            self._known.raid_odds[side] = self.raid_odds[-1][son]
            cards = np.repeat(np.arange(len(CARDS)), [rest[card] for card in CARDS])
            self._sides.append(
                (cards, position.sides[son].hand_size - len(hand), position.sides[son].deck_size)
            )

    def rule_out_raids(self, son: Son) -> None:
        """Imagine from now on that `son` holds no Raid."""
        self._known.raid_odds[int(self._known.seat[0] != SEATS[son]), :, 0] = 100, 0, 0

    def imagine(self, count: int, rng: np.random.Generator) -> Batch:
        """Deal the cards that cannot be seen into hands and decks, `count` times over."""
        batch = self._known.take(np.zeros(count, np.intp))
        for side, (cards, unseen, deck_size) in enumerate(self._sides):
            order = rng.random((len(cards), count))
            # The hand gets as many Raids as the odds say. The other Raids go to the deck before any go to the
            # discards, since players seldom discard a Raid.
            odds = batch.raid_odds[side, :, 0].cumsum()
            held = np.searchsorted(odds / odds[-1], (np.arange(count) + rng.random()) / count)
            is_raid = cards == RAID
            order[is_raid] = np.where(np.arange(is_raid.sum())[:, None] < held, -1, 2)
            dealt = cards[order.argsort(axis=0)]
            batch.hand[side] += tally(dealt[:unseen])
            batch.deck[side] = tally(dealt[unseen:][::-1][:deck_size])
        return batch


def tally(cards: Array) -> Array:
    counted: Array = (cards == np.arange(len(CARDS))[:, None, None]).sum(axis=1, dtype=np.int8)
    return counted


def _raid_odds(view: View) -> list[dict[Son, Array]]:
    """Each player's odds of holding Raids, from public facts alone: before each move, and then now."""
    deck = view.position.ruleset.deck
    allowed = [played.before for played in view.history if isinstance(played.move, Allow)]
    plays = np.array([play_of(before.pending) for before in allowed if before.pending]).T
    temptations = iter(raids.temptation(Batch.of(allowed), plays) if allowed else ())
    odds = {son: np.array([[100], [0], [0]]) for son in RIVAL}
    undrawn = dict.fromkeys(RIVAL, len(deck.cards()))
    steps = []
    for played in (*view.history, None):
        for son, side in (played.before if played else view.position).sides.items():
            for size in range(undrawn[son], side.deck_size, -1):
                unshown = deck.raid - side.shown.count("raid")
                odds[son] = raids.after_draw(odds[son], np.array([unshown]), np.array([size]), np.ones(1))
            undrawn[son] = side.deck_size
        steps.append(odds.copy())
        if played and isinstance(played.move, Allow):
            odds[played.by] = raids.after_allowing(odds[played.by], next(temptations))
        elif played and isinstance(played.move, Raid):
            odds[played.by] = raids.after_raid(odds[played.by])
    return steps
