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

#: Thinking time would betray the bot's hand, so the time to choose a card or answer one is rounded up to a
#: multiple of these seconds, the level's "beat". Slower levels have longer beats, so that a search usually
#: fits in one.
_BEATS = {
    "easy": 0.05,
    **dict.fromkeys(("2", "3", "4", "normal"), 0.1),
    **dict.fromkeys(("6", "7", "8"), 0.2),
    "boss": 0.5,
    "10": 1.5,
}
#: An `exec:` bot's speed is unknown, so its thinking time is rounded up by the smallest step, in seconds.
_EXEC_BEAT = 0.05
#: With this many free corners or fewer, level 10 thinks longer, even to place a tile. Its thinking time is
#: then rounded up to a multiple of `_LAST_BEAT` seconds.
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
            # With no Raid in hand, Allow is the only move. The bot still searches as if it held a Raid, since
            # on a slow machine a quick answer would show that it has none.
            await self._think(replace(view, hand=(*view.hand[1:], "raid")))
            move: Move = Allow()
        else:
            move = await self._think(view)
        if beat := self._beat(view):
            await trio.sleep((asked - trio.current_time()) % beat)
        return move

    def _beat(self, view: View) -> float | None:
        """This decision's time is rounded up to a multiple of the seconds returned, or not at all if None.

        The figure depends on public facts, never on the bot's hand.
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
