"""Playing a game in `--plain` mode, where a person or a script types lines and reads printed ones."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

import trio

from p2p_chicago.bots.analysis import Analysis
from p2p_chicago.bots.hints_and_analysis import analyse, remembered
from p2p_chicago.errors import BadInput, ChicagoError, sole_error
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.language.typed_moves import read_targets
from p2p_chicago.language.words import fold
from p2p_chicago.rules import STREETS, Place, Recap, View
from p2p_chicago.session.events import (
    Began,
    Ended,
    Event,
    LinkChanged,
    Met,
    RematchOffered,
)
from p2p_chicago.text import Text
from p2p_chicago.ui.frontend import (
    Departure,
    TypingAids,
)
from p2p_chicago.ui.game.commands import COMMANDS, Situation, spellings
from p2p_chicago.ui.game.controller import Chosen, GameController, NotNow, Order
from p2p_chicago.ui.game.pending import Turn, YesNo
from p2p_chicago.ui.game.session_runner import ENDING_SIGNALS, SessionRunner
from p2p_chicago.ui.game.session_view import Sentence
from p2p_chicago.ui.game.typed_line import (
    commands_help,
    completions,
    partly_typed,
    read_command,
    spelt,
    split_command,
    tell_hint,
)
from p2p_chicago.ui.plain import answers
from p2p_chicago.ui.plain.keyboard import Keyboard
from p2p_chicago.ui.plain.past_move import how_to_practise, read_step, tell_analysis, tell_step
from p2p_chicago.ui.plain.share import share
from p2p_chicago.ui.plain.style import style_for
from p2p_chicago.ui.reports.event_lines import Printer
from p2p_chicago.ui.wording import rules_guide
from p2p_chicago.ui.wording.moves import one_of
from p2p_chicago.ui.wording.questions import tell_question

T = TypeVar("T")

#: The commands that `--plain` mode carries out itself. `GameController` carries out the others.
_OWN = {
    *answers.QUESTIONS,
    *("last", "street", "corner", "board", "moves", "try", "piles", "help", "rules", "hint"),
    *("puzzles", "spoken", "replay", "analyse", "practise", "share"),
}


class PlainClient:
    """The `GameClient` that prints lines and reads them."""

    def __init__(self, keyboard: Keyboard, printer: Printer, game: GameController) -> None:
        self._keyboard = keyboard
        self._printer = printer
        self._write = printer.write
        self._game = game
        self._session_view = game.session_view
        self._preferences = game.preferences
        #: A script must type even forced moves, so that each of its lines goes to the move it was meant for.
        self.only_move_seconds = None if keyboard.scripted else 0
        #: Whether the player is solving puzzles while waiting for a friend to connect.
        self._solving = False
        #: A partly typed tile placement, such as "2", that the answer to "Which corner?" or "Which tile?"
        #: completes.
        self._begun = ""
        #: The turn in which the player resigned. A script's next line is not read as that turn's move: it
        #: waits for the game's result.
        self._resigned_in: Turn | None = None
        self._changed = trio.lowlevel.ParkingLot()
        self.interrupted = False

    async def run(self, run_session: SessionRunner) -> Departure:
        return await self._reading_while(partial(self._game.run, run_session, self))

    async def _reading_while(self, play: Callable[[], Awaitable[T]]) -> T:
        self._lend_aids()
        if not self._printer.spoken:
            self._write(*self._preferences.mention_spoken())
        with sole_error(), trio.open_signal_receiver(*ENDING_SIGNALS) as signals:

            async def leave_on_signal() -> None:
                async for _signal in signals:
                    self.interrupt()

            async with trio.open_nursery() as nursery:
                nursery.start_soon(leave_on_signal)
                nursery.start_soon(self._read)
                outcome = await play()
                nursery.cancel_scope.cancel()
        return outcome

    def interrupt(self) -> None:
        self.interrupted = True
        self._game.leave()

    def show(self, event: Event, told: list[Sentence]) -> None:
        self._printer.tell(event, told)
        if isinstance(event, Ended):
            if level := self._game.level_offered:
                self._write(_("Ready for level {number}? Type next.", number=level))
            self._write(_("Type rematch, replay, analyse, share or quit."))
        if event == RematchOffered(mine=False) and told and not self._game.wants_rematch:
            self._write(_("To accept, type rematch."))
        if isinstance(event, LinkChanged) and self._game.turn:
            self._write(*filter(None, [self._session_view.tell_keeping()]))
        if isinstance(event, Began) and self._preferences.newcomer:
            self._write(*style_for(self._printer).printed([rules_guide.passage(rules_guide.goal())]))
        if self._solving and (isinstance(event, Met) or event == LinkChanged("online")):
            self._write(_("{name} is here. Type quit to go to the table.", name=self._session_view.opponent))
        if isinstance(event, Met) or event == RematchOffered(mine=False):
            self._ring()
        self._changed.unpark_all()

    @contextmanager
    def showing_turn(self, turn: Turn) -> Iterator[None]:
        self._begun = ""
        if not turn.only_move:
            *situation, question = self._decision(turn.view)
            self._ask(*situation, *filter(None, [self._session_view.tell_keeping()]), question)
        # The board is printed when a card is to be chosen, so print it even for a forced move, without the
        # prompt.
        elif turn.view.position.phase == "card":
            self._write(*self._decision(turn.view)[:-1])
        yield

    def _decision(self, view: View) -> list[str]:
        return style_for(self._printer).decision(
            self._session_view.perspective, view, self._preferences.turns_played
        )

    @contextmanager
    def showing_question(self, question: YesNo) -> Iterator[None]:
        if isinstance(question.subject, Text):
            self._ask(_yes_or_no(tr(question.subject)))
        else:
            text, asked = tell_question(question.subject, spoken=self._printer.spoken)
            self._ask(*(sentence.text for sentence in text), _yes_or_no(asked))
        yield

    def _ask(self, *lines: str) -> None:
        self._write(*lines)
        self._ring()
        self._changed.unpark_all()

    def _ring(self) -> None:
        if self._preferences.bell and not (self._game.options.against_computer or self._keyboard.scripted):
            self._keyboard.show("\a", end="")

    def _lend_aids(self) -> None:
        self._keyboard.aids = TypingAids(self._complete, self._caption, spelt("undo"))

    def _caption(self, line: str) -> str:
        """The note beside the line being typed. A screen reader gets none: it would repeat it at each key."""
        return "" if self._printer.spoken else self._game.caption(line, _OWN)

    def _complete(self, line: str) -> list[str]:
        turn = self._game.turn
        moves = [spelt(move) for move in turn.view.legal_moves()] if turn else []
        tries = [f"{spelt('try')} {move}" for move in moves]
        commands = ("yes", "no") if self._game.question else self._game.commands(_OWN)
        return completions(line, [*moves, *sorted(spellings(commands)), *tries])

    def _needs_a_line(self) -> bool:
        game = self._game
        if self._session_view.ended:
            return not game.wants_rematch or self._session_view.link == "left"
        return bool(game.question) or game.turn not in (None, self._resigned_in)

    def _is_time_for(self, command: str | None) -> bool:
        return (
            command == "quit"
            or self._needs_a_line()
            or (command in ("say", "resign") and self._session_view.playing)
            or (command == "undo" and self._game.can_undo)
        )

    async def _until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._changed.park()

    @property
    def _literal(self) -> bool:
        """Whether moves must be typed in full, as a script must: it cannot answer "Which corner?"."""
        return self._keyboard.scripted and not self._printer.spoken

    def _command_in(self, line: str) -> str | None:
        return (split_command(line) if self._literal else read_command(line))[0]

    async def _read(self) -> None:
        game = self._game
        while (line := await self._keyboard.line()) is not None:
            if not line:
                continue
            if self._keyboard.scripted:
                await self._until(partial(self._is_time_for, self._command_in(line)))
            try:
                await self._submit(line)
            except ChicagoError as error:
                self._refuse(line, error)
            if game.leaving:  # Leave any further input lines for the menu to read.
                return
        await self._until(self._needs_a_line)
        game.leave()

    def _refuse(self, line: str, error: ChicagoError) -> None:
        self._write(tr(error.text))
        if not self._keyboard.scripted:
            self._write(*filter(None, [self._game.how_to_send(line)]))
        # Put the refused line back for editing, but not with a screen reader, whose user would not know that
        # it is there. The Up key still recalls it.
        if not (isinstance(error, NotNow) or self._printer.spoken):
            self._keyboard.offer(line)

    async def _submit(self, line: str) -> None:
        if self._session_view.ended and line.isdecimal() and not self._literal:
            line = f"practise {line}"
        if (turn := self._game.turn) and not (self._literal or self._game.question):
            if read_targets(line) and partly_typed(f"{self._begun} {line}", turn.view):
                line = f"{self._begun} {line}"
            meant = [move for move in partly_typed(line, turn.view) if isinstance(move, Place)]
            if len(meant) > 1:
                self._begun = line
                self._write(_which(meant))
                return
        match self._game.read(line, _OWN, literal=self._literal):
            case Order(command, words):
                await self._obey(command, words)
            case Chosen() as chosen:
                await self._ignore_the_rest()
                self._game.play(chosen)

    async def _ignore_the_rest(self) -> None:
        if await self._keyboard.drain():
            self._write(_("Several lines came at once; only the first was used."))

    async def _obey(self, command: str, rest: str) -> None:
        game = self._game
        game.check(command, _OWN)
        if not await self._agrees_to(command):
            return
        game.check(command, _OWN)  # Check again: the game may have changed while the player was confirming.
        match command:
            case "yes" | "no" if question := game.question:
                await self._ignore_the_rest()
                if game.question is question:
                    game.do(command)
            case "puzzles" if solve := game.options.solve_puzzles:
                await self._solve_puzzles(solve)
            case "spoken":
                self._printer.spoken = not self._printer.spoken
                self._write(self._preferences.keep_spoken(self._printer.spoken))
            case "resign":
                self._resigned_in = game.turn
                game.do(command)
            case "undo" if game.can_retry:
                await game.retry()
                self._after_practice()
            case "practise" if self._session_view.ended and not game.wants_rematch:
                await self._practise(self._session_view.ended.recap, rest)
            case "share" if (ended := self._session_view.ended) and ended.recap:
                await share(self._keyboard, self._printer, ended.game, await self._analyse(ended.recap))
            case _ if command in _OWN:
                self._write(*await self._answer(command, rest))
            case _ if remark := game.do(command, rest):
                self._write(remark)

    async def _answer(self, command: str, rest: str) -> list[str]:
        """The lines to print for a command that only shows information, such as `board` or `help`."""
        session_view = self._session_view
        style = style_for(self._printer)
        perspective = session_view.perspective
        view = session_view.view
        recap = session_view.ended.recap if session_view.ended else None
        match command:
            case "help":
                return style.printed(_help(self._game.situation))
            case "rules":
                return style.rules()
            case "replay" if recap:
                return [*style.whole_game(perspective, recap), *self._how_to_practise(recap)]
            case "analyse" if recap:
                analysis = await self._analyse(recap)
                can_pick = self._game.options.play_on is not None and not self._keyboard.scripted
                review = tell_analysis(self._printer, perspective, recap, analysis, can_pick=can_pick)
                return [*review, *self._how_to_practise(recap)]
            case "board" if view:
                return style.board(perspective, view)
            case "street" if rest and fold(rest) not in STREETS:
                raise BadInput(Text("The streets are a to f, and 1 to 6."))
            case "street" if view:
                streets = answers.in_play(view.position, fold(rest) or STREETS)
                return [style.street(perspective, view.position, name) for name in streets]
            case "corner" if view:
                return answers.corner(perspective, view.position, rest)
            case "last" if view:
                return [*answers.last(perspective, view), *filter(None, [session_view.tell_thinking()])]
            case _ if view and command in answers.QUESTIONS:
                now = answers.with_nothing_left(view) if session_view.ended else view
                return answers.QUESTIONS[command](perspective, now)
            case "piles" if view:
                return style.piles(perspective, view.position)
            case "moves" if turn := self._game.turn:
                moves = map(spelt, turn.view.legal_moves())
                listed = ", ".join(move for move in moves if fold(move).startswith(fold(spelt(fold(rest)))))
                return [listed or _("No such move can be played now.")]
            case "try":
                chosen = self._game.read_move(rest, literal=self._literal)
                return [style.preview(perspective, chosen.turn.view.position, chosen.move)]
            case "hint" if turn := self._game.turn:
                advice = await self._game.hint(turn)
                return [tell_hint(advice)] if advice else []
        return [_("That cannot be done now. Type help for the commands.")]

    async def _analyse(self, recap: Recap) -> Analysis:
        if remembered(recap) is None:
            self._write(_("The computer is going over the game..."))
        return await analyse(recap)

    def _how_to_practise(self, recap: Recap) -> list[str]:
        return [how_to_practise()] if self._game.options.play_on and recap.history else []

    async def _practise(self, recap: Recap | None, number: str) -> None:
        if not (recap and self._game.options.play_on):
            raise NotNow(Text("That cannot be done now. Type help for the commands."))
        step = read_step(recap, number)
        self._write(*tell_step(self._printer, self._session_view.perspective, recap, step, remembered(recap)))
        await self._game.options.play_on(recap, step, recap.history[step].by)
        self._after_practice()

    def _after_practice(self) -> None:
        self._lend_aids()
        self._write(_("Type rematch, replay, analyse, share or quit."))

    async def _solve_puzzles(self, solve: Callable[[], Awaitable[None]]) -> None:
        self._solving = True
        try:
            await solve()
        finally:
            self._solving = False
            self._lend_aids()
        turn = self._game.turn
        self._write(*(self._decision(turn.view) if turn else [_("Back to the table")]))

    async def _agrees_to(self, command: str) -> bool:
        """Have the player confirm `command`, if it carries a warning. Return whether to carry it out.

        A script is asked only about resigning: any other question would use up a line meant as a move.
        """
        caution = self._game.caution(command)
        if caution is None or (self._keyboard.scripted and command != "resign"):
            return True
        self._write(tr(caution.cost), _yes_or_no(tr(caution.question)))
        self._keyboard.aids = TypingAids()
        agreed = self._command_in(await self._keyboard.line() or "") == "yes"
        self._lend_aids()
        if not agreed:
            self._write(_("You did not resign.") if command == "resign" else _("The game goes on."))
        return agreed


def _yes_or_no(question: str) -> str:
    return _("{question} Type yes or no.", question=question)


def _help(now: Situation) -> list[rules_guide.Passage]:
    return [
        *rules_guide.typing(),
        *commands_help(name for name, command in COMMANDS.items() if command.belongs(now)),
    ]


def _which(placements: list[Place]) -> str:
    if len({move.value for move in placements}) > 1:
        return _("Which tile? {tiles}.", tiles=one_of(move.value for move in placements))
    return _("Which corner? {corners}.", corners=one_of(move.corner for move in placements))
