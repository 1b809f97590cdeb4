"""What a player waits for outside a turn, on the full screen of the real program."""

import re
import select
import statistics
import sys
import time
from contextlib import chdir
from functools import partial

import trio
from msgspec.structs import replace

from p2p_chicago.bots.advising import advise
from p2p_chicago.bots.hints_and_analysis import analysis_workers
from p2p_chicago.bots.worker import open_worker
from p2p_chicago.rules.ruleset import SHORT, STANDARD, Deck
from tests.launcher import PATIENCE
from tests.long.benchmark.folders import folder_with
from tests.long.benchmark.measure import SCREEN_FLOOR, process, show_ratio, timed
from tests.pair import SoundPair
from tests.ui.terminal import KEYS, Terminal

FORTY = Deck(bribe=7, tipoff=4, detour=7, trade=7, launder=6, overtime=2, raid=7)
RULES = {"short game": SHORT, "40 cards": replace(STANDARD, deck=FORTY)}
#: A page ignores Enter for a moment after it opens, and a player takes longer than that to read it.
READING_SECONDS = 0.6
ANALYSED = "Winning chances over"
SHARED = "Send this web page"


def games(options):
    """Each game's name, its recap, and a data folder that holds it alone.

    Random moves would decide a game early, and a decided game is quick to analyse.
    """
    for name, ruleset in RULES.items():
        pair = SoundPair(0, ruleset).play()
        path = options.scratch / name
        yield name, pair.ledger.recap(), path if path.exists() else folder_with(path, [pair])


def shown_at(terminal, pattern):
    """When the frame that shows `pattern` began to arrive. The time that pyte takes is left out."""
    while not terminal.ended and select.select([terminal.process], [], [], PATIENCE)[0]:
        arrived = time.perf_counter()
        terminal.read(0)
        if re.search(pattern, terminal.text):
            return arrived
    raise AssertionError(f"No sign of {pattern!r}:\n{terminal.text}")


def wait_after(terminal, act, pattern):
    """The seconds from `act` to the frame that shows `pattern`."""
    terminal.read()
    start = time.perf_counter()
    act()
    return shown_at(terminal, pattern) - start


def press(terminal, key, pattern):
    return wait_after(terminal, partial(terminal.type, KEYS.get(key, key)), pattern)


def choose(terminal, label, pattern):
    place = terminal.find(label)
    time.sleep(READING_SECONDS)
    return wait_after(terminal, partial(terminal.click, *place), pattern)


def show_start(what, arguments, home, pattern):
    """A command's first screen, against importing the libraries that any screen needs."""
    ours = []
    floors = []
    for _ in range(7):
        start = time.perf_counter()
        with Terminal(*arguments, home=home) as terminal:
            ours.append(shown_at(terminal, pattern) - start)
        floors.append(timed(process(sys.executable, "-c", SCREEN_FLOOR)))
    show_ratio(what, min(ours), min(floors), 2)


def menu_key(home):
    """The least that a key can cost: it moves the menu's cursor."""
    with Terminal(home=home) as terminal:
        terminal.expect("Quit")
        return statistics.median(press(terminal, "down", "Quit") for _ in range(40))


def searches(views):
    """The seconds that each view's hint takes, in a worker that has already given one."""

    async def run():
        seconds = []
        async with open_worker() as worker:
            for view in (views[0], *views):
                start = time.perf_counter()
                await worker.call(advise, view)
                seconds.append(time.perf_counter() - start)
        return seconds[1:]

    return trio.run(run)


def menu(options):
    for name, _recap, home in games(options):
        show_start(f"the menu, {name}", [], home, "Quit")


def lesson(options):
    home = folder_with(options.scratch / "lesson", [])
    show_start("the first lesson", ["learn"], home, "YOUR TURN")


def hint(options):
    """In practice from a replay, since a game against the computer is never dealt the same twice."""
    for name, recap, home in games(options):
        turns = [
            step
            for step, played in enumerate(recap.history)
            if played.by == "tony" and played.before.phase == "card"
        ]
        steps = turns[::3]
        first, again = zip(*(two_hints(home, step) for step in steps), strict=True)
        search = statistics.mean(searches([recap.view("tony", step) for step in steps]))
        numpy = min(timed(process(sys.executable, "-c", "import numpy")) for _ in range(5))
        show_ratio(f"a game's first hint, {name}", statistics.mean(first), numpy + search, 2)
        show_ratio("  each later hint", statistics.mean(again), search, 2)


def two_hints(home, step):
    with Terminal("replay", home=home) as terminal:
        terminal.expect("MOVE +0/")
        terminal.press(*["right"] * step)
        terminal.type("p")
        choose(terminal, "Level 1,", "YOUR TURN")
        time.sleep(READING_SECONDS)
        return [press(terminal, "*", "Hint:") for _ in range(2)]


def replay(options):
    for name, recap, home in games(options):
        show_start(f"a replay, {name}", ["replay"], home, "MOVE +0/")
        with Terminal("replay", home=home) as terminal:
            terminal.expect("MOVE +0/")
            steps = [press(terminal, "right", f"MOVE +{step + 1}/") for step in range(len(recap.history))]
        show_ratio("  each step", statistics.median(steps), menu_key(home), 3)


def open_game(terminal):
    choose(terminal, "Your games", "Tom")
    choose(terminal, "Tom", "Share")


def analysis(options):
    for name, recap, home in games(options):
        with Terminal(home=home) as terminal:
            open_game(terminal)
            waited = choose(terminal, "Analysis", ANALYSED)
        views = [recap.view(played.by, step) for step, played in enumerate(recap.history)]
        show_ratio(f"the analysis, {name}", waited, sum(searches(views)) / analysis_workers(), 3)


def share(options):
    for name, _recap, home in games(options):
        with chdir(options.scratch):  # The page is saved in the current folder.
            with Terminal(home=home) as terminal:
                open_game(terminal)
                alone = choose(terminal, "Share", SHARED)
            with Terminal(home=home) as terminal:
                open_game(terminal)
                replayed = choose(terminal, "Replay", "MOVE +0/")
                look_again(terminal)
                analysed = choose(terminal, "Analysis", ANALYSED)
                look_again(terminal)
                afterwards = choose(terminal, "Share", SHARED)
        show_ratio(f"Share, {name}", alone, analysed, 1.2)
        show_ratio("  after the analysis", afterwards, replayed, 3)


def look_again(terminal):
    press(terminal, "escape", "Your games")
    choose(terminal, "Tom", "Share")
