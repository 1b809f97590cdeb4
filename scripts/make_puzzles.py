"""Make `p2p_chicago/practice/puzzles.jsonl`. The same seed gives the same file.

    python -m scripts.make_puzzles [--seed N]

Two careless players play games of the standard rules, and the solver tries each position. A card is a sure
answer only once the opponent has shown all their Raids, and a proof is small only when the cards that
are left can be played in few ways. So the decks are shuffled with a bias, and the players never save a card.
"""

import argparse
from collections import Counter
from copy import copy
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from p2p_chicago.practice import puzzles
from p2p_chicago.practice.exercise import defend
from p2p_chicago.practice.puzzles import Puzzle
from p2p_chicago.practice.solver import Solver, Take, TooLarge, Win, prove
from p2p_chicago.rules import (
    CORNERS_OF,
    PILE,
    RIVAL,
    SONS,
    STANDARD,
    Allow,
    Bribe,
    Discard,
    Game,
    Place,
    Raid,
    Trick,
    effect,
    legal_moves,
    play,
    plays,
)
from p2p_chicago.rules.game import lay_out, shuffler

FILE = Path(puzzles.__file__).with_suffix(".jsonl")

# A bias is added to a card's place in the deck, which otherwise runs at random from 0 to 1.
EARLY_RAIDS = {"raid": -0.6}
# A Bribe has only one or two right numbers while the lowest is 1 or 2, so early in a game.
EARLY_BRIBES = ({"bribe": -0.3, "raid": 1, "overtime": 1}, {"raid": -1, "bribe": -1})
SIMPLE_END = {"raid": -0.4, "detour": 0.5, "launder": 0.5, "overtime": 0.3}
SIMPLEST_END = {"raid": 0, "detour": 1, "launder": 1}


class Kind(NamedTuple):
    #: The turns left to win in; 0 for a sum to take this turn.
    turns: int
    #: How many puzzles, by the first word of the solution; "any" is any card that is not listed.
    wanted: dict[str, int]
    #: The largest proof, in moves of the engine.
    most_steps: int
    #: For the player's deck, then the opponent's.
    biases: tuple[dict[str, float], dict[str, float]]


KINDS = (
    Kind(0, {"place": 30}, 100, ({}, {})),
    Kind(0, {"bribe": 25}, 1200, EARLY_BRIBES),
    Kind(0, {"detour": 55, "launder": 55, "trade": 40, "tipoff": 30}, 1200, ({}, EARLY_RAIDS)),
    Kind(1, {"any": 25}, 1200, ({}, EARLY_RAIDS)),
    Kind(2, {"raid": 6}, 4000, ({**SIMPLEST_END, "raid": 0.8}, SIMPLEST_END)),
    Kind(2, {"overtime": 8, "any": 16}, 4000, (SIMPLE_END, SIMPLEST_END)),
    Kind(3, {"any": 10}, 12000, ({**SIMPLEST_END, "overtime": 0.8}, {**SIMPLEST_END, "overtime": -0.3})),
)


class Found(NamedTuple):
    puzzle: Puzzle
    answer: str
    #: The turns to see ahead, a card to find, two streets to take, the size of the proof.
    difficulty: tuple[int, bool, bool, int]


def deal(kind, you, rng):
    shuffle = shuffler(rng.randrange)
    cards = {
        son: tuple(sorted(STANDARD.deck.cards(), key=lambda card: rng.random() + bias.get(card, 0)))
        for son, bias in zip((you, RIVAL[you]), kind.biases, strict=True)
    }
    return lay_out(STANDARD, shuffle), cards, {son: tuple(shuffle(PILE)) for son in SONS}


def next_move(position, hand, rng):
    """At random, but a card is played rather than discarded, and a tile takes what it can."""
    if position.phase == "reaction":
        return Raid() if "raid" in hand else Allow()
    if position.phase == "place":
        moves = legal_moves(position, ())
        rng.shuffle(moves)
        return max(moves, key=lambda move: taken(position, move))
    for card in rng.sample(hand, len(hand)):
        if moves := list(plays(position, card)):
            move = rng.choice(moves)
            return Bribe(move.corner, 1) if card == "bribe" and position.numbers[move.corner] > 1 else move
    return Discard(hand[0])


def fills_a_street(position, corner):
    return any(len(position.numbers.keys() & CORNERS_OF[street]) == 1 for street in corner)


def taken(position, place):
    if not fills_a_street(position, place.corner):
        return 0
    you = position.mover
    return play(position, place)[0].money[you] - position.money[you]


