"""What the pages during a game and after it share: the panels, the typed line, chat and the menu."""

from collections.abc import Callable, Iterable

from p2p_chicago.app.join import code_in
from p2p_chicago.errors import BadInput
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.language.typed_moves import read_targets
from p2p_chicago.rules import Position, UnreadableMove
from p2p_chicago.session.events import Resign
from p2p_chicago.text import Text, excerpt
from p2p_chicago.ui.commands import COMMANDS, KEYS, Situation, applicable, meant, spellings, tell_not_now
from p2p_chicago.ui.frontend import Choice
from p2p_chicago.ui.screen.context import ScreenContext
from p2p_chicago.ui.screen.draw.panels import Panels, draw_log, log_rows, sentence_lines
from p2p_chicago.ui.screen.pages.help import how_to_play
from p2p_chicago.ui.screen.pages.waiting import InvitePage, ask_for_code
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Span
from p2p_chicago.ui.screen.toolkit.dialogs import MenuPage, TextPage, YesOrNo, draw_bar
from p2p_chicago.ui.screen.toolkit.page import ARROWS, Page, draw_keys
from p2p_chicago.ui.session_view import Sentence
from p2p_chicago.ui.typed_line import MaybeChat, chat, completions, read_command, spelt
from p2p_chicago.ui.wording.moves import money

Handler = Callable[[], None]


def _is_wordy(line: str) -> bool:
    """Whether a line that starts like a move goes on like a sentence: "allow me a second"."""
    words = line.split()
    return len(words) > 1 and not read_targets(words[-1]) and not any(map(str.isdigit, line))


