"""Lessons, puzzles and practice, on the full screen and in both line clients."""

import re

import pytest
import trio

from p2p_chicago.bots.analysis import Analysis, Judgement
from p2p_chicago.language.i18n import tr
from p2p_chicago.practice import exercise
from p2p_chicago.practice.lessons import LESSONS
from p2p_chicago.practice.puzzles import load_puzzle, puzzle_numbers
from p2p_chicago.rules import CARD_NAMES, Allow, Bribe, Raid, parse_move
from p2p_chicago.storage.progress import add_progress, has_progress, load_progress
from p2p_chicago.text import Text
from p2p_chicago.ui.analysis.turning_points import TurningPoint
from p2p_chicago.ui.game.commands import COMMANDS
from p2p_chicago.ui.game.typed_line import spelt
from p2p_chicago.ui.menu import practice
from p2p_chicago.ui.menu.learn import offer_lessons_once
from p2p_chicago.ui.screen.pages import analysing
from p2p_chicago.ui.screen.pages import exercise as exercise_page
from p2p_chicago.ui.screen.pages.replay import ReplayPage
from p2p_chicago.ui.wording.moves import Perspective
from p2p_chicago.ui.wording.rules_guide import CARD_EFFECTS
from tests.ui.fake_session import NAMES, FakeSession
from tests.ui.headless import by_arrows, running
from tests.ui.typist import script

#: For each lesson a wrong first move, then every move that solves it.
MOVES = {
    "place": ("place 1 d3", "place 2 d3"),
    "street": ("place 1 c5", "place 2 c5"),
    "lowest": ("place 1 b2", "place 1 b5", "place 1 e5"),
    "bribe": ("bribe e4 3", "bribe e4 1", "place 1 e4"),
    "detour": ("detour f2 b3", "detour b3 d5", "place 1 f2", "place 1 b3"),
    "trade": ("discard trade", "trade a4 b6", "place 0 c6"),
    "tipoff": ("tipoff b2 e6", "tipoff b2 e1", "place 1 b5"),
    "launder": ("launder 1 3", "launder 1 5", "place 1 d1"),
    "overtime": ("discard bribe", "overtime", "place 0 a5", "discard bribe", "place 1 e2"),
    "raid": ("allow", "raid", "place 1 c4"),
}


@pytest.fixture(autouse=True)
def _at_once(monkeypatch):
    """No thread, process or pause, so that a screen is settled once every task waits."""

    async def think(work):
        await trio.lowlevel.checkpoint()
        return work()

    monkeypatch.setattr(exercise, "_think", think)
    monkeypatch.setattr(exercise_page, "_PAUSE", 0)


def words(text):
    return " ".join(text.split())


def beside_the_board(screen):
    side = "\n".join(line[50:] for line in screen.lines[1:15])
    return words(re.split("[─▀]{20,}", side)[-1])


async def test_each_lesson_on_the_screen_plays_out_a_wrong_move_and_takes_the_right_one(home, language):
    async with running(lambda screen: practice.learn(screen.frontend, home)) as screen:
        for done, lesson in enumerate(LESSONS):
            wrong, *right = MOVES[lesson.name]
            start = screen.text
            assert beside_the_board(screen) == words(" ".join(map(tr, [lesson.task, *lesson.legend])))
            await screen.enter(spelt(parse_move(wrong)))
            assert words(tr(lesson.advice)) in screen.prose
            await screen.press("enter")
            assert screen.text == start
            assert len(load_progress(home).lessons) == done
            for move in right:
                if screen.stack.top.decision:
                    await screen.enter(spelt(parse_move(move)))
            assert words(tr(lesson.praise)) in screen.prose
            await screen.press("enter")
    assert len(load_progress(home).lessons) == len(LESSONS)


