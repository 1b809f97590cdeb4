"""A stage on a real terminal: prompt_toolkit paints it, and trio runs as a guest on the same loop."""

import asyncio
import os
import sys
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeVar

import trio
from prompt_toolkit.application import Application
from prompt_toolkit.data_structures import Point
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from prompt_toolkit.layout.mouse_handlers import MouseHandlers
from prompt_toolkit.layout.screen import Char, Screen, WritePosition
from prompt_toolkit.mouse_events import MouseButton, MouseEvent, MouseEventType
from prompt_toolkit.output import ColorDepth

from p2p_chicago.ui.screen.canvas import Look, Span
from p2p_chicago.ui.screen.palette import Colours, resolve
from p2p_chicago.ui.screen.stage import Stage
from p2p_chicago.ui.waiting import ENDING_SIGNALS

T = TypeVar("T")

_DEPTHS = {256: ColorDepth.DEPTH_8_BIT, 16: ColorDepth.DEPTH_4_BIT, 0: ColorDepth.DEPTH_1_BIT}
_KEYS = {
    **{key: key for key in ("up", "down", "left", "right", "home", "end", "pageup", "pagedown")},
    **{key: key for key in ("enter", "escape", "tab", "backspace", "delete", "c-u", "c-w", "c-z")},
    "c-j": "enter",
    "c-a": "home",
    "c-e": "end",
    "f1": "?",
}
_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;0t", "\x1b[23;0t"


def _colours() -> Colours:
    term = os.environ.get("TERM", "")
    if os.environ.get("NO_COLOR") or term.startswith("vt"):
        return 0
    return 16 if term in ("linux", "ansi", "cons25") or term.endswith(("-16color", "-color")) else 256


class _Pane(Window):
    """Copies the stage's sheet straight to the screen."""

    def __init__(self, stage: Stage, colours: Colours) -> None:
        super().__init__(FormattedTextControl(focusable=True))
        self._stage = stage

        @lru_cache(maxsize=8192)
        def char(cell: Span) -> Char:
            return Char(cell[1], resolve(cell[0], colours))

        self._char = char

    def write_to_screen(
        self, screen: Screen, mouse_handlers: MouseHandlers, write_position: WritePosition, *_: Any, **__: Any
    ) -> None:
        width, height = write_position.width, write_position.height
        self._stage.resize(width, height)
        sheet, char = self._stage.sheet(), self._char
        for y, row in enumerate(sheet.rows):
            screen.data_buffer[y].update({x: char(cell) for x, cell in row.items()})
        screen.height = height
        screen.show_cursor = sheet.caret is not None
        screen.set_cursor_position(self, Point(*(sheet.caret or (0, height - 1))))
        mouse_handlers.set_mouse_handler_for_range(0, width, 0, height, self._on_mouse)

    def _on_mouse(self, event: MouseEvent) -> object:
        match event.event_type:
            case MouseEventType.MOUSE_MOVE:
                self._stage.hover(*event.position)
            case MouseEventType.MOUSE_DOWN if event.button == MouseButton.LEFT:
                self._stage.click(*event.position)
            case MouseEventType.MOUSE_DOWN if event.button == MouseButton.RIGHT:
                self._stage.press("escape")
            case MouseEventType.SCROLL_UP:
                self._stage.press("wheel-up")
            case MouseEventType.SCROLL_DOWN:
                self._stage.press("wheel-down")
        return NotImplemented  # the stage asks for a repaint when it needs one


class Terminal:
    def __init__(self, *, ascii: bool) -> None:
        colours = _colours()
        stage = self.stage = Stage(Look(ascii, colours > 0))
        self._title = ""
        self._app: Application[None] = Application(
            layout=Layout(_Pane(stage, colours)),
            key_bindings=self._bindings(),
            full_screen=True,
            mouse_support=Condition(lambda: stage.top.mouse),
            color_depth=_DEPTHS[colours],
            include_default_pygments_style=False,
            max_render_postpone_time=None,
            after_render=lambda _: self._after_painting(),
        )
        self._app.ttimeoutlen = 0.05  # how long a lone Esc waits for the rest of a sequence
        stage.on_change = self._app.invalidate

    def _bindings(self) -> KeyBindings:
        bindings, stage = KeyBindings(), self.stage

        def bind(key: str, act: Callable[[KeyPressEvent], None]) -> None:
            bindings.add(key, eager=key != Keys.Any)(act)

        bind(
            Keys.Any,
            lambda event: (
                stage.press(event.data) if len(event.data) == 1 and event.data.isprintable() else None
            ),
        )
        bind(Keys.BracketedPaste, lambda event: stage.paste(event.data))
        bind("c-l", lambda event: event.app.renderer.clear())
        for key in ("c-c", Keys.SIGINT):
            bind(key, lambda _: stage.interrupt())
        for key, name in _KEYS.items():
            bind(key, lambda _, name=name: stage.press(name))  # type: ignore[misc]
        return bindings

    def _after_painting(self) -> None:
        stage, output = self.stage, self._app.output
        if self._app.is_done:
            return
        if stage.ringing:
            stage.ringing = False
            output.bell()
        if stage.clipboard:
            output.write_raw(f"\x1b]52;c;{b64encode(stage.clipboard.encode()).decode()}\x07")
            stage.clipboard = ""
        title = f"* {stage.cue} - Chicago" if stage.cue else "Chicago"
        if title != self._title:
            self._title = title
            output.set_title(title)
        if unbroken := stage.sheet().unbroken:
            row, text = unbroken
            output.write_raw(f"\x1b7\x1b[{row + 1};1H\x1b[?7h\x1b[0;1m{text}\x1b[0m\x1b[?7l\x1b8")
        output.flush()

    def perform(self, show: Callable[[], Awaitable[T]]) -> T | None:
        """Run `show` under trio, and restore the terminal. None means that it was interrupted."""
        return asyncio.run(self._host(show))

    async def _host(self, show: Callable[[], Awaitable[T]]) -> T | None:
        loop, app, stage = asyncio.get_running_loop(), self._app, self.stage
        finished: asyncio.Future[Any] = loop.create_future()
        everything = trio.CancelScope()
        stage.on_interrupt = everything.cancel

        async def main() -> T | None:
            with everything:
                async with trio.open_nursery() as stage.nursery:
                    result = await show()
                    stage.nursery.cancel_scope.cancel()
                return result
            return None

        def stop(error: BaseException | None = None) -> None:
            if app.is_running and not app.is_done:
                app.exit(exception=error) if error else app.exit()

        def start_trio() -> None:
            app.output.write_raw(_SAVE_TITLE)
            trio.lowlevel.start_guest_run(
                main,
                run_sync_soon_threadsafe=loop.call_soon_threadsafe,
                run_sync_soon_not_threadsafe=loop.call_soon,
                done_callback=finished.set_result,
                host_uses_signal_set_wakeup_fd=True,
            )

        finished.add_done_callback(lambda _: stop())
        loop.set_exception_handler(lambda _, context: stop(context.get("exception")))
        if sys.platform != "win32":
            for number in ENDING_SIGNALS:
                loop.add_signal_handler(number, stage.interrupt)
        try:
            with suppress(EOFError, OSError):  # the terminal was closed
                await app.run_async(pre_run=start_trio, set_exception_handler=False, handle_sigint=False)
        finally:
            if not finished.done():
                stage.interrupt()
            outcome = await finished
            with suppress(OSError):
                app.output.clear_title()
                app.output.write_raw(_RESTORE_TITLE)
                app.output.flush()
        result: T | None = outcome.unwrap()
        return result
