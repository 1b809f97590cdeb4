"""A person, or a script, playing line by line."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import trio

from p2p_chicago.app.join import code_in
from p2p_chicago.bots.advice import Hint, analyse, hint
from p2p_chicago.bots.analysis import Analysis
from p2p_chicago.errors import BadInput, ChicagoError, sole_error
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.language.typed_moves import read_targets
from p2p_chicago.language.words import fold
from p2p_chicago.rules import STREETS, Move, Place, Recap, View
from p2p_chicago.session.events import (
    Began,
    Ended,
    Event,
    Intent,
    LinkChanged,
    Met,
    Question,
    Rematch,
    RematchOffered,
    Resign,
    SessionResult,
    TakeBack,
    TookHint,
)
from p2p_chicago.text import Text
from p2p_chicago.ui.commands import COMMANDS, Situation, applicable, meant, spellings, tell_not_now
from p2p_chicago.ui.frontend import AfterGame, WhileWaiting
from p2p_chicago.ui.intents import ENDING_SIGNALS, Future, IntentQueue, SessionRunner
from p2p_chicago.ui.only_move import only_move
from p2p_chicago.ui.plain import answers
from p2p_chicago.ui.plain.keyboard import Keyboard
from p2p_chicago.ui.plain.past_move import how_to_practise, read_step, tell_analysis, tell_step
from p2p_chicago.ui.plain.style import style_for
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.printer import Printer
from p2p_chicago.ui.typed_line import (
    MaybeChat,
    chat,
    check_like_a_move,
    completions,
    partly_typed,
    read_command,
    read_move,
    spelt,
    split_command,
    tell_hint,
)
from p2p_chicago.ui.web.save import share
from p2p_chicago.ui.wording import guide
from p2p_chicago.ui.wording.moves import one_of
from p2p_chicago.ui.wording.questions import tell_question

#: Of no use here: the log and the invite are already printed, and a code or a move is simply typed.
_COMMANDS = COMMANDS.keys() - {"log", "invite", "code", "confirm"}


@dataclass
class _MoveWanted:
    view: View
    answer: Future[Move] = field(default_factory=Future)
    #: Half of a placement, which a bare answer completes.
    begun: str = ""


class _NotNow(BadInput):
    """There is nothing to mend in the line: it came at the wrong moment."""


class PlainPlayer:
    def __init__(
        self,
        keyboard: Keyboard,
        printer: Printer,
        preferences: Preferences,
        *,
        hints: bool,
        after: AfterGame | None = None,
        waiting: WhileWaiting | None = None,
    ) -> None:
        self._keyboard, self._printer, self._preferences, self._hints = keyboard, printer, preferences, hints
        self._session_view, self._write = printer.session_view, printer.write
        # A person who plays the computer is spared the lines about the connection. A script may rely on them.
        self._session_view.against_computer = hints and not keyboard.scripted
        self._intents, self._after = IntentQueue(), after or AfterGame()
        self._waiting, self._solving = waiting, False
        self._turn: _MoveWanted | None = None
        self._question: Future[bool] | None = None
        #: The line that has been offered as chat.
        self._unsent: str | None = None
        self._wants_rematch = False
        self._changed = trio.lowlevel.ParkingLot()
        #: That of the game which has just ended, once it has been asked for.
        self._analysis: Analysis | None = None
        self.interrupted = False

    async def run(self, run_session: SessionRunner) -> SessionResult:
        self._keyboard.complete = self._complete
        if not self._printer.spoken:
            self._write(*self._preferences.mention_spoken())
        with sole_error(), trio.open_signal_receiver(*ENDING_SIGNALS) as signals:

            async def leave_on_signal() -> None:
                async for _signal in signals:
                    self.interrupt()

            async with trio.open_nursery() as nursery:
                nursery.start_soon(leave_on_signal)
                nursery.start_soon(self._read)
                outcome = await self._intents.run(run_session, self, self._session_view)
                nursery.cancel_scope.cancel()
        return outcome

    def interrupt(self) -> None:
        self.interrupted = True
        self._intents.leave()

    def notify(self, event: Event) -> None:
        self._printer.notify(event)
        if isinstance(event, Ended):
            self._wants_rematch, self._analysis = False, None
            if level := self._after.level_offered(event):
                self._write(_("Ready for level {number}? Type next.", number=level))
            self._write(_("Type rematch, replay, analyse, share or quit."))
        if isinstance(event, Began) and self._preferences.newcomer:
            self._write(*style_for(self._printer).printed([guide.passage(guide.goal())]))
        if self._solving and (isinstance(event, Met) or event == LinkChanged("online")):
            self._write(_("{name} is here. Type quit to go to the table.", name=self._session_view.opponent))
        if isinstance(event, Met) or event == RematchOffered(mine=False):
            self._ring()
        self._changed.unpark_all()

    async def choose(self, view: View) -> Move:
        if not self._keyboard.scripted and (move := only_move(view, against_computer=self._hints)):
            if view.position.phase == "card":  # the board comes with this question
                self._write(*self._decision(view)[:-1])
        else:
            move = await self._ask_for_move(view)
        if isinstance(move, Place):
            self._preferences.count_turn()
        return move

    async def _ask_for_move(self, view: View) -> Move:
        turn = self._turn = _MoveWanted(view)
        self._ask(*self._decision(view))
        try:
            return await turn.answer.wait()
        finally:
            self._turn = None

    def _decision(self, view: View) -> list[str]:
        return style_for(self._printer).decision(
            self._session_view.perspective, view, self._preferences.turns_played
        )

    async def _advise(self, view: View) -> Hint:
        return await hint(view)

    async def confirm(self, question: Question) -> bool:
        text, asked = tell_question(question, spoken=self._printer.spoken)
        return await self._yes_or_no(asked, *(sentence.text for sentence in text))

    async def _yes_or_no(self, question: str, *before: str) -> bool:
        answer = self._question = Future()
        self._ask(*before, _("{question} Type yes or no.", question=question))
        try:
            return await answer.wait()
        finally:
            self._question = None

    async def next_intent(self) -> Intent:
        return await self._intents.next()

    def _ask(self, *lines: str) -> None:
        self._write(*lines)
        self._ring()
        self._changed.unpark_all()

    def _ring(self) -> None:
        if self._preferences.bell and not (self._hints or self._keyboard.scripted):
            self._keyboard.show("\a", end="")

    def _complete(self, line: str) -> list[str]:
        turn = self._turn
        moves = [spelt(move) for move in turn.view.legal_moves()] if turn else []
        tries = [f"{spelt('try')} {move}" for move in moves]
        commands = ("yes", "no") if self._question else applicable(_COMMANDS, self._situation())
        return completions(line, [*moves, *sorted(spellings(commands)), *tries])

    def _situation(self) -> Situation:
        ended = self._session_view.ended
        return Situation(
            session=self._session_view,
            turn=self._turn is not None,
            question=self._question is not None,
            hints=self._hints,
            waiting=self._waiting is not None and self._session_view.alone,
            can_meet=self._waiting is not None,
            next_level=bool(ended and self._after.level_offered(ended)),
        )

    def _needs_a_line(self) -> bool:
        if self._session_view.ended:
            return not self._wants_rematch or self._session_view.link == "left"
        return bool(self._question or self._turn)

    def _is_time_for(self, command: str | None) -> bool:
        return (
            command == "quit"
            or self._needs_a_line()
            or (command in ("say", "resign") and self._session_view.playing)
            or (command == "undo" and self._session_view.kept_move is not None)
        )

    async def _until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._changed.park()

    @property
    def _literal(self) -> bool:
        """A script is taken at its first word and must give whole moves, since it cannot be asked back."""
        return self._keyboard.scripted and not self._printer.spoken

    def _command(self, line: str) -> tuple[str | None, str]:
        return split_command(line) if self._literal else read_command(line)

    async def _read(self) -> None:
        while (line := await self._keyboard.line()) is not None:
            unsent, self._unsent = self._unsent, None
            command, rest = ("say", unsent) if unsent and line in ("", unsent) else self._command(line)
            if not (line or command):
                continue
            if self._keyboard.scripted:
                await self._until(partial(self._is_time_for, command))
            try:
                await (self._give(command, rest) if command else self._play(line))
            except ChicagoError as error:
                await self._refuse(line, error)
            if self._intents.leaving:  # the next lines are the menu's
                return
        await self._until(self._needs_a_line)
        self._intents.leave()

    async def _refuse(self, line: str, error: ChicagoError) -> None:
        self._write(tr(error.text))
        can_chat = self._session_view.opponent and not self._session_view.against_computer
        if isinstance(error, MaybeChat) and can_chat and not self._keyboard.scripted:
            await self._ignore_the_rest()  # so that a doubled Enter does not send it
            self._unsent = line
            self._write(_("To send that line as chat, press Enter."))
        # Somebody with a screen reader would not know that the line is still there. Up brings it back.
        if not (isinstance(error, _NotNow) or self._printer.spoken):
            self._keyboard.offer(line)

    def _legal(self, line: str) -> tuple[_MoveWanted, Move]:
        if self._question:
            raise _NotNow(Text("Type yes or no."))
        if (turn := self._turn) is None:
            check_like_a_move(line)
            raise _NotNow(self._session_view.why_no_move())
        move = read_move(line, None if self._literal else turn.view)
        turn.view.check(move)
        return turn, move

    async def _play(self, line: str) -> None:
        if self._waiting and self._session_view.alone and (code := code_in(line)):
            self._waiting.code = code
            self._intents.leave()
            return
        if self._session_view.ended and line.isdecimal() and not self._literal:
            await self._give("practise", line)
            return
        if (turn := self._turn) and not self._literal:
            if read_targets(line) and partly_typed(f"{turn.begun} {line}", turn.view):
                line = f"{turn.begun} {line}"
            meant = [move for move in partly_typed(line, turn.view) if isinstance(move, Place)]
            if len(meant) > 1:
                turn.begun = line
                self._write(_which(meant))
                return
        turn, move = self._legal(line)
        self._turn = None
        await self._ignore_the_rest()
        turn.answer.give(move)

    async def _ignore_the_rest(self) -> None:
        if await self._keyboard.drain():
            self._write(_("Several lines came at once; only the first was used."))

    async def _give(self, typed: str, rest: str) -> None:
        now = self._situation()
        if (command := meant(typed, now)) in applicable(_COMMANDS, now):
            await self._obey(command, rest)
        else:
            self._write(tell_not_now(command, now))

    async def _obey(self, command: str, rest: str) -> None:
        session_view = self._session_view
        match command:
            case "yes" | "no" if question := self._question:
                self._question = None
                await self._ignore_the_rest()
                question.give(command == "yes")
            case "say":
                self._intents.make(chat(rest))
            case "quit":
                self._intents.leave()
            case "undo":
                self._intents.make(TakeBack())
            case "puzzles" if self._waiting:
                await self._solve_puzzles(self._waiting)
            case "bell":
                self._write(self._preferences.toggle_bell())
            case "spoken":
                self._printer.spoken = not self._printer.spoken
                self._write(self._preferences.keep_spoken(self._printer.spoken))
            case "resign":
                await self._resign()
            case "rematch":
                self._wants_rematch = True
                self._intents.make(Rematch())
            case "level":
                self._after.wants_next_level = True
                self._intents.leave()
            case "practise" if session_view.ended and not self._wants_rematch:
                await self._practise(session_view.ended.recap, rest)
            case _:
                self._write(*await self._answer(command, rest))

    async def _answer(self, command: str, rest: str) -> list[str]:
        """The commands that change nothing."""
        session_view, style = self._session_view, style_for(self._printer)
        perspective, view = session_view.perspective, session_view.view
        recap = session_view.ended.recap if session_view.ended else None
        match command:
            case "help":
                return style.printed(_help(self._situation()))
            case "rules":
                return style.rules()
            case "replay" if recap:
                return [*style.whole_game(perspective, recap), *self._how_to_practise()]
            case "analyse" if recap:
                analysis = await self._analyse(recap)
                can_pick = self._after.play_on is not None and not self._keyboard.scripted
                review = tell_analysis(self._printer, perspective, recap, analysis, can_pick=can_pick)
                return [*review, *self._how_to_practise()]
            case "share" if recap and session_view.ended:
                return [share(session_view.ended.game, await self._analyse(recap))]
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
            case "moves" if self._turn:
                moves = map(spelt, self._turn.view.legal_moves())
                listed = ", ".join(move for move in moves if fold(move).startswith(fold(spelt(fold(rest)))))
                return [listed or _("No such move can be played now.")]
            case "try":
                turn, move = self._legal(rest)
                return [style.preview(perspective, turn.view.position, move)]
            case "hint" if self._turn:
                advice = await self._advise(self._turn.view)
                self._intents.make(TookHint())
                return [tell_hint(advice)]
        return [_("That cannot be done now. Type help for the commands.")]

    async def _analyse(self, recap: Recap) -> Analysis:
        if self._analysis is None:
            self._write(_("The computer is going over the game..."))
            self._analysis = await analyse(recap)
        return self._analysis

    def _how_to_practise(self) -> list[str]:
        return [how_to_practise()] if self._after.play_on else []

    async def _practise(self, recap: Recap | None, number: str) -> None:
        if not (recap and self._after.play_on):
            raise _NotNow(Text("That cannot be done now. Type help for the commands."))
        step = read_step(recap, number)
        self._write(*tell_step(self._printer, self._session_view.perspective, recap, step, self._analysis))
        await self._after.play_on(recap, step, recap.history[step].by)
        self._keyboard.complete = self._complete
        self._write(_("Type rematch, replay, analyse, share or quit."))

    async def _solve_puzzles(self, waiting: WhileWaiting) -> None:
        self._solving = True
        try:
            await waiting.solve_puzzles()
        finally:
            self._solving, self._keyboard.complete = False, self._complete
        self._write(*(self._decision(self._turn.view) if self._turn else [_("Back to the table")]))

    async def _resign(self) -> None:
        self._write(_("{question} Type yes or no.", question=_("Resign this game?")))
        if self._command(await self._keyboard.line() or "")[0] == "yes":
            self._turn = None  # at once, so that a script's next line waits for the result
            self._intents.make(Resign())
        else:
            self._write(_("You did not resign."))


def _help(now: Situation) -> list[guide.Passage]:
    return [
        *guide.typing(),
        guide.heading(_("Commands")),
        *(
            guide.passage(tr(command.help), spelt(name).ljust(11))
            for name, command in COMMANDS.items()
            if command.help and command.belongs(now)
        ),
    ]


def _which(placements: list[Place]) -> str:
    if len({move.value for move in placements}) > 1:
        return _("Which tile? {tiles}.", tiles=one_of(move.value for move in placements))
    return _("Which corner? {corners}.", corners=one_of(move.corner for move in placements))