def richest_take(view, least):
    """The most that this turn can bring, if that is `least` or more and few ways lead to it."""
    position = view.position
    fillers = {corner for corner in position.numbers if fills_a_street(position, corner)}
    if not fillers:
        return None
    districts = [
        position,
        *(effect(position, move) for move in view.legal_moves() if isinstance(move, Trick)),
    ]
    amounts = Counter(
        taken(replace(district, phase="place"), Place(value, corner))
        for district in districts
        for corner in fillers.intersection(district.lowest_corners())
        for value in set(position.sides[view.you].face_up)
    )
    most = max(amounts, default=0)
    return Take(most) if most >= least and amounts[most] <= 2 else None


def may_suit(kind, wanted, position, hand):
    """What can be told at a glance."""
    if position.phase != "card":
        answers = {"place"} if position.phase == "place" else {"raid"} & set(hand)
    elif position.unshown(RIVAL[position.mover])["raid"]:
        return False
    else:
        answers = {"any", *hand} - {"raid"}
    if kind.turns:
        in_time = position.sides[position.actor].tiles_left == kind.turns and len(position.numbers) <= 5
    else:  # with Overtime, "this turn" would have two meanings
        in_time = not position.overtime and "overtime" not in hand
    return in_time and bool(answers & set(wanted))


def goal_at(kind, view):
    phase = view.position.phase
    if len(view.legal_moves()) < {"place": 4, "card": 8, "reaction": 2}[phase]:
        return None
    return Win(kind.turns) if kind.turns else richest_take(view, 50_000 if phase == "place" else 30_000)


def played_out(game, goal, first_turn):
    """The player's moves from `first_turn` to the goal."""
    game, you = copy(game), game.position.actor
    solver, line = Solver(game.view(), goal), []
    while solver.verdict(game.position) is None:
        view = game.view()
        if view.you != you:
            game.play(defend(view))
            continue
        line.append(first_turn[len(line)] if len(line) < len(first_turn) else next(solver.ways(view)))
        game.play(line[-1])
    return line


def puzzle_at(kind, game, dealt):
    view = game.view()
    if (goal := goal_at(kind, view)) is None:
        return None
    solver = Solver(view, goal, kind.most_steps)
    try:
        lines = [played_out(game, goal, turn) for turn in prove(solver, view)]
    except TooLarge:
        return None
    if not lines or any(sum(isinstance(move, Place) for move in line) < min(kind.turns, 2) for line in lines):
        return None  # a win that is over in one turn is no puzzle of two
    moves = ",".join(str(played.move) for played in game.history)
    puzzle = Puzzle(goal, tuple(tuple(map(str, line)) for line in lines), *dealt, moves)
    several_streets = isinstance(goal, Take) and goal.amount > max(STANDARD.rackets)
    difficulty = (kind.turns, view.position.phase != "place", several_streets, solver.steps)
    return Found(puzzle, lines[0][0].word, difficulty)


def puzzle_in_game(kind, wanted, rng):
    """One at most, so that no two puzzles share a board."""
    you = rng.choice(SONS)
    dealt = deal(kind, you, rng)
    game = Game(STANDARD, *dealt)
    while not (game.over or game.position.out_of_reach):
        position = game.position
        hand = game.recap().hand(position.actor, len(game.history))
        if position.actor == you and may_suit(kind, wanted, position, hand):
            found = puzzle_at(kind, game, dealt)
            if found and (name := found.answer if found.answer in kind.wanted else "any") in wanted:
                return found, name
        if set(wanted) == {"bribe"} and min(position.numbers.values()) > 2:
            break
        game.play(next_move(position, hand, rng))
    return None


def make(kind, seed):
    wanted, games = Counter(kind.wanted), count()
    while wanted:
        if result := puzzle_in_game(kind, wanted, Random(f"{seed} {KINDS.index(kind)} {next(games)}")):
            wanted -= Counter([result[1]])
            yield result[0]
    print(f"{kind.wanted} in {next(games)} games", flush=True)


def easiest_first(found):
    """A person finds a swap of tiles harder to see than the size of its proof suggests."""
    *kind, steps = found.difficulty
    return *kind, steps * (3 if found.answer in ("trade", "tipoff") else 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    found = sorted((found for kind in KINDS for found in make(kind, seed)), key=easiest_first)
    FILE.write_bytes(msgspec.json.Encoder().encode_lines(one.puzzle for one in found))
    print(f"{len(found)} puzzles: {dict(Counter(one.answer for one in found))}")


if __name__ == "__main__":
    main()
