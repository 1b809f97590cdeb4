"""The shipped puzzles, one on each line of `puzzles.jsonl`. `scripts/make_puzzles.py` writes that file."""

from collections.abc import Collection
from functools import cache
from importlib.resources import files

import msgspec

from p2p_chicago.errors import BadInput
from p2p_chicago.practice.exercise import Exercise
from p2p_chicago.practice.solver import Take, Win
from p2p_chicago.rules import RIVAL, STANDARD, Card, Game, Layout, Son, parse_move
from p2p_chicago.text import Text, dollars


class Puzzle(msgspec.Struct, frozen=True):
    """A position from a standard game, and a goal for the player whose move it is."""

    goal: Take | Win
    #: Each solution lists the player's moves to the goal, against the computer's fixed replies.
    solutions: tuple[tuple[str, ...], ...]
    layout: Layout
    cards: dict[Son, tuple[Card, ...]]
    tiles: dict[Son, tuple[int, ...]]
    #: The moves of the game so far, separated by commas.
    moves: str

    def game(self) -> Game:
        game = Game(STANDARD, self.layout, dict(self.cards), dict(self.tiles))
        for move in self.moves.split(","):
            game.play(parse_move(move))
        return game


@cache
def _lines() -> list[bytes]:
    return files(__package__).joinpath("puzzles.jsonl").read_bytes().splitlines()


def puzzle_numbers() -> range:
    return range(1, len(_lines()) + 1)


def read_puzzle_number(text: str) -> int:
    if text.strip().lstrip("0") not in map(str, puzzle_numbers()):
        raise BadInput(Text("Give a puzzle's number, from 1 to {last}.", last=len(_lines())))
    return int(text.strip().lstrip("0"))


def puzzle_kinds() -> dict[range, Text]:
    return {
        range(1, 31): Text("Win money with a tile"),
        range(31, 236): Text("Win money with a card and a tile"),
        range(236, 261): Text("Win in your last turn"),
        range(261, 291): Text("Win in your last two turns"),
        range(291, 301): Text("Win in your last three turns"),
    }


def next_puzzle(solved: Collection[int], after: int = 0) -> int:
    """The next puzzle that is not solved, wrapping at the end. Once all are solved, simply the next."""
    numbers = list(puzzle_numbers())
    numbers = numbers[after:] + numbers[:after]
    return next((number for number in numbers if number not in solved), numbers[0])


def load_puzzle(number: int) -> Puzzle:
    return msgspec.json.decode(_lines()[number - 1], type=Puzzle)


def puzzle_json(number: int) -> dict[str, object]:
    puzzle = load_puzzle(number)
    return {
        "number": number,
        "view": puzzle.game().view().as_json(),
        "goal": msgspec.to_builtins(puzzle.goal),
        "solutions": puzzle.solutions,
    }


def puzzle_exercise(number: int) -> Exercise:
    puzzle = load_puzzle(number)
    last = puzzle_numbers()[-1]
    game = puzzle.game()
    you = game.position.actor
    task = _task(puzzle.goal)
    if game.position.phase != "place" and not game.position.unshown(RIVAL[you])["raid"]:
        task = Text("{goal} They have no Raid left.", goal=task)
    return Exercise(
        title=Text("Puzzle {number} of {last}", number=number, last=last),
        task=task,
        game=game,
        you=you,
        question=Text("Another puzzle?"),
        goal=puzzle.goal,
        praise=Text("Solved!"),
    )


def _task(goal: Take | Win) -> Text:
    match goal:
        case Take(amount):
            return Text("Take {money} this turn.", money=dollars(amount))
        case Win(1):
            return Text("This is your last turn. Win the game, whatever they do.")
    return Text("Win in your last {turns} turns, whatever they do.", turns=goal.turns)
