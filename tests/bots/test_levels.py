from random import Random

import pytest
from msgspec.structs import replace

from p2p_chicago.bots import levels_1_to_5, strategies
from p2p_chicago.bots.arena import Series, play_bout
from p2p_chicago.bots.levels import (
    LEVELS,
    check_level,
    command_of,
    next_rung,
    opponent_id,
    opponent_name,
    rung,
)
from p2p_chicago.bots.neural import deep_search
from p2p_chicago.bots.neural.search import Search
from p2p_chicago.errors import BadInput
from p2p_chicago.rules import RIVAL, STANDARD, Allow, Discard, Game, Place, play
from tests.bots.games import RULESETS, moments


@pytest.mark.parametrize(
    "level", ["", "0", "11", "09", "Boss", "hard", "exec", "exec:", "exec:  ", 'exec:""', "exec:'open"]
)
def test_what_is_no_level_is_refused(level):
    with pytest.raises(BadInput, match="exec:"):
        check_level(level)


def test_a_name_and_its_number_are_one_opponent():
    for number, name in {"1": "easy", "5": "normal", "9": "boss"}.items():
        check_level(number)
        assert (opponent_id(number), opponent_name(number)) == (name, opponent_name(name))
        assert rung(name) == rung(number) == int(number)
    assert len({opponent_id(level) for level in LEVELS}) == len({str(opponent_name(x)) for x in LEVELS}) == 11
    assert opponent_id("exec:../bot") == "exec"


def test_the_next_rung():
    levels = ["easy", "4", "8", "9", "10", "random", "exec:bot"]
    assert [next_rung(level) for level in levels] == ["2", "normal", "boss", "10", None, None, None]


def test_a_command_keeps_quoted_spaces_and_hashes():
    assert command_of("exec:python 'my bot.py' #1") == ["python", "my bot.py", "#1"]


@pytest.fixture
def _hurried(monkeypatch):
    """Level 10 runs every heat, with few runners and games."""
    heats = deep_search._HEATS.items()
    few = {corners: [heat._replace(runners=3, games=2) for heat in some] for corners, some in heats}
    monkeypatch.setattr(deep_search, "_HEATS", few)
    monkeypatch.setattr(deep_search, "_SMALLEST_HEAT", 0)


@pytest.mark.usefixtures("_hurried")
@pytest.mark.parametrize("name", RULESETS)
def test_every_level_plays_legally_under_any_rules(name):
    def every_level(view, rng):
        step, ending = len(view.history), len(view.position.numbers) < 5
        moves = [strategies.decide(level, view, 0) for level in (*LEVELS[:6], LEVELS[6 + step % 3])]
        if view.position.phase == "start":
            moves.append(strategies.decide("boss", view, 0))
        elif step % 3 == 0 or ending:
            moves.append(Search(view, 0).best(effort=0))
        if step % 5 == 4 or ending:
            moves.append(strategies.decide("10", view, 0))
        assert set(moves) <= set(view.legal_moves())
        return rng.choice(moves)

    assert sum(1 for _ in moments(1, RULESETS[name], every_level)) >= 24


def with_other_secrets(game, rng):
    """The same game as far as its actor can tell, with all that they cannot see dealt again."""
    recap, you, deck = game.recap(), game.position.actor, game.position.ruleset.deck.cards()
    rival, view = RIVAL[you], game.view()
    unshown = list(game.position.unshown(rival).elements())
    rng.shuffle(unshown)
    moves, cards = [], []
    for played in game.history:
        move = played.move
        if played.by == rival and isinstance(move, Discard):
            move = Discard(unshown.pop())
        if played.by == rival and (move.plays or isinstance(move, Discard)):
            cards.append(move.plays or move.card)
        moves.append(move)
    undrawn = list(view.own_deck().elements())
    cards = {rival: cards + unshown, you: [*recap.cards[you], *rng.sample(undrawn, len(undrawn))]}
    assert all(sorted(drawn) == sorted(deck) for drawn in cards.values())
    piles = {son: side.pile for son, side in game.position.sides.items()}
    tiles = {son: [*recap.tiles[son], *rng.sample(pile, len(pile))] for son, pile in piles.items()}
    other = Game(game.position.ruleset, recap.layout, cards, tiles)
    for move in moves:
        other.play(move)
    return other


@pytest.mark.usefixtures("_hurried")
@pytest.mark.parametrize("level", LEVELS)
def test_no_decision_changes_with_the_hidden_cards_and_tiles(level):
    other_hands = 0
    for game in moments(5):
        if len(game.history) % 10 == 0:
            other, rival = with_other_secrets(game, Random(1)), RIVAL[game.position.actor]
            other_hands += sorted(other.view(rival).hand) != sorted(game.view(rival).hand)
            assert strategies.decide(level, other.view(), 9) == strategies.decide(level, game.view(), 9)
    assert other_hands >= 3


@pytest.mark.parametrize(
    ("stronger", "weaker"), [("easy", "random"), ("3", "easy"), ("4", "2"), ("normal", "3")]
)
def test_the_lower_rungs_of_the_ladder(stronger, weaker):
    match = Series(stronger, weaker, 40, 1, STANDARD)
    assert sum(play_bout(match, number).score for number in range(40)) >= 30


def test_a_learner_plays_the_cards_that_normal_does_unless_it_overlooks_them():
    careful, blind = (levels_1_to_5.Learner(misses, 0, plays_seen=1000, thrift=1) for misses in (0, 1))
    cards_played = 0
    for game in moments(2, player=levels_1_to_5.easy):
        view = game.view()
        best = levels_1_to_5.normal(view, Random(0))
        assert careful(view, Random(0)).plays == best.plays
        assert blind(view, Random(0)).plays is None
        cards_played += best.plays is not None
    assert cards_played >= 5


def test_the_network_beats_normal_even_at_first_sight():
    match = Series("8", "normal", 8, 1, STANDARD)
    assert sum(play_bout(match, number).score for number in range(8)) >= 6


def test_the_boss_takes_all_it_can_on_the_last_turn():
    def margin(position, move, son):
        after = play(position, move)[0]
        if after.phase == "over":
            return after.money[son] - after.money[RIVAL[son]]
        (value,), (corner,) = after.sides[son].face_up, after.numbers
        return margin(after, Allow() if after.pending else Place(value, corner), son)

    choices = 0
    for seed in range(25):
        views = (
            game.view() for game in moments(seed, replace(STANDARD, deck=replace(STANDARD.deck, raid=0)))
        )
        view = next(view for view in views if len(view.position.numbers) == 1)
        margins = {move: margin(view.position, move, view.you) for move in view.legal_moves()}
        choices += len(set(margins.values())) > 1
        assert margins[strategies.decide("boss", view, 0)] == max(margins.values())
    assert choices >= 10
