"""The shipped puzzles. A few are proved again here, and all of them by `tests/long/puzzles.py`."""

from collections import Counter
from copy import copy
from hashlib import sha256

import pytest

from p2p_chicago.errors import BadInput
from p2p_chicago.practice.puzzles import load_puzzle, next_puzzle, puzzle_numbers, read_puzzle_number
from p2p_chicago.practice.solver import Take, Win
from p2p_chicago.rules import CARDS
from scripts import make_puzzles
from tests.practice.proof import assert_proved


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


@pytest.mark.parametrize("number", range(1, 301, 25))
def test_a_puzzle_has_its_solutions_and_no_other(number):
    assert_proved(number)


def test_the_puzzles_are_those_that_were_all_proved():
    digest = sha256(make_puzzles.FILE.read_text(encoding="utf-8").encode()).hexdigest()[:16]
    assert digest == "92cf7f398c4cdb6b", "run `pytest tests/long/puzzles.py`, then put the new digest here"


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
