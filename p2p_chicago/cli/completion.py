"""`chicago completion`: a script by which a shell completes commands, flags, levels and files."""

import sys
from argparse import Namespace

import shtab

from p2p_chicago.bots.levels import LEVELS
from p2p_chicago.cli.arguments import build_parsers
from p2p_chicago.language import i18n

_FILES = {"file", "files", "log", "rules", "transcript"}
_LEVELS = {"a", "b", "bot", "level"}


def run(args: Namespace) -> int:
    if args.shell == "powershell":  # it reads a program's output in the console's code page
        i18n.set_language("en")
    parser, commands = build_parsers()
    for command in parser, *commands.values():
        for argument in command._actions:
            if argument.dest in _FILES:
                vars(argument)["complete"] = shtab.FILE
            elif argument.dest in _LEVELS:
                argument.choices = LEVELS
    # As bytes, since Git Bash would choke on Windows's line ends.
    sys.stdout.buffer.write(shtab.complete(parser, args.shell).encode())
    return 0
