"""The game controller, which stands between a session and its display (the full screen or `--plain` mode).

The session treats the controller as its `Player`. The controller follows the session's events, holds the
pending request for a move or a yes/no answer, and tells the display, a `GameClient`, what to show. The
display passes typed lines to `read`, commands to `do` and moves to `play`. So both displays behave alike.

A move is valid only for the `Turn` in which it was chosen. When the position changes, the `turn` property
stops returning that `Turn` at once, so that a move chosen for the old position is neither shown nor played.
"""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from typing import Protocol

import trio
from msgspec import Struct

from p2p_chicago.app.join import code_in
from p2p_chicago.bots.hints_and_analysis import Hint, hint
from p2p_chicago.errors import BadInput
from p2p_chicago.language.i18n import _
from p2p_chicago.rules import Move, Place, View
from p2p_chicago.session.events import (
    Began,
    CallOff,
    Ended,
    Event,
    Intent,
    Question,
    Rematch,
    Resign,
    SessionState,
    TakeBack,
    TookHint,
    TypedCode,
    Updated,
)
from p2p_chicago.text import Text
from p2p_chicago.ui.frontend import Departure, GameOptions, JoinInstead, MeetAgain, NextLevel, Sequel
from p2p_chicago.ui.game import cautions
from p2p_chicago.ui.game.commands import Situation, applicable, meant, why_not_now
from p2p_chicago.ui.game.only_move import last_choice, only_move
from p2p_chicago.ui.game.pending import Turn, YesNo
from p2p_chicago.ui.game.session_runner import Future, IntentQueue, SessionRunner
from p2p_chicago.ui.game.session_view import Sentence, SessionView
from p2p_chicago.ui.game.typed_line import (
    chat,
    check_like_a_move,
    is_a_move,
    may_be_mistyped,
    read_command,
    read_move,
    spelt,
    split_command,
)
from p2p_chicago.ui.preferences import Preferences


class GameClient(Protocol):
    """What the controller needs of a display: the full screen, or `--plain` mode."""

    @property
    def only_move_seconds(self) -> float | None:
        """Seconds to show a player's only legal move before playing it for them. With None, ask for it."""

    def show(self, event: Event, told: list[Sentence]) -> None:
        """Show `event`, which `told` puts in sentences. The `SessionView` is already up to date with it."""

    def showing_turn(self, turn: Turn) -> AbstractContextManager[None]:
        """Ask for a move while the `with` block runs: until the move is made, or is no longer wanted."""

    def showing_question(self, question: YesNo) -> AbstractContextManager[None]:
        """Show `question` while the `with` block runs: until it is answered or withdrawn."""


class Order(Struct, frozen=True):
    """A command by its name in `COMMANDS`, and the words typed after it."""

    command: str
    words: str = ""


class Chosen(Struct, frozen=True):
    """A legal move, and the turn in which it is legal."""

    turn: Turn
    move: Move


class NotNow(BadInput):
    """The player typed a valid move or command, but it cannot be used at this moment."""


