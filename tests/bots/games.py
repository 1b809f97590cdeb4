"""Games to try bots on."""

from random import Random

from hypothesis import strategies
from msgspec.structs import replace

from p2p_chicago.bots import levels_1_to_5
from p2p_chicago.bots.advising import examine_step, explain_step, with_swings
from p2p_chicago.bots.analysis import sum_up
from p2p_chicago.rules import CARDS, PRESETS, STANDARD, Deck, Game, Ruleset
from p2p_chicago.rules.ruleset import RACKET_VALUES


def deck_of(**copies):
    return Deck(**dict.fromkeys(CARDS, 0) | copies)


RULESETS = {
    **PRESETS,
    "chosen": replace(STANDARD, start="chosen"),
    "no cards": replace(STANDARD, deck=deck_of()),
    "one card": replace(STANDARD, deck=deck_of(raid=1)),
    "all overtime": replace(STANDARD, deck=deck_of(overtime=40)),
    "many raids": Ruleset(deck_of(raid=25, bribe=10, launder=5), (50_000,) * 12, "dealt"),
}

rulesets = strategies.sampled_from(list(RULESETS.values())) | strategies.builds(
    Ruleset,
    strategies.builds(Deck, *[strategies.integers(0, 5)] * len(CARDS)),
    strategies.tuples(*[strategies.sampled_from(RACKET_VALUES)] * 12),
    strategies.sampled_from(["dealt", "chosen"]),
)


def moments(seed, ruleset=STANDARD, player=levels_1_to_5.at_random):
    """One game, before each of its moves. The same object is given each time."""
    rng = Random(seed)
    game = Game.deal(ruleset, rng.randrange)
    while not game.over:
        yield game
        game.play(player(game.view(), rng))


def finished(seed, ruleset=STANDARD, player=levels_1_to_5.at_random):
    *_, game = moments(seed, ruleset, player)
    return game


def first_view(wanted, player=levels_1_to_5.at_random):
    views = (game.view() for seed in range(200) for game in moments(seed, player=player))
    return next(filter(wanted, views))


def position_where(son, phase="card"):
    """One in which `son` is to decide."""
    return first_view(lambda view: (view.you, view.position.phase) == (son, phase)).position


def analyse_here(recap):
    """Do the work of `hints_and_analysis.analyse` in this process."""
    findings = [examine_step(recap, step)[1] for step in range(len(recap.history) + 1)]
    analysis = sum_up(recap, findings)
    return with_swings(analysis, (explain_step(recap, analysis, findings, s) for s in analysis.swing_steps()))
