"""The plain kinds of page: a list to choose from, a line to fill in, a text to read."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from p2p_chicago.errors import ChicagoError
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.ui.frontend import AnswerCheck, Choice, Complete
from p2p_chicago.ui.game.session_runner import Future
from p2p_chicago.ui.game.session_view import Sentence
from p2p_chicago.ui.game.typed_line import read_command
from p2p_chicago.ui.screen.draw.skyline import HEIGHT, draw_title
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Span
from p2p_chicago.ui.screen.toolkit.line_editor import LineEditor
from p2p_chicago.ui.screen.toolkit.page import Page, draw_keys
from p2p_chicago.ui.screen.toolkit.page_stack import PageStack
from p2p_chicago.ui.terminal.measure import shorten, width, wrap
from p2p_chicago.ui.wording.rules_guide import Passage, lay_out

T = TypeVar("T")
_TEXT_WIDTH = 76
_LIST_STEPS = {"up": -1, "left": -1, "wheel-up": -1, "down": 1, "right": 1, "wheel-down": 1}


def row_after(key: str, at: int, rows: int) -> int | None:
    """The row to which `key` moves a list's cursor from row `at`, or None if `key` is not a movement key.

    Rows are counted by index and not by place on screen, since some may be scrolled out of view.
    """
    if key in _LIST_STEPS:
        return (at + _LIST_STEPS[key]) % rows
    return {"home": 0, "end": rows - 1}.get(key)


def draw_bar(canvas: Canvas, title: str, status: Span = ("", "")) -> None:
    bar = canvas.area(0, 0, height=1)
    bar.fill("bar")
    bar.spans(1, 0, [("brand", "CHICAGO"), ("", f"   {title}")])
    if status[1]:
        bar.right(0, f" {status[1]} ", status[0])


def draw_sentences(canvas: Canvas, y: int, sentences: Sequence[Sentence]) -> int:
    for sentence in sentences:
        style = (
            "warning" if sentence.tone == "warning" else "strong" if sentence.text.startswith("  ") else ""
        )
        for line in sentence.text.split("\n"):
            y = canvas.paragraph(y, line, style)
    return y


class Dialog(Page, Generic[T]):
    """A page that returns an answer, or None if the player backs out.

    With an empty `title`, the page is headed by the CHICAGO skyline and not by the top bar.
    """

    def __init__(self, stack: PageStack, title: str) -> None:
        super().__init__(stack)
        self.title = title
        self.answer: Callable[[T | None], None] = lambda _: None

    async def ask(self) -> T | None:
        answer = Future[T | None]()
        self.answer = answer.give
        with self.stack.showing(self):
            return await answer.wait()

    def open(self, then: Callable[[T], object] | None = None) -> None:
        """Show the page and return at once. `then` is later called with the answer, unless that is None."""

        def answer(value: T | None) -> None:
            self.stack.close(self)
            if then and value is not None:
                then(value)

        self.answer = answer
        self.stack.open(self)

    def back(self) -> None:
        self.answer(None)

    def frame(self, canvas: Canvas, *keys: tuple[str, str, str], rows: int = 0) -> Canvas:
        """Draw the heading and the bottom row of key hints, and return the area between them."""
        top = 2
        if not self.title:
            draw_title(canvas)
            top = HEIGHT + 1 + (canvas.height - 24) // 4
            if top + rows == canvas.height:  # The list is one row too tall, so drop the blank row above it.
                top -= 1
        else:
            draw_bar(canvas, self.title, ("call", self.stack.cue))
        column = canvas.column(_TEXT_WIDTH)
        draw_keys(column, canvas.height - 1, keys)
        return column.area(0, top, height=canvas.height - top - 1)

    def escape_key(self) -> tuple[str, str, str]:
        return "escape", _("Esc"), _("back") if self.title else _("leave")


def enter_key(does: str) -> tuple[str, str, str]:
    return "enter", _("Enter"), does


class MenuPage(Dialog[T]):
    def __init__(
        self,
        stack: PageStack,
        title: str,
        choices: Sequence[Choice[T]],
        text: Sequence[Sentence] = (),
        at: int = 0,
    ) -> None:
        super().__init__(stack, title)
        self._choices = choices
        self._text = text
        self._first = 0
        self.cursor = at

    def options(self) -> Sequence[Hashable]:
        return range(len(self._choices))

    def pick(self, option: Hashable) -> None:
        assert isinstance(option, int)
        self.answer(self._choices[option].value)

    @property
    def at(self) -> int:
        return self.cursor if isinstance(self.cursor, int) else 0

    def press(self, key: str) -> None:
        if (row := row_after(key, self.at, len(self._choices))) is not None:
            self.accept_enter()
            self.cursor = row
        else:
            super().press(key)

    def draw(self, canvas: Canvas) -> None:
        self._draw_choices(canvas)

    def _draw_choices(self, canvas: Canvas) -> Canvas:
        """Draw the choices, and return the room that is left under them."""
        keys = ("down", "↑↓", _("move")), enter_key(_("choose")), self.escape_key()
        body = self.frame(canvas, *keys, rows=len(self._choices))
        top = draw_sentences(body, 0, self._text) + bool(self._text)
        rows = body.area(0, min(top, body.height - min(len(self._choices), 3)))
        self._first = min(max(self._first, self.at - rows.height + 1), self.at)
        room = min(max(width(choice.label) for choice in self._choices), rows.width - 4)
        for y, choice in enumerate(self._choices[self._first : self._first + rows.height]):
            label = shorten(choice.label, room)
            index = self._first + y
            end = self.button(rows, 0, y, index, f" {label}{' ' * (room - width(label))} ", "")
            if choice.detail:
                rows.put(
                    end,
                    y,
                    shorten(choice.detail, max(2, rows.width - end)),
                    "" if index == self.at else "dim",
                )
            rows.hit_box(index, 0, y, rows.width)
        return rows.area(0, len(self._choices) + 1)


class YesOrNo(MenuPage[bool]):
    def __init__(
        self, stack: PageStack, title: str, text: Sequence[Sentence], question: str, *, default: bool
    ) -> None:
        choices = [Choice(True, _("Yes")), Choice(False, _("No"))]
        super().__init__(stack, title, choices, [*text, Sentence(""), Sentence(question)], at=not default)
        #: Returns the chat messages to show under the question.
        self.chat: Callable[[], Sequence[Sentence]] = list
        self._letters = ""

    def appear(self) -> None:
        self.ignore_enter()

    def back(self) -> None:
        if self.accepts_enter():
            super().back()

    def press(self, key: str) -> None:
        self._letters = self._letters + key if len(key) == 1 else ""
        # A "y" or "n" in the middle of typed text is not an answer.
        word = read_command(key)[0] if self._letters == key else None
        if word not in ("yes", "no"):
            super().press(key)
        elif self.accepts_enter():
            self.answer(word == "yes")

    def draw(self, canvas: Canvas) -> None:
        rest = self._draw_choices(canvas)
        lines = [line for sentence in self.chat() for line in wrap(sentence.text, rest.width)]
        for y, line in enumerate(lines[max(0, len(lines) - rest.height) :]):
            rest.put(0, y, line, "far")


class PromptPage(Dialog[str]):
    def __init__(
        self,
        stack: PageStack,
        title: str,
        text: str,
        check: AnswerCheck,
        editor: LineEditor,
        complete: Complete | None,
    ) -> None:
        super().__init__(stack, title)
        self._text = text
        self._check = check
        self._editor = editor
        self._complete = complete
        self._error = ""

    def paste(self, text: str) -> None:
        self._error = self._editor.paste(text)

    def vanish(self) -> None:
        self._editor.clear()

    def press(self, key: str) -> None:
        self._error = ""
        if key == "enter":
            try:
                self._check(self._editor.text.strip())
            except ChicagoError as error:
                self._error = tr(error.text)
                self._editor.select()
            else:
                self.answer(self._editor.text.strip())
        elif key == "tab" and self._complete:
            self._editor.complete(self._complete)
        elif not self._editor.press(key):
            super().press(key)

    def draw(self, canvas: Canvas) -> None:
        body = self.frame(canvas, enter_key(_("confirm")), self.escape_key())
        y = draw_sentences(body, 0, [Sentence(self._text)]) + 1
        self._editor.draw(body.area(0, y, height=3).box("rule"), self._complete)
        draw_sentences(body, y + 4, [Sentence(self._error, "warning")])


class TextPage(Dialog[None]):
    """A page of scrolling text. `lines(width)` returns the wrapped text, and is called at each repaint."""

    def __init__(
        self, stack: PageStack, title: str, lines: Callable[[int], list[Span]], *, at_end: bool = False
    ) -> None:
        super().__init__(stack, title)
        self._lines = lines
        self._rows = 1
        self._first = 10**9 if at_end else 0

    @classmethod
    def of(cls, stack: PageStack, title: str, passages: list[Passage]) -> "TextPage":
        styles = {"heading": "gold strong", "text": "", "figure": "strong"}
        return cls(
            stack, title, lambda room: [(styles[kind], line) for kind, line in lay_out(passages, room)]
        )

    def press(self, key: str) -> None:
        page = self._rows - 1
        steps = {
            "up": -1,
            "down": 1,
            "wheel-up": -3,
            "wheel-down": 3,
            "pageup": -page,
            "pagedown": page,
            " ": page,
        }
        self._first += {**steps, "home": -(10**9), "end": 10**9}.get(key, 0)
        if key in ("escape", "enter", "q", "?"):
            self.back()

    def draw(self, canvas: Canvas) -> None:
        body = self.frame(canvas, *self.keys(), self.escape_key())
        lines = self._lines(body.width)
        self._rows = body.height
        self._first = max(0, min(self._first, len(lines) - body.height))
        for y, (style, line) in enumerate(lines[self._first : self._first + body.height]):
            self.draw_row(body.area(0, y, height=1), line, style)
        if self._first + body.height < len(lines):
            canvas.put(body.left, canvas.height - 1, _("↓ more below"), "gold")

    def keys(self) -> list[tuple[str, str, str]]:
        return [("pagedown", "↑↓", _("scroll"))]

    def draw_row(self, canvas: Canvas, line: str, style: str) -> None:
        canvas.put(0, 0, line, style)


class MessagePage(Dialog[None]):
    """A message that stays until a key is pressed."""

    def __init__(self, stack: PageStack, title: str, text: Sequence[Sentence]) -> None:
        super().__init__(stack, title)
        self._text = text

    def appear(self) -> None:
        self.ignore_enter()

    def press(self, key: str) -> None:
        if self.accepts_enter():
            self.back()

    def draw(self, canvas: Canvas) -> None:
        draw_sentences(self.frame(canvas, enter_key(_("continue"))), 0, self._text)


class BusyPage(Page):
    def __init__(self, stack: PageStack, text: str) -> None:
        super().__init__(stack)
        self._text = text

    def draw(self, canvas: Canvas) -> None:
        draw_bar(canvas, "")
        canvas.centre(canvas.height // 2, self._text)
