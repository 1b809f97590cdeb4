"""The line client with no terminal: a fake keyboard types the lines, and keeps what is printed."""

from unittest.mock import patch

import trio
import trio.testing

from p2p_chicago.ui.frontend import GameOptions
from p2p_chicago.ui.plain import frontend
from p2p_chicago.ui.preferences import Preferences


class Typist:
    """A person types each line once the client has nothing more to say. A script's are there at once."""

    def __init__(self, lines=(), *, scripted=False):
        self.scripted = scripted
        self._lines = iter(lines)
        #: What was printed before the first line was read, then after each.
        self.heard = [[]]
        #: The lines that were put back to be edited.
        self.offered = []

    def show(self, text, end="\n"):
        print(text, end=end)
        self.heard[-1] += text.split("\n") if end else []

    def offer(self, text):
        self.offered.append(text)

    async def line(self):
        if self.scripted:
            await trio.lowlevel.checkpoint()
        else:
            await trio.testing.wait_all_tasks_blocked()
        self.heard.append([])
        return next(self._lines, None)

    async def drain(self):
        return False

    def frontend(self, *, spoken=False):
        with patch.object(frontend, "keyboard", lambda: self):
            return frontend.PlainFrontend(ascii=False, spoken=spoken)

    async def play(self, run_session, home, *, spoken=False, against_computer=False):
        """Return the session's result."""
        options = GameOptions(against_computer=against_computer)
        return (await self.frontend(spoken=spoken).run(run_session, Preferences(home), options)).result


def script(*lines):
    return Typist(lines, scripted=True)


async def listen(home, run_session, lines, *, spoken=True):
    """A person plays, with a screen reader unless told otherwise. Return their keyboard."""
    typist = Typist(lines)
    await typist.play(run_session, home, spoken=spoken)
    return typist
