"""The menus' questions, as pages."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TypeVar

from p2p_chicago.rules import Recap
from p2p_chicago.session.events import Outcome
from p2p_chicago.ui.front import Check, Choice
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.screen.help import how_to_play
from p2p_chicago.ui.screen.pages import Busy, Menu, Message, Prompt
from p2p_chicago.ui.screen.player import ScreenPlayer
from p2p_chicago.ui.screen.replay import Replay, Review
from p2p_chicago.ui.screen.seat import LONGEST_SHOWN, Seat
from p2p_chicago.ui.screen.stage import Stage
from p2p_chicago.ui.story import Sentence
from p2p_chicago.ui.waiting import Sitting
from p2p_chicago.ui.words import Cast

T = TypeVar("T")


class ScreenFront:
    scripted = False

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self.farewell: list[str] = []
        self.unfinished: str | None = None

    @property
    def interrupted(self) -> bool:
        return self._stage.interrupted

    async def choose(
        self, title: str, choices: Sequence[Choice[T]], text: Sequence[Sentence] = (), at: T | None = None
    ) -> T | None:
        index = next((index for index, choice in enumerate(choices) if choice.value == at), 0)
        return await Menu(self._stage, title, choices, text, index).ask()

    async def ask(self, title: str, text: str, check: Check, value: str = "") -> str | None:
        return await Prompt(self._stage, title, text, check, value).ask()

    async def tell(self, title: str, text: str) -> None:
        await Message(self._stage, title, [Sentence(text)]).ask()

    def busy(self, text: str) -> AbstractContextManager[None]:
        return self._stage.showing(Busy(self._stage, text))

    async def explain(self) -> None:
        await how_to_play(self._stage).ask()

    async def replay(self, recap: Recap, cast: Cast) -> None:
        await Replay(self._stage, recap, Cast.of(cast.near, cast.names, LONGEST_SHOWN)).ask()

    async def analyse(self, recap: Recap, cast: Cast) -> None:
        await Review(self._stage, recap, cast).ask()

    async def attend(
        self, sitting: Sitting, preferences: Preferences, *, hints: bool, adjustable: bool
    ) -> Outcome | None:
        seat = Seat(self._stage, preferences, hints=hints)
        player = ScreenPlayer(seat, adjustable=adjustable)
        try:
            outcome = await player.attend(sitting)
        finally:
            self.farewell, self.unfinished = player.farewell or self.farewell, seat.story.unfinished
        return None if player.adjusting and not self.interrupted else outcome
