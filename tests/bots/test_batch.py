"""The searches' fast state must follow the rules engine."""

from itertools import product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from p2p_chicago.bots.neural.batch import Batch, counts, play_of
from p2p_chicago.bots.neural.features import features_of
from p2p_chicago.bots.neural.longlist import longlist
from p2p_chicago.bots.neural.network import trained
from p2p_chicago.bots.neural.shortlist import PLACEMENT, PLAY, placements, shortlist
from p2p_chicago.rules import CARDS, CORNERS, RIVAL, Discard, Place, Raid, Trick, effect, play
from tests.bots.games import finished, moments, rulesets

some_games = given(st.integers(0, 2**32), rulesets)
quickly = settings(derandomize=True, deadline=None, max_examples=25)


def with_cards(recap, step, decks):
    """The batch for one step, with its true hands and decks."""
    position = recap.position(step)
    batch = Batch.of([position])
    for side, son in enumerate((position.mover, RIVAL[position.mover])):
        batch.hand[side, :, 0] = counts(recap.hand(son, step), CARDS)
        batch.deck[side, :, 0] = counts(decks(son).elements(), CARDS)
    return batch


def now(game):
    return with_cards(game.recap(), len(game.history), lambda son: game.view(son).own_deck())


def column(numbers):
    return np.array(numbers)[:, None]


def public(batch):
    """All but the hands, seen by Tony."""
    sides = np.concatenate([batch.face_up, batch.pile, batch.unshown], axis=1)[:: batch.seat[0]]
    parts = batch.numbers, batch.rackets, batch.again, batch.tiles * batch.seat, batch.margin * batch.seat
    return [part.tolist() for part in (*parts, sides)]


@quickly
@some_games
def test_every_move_has_the_engines_result(seed, ruleset):
    for played in finished(seed, ruleset).history:
        before, move = played.before, played.move
        if before.phase == "start":
            continue
        batch, after = Batch.of([before]), play(before, move)[0]
        if isinstance(move, Place):
            batch.place(column([move.value, CORNERS.index(move.corner)]))
        elif isinstance(move, Raid):
            batch.raid()
        elif before.pending:
            batch.allow(column(play_of(before.pending)))
        else:
            batch.spend(column(play_of(move)))
            if not after.pending:
                batch.allow(column(play_of(move)))
        expected = Batch.of([after])
        assert public(batch) == public(expected), move
        assert after.phase == "over" or batch.seat == expected.seat


@quickly
@some_games
def test_both_lists_are_legal_and_the_placements_are_complete(seed, ruleset):
    def either_way(card, first, second):
        return {(card, first, second), (card, second, first)}

    for game in moments(seed, ruleset):
        position, batch = game.position, now(game)
        if position.phase == "place":
            found = {Place(value, CORNERS[corner]) for value, corner in placements(batch)[PLACEMENT].T}
            assert found == set(game.view().legal_moves())
        elif position.phase == "card":
            tricks = [move for move in game.view().legal_moves() if isinstance(move, Trick)]
            legal = {spelling: trick for trick in tricks for spelling in either_way(*play_of(trick))}
            legal |= {play_of(trick): trick for trick in tricks}
            plain = placements(batch)
            for turn in np.hstack([shortlist(batch, plain), longlist(batch, plain)]).T:
                after = effect(position, legal[tuple(turn[PLAY])])
                value, corner = turn[PLACEMENT]
                assert CORNERS[corner] in after.lowest_corners()
                assert value in position.sides[position.mover].face_up


@quickly
@some_games
def test_the_longlist_takes_each_corner_with_each_tile_by_either_card(seed, ruleset):
    for game in moments(seed, ruleset):
        position, batch = game.position, now(game)
        if position.phase == "card":
            turns = longlist(batch, placements(batch))
            listed = {(CARDS[card], value, CORNERS[corner]) for _, card, _, _, value, corner in turns.T}
            cards = {"bribe", "detour"} & set(game.view().hand)
            later = position.numbers.keys() - position.lowest_corners()
            assert listed >= set(product(cards, position.sides[position.mover].face_up, later))


def test_a_draw_follows_the_odds_and_fills_only_what_is_short():
    game = next(moments(1))
    batch = now(game).take(np.zeros(300, int))
    batch.spend(column(play_of(Discard(game.view().hand[0]))))
    before = batch.copy()
    batch.draw(np.broadcast_to((np.arange(300) + 0.5) / 300, (2, 2, 300)))
    assert ((batch.hand - before.hand)[0].sum(axis=1) == before.deck[0, :, 0] * np.int16(20)).all()
    assert (batch.hand + batch.deck == before.hand + before.deck).all()
    assert (batch.sides[1] == before.sides[1]).all()
    assert (batch.face_up == before.face_up).all()


def test_the_network_does_not_mind_how_the_streets_are_ordered():
    columns, rows = np.array([3, 0, 5, 1, 4, 2]), np.array([2, 1, 4, 5, 0, 3])
    for game in moments(2):
        batch = now(game)
        turned = batch.copy()
        for part in (turned.numbers, turned.tiles):
            part[:] = part.reshape(6, 6)[rows][:, columns].T.reshape(36, 1)
        turned.rackets[:] = turned.rackets[[*(6 + rows), *columns]]
        assert abs(trained().chances(batch, 1) - trained().chances(turned, 1)) < 1e-5


def test_a_hand_that_is_not_seen_changes_no_feature():
    batch = now(next(moments(3)))
    other = batch.copy()
    other.hand[1], other.deck[1] = np.roll(other.hand[1], 1, axis=0), np.roll(other.deck[1], 1, axis=0)

    def differ(seen):
        return (features_of(batch, column(seen)).overall != features_of(other, column(seen)).overall).any()

    assert not differ([True, False])
    assert differ([True, True])
