"""The player that tests seat at a session. A subclass says how they move, answer and react."""

import math

import trio

from p2p_chicago.session.events import Ended, Leave, Resign, Updated


class FakePlayer:
    """Keeps what they are told, makes the first legal move, and says yes."""

    def __init__(self):
        self.events = []
        self.sit_down()

    def sit_down(self):
        """A new session does not get what was asked of the last one."""
        self._send_intent, self._intents = trio.open_memory_channel(math.inf)

    def saw(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def asks(self, intent):
        self._send_intent.send_nowait(intent)

    def react(self, event):
        pass

    def notify(self, event):
        self.events.append(event)
        self.react(event)

    async def choose(self, view):
        return view.legal_moves()[0]

    async def confirm(self, question):
        return True

    async def next_intent(self):
        return await self._intents.receive()


class RandomPlayer(FakePlayer):
    """Plays at random, so that a move made twice would differ, and leaves when the game is over."""

    def __init__(self, dice, thinks, resigns_after=math.inf):
        super().__init__()
        self.dice = dice
        #: The seconds that a move takes on average.
        self.thinks = thinks
        self.resigns_after = resigns_after

    def react(self, event):
        if isinstance(event, Ended):
            self.asks(Leave())
        elif isinstance(event, Updated) and len(event.view.history) >= self.resigns_after:
            self.resigns_after = math.inf
            self.asks(Resign())

    async def choose(self, view):
        await trio.sleep(self.dice.uniform(0, 2 * self.thinks))
        return self.dice.choice(view.legal_moves())
