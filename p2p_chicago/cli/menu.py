"""Bare `chicago`: the menu, wired to the commands that it stands for."""

from argparse import Namespace
from functools import partial

from p2p_chicago.cli import arguments, sittings
from p2p_chicago.cli.loading import load_recap
from p2p_chicago.cli.names import player_name
from p2p_chicago.cli.nearby import look_for_tables
from p2p_chicago.cli.person import arrange, attend, introduce, present
from p2p_chicago.net.dialer import read_address
from p2p_chicago.rules import Recap
from p2p_chicago.storage.history import PastGame
from p2p_chicago.storage.home import Home
from p2p_chicago.ui.frontend import Frontend
from p2p_chicago.ui.menu.main import MainMenu
from p2p_chicago.ui.output import on_terminal
from p2p_chicago.ui.wording.moves import Perspective


def run(args: Namespace) -> int:
    if not args.plain and not on_terminal():
        arguments.parse(["--help"])

    async def show(frontend: Frontend) -> None:
        if await introduce(frontend):
            await MainMenu(frontend, Home.find(), _Doors(frontend, args)).run()

    present(args, show)
    return 0


class _Doors:
    def __init__(self, frontend: Frontend, args: Namespace) -> None:
        self._frontend, self._args = frontend, args

    def _command(self, *words: str) -> Namespace:
        args = arguments.parse(words)
        args.bind, args.port = self._args.bind, self._args.port
        return args

    async def _sit(self, args: Namespace) -> None:
        run_session = partial(sittings.FOR_COMMAND[args.command], args)
        await attend(self._frontend, args, run_session, hints=sittings.against_computer(args))

    async def play(self, level: str) -> None:
        await self._sit(self._command("play", level))

    async def host(self) -> None:
        args = self._command("host")
        args.rules = Home.find().settings().rules
        if await arrange(self._frontend, args):
            await self._sit(args)

    async def join(self, address: str) -> None:
        await self._sit(self._command("join", read_address([address])))

    async def resume(self, game: str) -> None:
        await self._sit(self._command("resume", game))

    async def find_tables(self) -> list[tuple[str, str]]:
        return await look_for_tables(self._args)

    def check_address(self, address: str) -> None:
        read_address([address])

    def rename(self, name: str) -> None:
        player_name(Home.find(), name)

    def load(self, game: PastGame) -> tuple[Recap, Perspective]:
        recap, names = load_recap(game.id)
        return recap, Perspective.of("tino" if names["tony"] == game.summary.opponent else "tony", names)