class GameController:
    #: Whether this is a lesson, a puzzle or practice.
    is_exercise = False

    def __init__(self, session_view: SessionView, preferences: Preferences, options: GameOptions) -> None:
        self.session_view = session_view
        self.preferences = preferences
        self.options = options
        #: Whether the player has asked for a rematch since the last game ended.
        self.wants_rematch = False
        self._intents = IntentQueue()
        self._hinted = False
        self._ending = Future[Ended]()
        self._turn: Turn | None = None
        self._question: YesNo | None = None
        self._sequel: Sequel | None = None
        #: The handlers of the commands that both displays share. Each takes the text typed after the command,
        #: and may return a message for the player.
        self._handlers: dict[str, Callable[[str], str | None]] = {
            "say": lambda words: self._intents.make(chat(words)),
            "code": self.take_code,
            "undo": lambda _words: self._undo(),
            "bell": lambda _words: preferences.toggle_bell(),
            "confirm": lambda _words: preferences.toggle_confirm(),
            "level": lambda _words: self.leave(NextLevel()),
            "rematch": lambda _words: self._ask_for_rematch(),
            "calloff": lambda _words: self._intents.make(CallOff()),
            "resign": lambda _words: self._intents.make(Resign()),
            "quit": lambda _words: self.leave(),
            "yes": lambda _words: self._answer(True),
            "no": lambda _words: self._answer(False),
        }

    async def run(self, run_session: SessionRunner, client: GameClient) -> Departure:
        self._client = client
        result = await self._intents.run(run_session, self, self.session_view)
        return Departure(result, self._sequel)

    # The session calls the methods below, which make up the `Player` interface.

    def notify(self, event: Event) -> None:
        if isinstance(event, Began):
            self._hinted = event.hinted
            self._ending = Future()
        if isinstance(event, Ended):
            self.wants_rematch = False
            self._ending.give(event)
        self._client.show(event, self.session_view.follow(event))

    async def choose(self, view: View) -> Move:
        if view != self.session_view.view:
            self.notify(Updated(view))
        seconds = self._client.only_move_seconds
        forced = None if seconds is None else only_move(view, against_computer=self.options.against_computer)
        turn = self._turn = Turn(view, forced)
        with self._client.showing_turn(turn):
            try:
                if forced:
                    await trio.sleep(seconds or 0)
                    turn.give(forced)
                move = await turn.wait()
                if view != self.session_view.view:
                    # The position changed, so the chosen move is stale. Wait for the session to cancel us.
                    await trio.sleep_forever()
            finally:
                if self._turn is turn:
                    self._turn = None
        if isinstance(move, Place):
            self.preferences.count_turn()
        return move

    async def confirm(self, question: Question | Text) -> bool:
        asked = self._question = YesNo(question)
        with self._client.showing_question(asked):
            try:
                return await asked.wait()
            finally:
                if self._question is asked:
                    self._question = None

    async def next_intent(self) -> Intent:
        return await self._intents.next()

    # The methods below report the game's state to the display, and change nothing.

    def _open_turn(self) -> Turn | None:
        turn = self._turn
        if turn is None or turn.given or self.session_view.ended:
            return None
        return turn if turn.view == self.session_view.view else None

    @property
    def turn(self) -> Turn | None:
        """The pending request for the player's move in the position shown, or None if none is asked for."""
        turn = self._open_turn()
        return None if turn is None or turn.only_move else turn

    @property
    def only_move(self) -> Move | None:
        """The player's only legal move in the position shown, if it is about to be played for them."""
        turn = self._open_turn()
        return turn.only_move if turn else None

    @property
    def question(self) -> YesNo | None:
        return None if self._question is None or self._question.given else self._question

    @property
    def leaving(self) -> bool:
        return self._intents.leaving

    @property
    def can_undo(self) -> bool:
        return self.session_view.kept_move is not None

    @property
    def can_retry(self) -> bool:
        view = self.session_view.view
        return bool(
            self.options.retry and self.session_view.playing and view and last_choice(view) is not None
        )

    @property
    def level_offered(self) -> int | None:
        """The number of the computer's next level, if the player has just won without hints; else None."""
        ended = self.session_view.ended
        return self.options.next_level if ended and ended.winner == ended.you and not ended.hinted else None

    @property
    def situation(self) -> Situation:
        return Situation(
            session=self.session_view,
            exercise=self.is_exercise,
            turn=self.turn is not None,
            question=self.question is not None,
            can_hint=self.options.against_computer,
            can_undo=self.can_undo,
            can_retry=self.can_retry,
            next_level=self.level_offered is not None,
            waiting=self.options.waits_for_friend and self.session_view.alone,
            can_meet=self.options.waits_for_friend,
        )

    def commands(self, clients_own: Collection[str] = ()) -> list[str]:
        """The commands usable now, among the controller's and `clients_own`, which the display handles."""
        return applicable({*self._handlers, *clients_own}, self.situation)

    def check(self, command: str, clients_own: Collection[str] = ()) -> None:
        """Raise `NotNow` unless the command can be given now."""
        if command not in self.commands(clients_own):
            raise NotNow(why_not_now(command, self.situation))

    def caution(self, command: str) -> cautions.Caution | None:
        """The warning that the player must confirm before `command` is carried out, or None."""
        if command == "hint" and not (self.is_exercise or self._hinted):
            return cautions.FIRST_HINT
        if command == "undo" and self.can_retry:
            return cautions.RETRY
        return cautions.RESIGN if command == "resign" else None

    @property
    def can_chat(self) -> bool:
        return (
            bool(self.session_view.opponent)
            and not self.options.against_computer
            and "say" in self.commands()
        )

    def is_chat(self, line: str, clients_own: Collection[str] = ()) -> bool:
        """Whether Enter would send this typed line to the opponent as a chat message."""
        if not (line.strip() and self.can_chat):
            return False
        if order := self._order(line, clients_own, literal=False):
            return order.command == "say" and bool(order.words)
        if read_command(line)[0] in ("yes", "no"):
            # On the player's turn, "no" may be meant to decline a Raid; as chat, it would reveal that card.
            return self.turn is None
        return not (self.question or may_be_mistyped(line))

    def caption(self, line: str, clients_own: Collection[str] = ()) -> str:
        """The note shown beside a line being typed, if Enter would send the line as chat; else ""."""
        if not self.is_chat(line, clients_own):
            return ""
        return _("Enter sends this to {name}.", name=self.session_view.opponent)

    def how_to_send(self, line: str) -> str:
        """Advice on sending `line` as chat, to add to its error message; "" if it is a move or a command."""
        is_command = read_command(line)[0] not in (None, "yes", "no")
        if is_command or is_a_move(line) or not self.can_chat:
            return ""
        return _("To send it as chat, start it with: {say}", say=spelt("say"))

    # The display calls the methods below, to pass on what the player does.

    def read(self, line: str, clients_own: Collection[str] = (), *, literal: bool = False) -> Order | Chosen:
        """Parse a typed line as a command or a move, without carrying it out. Raise `BadInput` if neither.

        `literal` is for scripts: the first word alone picks the command, a move must be typed in full, and
        other text is not taken as chat.
        """
        if order := self._order(line, clients_own, literal=literal):
            return order
        if not literal and self.is_chat(line, clients_own):
            return Order("say", line.strip())
        return self.read_move(line, literal=literal)

    def _order(self, line: str, clients_own: Collection[str], *, literal: bool) -> Order | None:
        now = self.situation
        command, words = split_command(line) if literal else read_command(line)
        if command in ("yes", "no") and not now.question:
            command = None  # We asked nothing, so this "yes" or "no" may be chat for the friend.
        if command and (not words or command in self._handlers or command in clients_own):
            return Order(meant(command, now), words)
        if now.waiting and (code := code_in(line)):
            return Order("code", code)
        return None

    def read_move(self, line: str, *, literal: bool = False) -> Chosen:
        if self.question:
            raise NotNow(Text("Type yes or no."))
        if turn := self.turn:
            move = read_move(line, None if literal else turn.view)
            turn.view.check(move)
            return Chosen(turn, move)
        check_like_a_move(line)
        raise NotNow(self.session_view.why_no_move())

    def play(self, chosen: Chosen) -> None:
        """Play the chosen move, unless the turn for which it was chosen is over."""
        if chosen.turn is self.turn:
            chosen.turn.give(chosen.move)

    def do(self, command: str, words: str = "") -> str | None:
        """Carry out one of the controller's commands, or raise `BadInput`. Return what to tell the player."""
        self.check(command)
        return self._handlers[command](words)

    async def retry(self) -> None:
        """Resign, then practise from before the last move that the player chose.

        Return when practice ends.
        """
        view = self.session_view.view
        assert view is not None
        assert self.options.retry is not None
        step = last_choice(view)
        self._intents.make(Resign())
        ended = await self._ending.wait()
        if ended.recap and step is not None:
            await self.options.retry(ended.recap, step, ended.you)

    async def hint(self, turn: Turn) -> Hint | None:
        """Get a suggested move.

        If `turn` ends during the search, return None, and record no hint as taken.
        """
        advice = await self._advise(turn.view)
        if turn is not self.turn:
            return None
        self._hinted = True
        self._intents.make(TookHint())
        return advice

    def take_code(self, code: str) -> None:
        """Use a join code that the player typed while waiting for a friend.

        A host who is still waiting keeps hosting too, since the friend may be typing the host's own code
        right now.
        """
        if self.options.can_change_table and self.session_view.state is SessionState.WAITING:
            self._intents.make(TypedCode(code))
        else:
            self.leave(JoinInstead(code))

    def leave(self, then: Sequel | None = None) -> None:
        self._sequel = then
        self._intents.leave()

    async def _advise(self, view: View) -> Hint:
        return await hint(view)

    def _undo(self) -> None:
        self._intents.make(TakeBack())

    def _answer(self, yes: bool) -> None:
        assert self.question is not None
        self.question.give(yes)

    def _ask_for_rematch(self) -> None:
        self.wants_rematch = True
        if self.session_view.link == "left":
            self.leave(MeetAgain())
        elif "you" not in self.session_view.offers:
            self._intents.make(Rematch())
