"""The menus in `--plain` mode: choices are printed as numbered lines, and answers are typed."""

import signal
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

import trio

from p2p_chicago.bots.analysis import Analysis
from p2p_chicago.bots.hints_and_analysis import analyse
from p2p_chicago.errors import ChicagoError
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.practice.exercise import Attempt
from p2p_chicago.rules import Recap
from p2p_chicago.ui.frontend import (
    AnswerCheck,
    Choice,
    Complete,
    Departure,
    GameOptions,
    PlayOn,
    TypingAids,
)
from p2p_chicago.ui.game.controller import GameController
from p2p_chicago.ui.game.exercise import ExerciseController
from p2p_chicago.ui.game.session_runner import SessionRunner
from p2p_chicago.ui.game.session_view import Sentence
from p2p_chicago.ui.plain.choices import choose
from p2p_chicago.ui.plain.client import PlainClient
from p2p_chicago.ui.plain.exercise import PlainExerciseClient
from p2p_chicago.ui.plain.keyboard import keyboard
from p2p_chicago.ui.plain.past_move import read_step, tell_analysis, tell_step
from p2p_chicago.ui.plain.share import share
from p2p_chicago.ui.plain.style import style_for
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.reports.event_lines import Printer
from p2p_chicago.ui.terminal.output import on_terminal
from p2p_chicago.ui.wording.moves import Perspective

T = TypeVar("T")


class PlainFrontend:
    def __init__(self, ascii: bool, spoken: bool = False) -> None:
        self._keyboard = keyboard()
        self._printer = Printer(ascii, spoken, self._keyboard.show)
        self._write = self._printer.write
        self.exit_lines: list[str] = []
        self.unfinished: str | None = None
        self.interrupted = False
        #: The `PlainClient` of the game that is open, or None in the menus.
        self._client: PlainClient | None = None
        self.scripted = self._keyboard.scripted

    def perform(self, show: Callable[[], Awaitable[T]]) -> T:
        async def with_editing() -> T:
            # With a screen reader, show no "> " prompt: it would be read aloud after every line.
            with self._keyboard.editing("" if self._printer.spoken else "> "):
                return await show()

        # A shell script that starts us with `&` leaves SIGINT ignored. Restore it, because the line editor
        # turns SIGTERM and SIGHUP into SIGINT.
        if not self.scripted:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        return trio.run(with_editing)

    async def choose(
        self, title: str, choices: Sequence[Choice[T]], text: Sequence[Sentence] = (), at: T | None = None
    ) -> T | None:
        self._write("", title or "CHICAGO", *(sentence.text for sentence in text))
        return await choose(self._keyboard, self._printer, choices)

    async def ask(
        self, title: str, text: str, check: AnswerCheck, value: str = "", complete: Complete | None = None
    ) -> str | None:
        self._write(text)
        self._keyboard.aids = TypingAids(complete) if complete else TypingAids()
        try:
            return await self._answer(check, value)
        finally:
            self._keyboard.aids = TypingAids()

    async def _answer(self, check: AnswerCheck, line: str | None) -> str | None:
        while True:
            if line and not self._printer.spoken:
                self._keyboard.offer(line)
            if (line := await self._keyboard.line()) is None:
                return None
            try:
                check(line)
            except ChicagoError as error:
                if not line:
                    return None
                self._write(tr(error.text))
            else:
                return line

    async def tell(self, title: str, text: str) -> None:
        self._write(text)

    @contextmanager
    def busy(self, text: str) -> Iterator[None]:
        self._write(text)
        yield

    async def explain(self) -> None:
        self._write(*style_for(self._printer).rules())

    async def replay(
        self,
        recap: Recap,
        perspective: Perspective,
        play_on: PlayOn | None = None,
        private: Recap | None = None,
    ) -> None:
        recap = private or recap
        self._write(*style_for(self._printer).whole_game(perspective, recap))
        await self._revisit(recap, perspective, None, play_on)

    async def share(self, game: str, recap: Recap) -> None:
        with self.busy(_("The computer is going over the game...")):
            analysis = await analyse(recap)
        await share(self._keyboard, self._printer, game, analysis)

    async def analyse(self, recap: Recap, perspective: Perspective, play_on: PlayOn | None = None) -> None:
        with self.busy(_("The computer is going over the game...")):
            analysis = await analyse(recap)
        can_pick = play_on is not None and on_terminal()
        self._write(*tell_analysis(self._printer, perspective, recap, analysis, can_pick=can_pick))
        await self._revisit(recap, perspective, analysis, play_on)

    async def _revisit(
        self, recap: Recap, perspective: Perspective, analysis: Analysis | None, play_on: PlayOn | None
    ) -> None:
        if play_on is None or not (on_terminal() and recap.history):
            return
        question = _("Type a move's number to see it and play on from it, or nothing to go back.")
        while not self.interrupted and (number := await self.ask("", question, partial(read_step, recap))):
            step = read_step(recap, number)
            self._write(*tell_step(self._printer, perspective, recap, step, analysis))
            await play_on(recap, step, recap.history[step].by)

    async def attempt(self, attempt: Attempt, preferences: Preferences) -> None:
        printer = self._game_printer(against_computer=True)
        game = ExerciseController(printer.session_view, preferences, attempt)
        client = PlainExerciseClient(self._keyboard, printer, game)
        try:
            await client.attempt()
        finally:
            self._take_over_from(client, printer)
        # Ctrl-C in an exercise must also end the real game from which the exercise was opened.
        if self.interrupted and self._client:
            self._client.interrupt()

    async def run(
        self, run_session: SessionRunner, preferences: Preferences, options: GameOptions
    ) -> Departure:
        printer = self._game_printer(against_computer=options.against_computer)
        game = GameController(printer.session_view, preferences, options)
        client = self._client = PlainClient(self._keyboard, printer, game)
        try:
            return await client.run(run_session)
        finally:
            self._take_over_from(client, printer)
            self.unfinished = printer.session_view.unfinished
            self._client = None

    def _game_printer(self, *, against_computer: bool) -> Printer:
        printer = Printer(self._printer.ascii, self._printer.spoken, self._keyboard.show)
        # Against the computer, hide messages such as "Connected to", except from a script, which may need
        # them.
        printer.session_view.against_computer = against_computer and not self.scripted
        return printer

    def _take_over_from(self, client: PlainClient, printer: Printer) -> None:
        self.interrupted = client.interrupted
        self._printer.spoken = printer.spoken
        self._keyboard.aids = TypingAids()
