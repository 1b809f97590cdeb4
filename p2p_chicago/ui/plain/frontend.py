"""The menus' questions, as numbered lines."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from p2p_chicago.errors import ChicagoError
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.rules import Recap
from p2p_chicago.session.events import SessionResult
from p2p_chicago.ui.frontend import Check, Choice, Complete
from p2p_chicago.ui.intents import SessionRunner
from p2p_chicago.ui.plain import describe
from p2p_chicago.ui.plain.keyboard import keyboard
from p2p_chicago.ui.plain.player import PlainPlayer
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.printer import Printer
from p2p_chicago.ui.session_view import Sentence
from p2p_chicago.ui.wording import guide
from p2p_chicago.ui.wording.moves import Perspective

T = TypeVar("T")


class PlainFrontend:
    def __init__(self, ascii: bool) -> None:
        self._ascii, self._write, self._keyboard = ascii, Printer(ascii).write, keyboard()
        self.exit_lines: list[str] = []
        self.unfinished: str | None = None
        self.interrupted = False
        self.scripted = self._keyboard.scripted

    async def choose(
        self, title: str, choices: Sequence[Choice[T]], text: Sequence[Sentence] = (), at: T | None = None
    ) -> T | None:
        numbered = {str(number): choice for number, choice in enumerate(choices, 1)}
        self._write("", title or "CHICAGO", *(sentence.text for sentence in text))
        for number, choice in numbered.items():
            self._write(f"{number}. {choice.label}" + (f" - {choice.detail}" if choice.detail else ""))
        while True:
            self._write(_("Type a number, or nothing to go back."))
            if not (line := await self._keyboard.line()):
                return None
            if line in numbered:
                return numbered[line].value

    async def ask(
        self, title: str, text: str, check: Check, value: str = "", complete: Complete | None = None
    ) -> str | None:
        self._write(text)
        while (line := await self._keyboard.line()) is not None:
            try:
                check(line)
            except ChicagoError as error:
                if not line:
                    break
                self._write(tr(error.text))
            else:
                return line
        return None

    async def tell(self, title: str, text: str) -> None:
        self._write(text)

    @contextmanager
    def busy(self, text: str) -> Iterator[None]:
        self._write(text)
        yield

    async def explain(self) -> None:
        self._write(*guide.printed([*guide.rules(), *guide.typing()]))

    async def replay(self, recap: Recap, perspective: Perspective) -> None:
        self._write(*describe.whole_game(perspective, recap))

    async def analyse(self, recap: Recap, perspective: Perspective) -> None:
        with self.busy(_("The boss is going over the game...")):
            self._write(*await describe.analysis(perspective, recap, ascii=self._ascii))

    async def run(
        self, run_session: SessionRunner, preferences: Preferences, *, hints: bool, adjustable: bool
    ) -> SessionResult | None:
        player = PlainPlayer(self._keyboard, preferences, ascii=self._ascii, hints=hints)
        try:
            return await player.run(run_session)
        finally:
            self.interrupted, self.unfinished = player.interrupted, player.session_view.unfinished
