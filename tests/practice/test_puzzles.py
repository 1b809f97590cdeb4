"""Every shipped puzzle is proved again."""

from collections import Counter
from copy import copy
from hashlib import sha256

import pytest

from p2p_chicago.errors import BadInput
from p2p_chicago.practice.exercise import defend
from p2p_chicago.practice.puzzles import load_puzzle, next_puzzle, puzzle_numbers, read_puzzle_number
from p2p_chicago.practice.solver import Solver, Take, Win, prove
from p2p_chicago.rules import CARDS, RIVAL, parse_move
from scripts import make_puzzles

PARTS = 10


def every_way_to_take(game, amount):
    """Plain enumeration, which shares nothing with the solver."""
    you, found = game.position.mover, []
    wanted = game.position.money[you] + amount

    def search(game, line):
        for move in game.view().legal_moves():
            after = copy(game)
            after.play(move)
            if move.word != "place":
                assert after.position.actor == you  # nobody can raid
                search(after, (*line, str(move)))
            elif after.position.money[you] >= wanted:
                found.append((*line, str(move)))

    search(game, ())
    return found


@pytest.mark.parametrize("part", range(PARTS))
def test_each_puzzle_has_its_solutions_and_no_other(part):
    for number in puzzle_numbers()[part::PARTS]:
        puzzle = load_puzzle(number)
        game = puzzle.game()
        view = game.view()
        first_turns = [tuple(map(str, line)) for line in prove(Solver(view, puzzle.goal), view)]
        assert first_turns, number
        assert first_turns == [line[: len(first_turns[0])] for line in puzzle.solutions], number
        for line in puzzle.solutions:
            end = played(game, line)
            if isinstance(puzzle.goal, Take):
                assert end.money[view.you] - view.position.money[view.you] >= puzzle.goal.amount, number
            else:
                assert end.money[view.you] > end.money[RIVAL[view.you]] + sum(end.rackets.values()), number
                assert view.position.sides[view.you].tiles_left == puzzle.goal.turns, number


def played(game, line):
    game, you = copy(game), game.position.actor
    for move in line:
        while game.position.actor != you:
            game.play(defend(game.view()))
        game.play(parse_move(move))
    while not game.over and game.position.actor != you:
        game.play(defend(game.view()))
    return game.position


def test_plain_enumeration_agrees():
    puzzles = [puzzle for puzzle in map(load_puzzle, puzzle_numbers()) if isinstance(puzzle.goal, Take)]
    for puzzle in puzzles[::16]:
        assert sorted(every_way_to_take(puzzle.game(), puzzle.goal.amount)) == sorted(puzzle.solutions)


def test_they_run_from_one_turn_to_three_and_every_card_is_an_answer():
    puzzles = [*map(load_puzzle, puzzle_numbers())]
    turns = [getattr(puzzle.goal, "turns", 0) for puzzle in puzzles]
    assert len({puzzle.moves for puzzle in puzzles}) == len(puzzles) >= 300
    assert (puzzles[0].goal, puzzles[-1].goal, turns) == (Take(50_000), Win(3), sorted(turns))
    answers = Counter(puzzle.solutions[0][0].split()[0] for puzzle in puzzles)
    assert all(answers[card] >= 5 for card in CARDS)


def test_a_puzzle_keeps_its_number():
    """Players' progress is kept by number: new puzzles go at the end."""
    moves = "\n".join(load_puzzle(number).moves for number in range(1, 301))
    assert sha256(moves.encode()).hexdigest()[:16] == "207f576cb39fe9e2"


def test_the_script_makes_the_shipped_puzzles():
    shipped = [*map(load_puzzle, puzzle_numbers())]
    for kind in make_puzzles.KINDS[:3]:
        assert next(make_puzzles.make(kind, seed=0)).puzzle in shipped


def test_the_next_puzzle_is_one_that_is_not_solved():
    last = puzzle_numbers()[-1]
    assert [next_puzzle({1, 2, 5}), next_puzzle({1, 2, 5}, 4), next_puzzle({1}, last)] == [3, 6, 2]
    assert next_puzzle(puzzle_numbers(), 7) == 8


@pytest.mark.parametrize("text", ["0", "-1", "9999", "x", "", "1.5", "9" * 5000], ids=lambda text: text[:5])
def test_a_wrong_number_is_told_the_range(text):
    with pytest.raises(BadInput, match=f"from 1 to {puzzle_numbers()[-1]}"):
        read_puzzle_number(text)
