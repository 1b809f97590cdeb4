from copy import copy

from p2p_chicago.practice.exercise import defend
from p2p_chicago.practice.puzzles import load_puzzle
from p2p_chicago.practice.solver import Solver, Take, prove
from p2p_chicago.rules import RIVAL, parse_move


def assert_proved(number):
    """The puzzle has its solutions, and no other."""
    puzzle = load_puzzle(number)
    game = puzzle.game()
    view = game.view()
    first_turns = [tuple(map(str, line)) for line in prove(Solver(view, puzzle.goal), view)]
    assert first_turns
    assert first_turns == [line[: len(first_turns[0])] for line in puzzle.solutions]
    for line in puzzle.solutions:
        end = played(game, line)
        if isinstance(puzzle.goal, Take):
            assert end.money[view.you] - view.position.money[view.you] >= puzzle.goal.amount
        else:
            assert end.money[view.you] > end.money[RIVAL[view.you]] + sum(end.rackets.values())
            assert view.position.sides[view.you].tiles_left == puzzle.goal.turns


def played(game, line):
    game, you = copy(game), game.position.actor
    for move in line:
        while game.position.actor != you:
            game.play(defend(game.view()))
        game.play(parse_move(move))
    while not game.over and game.position.actor != you:
        game.play(defend(game.view()))
    return game.position