async def test_hints_alone_get_through_the_lessons(home):
    async with running(lambda screen: practice.learn(screen.frontend, home)) as screen:
        for lesson in LESSONS:
            for _move in MOVES[lesson.name][1:]:
                if screen.stack.top.decision:
                    await screen.press("*", "enter")
            assert "WELL DONE" in screen.text
            await screen.press("enter")


async def test_the_menu_of_a_lesson_speaks_of_no_saved_or_counted_game(home):
    async with running(lambda screen: practice.learn(screen.frontend, home)) as screen:
        await screen.press("escape")
        assert "Leave" in screen.text
        assert "saved" not in screen.text and "count" not in screen.text


async def test_the_lessons_take_five_minutes(home, language):
    """With no wrong move: 200 words a minute, 10 s to study each board, 1 s for a key or a watched move."""
    seconds, keys = 0, []
    async with running(lambda screen: practice.learn(screen.frontend, home)) as screen:
        screen.stack.press = lambda key, press=screen.stack.press: (keys.append(key), press(key))
        for lesson in LESSONS:
            page, effects = screen.stack.top, [CARD_EFFECTS[card] for card in lesson.hands[0]]
            texts = map(tr, [lesson.title, lesson.task, *lesson.legend, *effects, lesson.praise])
            asked = 0
            for move in map(parse_move, MOVES[lesson.name][1:]):
                if page.decision:
                    asked += 1
                    await by_arrows(screen, page.decision.view, move)
            seconds += len(page.session_view.view.history) - asked
            assert page.cursor == "yes"
            seconds += 10 + len(re.findall(r"\w\S*", " ".join(texts))) * 60 / 200
            await screen.press("enter")
    assert seconds + len(keys) < 300


async def test_a_lesson_shows_only_what_has_been_taught(home):
    shown = []
    for done in range(len(LESSONS)):
        add_progress(home, lessons=[lesson.name for lesson in LESSONS[:done]])
        async with running(lambda screen: practice.learn(screen.frontend, home)) as screen:
            shown.append(screen.text)

    def first_with(sign):
        return next(LESSONS[index].name for index, text in enumerate(shown) if sign in text)

    signs = ("is due on", "Discard", "In all, ", "need to win:")
    assert [*map(first_with, signs)] == ["lowest", "bribe", "launder", "launder"]
    assert "$30k (+1)!" in shown[0]  # as the legend says, and not after a preview
    assert len(re.findall(r"[a-zA-Z]{2,}", shown[0])) <= 60
    assert len(re.findall(r"\d[\d,]*", shown[0])) <= 25


@pytest.mark.parametrize("spoken", [False, True])
@pytest.mark.parametrize("done", [0, 4])
async def test_every_question_can_be_put_in_a_lesson(home, capsys, done, spoken):
    add_progress(home, lessons=[lesson.name for lesson in LESSONS[:done]])
    asked = [name for name, command in COMMANDS.items() if command.word and name not in ("quit", "spoken")]
    await practice.learn(script(*asked, "corner d3", "corner a1", "street a").frontend(spoken=spoken), home)
    output = capsys.readouterr().out
    assert output.count("Street a is not in this lesson.") == 2
    assert "number 0" not in output


@pytest.mark.parametrize("spoken", [False, True])
async def test_the_lessons_line_by_line_stop_and_are_resumed(home, capsys, language, spoken):
    typed = [[*filter(None, MOVES[lesson.name]), "yes"] for lesson in LESSONS]
    assert not await practice.learn(script(*typed[0], *typed[1], "quit").frontend(spoken=spoken), home)
    assert await practice.learn(
        script(*(line for one in typed[2:] for line in one)).frontend(spoken=spoken), home
    )
    output = words(capsys.readouterr().out)
    assert all(
        words(tr(text)) in output for one in LESSONS[1:] for text in (one.task, one.advice, one.praise)
    )
    assert output.count(words(tr(LESSONS[0].task))) == 1 and ("[" in output) != spoken


