"""What the pages during a game and after it share: the panels, the typed line, chat and the menu."""

from collections.abc import Callable, Iterable

from p2p_chicago.errors import BadInput
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.rules import Position
from p2p_chicago.text import excerpt
from p2p_chicago.ui.frontend import Choice
from p2p_chicago.ui.game.commands import COMMANDS, KEYS, spellings
from p2p_chicago.ui.game.controller import Chosen, Order
from p2p_chicago.ui.game.session_view import Sentence
from p2p_chicago.ui.game.typed_line import NotUnderstood, completions, read_command, spelt
from p2p_chicago.ui.screen.context import ScreenContext
from p2p_chicago.ui.screen.draw.panels import Panels, chat_rows, draw_log, log_rows, sentence_lines
from p2p_chicago.ui.screen.pages.help import how_to_play
from p2p_chicago.ui.screen.pages.waiting import InvitePage, ask_for_code
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Span
from p2p_chicago.ui.screen.toolkit.dialogs import MenuPage, TextPage, YesOrNo, draw_bar, enter_key
from p2p_chicago.ui.screen.toolkit.page import ARROWS, Page, draw_keys
from p2p_chicago.ui.terminal.measure import width

Handler = Callable[[], None]


class BoardPage(Page):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context.stack)
        self.context = context
        self.game = context.game
        self.session_view = context.session_view
        self.editor = context.editor
        #: The style and text of a reply to the last key, such as an error. The next key clears it.
        self.remark: Span = ("", "")
        #: Whether the text being typed was begun before the current prompt appeared, and so may have been
        #: meant for an earlier prompt.
        self.stale = False
        self._showing_piles = False
        #: Whether the last key press sent a chat message.
        self._just_said = False

    def actions(self) -> list[str]:
        """The commands that can be given now."""
        return self.game.commands(self.handlers())

    def handlers(self) -> dict[str, Handler]:
        """The commands that this page carries out itself. `GameController` carries out all the others."""
        return {
            "help": lambda: how_to_play(self.stack).open(),
            "rules": lambda: how_to_play(self.stack).open(),
            "piles": self._toggle_piles,
            "log": self._open_log,
            "invite": lambda: self.stack.open(InvitePage(self.context)),
            "puzzles": self.context.open_puzzles,
        }

    def spellings(self) -> Iterable[str]:
        """The moves that can be typed now, in the reader's language."""
        return ()

    def submit(self, line: str) -> None:
        """Act on a typed line, or raise `BadInput`."""
        match self.game.read(line, self.handlers()):
            case Order() as order:
                self._obey(order)
            case Chosen() as chosen:
                self.take_typed_move(chosen)

    def take_typed_move(self, chosen: Chosen) -> None:
        self.game.play(chosen)

    def note(self, text: str, style: str = "") -> None:
        self.remark = (style, text)

    def appear(self) -> None:
        self.ignore_enter()
        self._just_said = False
        self.stale = bool(self.editor.text)
        if self.stale:  # An error about the typed text applied to the previous prompt.
            self.note("")

    @property
    def typing(self) -> bool:
        return bool(self.editor.text)

    def paste(self, text: str) -> None:
        self.stale &= self.typing
        self.note(self.editor.paste(text if self.typing else text.lstrip()), "warning")

    def press(self, key: str) -> None:
        just_said = self._just_said
        self._just_said = False
        if key == "enter" and just_said and not self.typing and self.options():
            self.stack.warning = _("Your message is sent. The next Enter is for the game.")
            self.ignore_enter()
            return
        self.note("")
        self.context.unread = ""
        self.context.unread_warnings = []
        if key == "c-z":
            self.run_command("undo")
        elif self.typing:
            self._edit(key)
        elif (command := KEYS.get(key)) and (command in self.handlers() or command == "hint"):
            self.run_command(command)
        elif key in (*ARROWS, "home", "end", "enter", "escape"):
            super().press(key)
        elif not key.isspace():
            self.stale = False
            self.editor.press(key)

    def _edit(self, key: str) -> None:
        if key == "enter":
            self._enter(self.editor.text)
        elif key == "tab":
            self.editor.complete(self.next_words, then=" ")
        elif key == "escape":
            self.editor.clear()
        else:
            self.editor.press(key)
        # If the line is now empty, a quick Enter must not play the move under the cursor.
        self.ignore_enter()

    def _enter(self, line: str) -> None:
        """Submit the typed line.

        A refused line stays, selected, so the player can correct it or type over it.
        """
        try:
            self.submit(line)
        except BadInput as error:
            self._refuse(line, error)
        else:
            self.editor.clear()
        self.editor.select()
        self.ignore_enter()

    def _refuse(self, line: str, error: BadInput) -> None:
        reason = tr(error.text)
        if isinstance(error, NotUnderstood):
            reason = _('"{text}" is no move or command here.', text=excerpt(line.strip(), 24))
        self.note("\n".join(filter(None, [reason, self.game.how_to_send(line)])), "warning")

    def run_command(self, command: str) -> None:
        """Run a command given by a key, a button or the menu, or show why it cannot be used now."""
        try:
            self._obey(Order(command))
        except BadInput as error:
            self.note(tr(error.text))

    def _obey(self, order: Order) -> None:
        self.game.check(order.command, self.handlers())
        if not (caution := self.game.caution(order.command)):
            self._carry_out(order)
            return
        cost = Sentence(tr(caution.cost))
        YesOrNo(self.stack, tr(caution.title), [cost], tr(caution.question), default=False).open(
            lambda yes: self._carry_out(order) if yes and order.command in self.actions() else None
        )

    def _carry_out(self, order: Order) -> None:
        handlers = self.handlers()
        self._just_said = order.command == "say"
        if order.command == "undo" and self.game.can_retry:
            self.stack.start(self.game.retry)
        elif order.command in handlers:
            handlers[order.command]()
        elif remark := self.game.do(order.command, order.words):
            self.note(remark)

    def next_words(self, line: str) -> list[str]:
        if read_command(line)[0] == "say" and " " in line:
            return []
        return completions(line, (*self.spellings(), *spellings(self.actions())))

    def back(self) -> None:
        if self._showing_piles:
            self._toggle_piles()
            return
        confirm = self.context.preferences.confirm
        details = {
            "confirm": _("on; turn it off to play with fewer keys")
            if confirm
            else _("off; your last pick plays the move")
        }
        if self.game.can_retry:
            details["undo"] = _("give up, and practise from before your move")
        # The usual notes (the game is saved, a hinted win does not count) are false in an exercise.
        if self.game.is_exercise:
            details |= {"quit": "", "hint": ""}
        choices = [
            Choice(name, tr(command.label), details.get(name, tr(command.detail) if command.detail else ""))
            for name in self.actions()
            if (command := COMMANDS[name]).label
        ]
        MenuPage(self.stack, _("Menu"), [Choice("", _("Back to the table")), *choices]).open(
            self._take_from_menu
        )

    def _take_from_menu(self, command: str) -> None:
        """Run a command chosen in the menu.

        For chat or a friend's code, first let the player type the text.
        """
        if command == "say":
            self.editor.set(f"{spelt('say')} ")
        elif command == "code" and self.context.waiting:
            ask_for_code(self.context)
        elif command:
            self.run_command(command)

    def _toggle_piles(self) -> None:
        self._showing_piles = not self._showing_piles

    def _open_log(self) -> None:
        def lines(room: int) -> list[Span]:
            context = self.context
            return sentence_lines(
                self.session_view.perspective, [*context.log, Sentence(""), *context.chat()], room
            )

        TextPage(self.stack, _("Log"), lines, at_end=True).open()

    def draw_common(self, canvas: Canvas, position: Position | None) -> Panels:
        """Draw the top bar, the side panel and the typing line.

        Return the panels, for the caller to fill the rest.
        """
        panels = Panels(canvas, self.session_view.perspective)
        self.draw_top(canvas)
        if position and self._showing_piles:
            panels.piles(position)
        else:
            self.draw_side(panels.players(position) if position else panels.side)
        self._draw_line(panels.line)
        return panels

    def draw_side(self, canvas: Canvas) -> None:
        """Draw the game's log, and under it the latest chat messages."""
        context = self.context
        perspective = self.session_view.perspective
        said = context.chat(canvas.height)
        chat = log_rows(canvas.area(0, 0, height=chat_rows(canvas)), perspective, said, len(said))
        top = canvas.height - len(chat)
        draw_log(canvas.area(0, 0, height=top - bool(chat)), perspective, context.log, context.fresh)
        if chat:
            canvas.rule(top - 1, _("Chat"))
        for y, row in enumerate(chat, top):
            canvas.spans(0, y, row)

    def draw_top(self, canvas: Canvas) -> None:
        session_view = self.session_view
        parts = []
        # The result page shows the score of games elsewhere.
        game = None if session_view.ended else session_view.began
        if game and (game.score.won or game.score.lost or game.score.drawn):
            parts.append(_("games {won}-{lost}", won=game.score.won, lost=game.score.lost))
        ways = {"direct": _("direct link"), "relay": _("via a relay"), "proxy": _("via your proxy")}
        states = {
            "online": ways.get(session_view.via or "", _("online")),
            "away": _("away"),
            "quiet": _("silent"),
            "offline": _("reconnecting"),
            "left": _("gone"),
        }
        name = session_view.perspective.names[session_view.perspective.far]
        status = _("{name}: {state}", name=name, state=states[session_view.link])
        if self.session_view.against_computer:
            shown = "", name
        else:
            shown = ("", f"● {status}") if session_view.link == "online" else ("alarm", f"! {status}")
        draw_bar(canvas, "   ".join(parts), shown)

    def _draw_line(self, canvas: Canvas) -> None:
        # While refused text remains, the arrows move within it, so show how to clear it.
        if self.typing and self.remark[1]:
            draw_keys(canvas, 0, [("escape", _("Esc"), _("clear"))])
            canvas = canvas.area(0, 0, canvas.width - 16)
        elif self.game.is_chat(self.editor.text, self.handlers()):
            perspective = self.session_view.perspective
            does = _("sends it to {name}", name=perspective.names[perspective.far])
            draw_keys(canvas, 0, [enter_key(does)])
            self.editor.draw(canvas.area(0, 0, canvas.width - width(_("Enter") + does) - 3))
            return
        end = self.editor.draw(canvas, self.next_words)
        if self.typing:
            return
        canvas.put(end, 0, self.placeholder(), "dim")
        draw_keys(canvas, 0, self.keys())

    def placeholder(self) -> str:
        if self.session_view.against_computer:
            return _("type a move") if self.session_view.playing else ""
        return _("type a move, or a message") if self.session_view.playing else _("type a message")

    def keys(self) -> list[tuple[str, str, str]]:
        keys = [("tab", _("Tab"), _("piles")), ("?", "?", _("rules")), ("escape", _("Esc"), _("menu"))]
        now = [("c-z", "Ctrl-Z", _("undo")), ("*", "*", _("hint"))]
        # Against the computer, undo resigns the game, so Ctrl-Z is left out of the keys shown.
        shown = set(self.actions()) - ({"undo"} if self.game.can_retry else set())
        return [key for key in now if KEYS[key[0]] in shown] + keys
