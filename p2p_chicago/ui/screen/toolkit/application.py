"""Runs the full screen's pages (a `PageStack`) on a real terminal.

prompt_toolkit owns the terminal and an asyncio loop. Its layout is one window, which copies the top page's
cells to the screen, and its key bindings pass each key, click and paste to the `PageStack`. The game runs on
trio, in guest mode on that same loop, so the pages and the network code share one thread and need no locks.
That thread never writes to the terminal: `FrameOutput` passes each repaint to another thread, and the next
repaint waits until that one has been written.
"""

import asyncio
import os
import signal
import sys
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from functools import lru_cache
from itertools import pairwise
from typing import Any, TypeVar, cast

import trio
from prompt_toolkit.application import Application, get_app_session
from prompt_toolkit.data_structures import Point
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from prompt_toolkit.layout.mouse_handlers import MouseHandlers
from prompt_toolkit.layout.screen import Char, Screen, WritePosition
from prompt_toolkit.mouse_events import MouseButton, MouseEvent, MouseEventType
from prompt_toolkit.output import ColorDepth, Output
from prompt_toolkit.styles import Style

from p2p_chicago.errors import BadInput
from p2p_chicago.ui.game.session_runner import ENDING_SIGNALS
from p2p_chicago.ui.screen.toolkit.canvas import Look, Span
from p2p_chicago.ui.screen.toolkit.frame_output import FrameOutput
from p2p_chicago.ui.screen.toolkit.page_stack import PageStack
from p2p_chicago.ui.screen.toolkit.palette import Colours, resolve
from p2p_chicago.ui.terminal import clipboard
from p2p_chicago.ui.terminal.key_input import ESCAPE_SECONDS, WholeKeys
from p2p_chicago.ui.terminal.output import NO_CONSOLE
from p2p_chicago.ui.terminal.writer import Writer

if sys.platform == "win32":
    from prompt_toolkit.output.win32 import NoConsoleScreenBufferError

    _CONSOLE_ERRORS: tuple[type[Exception], ...] = (NoConsoleScreenBufferError,)
else:
    _CONSOLE_ERRORS: tuple[type[Exception], ...] = ()

T = TypeVar("T")

_DEPTHS = {256: ColorDepth.DEPTH_8_BIT, 16: ColorDepth.DEPTH_4_BIT, 0: ColorDepth.DEPTH_1_BIT}
#: The pages' names for keys, where they differ from prompt_toolkit's.
_KEY_NAMES = {"c-m": "enter", "c-j": "enter", "c-i": "tab", "c-h": "backspace", "f1": "?"}
_SAVE_TITLE = "\x1b[22;0t"
_RESTORE_TITLE = "\x1b[23;0t"


def _colours() -> Colours:
    term = os.environ.get("TERM", "")
    if os.environ.get("NO_COLOR") or term.startswith("vt"):
        return 0
    return 16 if term in ("linux", "ansi", "cons25") or term.endswith(("-16color", "-color")) else 256


def _with_ground(row: dict[int, Span], width: int) -> dict[int, Span]:
    """Fill the gaps between a row's drawn cells with spaces in the background colour.

    Each gap becomes one cell holding many spaces, which prompt_toolkit compares faster than many cells. The
    last column is a cell of its own, because prompt_toolkit may erase what follows a row's last cell.
    """
    cells = {width - 1: ("", " "), **row}
    gaps = {x + 1: ("", " " * (end - x - 1)) for x, end in pairwise([-1, *sorted(cells)]) if end > x + 1}
    return cells | gaps


