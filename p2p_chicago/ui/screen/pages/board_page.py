"""What the table keeps during a game and after it: the panels, the typed line, chat and the menu."""

from collections.abc import Callable, Iterable

from p2p_chicago.errors import BadInput
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.rules import Position
from p2p_chicago.ui.commands import chat, completions, read_command, spelt
from p2p_chicago.ui.frontend import Choice
from p2p_chicago.ui.measure import shorten
from p2p_chicago.ui.screen.context import ScreenContext
from p2p_chicago.ui.screen.draw.panels import Panels, draw_log, sentence_lines
from p2p_chicago.ui.screen.pages.help import how_to_play
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Span
from p2p_chicago.ui.screen.toolkit.dialogs import Menu, Reader, draw_bar
from p2p_chicago.ui.screen.toolkit.page import Page, draw_keys
from p2p_chicago.ui.session_view import Sentence
from p2p_chicago.ui.wording.moves import money

Handler = Callable[[], None]


class BoardPage(Page):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context.stack)
        self.context, self.session_view, self.editor = context, context.session_view, context.editor
        #: An answer to the last key, shown until the next.
        self.remark: Span = ("", "")
        #: Whether the line was begun before the question now asked.
        self.stale = False
        self._showing_piles = False
        self._cycle: list[str] = []

    def actions(self) -> dict[str, Handler]:
        """By the command that is typed for each."""
        return {
            "say": lambda: self.editor.set(f"{spelt('say')} "),
            "help": lambda: how_to_play(self.stack).open(),
            "rules": lambda: how_to_play(self.stack).open(),
            "piles": self._toggle_piles,
            "log": self._open_log,
            "bell": lambda: self.note(self.context.preferences.toggle_bell()),
            "quit": self.context.intents.leave,
        }

    def spellings(self) -> Iterable[str]:
        """The moves that can be typed now, in the reader's language."""
        return ()

    def submit(self, line: str) -> None:
        """Take a line that is no command, or raise `BadInput`."""
        raise NotImplementedError

    def note(self, text: str, style: str = "") -> None:
        self.remark = (style, text)

    def appear(self) -> None:
        self.ignore_enter()
        self.stale = bool(self.editor.text)

    @property
    def typing(self) -> bool:
        return bool(self.editor.text)

    def paste(self, text: str) -> None:
        self.stale &= self.typing
        self.editor.insert(next(iter(text.strip().splitlines()), ""))

    def press(self, key: str) -> None:
        self.remark, self.context.unread = ("", ""), ""
        if key != "tab":
            self._cycle = []
        if key == "c-z":
            self.note(_("Ctrl-Z would freeze the connection. Ctrl-C leaves, and the game is saved."))
        elif self.typing:
            self._edit(key)
        elif command := {"?": "help", "tab": "piles", "pageup": "log", "wheel-up": "log", "*": "hint"}.get(
            key
        ):
            self._run(command)
        elif len(key) == 1:
            self.stale = False
            self.editor.insert(key.strip())
        else:
            super().press(key)

    def _edit(self, key: str) -> None:
        if key == "enter":
            self._enter()
        elif key == "tab":
            self._complete()
        elif key == "escape":
            self.editor.set("")
        else:
            self.editor.press(key)

    def _enter(self) -> None:
        line = self.editor.text
        command, rest = read_command(line)
        try:
            if command == "say":
                self.context.intents.make(chat(rest))
                self.editor.set("")
            else:
                self.editor.set("")
                if command in (*self.actions(), "hint"):
                    self._run(command)
                else:
                    self.submit(line)
        except BadInput as error:
            self.note(tr(error.text), "warning")
        self.ignore_enter()

    def _run(self, command: str) -> None:
        if action := self.actions().get(command):
            action()
        else:
            self.note(_("Hints are given on your turn, and only against the computer."))

    def next_words(self) -> list[str]:
        if not self.editor.text:
            return []
        return completions(self.editor.text, (*self.spellings(), *map(spelt, self.actions())))

    def _complete(self) -> None:
        """Finish the word, or go round the candidates."""
        head, space, _last = self.editor.text.rpartition(" ")
        if words := self._cycle or self.next_words():
            self._cycle = [*words[1:], words[0]] if len(words) > 1 else []
            self.editor.set(head + space + words[0] + " " * (len(words) == 1))

    def back(self) -> None:
        if self._showing_piles:
            self._toggle_piles()
            return
        labels = {
            "say": (_("Chat"), _("or just type: say hello")),
            "hint": (_("Hint"), _("what the boss would play, and why")),
            "rules": (_("How to play"), _("the rules, the keys and the signs")),
            "piles": (_("Piles"), _("the hidden tiles, and the cards seen")),
            "log": (_("Log"), _("every move and message")),
            "bell": (_("Mute the bell") if self.context.preferences.bell else _("Ring the bell"), ""),
            "resign": (_("Resign"), _("you are asked to confirm")),
            "quit": (
                _("Leave"),
                _("the game is saved, and can be resumed") if self.session_view.playing else "",
            ),
        }
        choices = [Choice(command, *label) for command, label in labels.items() if command in self.actions()]
        Menu(self.stack, _("Menu"), [Choice("", _("Back to the table")), *choices]).open(
            lambda command: self._run(command) if command else None
        )

    def _toggle_piles(self) -> None:
        self._showing_piles = not self._showing_piles

    def _open_log(self) -> None:
        def lines(room: int) -> list[Span]:
            context = self.context
            return sentence_lines(
                self.session_view.perspective, [*context.log, Sentence(""), *context.chat], room
            )

        Reader(self.stack, _("Log"), lines, at_end=True).open()

    def draw_common(self, canvas: Canvas, position: Position | None) -> Panels:
        """Draw what does not depend on the question, and return the scene for the rest."""
        panels = Panels(canvas, self.session_view.perspective)
        self._draw_bar(canvas, position)
        if position and self._showing_piles:
            panels.piles(position)
        else:
            self._draw_talk(panels.crews(position) if position else panels.side)
        self._draw_line(panels.line)
        return panels

    def _draw_talk(self, canvas: Canvas) -> None:
        """The log, and under it the end of the chat."""
        context, perspective = self.context, self.session_view.perspective
        chat = sentence_lines(perspective, context.chat[-8:], canvas.width)[-(canvas.height // 4) :]
        top = canvas.height - len(chat)
        draw_log(canvas.area(0, 0, height=top - bool(chat)), perspective, context.log, context.fresh)
        if chat:
            canvas.rule(top - 1, _("Chat"))
        for y, (style, line) in enumerate(chat, top):
            canvas.put(0, y, line, style)

    def _draw_bar(self, canvas: Canvas, position: Position | None) -> None:
        session_view, parts = self.session_view, []
        if position and position.rackets and session_view.playing:
            parts.append(_("{money} at stake", money=money(sum(position.rackets.values()))))
        game = session_view.ended or session_view.began
        if game and (game.score.won or game.score.lost or game.score.drawn):
            parts.append(_("games {won}-{lost}", won=game.score.won, lost=game.score.lost))
        states = {
            "online": _("online"),
            "quiet": _("silent"),
            "offline": _("reconnecting"),
            "left": _("gone"),
        }
        well, name = (
            session_view.link == "online",
            session_view.perspective.names[session_view.perspective.far],
        )
        status = _("{name}: {state}", name=name, state=states[session_view.link])
        draw_bar(canvas, "   ".join(parts), ("", f"● {status}") if well else ("alarm", f"! {status}"))

    def _draw_line(self, canvas: Canvas) -> None:
        end = self.editor.draw(canvas)
        if self.editor.text:
            words = [] if read_command(self.editor.text)[0] == "say" else self._cycle or self.next_words()
            if words and end + 12 < canvas.width:
                offer = shorten(" ".join(words), canvas.width - end - 9)
                canvas.spans(end + 3, 0, [("strong", _("Tab")), ("dim", f" {offer}")])
            return
        canvas.put(
            end,
            0,
            _("type a move, or: say hello") if self.session_view.playing else _("to chat: say hello"),
            "dim",
        )
        keys = [("tab", _("Tab"), _("piles")), ("?", "?", _("rules")), ("escape", _("Esc"), _("menu"))]
        draw_keys(canvas, 0, [("*", "*", _("hint"))] * ("hint" in self.actions()) + keys)
