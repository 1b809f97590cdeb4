"""Seating a person: at the full screen, or line by line."""

import os
from argparse import Namespace
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import trio

from p2p_chicago.cli.loading import load_ruleset
from p2p_chicago.cli.names import player_name
from p2p_chicago.errors import sole_error
from p2p_chicago.net.listener import ListenOptions, check_listen_options
from p2p_chicago.session.events import SessionResult
from p2p_chicago.storage.home import Home
from p2p_chicago.ui.frontend import Frontend
from p2p_chicago.ui.intents import SessionRunner
from p2p_chicago.ui.menu import hosting
from p2p_chicago.ui.menu.main import ask_name, choose_table
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.printer import Printer
from p2p_chicago.ui.wording.results import how_to_resume

T = TypeVar("T")

_NO_GAME = SessionResult("unfinished", None)


def present(args: Namespace, show: Callable[[Frontend], Awaitable[T]]) -> T | None:
    """Run `show` in the client that `args` asks for. None means that it was interrupted."""
    frontend: Frontend
    if args.plain or os.environ.get("TERM") == "dumb":
        from p2p_chicago.ui.plain.frontend import PlainFrontend

        frontend = PlainFrontend(args.ascii)
        perform: Callable[[Callable[[], Awaitable[T]]], T | None] = trio.run
    else:
        from p2p_chicago.ui.screen.frontend import ScreenFrontend
        from p2p_chicago.ui.screen.toolkit.terminal import Terminal

        terminal = Terminal(ascii=args.ascii)
        frontend, perform = ScreenFrontend(terminal.stack), terminal.run
    result = None
    try:
        with sole_error():
            result = perform(partial(show, frontend))
    finally:
        lines = frontend.exit_lines
        if frontend.unfinished and not isinstance(result, SessionResult):  # whoever gets an outcome says so
            lines = [*lines, how_to_resume(frontend.unfinished)]
        with suppress(OSError):  # the terminal may be what has gone
            Printer(args.ascii).write(*lines)
    return result


def sit_as_person(args: Namespace, run_session: SessionRunner, *, hints: bool = False) -> SessionResult:
    async def show(frontend: Frontend) -> SessionResult:
        if args.name is None and not await introduce(frontend):
            return _NO_GAME
        return await attend(frontend, args, run_session, hints=hints)

    return present(args, show) or _NO_GAME


def pick_table(args: Namespace, tables: list[tuple[str, str]]) -> str | None:
    return present(args, partial(choose_table, tables=tables))


async def introduce(frontend: Frontend) -> bool:
    """Ask for a name on a first run. Return whether to go on."""
    home = Home.find()
    return (
        bool(home.settings().name)
        or frontend.scripted
        or await ask_name(frontend, partial(player_name, home))
    )


async def attend(
    frontend: Frontend, args: Namespace, run_session: SessionRunner, *, hints: bool
) -> SessionResult:
    """`run_session` reads `args`, so a host who changes them has only to sit down again."""
    preferences, adjustable = Preferences(Home.find()), args.command == "host"
    while not (outcome := await frontend.run(run_session, preferences, hints=hints, adjustable=adjustable)):
        await arrange(frontend, args, again=True)
    return outcome


async def arrange(frontend: Frontend, args: Namespace, *, again: bool = False) -> bool:
    """Let a host change their rules and routes, in `args` and in the settings alike."""
    home = Home.find()

    def options() -> hosting.Options:
        saved, given = home.settings(), vars(args)
        return {
            name: given[name] if name == "rules" or given[name] is not None else getattr(saved, name)
            for name in hosting.OPTIONS
        }

    def change(name: str, value: object) -> None:
        wanted = {**options(), name: value}
        if name == "rules":
            load_ruleset(wanted["rules"])
        else:
            check_listen_options(
                ListenOptions(
                    **{key: it for key, it in wanted.items() if key != "rules" and it not in (None, "")}
                )
            )
        home.change_settings(**{name: value})
        setattr(args, name, value)

    return await hosting.arrange(frontend, options, change, again=again)
