"""A bot in a seat at a real game."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Protocol

import trio
from msgspec.structs import replace

from p2p_chicago.bots import strategies
from p2p_chicago.bots.levels import LEVELS, canonical, check_level
from p2p_chicago.bots.worker import Worker, open_worker
from p2p_chicago.rules import Allow, Move, View

#: Thinking time would betray the hand, so a card or a reaction waits for a multiple of these seconds. A level
#: that searches for longer has a longer beat, so that its search usually fits in one.
_BEATS = {
    "easy": 0.05,
    **dict.fromkeys(("2", "3", "4", "normal"), 0.1),
    **dict.fromkeys(("6", "7", "8"), 0.2),
    "boss": 0.5,
    "10": 1.5,
}
#: An `exec:` bot's speed is unknown, so it has the shortest beat.
_EXEC_BEAT = 0.05
#: Level 10 thinks longer over the last corners, and over its placements there too.
_LAST_CORNERS = 8
_LAST_BEAT = 3


class Bot(Protocol):
    async def choose(self, view: View) -> Move:
        """Return one of `view.legal_moves()`. The call can be cancelled, and made again afterwards."""


class _Random:
    async def choose(self, view: View) -> Move:
        await trio.lowlevel.checkpoint()
        return secrets.choice(view.legal_moves())


class _WorkerBot:
    def __init__(self, level: str, worker: Worker) -> None:
        self._level = canonical(level)
        self._worker = worker

    async def choose(self, view: View) -> Move:
        asked = trio.current_time()
        if self._level in LEVELS and view.legal_moves() == [Allow()]:
            # The bot searches as if it held a Raid, or on a slow machine a quick answer would betray it.
            await self._think(replace(view, hand=(*view.hand[1:], "raid")))
            move: Move = Allow()
        else:
            move = await self._think(view)
        if beat := self._beat(view):
            await trio.sleep((asked - trio.current_time()) % beat)
        return move

    def _beat(self, view: View) -> float | None:
        """The seconds that this decision's time is rounded up to.

        They depend on public facts, never on the hand.
        """
        position = view.position
        if self._level == "10" and 1 < len(position.numbers) <= _LAST_CORNERS:
            return None if position.phase == "place" and len(view.legal_moves()) == 1 else _LAST_BEAT
        return _BEATS.get(self._level, _EXEC_BEAT) if position.phase in ("card", "reaction") else None

    async def _think(self, view: View) -> Move:
        return await self._worker.call(strategies.decide, self._level, view, secrets.randbits(64))


@asynccontextmanager
async def open_bot(level: str) -> AsyncIterator[Bot]:
    """Raise `BadInput` at once for an unknown level, or a command that cannot be started."""
    check_level(level)
    if level == "random":
        yield _Random()
        return
    async with open_worker() as worker:
        await worker.call(strategies.prepare, level)
        yield _WorkerBot(level, worker)
