"""`chicago` with no command, which opens the main menu."""

import sys
from argparse import Namespace

from p2p_chicago.cli import arguments
from p2p_chicago.cli.display import display_of
from p2p_chicago.language.i18n import tr
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.ui.frontend import Frontend
from p2p_chicago.ui.launch import run_frontend
from p2p_chicago.ui.menu.learn import offer_lessons_once
from p2p_chicago.ui.menu.main import MainMenu
from p2p_chicago.ui.menu.name import ask_name_once
from p2p_chicago.ui.terminal.output import NO_CONSOLE, in_git_bash, on_terminal


def run(args: Namespace) -> int:
    if not display_of(args).plain and not on_terminal():
        if in_git_bash():
            print(tr(NO_CONSOLE), file=sys.stderr)
        arguments.parse(["--help"])
    home = Home.find()

    async def show(frontend: Frontend) -> None:
        if await ask_name_once(frontend, home) and await offer_lessons_once(frontend, home):
            await MainMenu(frontend, home, bind=args.bind, port=args.port).run()

    run_frontend(display_of(args), show)
    return 0
