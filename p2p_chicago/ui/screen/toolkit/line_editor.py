"""One line of typing: prompt_toolkit's `Buffer` and key bindings, drawn on a canvas."""

from functools import cached_property

from prompt_toolkit.application import Application
from prompt_toolkit.application.current import set_app
from prompt_toolkit.buffer import Buffer, CompletionState
from prompt_toolkit.completion import Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import History
from prompt_toolkit.input import DummyInput
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import KEY_ALIASES, Keys
from prompt_toolkit.layout import BufferControl, Layout, Window
from prompt_toolkit.output import DummyOutput

from p2p_chicago.language.i18n import _
from p2p_chicago.text import JOINERS, printable
from p2p_chicago.ui.frontend import Complete
from p2p_chicago.ui.game.typed_line import on_one_line
from p2p_chicago.ui.screen.toolkit.canvas import Canvas
from p2p_chicago.ui.terminal.measure import shorten, width

#: The most characters that one paste may hold.
LONGEST_PASTE = 2000

# Keys for macros, repeat counts and selections are left out, as are those that would accept the line.
_EDITING_KEYS = {
    *("left", "right", "up", "down", "home", "end", "backspace", "delete", "c-left", "c-right", "c-delete"),
    *(f"c-{letter}" for letter in "abdefknptuwy_"),
    *(f"alt-{key}" for key in (*"bcdfluy", "backspace", "left", "right")),
}


class _LineBuffer(Buffer):
    def reset(self, document: Document | None = None, append_to_history: bool = False) -> None:
        """Load the history here. `Buffer` would do it in an asyncio task, which never runs for this one."""
        super().reset(document, append_to_history)
        earlier = self.history.get_strings()
        self._working_lines.extendleft(reversed(earlier))
        self.working_index = len(earlier)
        self.cursor_position = len(self.text)


class LineEditor:
    def __init__(self, text: str = "", history: History | None = None) -> None:
        self._buffer = _LineBuffer(history=history, document=Document(printable(text)), multiline=False)
        self._selected = bool(text)

    @property
    def text(self) -> str:
        return self._buffer.text

    def set(self, text: str) -> None:
        self._buffer.document = Document(text)
        self._selected = False

    def select(self) -> None:
        """Typing afresh now replaces the line. A space, or a key that edits, keeps it to be mended."""
        self._selected = bool(self.text)

    def clear(self) -> None:
        """Empty the line, and keep it in the history."""
        self._buffer.reset(append_to_history=True)
        self._selected = False

    def _before_typing(self, text: str) -> None:
        if self._selected and text[:1].strip():
            self.clear()
        self._selected = False

    def paste(self, text: str) -> str:
        """Insert `text`, with its lines joined by spaces. Return what to say if it is refused."""
        if len(text) > LONGEST_PASTE:
            return _("That is too long to paste here: {most} characters at most.", most=LONGEST_PASTE)
        self._before_typing(text)
        self._buffer.insert_text(on_one_line(text))
        return ""

    def press(self, key: str) -> bool:
        """Return whether the key was one for editing."""
        if len(key) == 1:
            # A joiner is let in, since `printable` can judge it only with the whole line.
            presses = [KeyPress(key if key in JOINERS else printable(key))]
        elif key in _EDITING_KEYS:
            name = key.removeprefix("alt-")
            presses = [KeyPress(Keys.Escape)] * (name != key)
            presses.append(KeyPress(name if len(name) == 1 else Keys(KEY_ALIASES.get(name, name))))
        else:
            return False
        self._before_typing(key if len(key) == 1 else "")
        with set_app(self._application):
            self._application.key_processor.feed_multiple(presses)
            self._application.key_processor.process_keys()
        return True

    @cached_property
    def _application(self) -> Application[None]:
        """An application that is never run. The key bindings need one, whose focused buffer they act on."""
        application = Application[None](
            Layout(Window(BufferControl(self._buffer))), input=DummyInput(), output=DummyOutput()
        )
        application.timeoutlen = None  # type: ignore[assignment]  # or it would start a timer
        return application

    @property
    def _last_word(self) -> str:
        return self._buffer.document.text_before_cursor.rpartition(" ")[2]

    def _candidates(self, complete: Complete) -> list[str]:
        """The words that Tab offers in turn."""
        if state := self._buffer.complete_state:
            return [completion.text for completion in state.completions]
        return complete(self._buffer.document.text_before_cursor)

    def complete(self, complete: Complete, *, then: str = "") -> None:
        """Insert the next candidate. If there is only one, `then` is inserted after it."""
        buffer = self._buffer
        words = self._candidates(complete)
        start = -len(self._last_word)
        self._selected = False
        if len(words) == 1:
            buffer.apply_completion(Completion(words[0] + then, start))
        elif words:
            completions = [Completion(word, start) for word in words]
            buffer.complete_state = buffer.complete_state or CompletionState(buffer.document, completions)
            buffer.complete_next()

    def draw(self, canvas: Canvas, complete: Complete | None = None) -> int:
        """Draw the part that holds the caret, and what Tab offers. Return the column after the text."""
        document = self._buffer.document
        before = document.text_before_cursor[-canvas.width :]
        while width(before) > canvas.width - 4:
            before = before[1:]
        x = canvas.spans(0, 0, [("gold strong", "› "), ("selected" if self._selected else "", before)])
        canvas.caret(x, 0)
        end = canvas.put(x, 0, document.text_after_cursor[: canvas.width])
        words = self._candidates(complete) if complete and self.text and end + 12 < canvas.width else []
        if words and words != [self._last_word]:
            offer = shorten(" ".join(words[: canvas.width]), canvas.width - end - 9)
            canvas.spans(end + 3, 0, [("strong", _("Tab")), ("dim", f" {offer}")])
        return end
