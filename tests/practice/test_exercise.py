"""Lessons and puzzles, with a player who has no screen."""

import pytest

from p2p_chicago.practice.exercise import Attempt, MoveRefused, Posed
from p2p_chicago.practice.lessons import LESSONS, lesson_exercise
from p2p_chicago.practice.puzzles import load_puzzle, puzzle_exercise, puzzle_kinds, puzzle_numbers
from p2p_chicago.practice.solver import Solver, Take
from p2p_chicago.rules import CARDS, CORNERS_OF, Discard, parse_move, play
from p2p_chicago.session.events import Updated
from tests.player import FakePlayer


class Pupil(FakePlayer):
    """Makes the given moves, then follows the hints."""

    def __init__(self, attempt, *moves):
        super().__init__()
        self._attempt = attempt
        self._moves = list(moves)
        self.failures = []

    async def choose(self, view):
        return self._moves.pop(0) if self._moves else (await self._attempt.hint(view)).move

    async def try_again(self):
        (refused,) = self.saw(MoveRefused)
        self.failures.append((refused, [event.view for event in self.saw(Updated)]))
        self.events.clear()

    async def go_on(self, question):
        return False


async def attempted(exercise, *moves):
    attempt = Attempt(exercise)
    player = Pupil(attempt, *moves)
    await attempt.run(player, pause=0)
    return player


def test_the_lessons_keep_the_names_under_which_progress_was_saved():
    names = "place street lowest bribe detour trade tipoff launder overtime raid"
    assert [lesson.name for lesson in LESSONS] == names.split()


def test_every_card_is_taught_and_crossing_streets_agree():
    assert {card for lesson in LESSONS for card in lesson.hands[0]} == set(CARDS)
    for lesson in LESSONS:
        faces = {
            pair
            for street, (_racket, corners) in lesson.streets.items()
            for pair in zip(CORNERS_OF[street], corners.split(), strict=True)
        }
        assert len(faces) == len(dict(faces)), lesson.name


@pytest.mark.parametrize("index", range(len(LESSONS)), ids=lambda index: LESSONS[index].name)
async def test_a_lesson_needs_its_card_and_any_other_start_is_played_out(index):
    exercise = lesson_exercise(index)
    view = exercise.game.view()
    ways = list(Solver(view, exercise.goal).ways(view))
    assert {move.word for move in ways} == {(*LESSONS[index].hands[0], "place")[0]}
    wrong = [move for move in view.legal_moves() if move not in ways]
    assert wrong
    player = await attempted(exercise, *wrong)
    assert [(refused.move, refused.why[-1]) for refused, _views in player.failures] == [
        (move, exercise.advice) for move in wrong
    ]


async def test_advice_is_not_given_for_a_move_that_is_made_already():
    moves = map(parse_move, ("overtime", "place 1 a5"))
    ((refused, _views),) = (await attempted(lesson_exercise(8), *moves)).failures
    assert LESSONS[8].advice not in refused.why


@pytest.mark.parametrize("number", [1, 40, 150, 240, 255, 270, 295])
async def test_a_wrong_answer_is_played_out_by_the_rules_until_it_has_failed(number):
    exercise = puzzle_exercise(number)
    start, solver = exercise.game.view(), Solver(exercise.game.view(), exercise.goal)
    wrong = next(move for move in start.legal_moves() if not solver.works(start, move))
    player = await attempted(exercise, wrong)
    ((_refused, views),) = player.failures
    line = views[-1].history[len(start.history) :]
    assert line[0].move == wrong
    assert [play(played.before, played.move)[0].board for played in line] == [v.position.board for v in views]
    assert all(
        played.move == Discard()
        for played in line
        if played.by != start.you and played.move.word == "discard"
    )
    assert solver.verdict(views[-1].position) is False
    assert player.events[0] == Posed(start)


def test_the_kinds_in_the_menu_are_those_of_the_puzzles():
    def kind(number):
        puzzle = load_puzzle(number)
        return -len(puzzle.solutions[0][:2]) if isinstance(puzzle.goal, Take) else puzzle.goal.turns

    assert [number for numbers in puzzle_kinds() for number in numbers] == list(puzzle_numbers())
    assert [set(map(kind, numbers)) for numbers in puzzle_kinds()] == [{-1}, {-2}, {1}, {2}, {3}]
