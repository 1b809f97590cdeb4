"""Lets a bot play through the same `Player` interface as a person."""

import math
from collections.abc import Awaitable, Callable

import trio

from p2p_chicago.rules import Move, View
from p2p_chicago.session.events import (
    Decided,
    Ended,
    Event,
    Intent,
    Leave,
    LinkChanged,
    Player,
    Question,
    Rematch,
    RematchOffered,
    Resign,
    Updated,
)


class BotPlayer:
    """A bot that plays one game, then leaves."""

    def __init__(
        self,
        think: Callable[[View], Awaitable[Move]],
        report: Callable[[Event], None],
        confirm: Callable[[Question], Awaitable[bool]],
        delay: float = 0,
    ) -> None:
        self._think = think
        self._report = report
        self._confirm = confirm
        self._delay = delay
        self._leaving = False
        self._send_intent, self._intents = trio.open_memory_channel[Intent](math.inf)

    def notify(self, event: Event) -> None:
        self._report(event)
        self.react(event)

    def react(self, event: Event) -> None:
        # The bot leaves at a resignation too: the opponent may never come back to sign the last entries.
        if isinstance(event, Ended) or (isinstance(event, Decided) and event.outcome.by == "resignation"):
            self.leave()

    def leave(self) -> None:
        self._leaving = True
        self._send_intent.send_nowait(Leave())

    async def choose(self, view: View) -> Move:
        await trio.sleep(self._delay)
        return await self._think(view)

    async def confirm(self, question: Question) -> bool:
        return not self._leaving and await self._confirm(question)

    async def next_intent(self) -> Intent:
        return await self._intents.receive()


class RematchingBot(BotPlayer):
    """A bot that accepts every rematch, and leaves when its opponent does."""

    def react(self, event: Event) -> None:
        match event:
            case RematchOffered(mine=False):
                self._send_intent.send_nowait(Rematch())
            case LinkChanged("left" | "offline"):
                self.leave()


class ResigningBot(RematchingBot):
    """A bot that resigns as soon as the opponent's lead is too large to catch up."""

    def react(self, event: Event) -> None:
        if isinstance(event, Updated):
            position = event.view.position
            if position.phase != "over" and position.out_of_reach and position.leader != event.view.you:
                self._send_intent.send_nowait(Resign())
        super().react(event)


async def agree(question: Question) -> bool:
    await trio.lowlevel.checkpoint()
    return True


class AutoConfirm:
    """A player who says yes to every question."""

    def __init__(self, player: Player) -> None:
        self.notify = player.notify
        self.choose = player.choose
        self.next_intent = player.next_intent
        self.confirm = agree
