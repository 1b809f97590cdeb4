"""Starting the display that the player asked for: the full screen, or plain lines (`--plain`)."""

import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from p2p_chicago.app.requests import Request
from p2p_chicago.errors import sole_error
from p2p_chicago.session.events import SessionResult
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.ui.frontend import Frontend
from p2p_chicago.ui.menu.name import ask_name_once
from p2p_chicago.ui.menu.start_game import NO_GAME, start_game
from p2p_chicago.ui.reports.event_lines import Printer
from p2p_chicago.ui.terminal.output import Display
from p2p_chicago.ui.wording.results import how_to_resume

T = TypeVar("T")


def run_frontend(display: Display, show: Callable[[Frontend], Awaitable[T]]) -> T | None:
    """Run `show` with the full screen or plain lines, as `display` says. Return None if it is interrupted."""
    frontend: Frontend
    if display.plain or os.environ.get("TERM") == "dumb":
        from p2p_chicago.ui.plain.frontend import PlainFrontend

        frontend = plain = PlainFrontend(display.ascii, display.spoken)
        run: Callable[[Callable[[], Awaitable[T]]], T | None] = plain.perform
    else:
        from p2p_chicago.ui.screen.frontend import ScreenFrontend
        from p2p_chicago.ui.screen.toolkit.application import Terminal

        terminal = Terminal(ascii=display.ascii)
        frontend = ScreenFrontend(terminal.stack)
        run = terminal.run
    result = None
    try:
        with sole_error():
            result = run(lambda: show(frontend))
    finally:
        lines = frontend.exit_lines
        # If we return a `SessionResult`, our caller prints how to resume the game, so we must not.
        if frontend.unfinished and not isinstance(result, SessionResult):
            lines = [*lines, how_to_resume(frontend.unfinished)]
        with suppress(OSError):  # The terminal may have been closed.
            Printer(display.ascii).write(*lines)
    return result


def run_as_person(display: Display, home: Home, request: Request) -> SessionResult:
    async def show(frontend: Frontend) -> SessionResult:
        if request.player.name is None and not await ask_name_once(frontend, home):
            return NO_GAME
        return await start_game(frontend, home, request)

    return run_frontend(display, show) or NO_GAME
