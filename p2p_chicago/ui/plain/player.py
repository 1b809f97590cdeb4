"""A person, or a script, at a line-by-line table."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import trio

from p2p_chicago.bots.advice import hint
from p2p_chicago.errors import BadInput, ChicagoError, sole_error
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.language.words import fold
from p2p_chicago.rules import STREETS, Move, Place, View
from p2p_chicago.session.events import (
    Ended,
    Event,
    Intent,
    Met,
    Question,
    Rematch,
    RematchOffered,
    Resign,
    SessionResult,
)
from p2p_chicago.text import Text
from p2p_chicago.ui.commands import chat, read_command, read_move, spelt, tell_hint
from p2p_chicago.ui.intents import ENDING_SIGNALS, Future, IntentQueue, SessionRunner
from p2p_chicago.ui.plain import describe
from p2p_chicago.ui.plain.keyboard import Keyboard
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.printer import Printer
from p2p_chicago.ui.wording import guide
from p2p_chicago.ui.wording.moves import tell_preview
from p2p_chicago.ui.wording.questions import tell_question


class _MoveWanted(NamedTuple):
    view: View
    answer: Future[Move]


class PlainPlayer(Printer):
    def __init__(self, keyboard: Keyboard, preferences: Preferences, *, ascii: bool, hints: bool) -> None:
        super().__init__(ascii)
        self._keyboard, self._preferences, self._hints = keyboard, preferences, hints
        self._intents = IntentQueue()
        self._turn: _MoveWanted | None = None
        self._question: Future[bool] | None = None
        self._wants_rematch = self._resigned = False
        self._changed = trio.Event()
        self.interrupted = False

    async def run(self, run_session: SessionRunner) -> SessionResult:
        with sole_error(), trio.open_signal_receiver(*ENDING_SIGNALS) as signals:

            async def leave_on_signal() -> None:
                async for _signal in signals:
                    self.interrupted = True
                    self._intents.leave()

            async with trio.open_nursery() as nursery:
                nursery.start_soon(leave_on_signal)
                nursery.start_soon(self._read)
                outcome = await self._intents.run(run_session, self, self.session_view)
                nursery.cancel_scope.cancel()
        return outcome

    def notify(self, event: Event) -> None:
        super().notify(event)
        if isinstance(event, Ended):
            self._wants_rematch = self._resigned = False
            self.write(_("Type rematch, replay, analyse or quit."))
        if isinstance(event, Met) or event == RematchOffered(mine=False):
            self._ring()
        self._changed.set()

    async def choose(self, view: View) -> Move:
        position, perspective = view.position, self.session_view.perspective
        if position.pending:
            self.write(tell_preview(perspective, position, position.pending))
        elif position.phase != "place" or not view.hand:
            self.write(*describe.table(perspective, view))
        if tip := guide.tip(position.phase, self._preferences.lessons):
            self.write(tip)
        answer = Future[Move]()
        self._turn = _MoveWanted(view, answer)
        self._ask(describe.question(view))
        try:
            return await answer.wait()
        finally:
            self._turn = None

    async def confirm(self, question: Question) -> bool:
        text, asked = tell_question(question)
        self.write(*(sentence.text for sentence in text))
        answer = self._question = Future()
        self._ask(_("{question} Type yes or no.", question=asked))
        try:
            return await answer.wait()
        finally:
            self._question = None

    async def next_intent(self) -> Intent:
        return await self._intents.next()

    def _ask(self, question: str) -> None:
        self.write(question)
        self._ring()
        self._changed.set()

    def _ring(self) -> None:
        if self._preferences.bell and not (self._hints or self._keyboard.scripted):
            print("\a", end="", flush=True)

    def _needs_a_line(self) -> bool:
        session_view = self.session_view
        if session_view.ended:
            return not self._wants_rematch or session_view.link == "left"
        return bool(self._question or (self._turn and not self._resigned))

    def _is_time_for(self, command: str | None) -> bool:
        return (
            command == "quit"
            or self._needs_a_line()
            or (command in ("say", "resign") and self.session_view.playing)
        )

    async def _until(self, condition: Callable[[], object]) -> None:
        while not condition():
            self._changed = trio.Event()
            await self._changed.wait()

    async def _read(self) -> None:
        while (line := await self._keyboard.line()) is not None:
            command, rest = read_command(line)
            if not line:
                continue
            if self._keyboard.scripted:
                await self._until(partial(self._is_time_for, command))
            try:
                await (self._obey(command, rest) if command else self._play(line))
            except ChicagoError as error:
                self.write(tr(error.text))
            if self._intents.leaving:  # the next lines are the menu's
                return
        await self._until(self._needs_a_line)
        self._intents.leave()

    def _legal(self, line: str) -> tuple[_MoveWanted, Move]:
        if self._question:
            raise BadInput(Text("Type yes or no."))
        move = read_move(line)
        if self._turn is None:
            raise BadInput(
                Text("The game is over.") if self.session_view.ended else Text("It is not your turn.")
            )
        self._turn.view.check(move)
        return self._turn, move

    async def _play(self, line: str) -> None:
        turn, move = self._legal(line)
        self._turn = None
        await self._ignore_the_rest()
        turn.answer.give(move)
        if isinstance(move, Place):
            self._preferences.learn()

    async def _ignore_the_rest(self) -> None:
        if await self._keyboard.drain():
            self.write(_("Several lines came at once; only the first was used."))

    async def _obey(self, command: str, rest: str) -> None:
        session_view, view = self.session_view, self.session_view.view
        recap = session_view.ended.recap if session_view.ended else None
        match command:
            case "yes" | "no" if question := self._question:
                self._question = None
                await self._ignore_the_rest()
                question.give(command == "yes")
            case "say":
                self._intents.make(chat(rest))
            case "quit":
                self._intents.leave()
            case "bell":
                self.write(self._preferences.toggle_bell())
            case "help" | "rules":
                passages = guide.rules() if command == "rules" else [*guide.typing(), *_commands()]
                self.write(*guide.printed(passages))
            case "resign" if session_view.playing:
                await self._resign()
            case "rematch" if session_view.ended:
                if session_view.link == "left":
                    self.write(session_view.tell_link())
                self._wants_rematch = True
                self._intents.make(Rematch())
            case "replay" if recap:
                self.write(*describe.whole_game(session_view.perspective, recap))
            case "analyse" if recap:
                self.write(_("The boss is going over the game..."))
                self.write(*await describe.analysis(session_view.perspective, recap, ascii=self._ascii))
            case "board" if view:
                self.write(*describe.table(session_view.perspective, view))
            case "street" if rest and rest.lower() not in STREETS:
                self.write(_("The streets are a to f, and 1 to 6."))
            case "street" if view:
                names = [rest.lower()] if rest else STREETS
                self.write(
                    *(describe.street(session_view.perspective, view.position, name) for name in names)
                )
            case "piles" if view:
                self.write(*describe.piles(session_view.perspective, view.position))
            case "moves" if self._turn:
                moves = map(spelt, self._turn.view.legal_moves())
                listed = ", ".join(move for move in moves if fold(move).startswith(fold(rest)))
                self.write(listed or _("No such move can be played now."))
            case "try":
                turn, move = self._legal(rest)
                self.write(tell_preview(session_view.perspective, turn.view.position, move))
            case "hint" if self._hints and self._turn:
                self.write(tell_hint(await hint(self._turn.view)))
            case "hint":
                self.write(_("Hints are given on your turn, and only against the computer."))
            case _:
                self.write(_("That cannot be done now. Type help for the commands."))

    async def _resign(self) -> None:
        self.write(_("{question} Type yes or no.", question=_("Resign this game?")))
        if read_command(await self._keyboard.line() or "")[0] == "yes":
            self._resigned = True
            self._intents.make(Resign())
        else:
            self.write(_("You did not resign."))


def _commands() -> list[guide.Passage]:
    commands = {
        "board": _("The district, the tiles and your cards."),
        "street": _("A street in words, as in: street c. Alone, all twelve."),
        "piles": _("The hidden tiles, and the cards seen."),
        "moves": _("The legal moves; for one card, as in: moves trade."),
        "try": _("What a move would do, as in: try place 2 c4."),
        "hint": _("A hint, against the computer."),
        "say": _("Chat, as in: say good luck."),
        "rules": _("The rules, with an example."),
        "bell": _("Turn the bell off or on."),
        "resign": _("Give up this game."),
        "quit": _("Leave. The game is saved, and can be resumed."),
    }
    return [
        guide.heading(_("Commands")),
        *(guide.passage(does, spelt(word).ljust(11)) for word, does in commands.items()),
    ]
