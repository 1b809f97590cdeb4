"""The menus that choose and run lessons, puzzles, and practice from a past game."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from random import SystemRandom

from p2p_chicago.errors import ChicagoError
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.practice.exercise import Attempt, Exercise
from p2p_chicago.practice.lessons import LESSONS, lesson_exercise
from p2p_chicago.practice.play_on import check_can_play_on, play_on_exercise
from p2p_chicago.practice.puzzles import (
    next_puzzle,
    puzzle_exercise,
    puzzle_kinds,
    puzzle_numbers,
    read_puzzle_number,
)
from p2p_chicago.rules import Recap, Son
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.progress import Progress, add_progress, load_progress
from p2p_chicago.ui.frontend import Choice, Frontend
from p2p_chicago.ui.menu.choose_level import ask_level
from p2p_chicago.ui.preferences import Preferences


def _progress(home: Home) -> Progress:
    # Ignore an unreadable file here: opening the lessons or puzzles will report the error.
    with suppress(StorageError):
        return load_progress(home)
    return Progress()


def tell_lessons_done(home: Home) -> str:
    lessons = _progress(home).lessons
    if done := sum(lesson.name in lessons for lesson in LESSONS):
        return _("{done} of {all} lessons done", done=done, all=len(LESSONS))
    return _("ten short lessons, five minutes in all")


def tell_puzzles_solved(home: Home) -> str:
    solved = set(_progress(home).puzzles).intersection(puzzle_numbers())
    return _("{done} of {all} solved", done=len(solved), all=len(puzzle_numbers()))


async def learn(frontend: Frontend, home: Home) -> bool:
    """Run the lessons from the first one not done.

    Return whether the player asks for a game after the last.
    """
    done = load_progress(home).lessons
    first = next((index for index, lesson in enumerate(LESSONS) if lesson.name not in done), None)
    if first is None:
        choices = [Choice(index, tr(lesson.title)) for index, lesson in enumerate(LESSONS)]
        if (first := await frontend.choose(_("Lessons"), choices)) is None:
            return False
    for index in range(first, len(LESSONS)):
        keep = partial(add_progress, home, lessons=[LESSONS[index].name])
        if not await _attempt(frontend, home, lesson_exercise(index), keep):
            return False
    return True


async def pick_puzzle(frontend: Frontend, home: Home) -> None:
    """Ask for a kind of puzzle, and open the first one of that kind that is not solved."""
    solved = set(load_progress(home).puzzles)
    title = _("Puzzles")
    choices = [
        Choice(
            min(set(numbers) - solved, default=numbers[0]),
            tr(kind),
            _("{done} of {all} solved", done=len(solved.intersection(numbers)), all=len(numbers)),
        )
        for numbers, kind in puzzle_kinds().items()
    ]
    number = await frontend.choose(title, [*choices, Choice(0, _("By its number"))], at=next_puzzle(solved))
    if number == 0:
        question = _("Give a puzzle's number, from 1 to {last}.", last=puzzle_numbers()[-1])
        typed = await frontend.ask(title, question, read_puzzle_number)
        number = read_puzzle_number(typed) if typed else None
    if number:
        await solve_puzzles(frontend, home, number)


async def solve_puzzles(frontend: Frontend, home: Home, first: int | None = None) -> None:
    number = first or next_puzzle(load_progress(home).puzzles)
    while await _attempt(
        frontend, home, puzzle_exercise(number), partial(add_progress, home, puzzles=[number])
    ):
        number = next_puzzle(load_progress(home).puzzles, after=number)


async def play_on(
    frontend: Frontend, home: Home, recap: Recap, step: int, you: Son, level: str | None = None
) -> None:
    """Practise from a past game's move. Errors are shown, not raised, so the calling screen stays open."""
    try:
        check_can_play_on(recap, step)
        if level := level or await ask_level(frontend, home, _("Practise against which level?")):
            while await _attempt(frontend, home, play_on_exercise(recap, step, you, level, SystemRandom())):
                pass
    except ChicagoError as error:
        await frontend.tell(_("Practice"), tr(error.text))


async def _attempt(
    frontend: Frontend, home: Home, exercise: Exercise, keep: Callable[[], None] = lambda: None
) -> bool:
    attempt = Attempt(exercise, keep)
    await frontend.attempt(attempt, Preferences(home, tips=False))
    return attempt.goes_on and not frontend.interrupted