class _StackWindow(Window):
    """Copies the top page's screen buffer straight to the screen."""

    def __init__(self, stack: PageStack, colours: Colours) -> None:
        super().__init__(FormattedTextControl(focusable=True))
        self._stack = stack

        @lru_cache(maxsize=8192)
        def char(cell: Span) -> Char:
            return Char(cell[1], resolve(cell[0], colours))

        self._char = char

    def write_to_screen(
        self, screen: Screen, mouse_handlers: MouseHandlers, write_position: WritePosition, *_: Any, **__: Any
    ) -> None:
        width, height = write_position.width, write_position.height
        self._stack.resize(width, height)
        buffer = self._stack.buffer()
        char = self._char
        for y, row in enumerate(buffer.rows):
            screen.data_buffer[y].update({x: char(cell) for x, cell in _with_ground(row, width).items()})
        screen.height = height
        screen.show_cursor = buffer.caret is not None
        screen.set_cursor_position(self, Point(*(buffer.caret or (0, height - 1))))
        mouse_handlers.set_mouse_handler_for_range(0, width, 0, height, self._on_mouse)

    def _on_mouse(self, event: MouseEvent) -> object:
        _use_mouse(self._stack, event.event_type, event.button, event.position)
        return NotImplemented  # This stops prompt_toolkit from repainting: `PageStack` asks when it needs to.


def _use_mouse(stack: PageStack, kind: MouseEventType, button: MouseButton, position: Point) -> None:
    match kind:
        case MouseEventType.MOUSE_MOVE:
            stack.hover(*position)
        case MouseEventType.MOUSE_DOWN if button == MouseButton.LEFT:
            stack.click(*position)
        case MouseEventType.MOUSE_DOWN if button == MouseButton.RIGHT:
            # A right click copies or pastes. Windows' consoles normally do that, but not while a program is
            # capturing the mouse.
            if stack.buffer().has_selection:
                stack.press("c-c")
            elif text := clipboard.paste():
                stack.paste(text)
        case MouseEventType.SCROLL_UP:
            stack.press("wheel-up")
        case MouseEventType.SCROLL_DOWN:
            stack.press("wheel-down")


def _key_name(event: KeyPressEvent) -> str:
    key = event.key_sequence[-1].key
    name = key.value if isinstance(key, Keys) else key
    return _KEY_NAMES.get(name, name)


def _key_bindings(stack: PageStack) -> KeyBindings:
    """The bindings that hand each key to the stack. They expect keys that have been through `WholeKeys`."""
    bindings = KeyBindings()
    bindings.add(Keys.Any)(lambda event: stack.press(_key_name(event)))
    bindings.add(Keys.Escape, Keys.Any)(lambda event: stack.press(f"alt-{_key_name(event)}"))
    bindings.add(Keys.Escape, Keys.Ignore)(lambda _: stack.press("escape"))
    bindings.add(Keys.BracketedPaste)(lambda event: stack.paste(event.data))
    bindings.add(Keys.ControlL)(lambda event: event.app.renderer.clear())
    bindings.add(Keys.SIGINT)(lambda _: stack.interrupt())

    @bindings.add(Keys.ControlC)
    def copy_or_interrupt(_: KeyPressEvent) -> None:
        if stack.buffer().has_selection:
            stack.press("c-c")
        else:
            stack.interrupt()

    @bindings.add(Keys.WindowsMouseEvent)
    def legacy_mouse(event: KeyPressEvent) -> None:
        """Handle a mouse event from Windows' legacy console, which prompt_toolkit would otherwise drop."""
        button, kind, x, y = event.data.split(";")
        _use_mouse(stack, MouseEventType(kind), MouseButton(button), Point(int(x), int(y)))

    return bindings


def application(stack: PageStack, colours: Colours, output: Output | None = None) -> Application[None]:
    """Build the prompt_toolkit application that paints `stack` and passes keys and clicks to its pages."""
    app = Application[None](
        layout=Layout(_StackWindow(stack, colours)),
        key_bindings=_key_bindings(stack),
        input=WholeKeys(get_app_session().input),
        output=output,
        full_screen=True,
        mouse_support=True,
        color_depth=_DEPTHS[colours],
        include_default_pygments_style=False,
        max_render_postpone_time=None,
    )
    app.ttimeoutlen = ESCAPE_SECONDS
    app.timeoutlen = None  # type: ignore[assignment]  # No binding waits for a second keystroke.
    stack.on_change = app.invalidate
    return app