async def test_the_lessons_are_offered_once_and_never_to_a_script(home):
    await offer_lessons_once(script("1").frontend(), home)
    assert not has_progress(home)
    for offered in (True, False):
        async with running(lambda screen: offer_lessons_once(screen.frontend, home)) as screen:
            assert ("Is this game new to you?" in screen.text) == offered
            await screen.press("down", "enter")


async def test_a_puzzle_refuses_a_wrong_move_and_leads_to_the_next_unsolved(home):
    puzzle = load_puzzle(1)
    wrong = next(move for move in puzzle.game().view().legal_moves() if (str(move),) not in puzzle.solutions)
    add_progress(home, puzzles=[2])
    async with running(lambda screen: practice.solve_puzzles(screen.frontend, home)) as screen:
        assert "Take $50,000 this turn." in screen.text
        await screen.enter(str(wrong))
        assert f'Not "{wrong}". That way, you take' in screen.prose and load_progress(home).puzzles == (2,)
        assert f"places [{wrong.value}] on {wrong.corner}." in beside_the_board(screen)
        screen.burst(puzzle.solutions[0][0][0])  # typing takes the wrong move back too
        await screen.settle()
        await screen.enter(puzzle.solutions[0][0][1:])
        await screen.press("enter", "enter")
        assert "Puzzle 3 of" in screen.text and load_progress(home).puzzles == (1, 2)


@pytest.mark.parametrize("number", [100, *puzzle_numbers()[-55:-5:16]])
async def test_a_puzzles_solution_solves_it_line_by_line(home, number):
    await practice.solve_puzzles(script(*load_puzzle(number).solutions[0], "no").frontend(), home, number)
    assert load_progress(home).puzzles == (number,)


@pytest.fixture
def recap(monkeypatch):
    """A finished game, to practise on against a level that needs no process."""
    real = exercise.open_bot
    monkeypatch.setattr(exercise, "open_bot", lambda level: real("random"))
    return FakeSession(30, 999).game.recap()


def own_card_step(recap):
    steps = (step for step, played in enumerate(recap.history) if played.before.phase == "card")
    return next(step for step in steps if step > 30 and recap.history[step].by == "tony")


async def test_from_the_analysis_to_the_better_move_and_on_with_undo(home, recap, monkeypatch):
    step = own_card_step(recap)
    view = recap.view("tony", step)
    better = next(move for move in view.legal_moves() if move.word == "trade")

    async def analyse(recap, progress):
        judged = Judgement(step, view.position, recap.history[step].move, better, 0.25, Text("It is wiser."))
        return Analysis((0.5,) * (step + 1) + (0.25,) * (len(recap.history) - step), (judged,))

    def show(screen):
        def play_on(*where):
            return practice.play_on(screen.frontend, home, *where)

        return screen.frontend.analyse(recap, Perspective("tony", NAMES), play_on)

    monkeypatch.setattr(analysing, "analyse", analyse)
    async with running(show) as screen:
        await screen.press("enter")
        assert ": a mistake. Can you find a better move?" in screen.prose
        assert "was better" not in screen.prose
        assert "═" not in screen.text
        assert "Tom ? ? ?" in screen.prose
        await screen.press("enter")
        swap = "the tiles on {} and {} swap".format(*str(better).split()[1:])
        assert f"It was better to play Trade ({swap}). It is wiser." in screen.prose
        assert f"MOVE {step + 1}/" in screen.text and screen.text.count("═") == 4
        await screen.press("p", "enter")
        start = screen.text
        assert f"Practice from move {step + 1}" in start
        await screen.enter(str(view.legal_moves()[-1]))
        assert screen.text != start
        await screen.press("c-z")
        assert screen.text == start
        await screen.enter("quit")
        assert "It is wiser." in screen.text
    assert not home.folder.exists()  # nothing was signed or counted


