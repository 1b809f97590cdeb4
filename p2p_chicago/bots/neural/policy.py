"""How both players choose in a simulated game: each looks one turn ahead and sees only their own hand."""

from collections.abc import Callable

import numpy as np

from p2p_chicago.bots.neural import raids
from p2p_chicago.bots.neural.batch import NO_CARD, NOWHERE, OVERTIME, RAID, SEATS, Array, Batch, joined, total
from p2p_chicago.bots.neural.network import Network
from p2p_chicago.bots.neural.shortlist import CARD, FIRST, GAME, PLACEMENT, PLAY, placements, shortlist


def best_of(games: Array, values: Array) -> Array:
    """The index of each game's highest value. `games` gives the game of each value, and must skip none."""
    highest = np.full(games.max() + 1, -np.inf, values.dtype)
    np.maximum.at(highest, games, values)
    best = np.empty(len(highest), np.intp)
    winners = np.flatnonzero(values == highest[games])[::-1]
    best[games[winners]] = winners
    return best


def draw(batch: Batch, luck: Array) -> Batch:
    deck_size = total(batch.deck, axis=1)
    drew = total(batch.draw(luck).deck, axis=1) < deck_size
    batch.raid_odds[:] = raids.after_draw(batch.raid_odds, batch.unshown[:, RAID], deck_size, drew)
    return batch


def spread_luck(rng: np.random.Generator, turns: int, games: int) -> Array:
    """Random numbers for `Batch.draw`, for `turns` turns.

    They are spread evenly over the games, so that each card and tile comes up in proportion.
    """
    return rng.permuted((np.arange(games) + rng.random((turns, 2, 2, 1))) / games, axis=-1)


def allowed(batch: Batch, plays: Array) -> Batch:
    """Let `plays`, whose cards have left the hand, take effect. Lower the odds of an opposing Raid."""
    open_to_raid = _open_to_raid(plays)
    temptation = raids.temptation(batch, plays) * open_to_raid
    batch.raid_odds[1] = raids.after_allowing(batch.raid_odds[1], temptation)
    return batch.allow(plays)


def raided(batch: Batch) -> Batch:
    batch.raid_odds[1] = raids.after_raid(batch.raid_odds[1])
    return batch.raid()


def _open_to_raid(plays: Array) -> Array:
    is_open: Array = (plays[0] != OVERTIME) & (plays[1] != NOWHERE)
    return is_open


class ImaginedPlay:
    def __init__(self, network: Network, plays: Callable[[Batch, Array], Array] = shortlist) -> None:
        self.network = network
        self._plays = plays

    def place(self, batch: Batch) -> Array:
        """The best placement in each game, as a turn with no card."""
        return self._best_placement(batch, placements(batch))

    def weigh(self, batch: Batch, plays: Array, fallback: Array) -> tuple[Array, Array]:
        """Return `plays` together with every possible discard, and the mover's expected score for each.

        `fallback` is each game's best placement with no card, which is used after a discard or a Raid.
        """
        card, game = np.nonzero(batch.hand[0])
        discards = fallback[:, game]
        discards[CARD] = card
        turns = np.concatenate([fallback[:, ~batch.hand[0].any(axis=0)], discards, plays], axis=1)
        return turns, self.values_of(batch, turns, discards)

    def values_of(self, batch: Batch, turns: Array, discards: Array) -> Array:
        """The mover's expected score for each turn, allowing for the risk that a Raid cancels its card.

        A raided turn is scored like the discard of its card, so `discards` must cover every card in `turns`.
        """
        card = discards[CARD]
        game = discards[GAME]
        after = allowed(batch.take(turns[GAME]).spend(turns[PLAY]), turns[PLAY]).place(turns[PLACEMENT])
        values = self.network.chances(after, batch.seat[turns[GAME]])

        feared = (1 - batch.raid_odds[1, 0] / np.float32(100)) * (batch.unshown[1, RAID] > 0)
        feared *= batch.hand[1].any(axis=0)
        foiled = discards[:, (card < OVERTIME) & (feared[game] > 0)]
        if foiled.size:
            # With any target but NOWHERE, `spend` counts the card as shown, as a raided card is.
            foiled[FIRST] = 0
            after = raided(batch.take(foiled[GAME]).spend(foiled[PLAY])).place(foiled[PLACEMENT])
            if_raided = np.ones((NO_CARD + 1, len(batch)), np.float32)
            if_raided[foiled[CARD], foiled[GAME]] = self.network.chances(after, batch.seat[foiled[GAME]])
            loss = np.maximum(values - if_raided[turns[CARD], turns[GAME]], 0)
            values -= loss * feared[turns[GAME]] * _open_to_raid(turns[PLAY])
        return values

    def options(self, batch: Batch) -> tuple[Array, Array, Array]:
        """The candidate turns, their scores, and each game's best placement if no card takes effect."""
        plain = placements(batch)
        fallback = self._best_placement(batch, plain)
        return *self.weigh(batch, self._plays(batch, plain), fallback), fallback

    def take_turn(self, batch: Batch) -> Batch:
        turns, values, fallback = self.options(batch)
        return self.carry_out(batch, turns[:, best_of(turns[GAME], values)], fallback)

    def carry_out(self, batch: Batch, turns: Array, fallback: Array) -> Batch:
        """Play one turn in each game."""
        return self.react(batch.copy().spend(turns[PLAY]), turns, fallback)

    def react(self, spent: Batch, turns: Array, fallback: Array) -> Batch:
        """Finish `turns`, whose cards have left the hand.

        The opponent raids wherever they can and gain by it.
        """
        able = np.flatnonzero(_open_to_raid(turns[PLAY]) & (spent.hand[1, RAID] > 0))
        after = allowed(spent.copy(), turns[PLAY]).place(turns[PLACEMENT])
        if able.size:
            foiled = raided(spent.take(able)).place(fallback[PLACEMENT][:, able])
            both = self.network.chances(joined([after.take(able), foiled]), np.tile(-spent.seat[able], 2))
            worth_it = both[len(able) :] > both[: len(able)]
            after.data[:, able[worth_it]] = foiled.data[:, worth_it]
        return after

    def play_on(self, batch: Batch, luck: Array) -> Array:
        """Play one turn for each item of `luck`, then estimate Tony's chances with both hands visible."""
        for draws in luck:
            batch = self.take_turn(draw(batch, draws))
        for_mover = self.network.for_mover(batch, np.ones((2, len(batch)), bool))
        return np.where(batch.seat == SEATS["tony"], for_mover, 1 - for_mover)

    def _best_placement(self, batch: Batch, plain: Array) -> Array:
        after = batch.take(plain[GAME]).place(plain[PLACEMENT])
        return plain[:, best_of(plain[GAME], self.network.chances(after, batch.seat[plain[GAME]]))]
