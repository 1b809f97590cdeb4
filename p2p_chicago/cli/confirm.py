"""A yes-or-no question for commands that run without the game's screen."""

import sys

from p2p_chicago.language.i18n import _
from p2p_chicago.ui.game.typed_line import read_command


def confirm(lines: list[str], question: str) -> bool:
    """Ask on standard error, and block until the answer. Anything but a yes is a no."""
    print(*lines, _("{question} (yes/no)", question=question), sep="\n", file=sys.stderr)
    return read_command(sys.stdin.readline())[0] == "yes"
