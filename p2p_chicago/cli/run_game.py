"""What the commands that play a game share: starting a person's screen or a bot, and the exit status."""

import sys
from argparse import Namespace

import trio

from p2p_chicago.app.own_name import clean_name
from p2p_chicago.app.requests import PlayerOptions, Request
from p2p_chicago.bots.levels import check_level
from p2p_chicago.cli import exits
from p2p_chicago.cli.display import display_of
from p2p_chicago.cli.run_bot import bot_reporter, run_bot
from p2p_chicago.errors import BadInput
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.text import Text
from p2p_chicago.ui.terminal.output import NO_CONSOLE, in_git_bash, on_terminal
from p2p_chicago.ui.wording.results import how_to_resume


def player_options(args: Namespace) -> PlayerOptions:
    """Read the player's flags, and refuse bad ones before a screen opens."""
    name = None if args.name is None else clean_name(args.name)
    if args.bot is not None:
        check_level(args.bot)
    elif args.json:
        raise BadInput(Text("--json goes with --bot. For a person without a full screen, use --plain."))
    elif not display_of(args).plain and not on_terminal():
        raise BadInput(
            NO_CONSOLE
            if in_git_bash()
            else Text("This needs a terminal. Without one, add --plain or --bot LEVEL.")
        )
    return PlayerOptions(
        kind="bot" if args.bot is not None else "person" if sys.stdin.isatty() else "script",
        name=name,
        yes=args.yes,
        transcript=args.transcript,
        delay=args.delay,
    )


def run_game(args: Namespace, request: Request) -> int:
    home = Home.find()
    if args.bot is None:
        from p2p_chicago.ui.launch import run_as_person

        result = run_as_person(display_of(args), home, request)
    else:
        report = bot_reporter(json=args.json, ascii=args.ascii, spoken=display_of(args).spoken)
        result = trio.run(run_bot, args.bot, report, home, request)
    if result.verdict == "unfinished" and result.game and not (result.resigned or args.json):
        print(how_to_resume(result.game))
    return exits.FOR_VERDICT[result.verdict]