class Terminal:
    def __init__(self, *, ascii: bool) -> None:
        colours = self._colours = _colours()
        stack = self.stack = PageStack(Look(ascii, colours > 0))
        self._title = ""
        self._writer = Writer()
        try:
            self._frames = FrameOutput(get_app_session().output, self._writer)
            self._app = application(stack, colours, cast(Output, self._frames))
        except _CONSOLE_ERRORS:
            raise BadInput(NO_CONSOLE) from None
        stack.on_change = lambda: self._writer.when_idle(self._app.invalidate)
        self._app.after_render += lambda _: self._after_painting()

    def _after_painting(self) -> None:
        stack = self.stack
        output = self._frames
        if self._app.is_done:
            return
        if stack.ringing:
            stack.ringing = False
            output.bell()
        if stack.clipboard:
            clipboard.copy(stack.clipboard)
            # Also ask the terminal to copy (OSC 52): over SSH, only the terminal can reach the clipboard.
            # A file path may hold bytes that are not UTF-8.
            copied = stack.clipboard.encode(errors="surrogateescape")
            output.escape(f"\x1b]52;c;{b64encode(copied).decode()}\x07")
            stack.clipboard = ""
        title = f"* {stack.cue} - Chicago" if stack.cue else "Chicago"
        if title != self._title:
            self._title = title
            output.set_title(title)
        if unbroken := stack.buffer().unbroken:
            top, rows, style = unbroken
            look = Style([]).get_attrs_for_style_str(resolve(style, self._colours))
            output.join_rows(top, rows, look, self._app.color_depth)
        output.flush()

    def run(self, show: Callable[[], Awaitable[T]]) -> T | None:
        """Run `show` under trio, then restore the terminal.

        Return its result, or None if it was interrupted.
        """
        with closing(self._writer):
            return asyncio.run(self._run_with_trio(show))

    async def _run_with_trio(self, show: Callable[[], Awaitable[T]]) -> T | None:
        loop = asyncio.get_running_loop()
        app = self._app
        stack = self.stack
        finished: asyncio.Future[Any] = loop.create_future()
        everything = trio.CancelScope()
        stack.on_interrupt = everything.cancel

        async def main() -> T | None:
            with everything:
                async with trio.open_nursery() as stack.nursery:
                    result = await show()
                    stack.nursery.cancel_scope.cancel()
                return result
            return None

        def stop(error: BaseException | None = None) -> None:
            if app.is_running and not app.is_done:
                app.exit(exception=error) if error else app.exit()

        def start_trio() -> None:
            try:
                trio.lowlevel.start_guest_run(
                    main,
                    run_sync_soon_threadsafe=loop.call_soon_threadsafe,
                    run_sync_soon_not_threadsafe=loop.call_soon,
                    done_callback=finished.set_result,
                    host_uses_signal_set_wakeup_fd=True,
                )
            except Exception as error:
                finished.set_exception(error)
            else:
                self._frames.escape(_SAVE_TITLE)

        finished.add_done_callback(lambda _: stop())
        loop.set_exception_handler(lambda _, context: stop(context.get("exception")))
        if sys.platform == "win32":  # asyncio takes no signal handlers on Windows.
            signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(stack.interrupt))
        else:
            for number in ENDING_SIGNALS:
                loop.add_signal_handler(number, stack.interrupt)
        try:
            with suppress(EOFError, OSError):  # Both errors mean that the terminal was closed.
                await app.run_async(pre_run=start_trio, set_exception_handler=False, handle_sigint=False)
        finally:
            if not finished.done():
                stack.interrupt()
            outcome = await finished
            if sys.platform == "win32":
                signal.signal(signal.SIGINT, signal.default_int_handler)
            with suppress(OSError):
                self._frames.clear_title()
                self._frames.escape(_RESTORE_TITLE)
                self._frames.flush()
        result: T | None = outcome.unwrap()
        return result
