"""The input line of `--plain` mode, edited with prompt_toolkit, while the game's output is printed above it.

prompt_toolkit needs asyncio, so it runs in a thread of its own. Only that thread touches the terminal. The
editing keys are prompt_toolkit's own, as they are in the full screen's `LineEditor`.
"""

import asyncio
import re
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from prompt_toolkit.application import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import BufferControl, Layout, Window
from prompt_toolkit.layout.processors import AfterInput, BeforeInput
from prompt_toolkit.output import ColorDepth, create_output
from prompt_toolkit.output.vt100 import Vt100_Output

from p2p_chicago.text import printable
from p2p_chicago.ui.frontend import Complete, TypingAids
from p2p_chicago.ui.game.session_runner import ENDING_SIGNALS
from p2p_chicago.ui.game.typed_line import on_one_line
from p2p_chicago.ui.terminal.key_input import ESCAPE_SECONDS, WholeKeys
from p2p_chicago.ui.terminal.measure import wrap

# These prompt_toolkit keys are disabled: they would submit a line without Enter, or replay a keyboard macro.
_IGNORED = (("c-o",), ("c-x",), ("escape", "#"))
_TO_COPY = re.compile(r"\S{30}")


def _fitted(text: str, columns: int) -> str:
    """Wrap lines at spaces. A line with an invite or a path stays whole, so that it can be copied."""
    return "\n".join(
        row
        for line in text.split("\n")
        for row in ((line,) if len(line) <= columns or _TO_COPY.search(line) else wrap(line, columns))
    )


class _Words(Completer):
    def __init__(self, complete: Complete) -> None:
        self._complete = complete

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        line = document.text_before_cursor
        for word in self._complete(line):
            yield Completion(word, -len(line.rpartition(" ")[2]))


class Editor:
    def __init__(
        self, prompt: str, aids: Callable[[], TypingAids], deliver: Callable[[str | None], None]
    ) -> None:
        """`deliver` is called, in the editor's thread, with each line entered, then None when input ends."""
        self._prompt = prompt
        self._aids = aids
        self._deliver = deliver
        self._buffer = Buffer(multiline=False, completer=_Words(lambda line: aids().complete(line)))
        #: Whether `offer` pre-filled the input line, and no key has been pressed since.
        self._offered = False
        output = create_output()
        if isinstance(output, Vt100_Output):
            # Do not ask the terminal for the cursor's position: some never answer, and only pop-up menus need
            # it.
            output.enable_cpr = False
        line = BufferControl(self._buffer, [BeforeInput(prompt), AfterInput(self._caption)])
        self._app = Application[None](
            Layout(Window(line, wrap_lines=True, dont_extend_height=True)),
            key_bindings=self._bindings(),
            color_depth=ColorDepth.DEPTH_1_BIT,
            erase_when_done=True,
            input=WholeKeys(create_input()),
            output=output,
        )
        self._app.ttimeoutlen = ESCAPE_SECONDS
        self._app.key_processor.after_key_press += lambda _: setattr(self, "_offered", False)

    def _caption(self) -> str:
        caption = self._aids().caption(self._buffer.text)
        return f"   ({caption})" if caption else ""

    def _bindings(self) -> KeyBindings:
        bindings = KeyBindings()
        buffer = self._buffer

        @bindings.add("enter")
        def enter(_event: KeyPressEvent) -> None:
            line = buffer.text
            buffer.reset(append_to_history=True)
            self._print(self._prompt + printable(line))
            self._deliver(line)

        @bindings.add(Keys.BracketedPaste)
        @bindings.add(Keys.Any, filter=Condition(lambda: self._offered))
        def insert(event: KeyPressEvent) -> None:
            if self._offered and event.data[:1].strip():
                buffer.reset(append_to_history=True)
            buffer.insert_text(on_one_line(event.data))

        @bindings.add("c-z", eager=True)
        def undo(_event: KeyPressEvent) -> None:
            """Ctrl-Z enters the undo command. Its usual job, suspending us, would freeze the connection."""
            if (line := self._aids().undo) and not buffer.text:
                self._print(self._prompt + line)
                self._deliver(line)

        bindings.add("c-c")(lambda _event: signal.raise_signal(signal.SIGINT))
        bindings.add("c-d", filter=Condition(lambda: not buffer.text))(lambda _event: self._deliver(None))
        for keys in _IGNORED:
            bindings.add(*keys, eager=True)(lambda _event: None)
        return bindings

    @contextmanager
    def running(self) -> Iterator[None]:
        """Run the editor. SIGTERM and SIGHUP act as Ctrl-C meanwhile, so the terminal is always restored."""
        started = Event()
        thread = Thread(target=self._run, args=(started,), daemon=True)
        handlers = {
            number: signal.signal(number, lambda *_: signal.raise_signal(signal.SIGINT))
            for number in ENDING_SIGNALS
            if number != signal.SIGINT
        }
        thread.start()
        try:
            started.wait()
            yield
        finally:
            self._soon(lambda: self._app.exit() if self._app.is_running and not self._app.is_done else None)
            thread.join()
            for number, handler in handlers.items():
                signal.signal(number, handler)

    def _run(self, started: Event) -> None:
        edit = self._app.run_async(started.set, set_exception_handler=False, handle_sigint=False)
        try:
            with asyncio.Runner() as runner, suppress(EOFError, OSError):
                # Make the asyncio loop in this thread: on Windows, one made in the main thread would take
                # Ctrl-C away from trio.
                self._loop = runner.get_loop()
                runner.run(edit)  # EOFError or OSError here means that the terminal was closed.
        finally:
            started.set()
            self._deliver(None)

    def _soon(self, action: Callable[[], None]) -> None:
        # Raised if the editor's event loop has ended, as when the terminal is closed.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(action)

    def show(self, text: str, end: str = "\n") -> None:
        self._soon(lambda: self._print(_fitted(text, self._app.output.get_size().columns), end))

    def _print(self, text: str, end: str = "\n") -> None:
        # A closed terminal needs no handling here: its input ends too, which stops the editor.
        with suppress(OSError):
            self._app.renderer.erase()
            print(text, end=end, flush=True)
            self._app.invalidate()

    def offer(self, text: str) -> None:
        """Pre-fill the input line with `text`, unless the player has already begun to type.

        If the next key is a character, it replaces `text`. A space or an editing key keeps `text`.
        """

        def fill() -> None:
            if not self._buffer.text:
                self._buffer.document = Document(printable(text))
                self._offered = True
                self._app.invalidate()

        self._soon(fill)
