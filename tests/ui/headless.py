"""The full-screen client with no terminal: keys go straight in, and the screen buffer is read as text."""

from contextlib import asynccontextmanager
from functools import partial

import trio
import trio.testing

from p2p_chicago.session.states import TrackedPlayer
from p2p_chicago.ui.frontend import GameOptions
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.screen.frontend import ScreenFrontend
from p2p_chicago.ui.screen.move_picker import Composer
from p2p_chicago.ui.screen.toolkit.canvas import Look
from p2p_chicago.ui.screen.toolkit.page import ARROWS
from p2p_chicago.ui.screen.toolkit.page_stack import PageStack

#: Longer than the pause before a held key repeats.
READING_SECONDS = 2


class Screen:
    def __init__(self, look, size):
        self.time = 0.0
        self.stack = PageStack(look, lambda: self.time)
        self.stack.resize(*size)
        self.frontend = ScreenFrontend(self.stack)
        #: What the session was given, once it has begun.
        self.player = None

    @property
    def lines(self):
        return self.stack.buffer().lines()

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def prose(self):
        return " ".join(self.text.split())

    async def settle(self):
        """Let everything happen, and give the player time to read it."""
        await trio.testing.wait_all_tasks_blocked()
        self.time += READING_SECONDS

    def burst(self, *keys):
        """Keys with no time between them."""
        for key in keys:
            self.stack.press(key)

    async def press(self, *keys):
        for key in keys:
            self.burst(key)
            await self.settle()

    async def enter(self, line):
        self.burst(*line, "enter")
        await self.settle()

    async def click(self, option):
        hit_box = next(hit_box for hit_box in reversed(self.stack.hit_boxes()) if hit_box.option == option)
        self.stack.click(hit_box.x + hit_box.width // 2, hit_box.y + hit_box.height // 2)
        await self.settle()

    async def notify(self, event):
        self.player.notify(event)
        await self.settle()


@asynccontextmanager
async def running(show, *, look=None, size=(80, 24)):
    """`show` is given the screen."""
    screen = Screen(look or Look(), size)
    async with trio.open_nursery() as screen.stack.nursery:
        screen.stack.start(partial(show, screen))
        await screen.settle()
        yield screen
        screen.stack.nursery.cancel_scope.cancel()


def in_session(run_session, home, *, against_computer=False, **look):
    """The screen of a player in `run_session`, whose end sets `screen.result` and `screen.then`."""

    async def show(screen):
        def keep_player(player):
            screen.player = TrackedPlayer(player)
            return run_session(screen.player)

        options = GameOptions(against_computer=against_computer, can_change_table=True)
        departure = await screen.frontend.run(keep_player, Preferences(home), options)
        screen.result = departure.result
        screen.then = departure.then

    return running(show, **look)


def picks_for(view, move):
    if view.position.pending:
        return [move]
    composer = Composer(view)
    composer.propose(move)
    picks = []
    while composer.can_go_back:
        picks.insert(0, composer.back())
    return [*picks, "confirm"]


async def by_arrows(screen, view, move):
    for pick in picks_for(view, move):
        page = screen.stack.top
        paths, queue = {page.cursor: []}, [page.cursor]
        for here in queue:
            for arrow in ARROWS:
                there = page.reach(here, arrow)
                if there not in paths:
                    paths[there] = [*paths[here], arrow]
                    queue.append(there)
        assert set(paths) == set(page.options())
        await screen.press(*paths[pick], "enter")