class BoardPage(Page):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context.stack)
        self.context, self.session_view, self.editor = context, context.session_view, context.editor
        #: An answer to the last key, shown until the next.
        self.remark: Span = ("", "")
        #: Whether the line was begun before the question now asked.
        self.stale = False
        self._showing_piles = False
        #: The refused line that one more Enter would send as chat.
        self._offered_as_chat = ""

    def situation(self) -> Situation:
        return Situation(session=self.session_view)

    def actions(self) -> list[str]:
        """The commands that can be given now."""
        return applicable(self.handlers(), self.situation())

    def handlers(self) -> dict[str, Handler]:
        """How this page carries out each command. The table of commands says when."""
        return {
            "say": lambda: self.editor.set(f"{spelt('say')} "),
            "help": lambda: how_to_play(self.stack).open(),
            "rules": lambda: how_to_play(self.stack).open(),
            "piles": self._toggle_piles,
            "log": self._open_log,
            "bell": lambda: self.note(self.context.preferences.toggle_bell()),
            "invite": lambda: self.stack.open(InvitePage(self.context)),
            "code": lambda: ask_for_code(self.context),
            "puzzles": self.context.open_puzzles,
            "resign": self._ask_to_resign,
            "quit": self.context.intents.leave,
        }

    def spellings(self) -> Iterable[str]:
        """The moves that can be typed now, in the reader's language."""
        return ()

    def submit(self, line: str) -> None:
        """Take a line that is none of the `actions`, or raise `BadInput`."""
        raise NotImplementedError

    def note(self, text: str, style: str = "") -> None:
        self.remark, self._offered_as_chat = (style, text), ""

    def appear(self) -> None:
        self.ignore_enter()
        self.stale = bool(self.editor.text)
        if self.stale:  # what was said of the line held for the last question
            self.note("")

    @property
    def typing(self) -> bool:
        return bool(self.editor.text)

    def paste(self, text: str) -> None:
        self.stale &= self.typing
        self.note(self.editor.paste(text if self.typing else text.lstrip()), "warning")

    def press(self, key: str) -> None:
        if key == "enter" and (line := self._offered_as_chat):
            if self.accepts_enter():
                self.note("")
                self._enter(f"say {line}")
            return
        self.note("")
        self.context.unread, self.context.unread_warnings = "", []
        if key == "c-z" and "undo" in self.actions():
            self.run_command("undo")
        elif key == "c-z":
            if not self.session_view.against_computer:
                self.note(_("Ctrl-Z would freeze the connection. Ctrl-C leaves, and the game is saved."))
        elif self.typing:
            self._edit(key)
        elif (command := KEYS.get(key)) and (command in self.handlers() or command == "hint"):
            self.run_command(command)
        elif key in (*ARROWS, "enter", "escape"):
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
        self.ignore_enter()  # if the line has gone, an Enter meant for it must not answer the question

    def _enter(self, line: str) -> None:
        """A line that is refused stays, to be mended or typed over."""
        command, rest = read_command(line)
        command = command and meant(command, self.situation())
        try:
            if command == "say" and command in self.actions():
                self.context.intents.make(chat(rest))
            elif command and command in (*self.actions(), "hint"):
                self.run_command(command)
            elif command not in (None, "yes", "no") and not rest:
                raise BadInput(Text("That cannot be done now. Type help for the commands."))
            elif self.context.waiting and (code := code_in(line)):
                self.context.take_code(code)
            else:
                self.submit(line)
        except MaybeChat:
            self._offer_as_chat(
                line, _('"{text}" is no move or command here.', text=excerpt(line.strip(), 24))
            )
        except BadInput as error:
            if isinstance(error, UnreadableMove) and _is_wordy(line):
                self._offer_as_chat(line, tr(error.text))
            else:
                self.note(tr(error.text), "warning")
        else:
            self.editor.clear()
        self.editor.select()
        self.ignore_enter()

    def _offer_as_chat(self, line: str, reason: str) -> None:
        if "say" not in self.actions():
            self.note(reason, "warning")
            return
        self.note(f"{reason}\n" + _("Enter sends it as chat; Esc clears it."), "warning")
        self._offered_as_chat = line

    def run_command(self, command: str) -> None:
        if command in self.actions():
            self.handlers()[command]()
        else:
            self.note(tell_not_now(command, self.situation()))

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
        if self.situation().exercise:  # which is neither saved nor counted
            details |= {"quit": "", "hint": ""}
        choices = [
            Choice(name, tr(command.label), details.get(name, tr(command.detail) if command.detail else ""))
            for name in self.actions()
            if (command := COMMANDS[name]).label
        ]
        MenuPage(self.stack, _("Menu"), [Choice("", _("Back to the table")), *choices]).open(
            lambda command: self.run_command(command) if command else None
        )

    def _ask_to_resign(self) -> None:
        warning = Sentence(_("Resigning loses this game for good. To finish it later, leave instead."))
        YesOrNo(self.stack, _("Resign"), [warning], _("Resign this game?"), default=False).open(
            lambda yes: self.context.intents.make(Resign()) if yes else None
        )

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
        """Draw what does not depend on the question, and return the panels for the rest."""
        panels = Panels(canvas, self.session_view.perspective)
        self.draw_top(canvas, position)
        if position and self._showing_piles:
            panels.piles(position)
        else:
            self.draw_side(panels.players(position) if position else panels.side)
        self._draw_line(panels.line)
        return panels

    def draw_side(self, canvas: Canvas) -> None:
        """The log, and under it the end of the chat."""
        context, perspective = self.context, self.session_view.perspective
        said = context.chat(canvas.height)
        chat = log_rows(canvas.area(0, 0, height=canvas.height // 4), perspective, said, len(said))
        top = canvas.height - len(chat)
        draw_log(canvas.area(0, 0, height=top - bool(chat)), perspective, context.log, context.fresh)
        if chat:
            canvas.rule(top - 1, _("Chat"))
        for y, row in enumerate(chat, top):
            canvas.spans(0, y, row)

    def draw_top(self, canvas: Canvas, position: Position | None) -> None:
        session_view, parts = self.session_view, []
        if position and position.rackets and self.session_view.playing:
            parts.append(_("{money} at stake", money=money(sum(position.rackets.values()))))
        game = None if session_view.ended else session_view.began  # the end has its own line for the score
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
        if self.typing and self.remark[1]:  # the arrows are the line's until it is cleared
            draw_keys(canvas, 0, [("escape", _("Esc"), _("clear"))])
            canvas = canvas.area(0, 0, canvas.width - 16)
        end = self.editor.draw(canvas, self.next_words)
        if self.typing:
            return
        canvas.put(end, 0, self.placeholder(), "dim")
        draw_keys(canvas, 0, self.keys())

    def placeholder(self) -> str:
        if self.session_view.against_computer:
            return _("type a move") if self.session_view.playing else ""
        return _("type a move, or: say hello") if self.session_view.playing else _("to chat: say hello")

    def keys(self) -> list[tuple[str, str, str]]:
        keys = [("tab", _("Tab"), _("piles")), ("?", "?", _("rules")), ("escape", _("Esc"), _("menu"))]
        now = [("c-z", "Ctrl-Z", _("undo")), ("*", "*", _("hint"))]
        return [key for key in now if KEYS[key[0]] in self.actions()] + keys