@pytest.mark.parametrize("better", [Raid(), Allow()], ids=str)
async def test_a_better_answer_is_previewed_with_its_own_effect(recap, better):
    step = next(step for step, played in enumerate(recap.history) if isinstance(played.before.pending, Bribe))
    before = recap.position(step)
    bribe = before.pending

    async def show(screen):
        page = ReplayPage(screen.stack, recap, Perspective("tony", NAMES))
        page.go_to(TurningPoint("A", step, Judgement(step, before, Allow(), better, 0.25, None), "mistake"))
        page.open()
        await trio.sleep_forever()

    async with running(show) as screen:
        await screen.press("enter")
        (shown,) = re.findall(r"═ ?(\d+) ?═", screen.text)
    assert int(shown) == (before.numbers[bribe.corner] if better == Raid() else bribe.number)


async def test_a_raid_is_played_by_its_key_after_a_refusal(home):
    add_progress(home, lessons=[lesson.name for lesson in LESSONS[:-1]])
    async with running(lambda screen: practice.learn(screen.frontend, home)) as screen:
        await screen.press("enter")
        assert "Try again" in screen.prose
        await screen.press("enter", "!")
        assert "Try again" not in screen.prose and "You know all the rules!" in screen.prose


async def test_help_in_a_lesson_lists_only_what_works_there(home, capsys):
    await practice.learn(script("help").frontend(), home)
    output = capsys.readouterr().out
    assert "hint " in output and "resign" not in output and "can be resumed" not in output


async def test_a_cards_hint_says_what_the_card_does(home, capsys):
    number = next(n for n in puzzle_numbers() if load_puzzle(n).solutions[0][0].startswith("bribe"))
    await practice.solve_puzzles(script("hint").frontend(), home, number)
    corner = load_puzzle(number).solutions[0][1].split()[-1]
    assert f"It lets you place on {corner} this turn and win street" in capsys.readouterr().out


async def test_practice_line_by_line_can_be_undone_from_its_end(home, recap, capsys):
    step, last = len(recap.history) - 1, recap.history[-1]
    typed = script(
        "1", str(last.move), "undo", str(last.move), "yes", "undo", str(last.move), "no"
    ).frontend()
    await practice.play_on(typed, home, recap, step, last.by)
    output = capsys.readouterr().out
    assert output.count("is the new boss") == 3 and output.count("no move to take back") == 1


async def test_an_unfinished_game_is_not_practised(home, capsys):
    await practice.play_on(script("1").frontend(), home, FakeSession(30, 38).game.recap(), 10, "tony")
    assert capsys.readouterr().out.startswith("This game is not over.")


@pytest.mark.parametrize("spoken", [False, True])
async def test_a_card_that_waits_for_an_answer_is_told(home, capsys, spoken):
    number = next(n for n in puzzle_numbers()[::-1] if load_puzzle(n).solutions[0][0] == "raid")
    await practice.solve_puzzles(script().frontend(spoken=spoken), home, number)
    card = CARD_NAMES[load_puzzle(number).game().position.pending.plays]
    assert re.search(f"(?m)^(\\w+ plays )?{card}: ", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("keys", "number"),
    [
        (["enter"], 32),
        (["up", "enter"], 1),
        (["down", "enter"], 236),
        ([*["up"] * 2, "enter", *"42", "enter"], 42),
    ],
)
async def test_a_puzzle_is_picked_by_its_kind_or_its_number(home, keys, number):
    add_progress(home, puzzles=range(1, 32))
    async with running(lambda screen: practice.pick_puzzle(screen.frontend, home)) as screen:
        assert "a card and a tile ◄ 1 of 205 solved" in screen.prose
        await screen.press(*keys)
        assert f"Puzzle {number} of 300" in screen.text


async def test_a_kind_of_puzzle_is_picked_line_by_line(home):
    await practice.pick_puzzle(script("1", *load_puzzle(1).solutions[0], "no").frontend(), home)
    assert load_progress(home).puzzles == (1,)
