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
from p2p_chicago.net.host import Hosting, check_hosting
from p2p_chicago.session.events import Outcome
from p2p_chicago.storage.home import Home
from p2p_chicago.ui.front import Front
from p2p_chicago.ui.menu import hosting
from p2p_chicago.ui.menu.main import ask_name, choose_table
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.printer import Printer
from p2p_chicago.ui.results import how_to_resume
from p2p_chicago.ui.waiting import Sitting

T = TypeVar("T")

_NO_GAME = Outcome("unfinished", None)


def present(args: Namespace, show: Callable[[Front], Awaitable[T]]) -> T | None:
    """Run `show` in the client that `args` asks for. None means that it was interrupted."""
    front: Front
    if args.plain or os.environ.get("TERM") == "dumb":
        from p2p_chicago.ui.plain.front import PlainFront

        front = PlainFront(args.ascii)
        perform: Callable[[Callable[[], Awaitable[T]]], T | None] = trio.run
    else:
        from p2p_chicago.ui.screen.front import ScreenFront
        from p2p_chicago.ui.screen.terminal import Terminal

        terminal = Terminal(ascii=args.ascii)
        front, perform = ScreenFront(terminal.stage), terminal.perform
    result = None
    try:
        with sole_error():
            result = perform(partial(show, front))
    finally:
        lines = front.farewell
        if front.unfinished and not isinstance(result, Outcome):  # whoever gets an outcome says so
            lines = [*lines, how_to_resume(front.unfinished)]
        with suppress(OSError):  # the terminal may be what has gone
            Printer(args.ascii).write(*lines)
    return result


def sit_as_person(args: Namespace, sitting: Sitting, *, hints: bool = False) -> Outcome:
    async def show(front: Front) -> Outcome:
        if args.name is None and not await introduce(front):
            return _NO_GAME
        return await attend(front, args, sitting, hints=hints)

    return present(args, show) or _NO_GAME


def pick_table(args: Namespace, tables: list[tuple[str, str]]) -> str | None:
    return present(args, partial(choose_table, tables=tables))


async def introduce(front: Front) -> bool:
    """Ask for a name on a first run. Return whether to go on."""
    home = Home.find()
    return bool(home.settings().name) or front.scripted or await ask_name(front, partial(player_name, home))


async def attend(front: Front, args: Namespace, sitting: Sitting, *, hints: bool) -> Outcome:
    """`sitting` reads `args`, so a host who changes them has only to sit down again."""
    preferences, adjustable = Preferences(Home.find()), args.command == "host"
    while not (outcome := await front.attend(sitting, preferences, hints=hints, adjustable=adjustable)):
        await arrange(front, args, again=True)
    return outcome


async def arrange(front: Front, args: Namespace, *, again: bool = False) -> bool:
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
            check_hosting(
                Hosting(**{key: it for key, it in wanted.items() if key != "rules" and it not in (None, "")})
            )
        home.change_settings(**{name: value})
        setattr(args, name, value)

    return await hosting.arrange(front, options, change, again=again)
