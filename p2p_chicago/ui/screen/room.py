"""What the table keeps during a game and after it: the panels, the typed line, chat and the menu."""

from collections.abc import Callable, Iterable

from p2p_chicago.errors import BadInput
from p2p_chicago.rules import Position
from p2p_chicago.ui.commands import chat, completions, read_command, spelt
from p2p_chicago.ui.front import Choice
from p2p_chicago.ui.i18n import _, tr
from p2p_chicago.ui.measure import shorten
from p2p_chicago.ui.screen.canvas import Canvas, Span
from p2p_chicago.ui.screen.help import how_to_play
from p2p_chicago.ui.screen.page import Page, draw_keys
from p2p_chicago.ui.screen.pages import Menu, Reader, draw_bar
from p2p_chicago.ui.screen.scene import Scene, draw_log, sentence_lines
from p2p_chicago.ui.screen.seat import Seat
from p2p_chicago.ui.story import Sentence
from p2p_chicago.ui.words import money

Action = Callable[[], None]


class Room(Page):
    def __init__(self, seat: Seat) -> None:
        super().__init__(seat.stage)
        self.seat, self.story, self.field = seat, seat.story, seat.field
        #: An answer to the last key, shown until the next.
        self.remark: Span = ("", "")
        #: Whether the line was begun before the question now asked.
        self.stale = False
        self._stock = False
        self._cycle: list[str] = []

    def actions(self) -> dict[str, Action]:
        """By the command that is typed for each."""
        return {
            "say": lambda: self.field.set(f"{spelt('say')} "),
            "help": lambda: how_to_play(self.stage).open(),
            "rules": lambda: how_to_play(self.stage).open(),
            "piles": self._toggle_stock,
            "log": self._open_log,
            "bell": lambda: self.note(self.seat.preferences.toggle_bell()),
            "quit": self.seat.requests.leave,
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
        self.deafen()
        self.stale = bool(self.field.text)

    @property
    def typing(self) -> bool:
        return bool(self.field.text)

    def paste(self, text: str) -> None:
        self.stale &= self.typing
        self.field.insert(next(iter(text.strip().splitlines()), ""))

    def press(self, key: str) -> None:
        self.remark, self.seat.unread = ("", ""), ""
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
            self.field.insert(key.strip())
        else:
            super().press(key)

    def _edit(self, key: str) -> None:
        if key == "enter":
            self._enter()
        elif key == "tab":
            self._complete()
        elif key == "escape":
            self.field.set("")
        else:
            self.field.press(key)

    def _enter(self) -> None:
        line = self.field.text
        command, rest = read_command(line)
        try:
            if command == "say":
                self.seat.requests.make(chat(rest))
                self.field.set("")
            else:
                self.field.set("")
                if command in (*self.actions(), "hint"):
                    self._run(command)
                else:
                    self.submit(line)
        except BadInput as error:
            self.note(tr(error.text), "warning")
        self.deafen()

    def _run(self, command: str) -> None:
        if action := self.actions().get(command):
            action()
        else:
            self.note(_("Hints are given on your turn, and only against the computer."))

    def next_words(self) -> list[str]:
        if not self.field.text:
            return []
        return completions(self.field.text, (*self.spellings(), *map(spelt, self.actions())))

    def _complete(self) -> None:
        """Finish the word, or go round the candidates."""
        head, space, _last = self.field.text.rpartition(" ")
        if words := self._cycle or self.next_words():
            self._cycle = [*words[1:], words[0]] if len(words) > 1 else []
            self.field.set(head + space + words[0] + " " * (len(words) == 1))

    def back(self) -> None:
        if self._stock:
            self._toggle_stock()
            return
        labels = {
            "say": (_("Chat"), _("or just type: say hello")),
            "hint": (_("Hint"), _("what the boss would play, and why")),
            "rules": (_("How to play"), _("the rules, the keys and the signs")),
            "piles": (_("Piles"), _("the hidden tiles, and the cards seen")),
            "log": (_("Log"), _("every move and message")),
            "bell": (_("Mute the bell") if self.seat.preferences.bell else _("Ring the bell"), ""),
            "resign": (_("Resign"), _("you are asked to confirm")),
            "quit": (_("Leave"), _("the game is saved, and can be resumed") if self.story.playing else ""),
        }
        choices = [Choice(command, *label) for command, label in labels.items() if command in self.actions()]
        Menu(self.stage, _("Menu"), [Choice("", _("Back to the table")), *choices]).open(
            lambda command: self._run(command) if command else None
        )

    def _toggle_stock(self) -> None:
        self._stock = not self._stock

    def _open_log(self) -> None:
        def lines(room: int) -> list[Span]:
            seat = self.seat
            return sentence_lines(self.story.cast, [*seat.log, Sentence(""), *seat.chat], room)

        Reader(self.stage, _("Log"), lines, at_end=True).open()

    def draw_room(self, canvas: Canvas, position: Position | None) -> Scene:
        """Draw what does not depend on the question, and return the scene for the rest."""
        scene = Scene(canvas, self.story.cast)
        self._draw_bar(canvas, position)
        if position and self._stock:
            scene.stock(position)
        else:
            self._draw_talk(scene.crews(position) if position else scene.side)
        self._draw_line(scene.line)
        return scene

    def _draw_talk(self, canvas: Canvas) -> None:
        """The log, and under it the end of the chat."""
        seat, cast = self.seat, self.story.cast
        chat = sentence_lines(cast, seat.chat[-8:], canvas.width)[-(canvas.height // 4) :]
        top = canvas.height - len(chat)
        draw_log(canvas.area(0, 0, height=top - bool(chat)), cast, seat.log, seat.fresh)
        if chat:
            canvas.rule(top - 1, _("Chat"))
        for y, (style, line) in enumerate(chat, top):
            canvas.put(0, y, line, style)

    def _draw_bar(self, canvas: Canvas, position: Position | None) -> None:
        story, parts = self.story, []
        if position and position.rackets and story.playing:
            parts.append(_("{money} at stake", money=money(sum(position.rackets.values()))))
        game = story.ended or story.began
        if game and (game.score.won or game.score.lost or game.score.drawn):
            parts.append(_("games {won}-{lost}", won=game.score.won, lost=game.score.lost))
        states = {
            "online": _("online"),
            "quiet": _("silent"),
            "offline": _("reconnecting"),
            "left": _("gone"),
        }
        well, name = story.link == "online", story.cast.names[story.cast.far]
        status = _("{name}: {state}", name=name, state=states[story.link])
        draw_bar(canvas, "   ".join(parts), ("", f"● {status}") if well else ("alarm", f"! {status}"))

    def _draw_line(self, canvas: Canvas) -> None:
        end = self.field.draw(canvas)
        if self.field.text:
            words = [] if read_command(self.field.text)[0] == "say" else self._cycle or self.next_words()
            if words and end + 12 < canvas.width:
                offer = shorten(" ".join(words), canvas.width - end - 9)
                canvas.spans(end + 3, 0, [("strong", _("Tab")), ("dim", f" {offer}")])
            return
        canvas.put(
            end, 0, _("type a move, or: say hello") if self.story.playing else _("to chat: say hello"), "dim"
        )
        keys = [("tab", _("Tab"), _("piles")), ("?", "?", _("rules")), ("escape", _("Esc"), _("menu"))]
        draw_keys(canvas, 0, [("*", "*", _("hint"))] * ("hint" in self.actions()) + keys)
