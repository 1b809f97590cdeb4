"""The full-screen client with no terminal: keys go straight in, and the sheet is read as text."""

from contextlib import asynccontextmanager
from functools import partial

import trio
import trio.testing

from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.screen.canvas import Look
from p2p_chicago.ui.screen.front import ScreenFront
from p2p_chicago.ui.screen.stage import Stage


class Screen:
    def __init__(self, look, size):
        self.time = 0.0
        self.stage = Stage(look, lambda: self.time)
        self.stage.resize(*size)
        self.front = ScreenFront(self.stage)
        #: What the sitting was given, once it has begun.
        self.player = None

    @property
    def lines(self):
        return self.stage.sheet().lines()

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def prose(self):
        return " ".join(self.text.split())

    async def settle(self):
        """Let everything happen, and give the player time to read it."""
        await trio.testing.wait_all_tasks_blocked()
        self.time += 1

    def burst(self, *keys):
        """Keys with no time between them."""
        for key in keys:
            self.stage.press(key)

    async def press(self, *keys):
        for key in keys:
            self.burst(key)
            await self.settle()

    async def enter(self, line):
        self.burst(*line, "enter")
        await self.settle()

    async def click(self, option):
        spot = next(spot for spot in reversed(self.stage.spots()) if spot.option == option)
        self.stage.click(spot.x + spot.width // 2, spot.y + spot.height // 2)
        await self.settle()

    async def notify(self, event):
        self.player.notify(event)
        await self.settle()


@asynccontextmanager
async def running(show, *, look=None, size=(80, 24)):
    """`show` is given the screen."""
    screen = Screen(look or Look(), size)
    async with trio.open_nursery() as screen.stage.nursery:
        screen.stage.start(partial(show, screen))
        await screen.settle()
        yield screen
        screen.stage.nursery.cancel_scope.cancel()


def seated(sitting, home, *, hints=False, **options):
    async def show(screen):
        def sit(player):
            screen.player = player
            return sitting(player)

        screen.outcome = await screen.front.attend(sit, Preferences(home), hints=hints, adjustable=True)

    return running(show, **options)
