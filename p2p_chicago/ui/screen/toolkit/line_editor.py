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

# The keys that are passed to prompt_toolkit's line editing. Its keys for macros, repeat counts, selections
# and submitting the line are left out.
_EDITING_KEYS = {
    *("left", "right", "up", "down", "home", "end", "backspace", "delete", "c-left", "c-right", "c-delete"),
    *(f"c-{letter}" for letter in "abdefknptuwy_"),
    *(f"alt-{key}" for key in (*"bcdfluy", "backspace", "left", "right")),
}


class _LineBuffer(Buffer):
    def reset(self, document: Document | None = None, append_to_history: bool = False) -> None:
        """Reset the line and load its history.

        `Buffer` normally loads the history in an asyncio task, which never runs here because this buffer's
        application is never started.
        """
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
        """Select the whole text, so that the next character typed replaces it.

        A space or an editing key only deselects the text, so that it can be corrected.
        """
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
        """Insert `text`, with its lines joined by spaces.

        Return an error message if it is too long, or "".
        """
        if len(text) > LONGEST_PASTE:
            return _("That is too long to paste here: {most} characters at most.", most=LONGEST_PASTE)
        self._before_typing(text)
        self._buffer.insert_text(on_one_line(text))
        return ""

    def press(self, key: str) -> bool:
        """Apply `key` to the line. Return False if it is neither a character nor an editing key."""
        if len(key) == 1:
            # Zero-width joiners (as inside emoji) skip the `printable` filter, which needs their neighbours
            # to tell whether they are legitimate.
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
        """A dummy that is never run.

        prompt_toolkit's key bindings can only edit a buffer that has the focus in an application.
        """
        application = Application[None](
            Layout(Window(BufferControl(self._buffer))), input=DummyInput(), output=DummyOutput()
        )
        application.timeoutlen = None  # type: ignore[assignment]  # A timeout would start an asyncio timer.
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
        """Complete the word being typed with the next candidate, as Tab does.

        If there is only one candidate, `then` is inserted after it.
        """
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
        """Draw the line, scrolled to show the caret, and Tab's completions.

        Return the column after the text.
        """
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
