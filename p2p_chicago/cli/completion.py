"""`chicago completion`: a script by which a shell completes commands, flags, levels and files."""

import re
import sys
from argparse import Namespace

import shtab

from p2p_chicago.bots.levels import LEVELS
from p2p_chicago.cli.arguments import build_parsers
from p2p_chicago.language import i18n

_FILES = {"file", "files", "html", "log", "rules", "transcript"}
_LEVELS = {"a", "b", "bot", "level"}
#: How shells complete a path. fish is asked to complete `chicago-path`, a command that does not exist,
#: because it then falls back on its own path completion, which understands `~`.
_PATH = shtab.FILE | {
    "fish": "(complete -C 'chicago-path '(commandline -ct | string replace -r '^--[a-z]+=' ''))"
}
#: Regex replacements in the script that shtab generates. They add two things that shtab cannot complete: a
#: path after `--flag=`, and a second file name.
_MENDS = {
    "bash": [("(?m)^complete ", "complete -o default ")],
    "zsh": [(r'"(--[a-z-]+)(\[.*\]:)', r'"\1=\2'), (r'"\(\*\):', '"*:')],
}


def run(args: Namespace) -> int:
    # PowerShell decodes our output in the console's code page, which would garble French accents.
    if args.shell == "powershell":
        i18n.set_language("en")
    parser, commands = build_parsers()
    for command in parser, *commands.values():
        for argument in command._actions:
            if argument.dest in _FILES:
                vars(argument)["complete"] = _PATH
            elif argument.dest in _LEVELS:
                argument.choices = LEVELS
    script = shtab.complete(parser, args.shell)
    for pattern, mended in _MENDS.get(args.shell, []):
        script = re.sub(pattern, mended, script)
    # The script is written as bytes, since Git Bash cannot read Windows' line ends.
    sys.stdout.buffer.write(script.encode())
    return 0
