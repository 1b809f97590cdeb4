"""`chicago rules`."""

from argparse import Namespace

from p2p_chicago.ui.printer import Printer
from p2p_chicago.ui.wording import guide


def run(args: Namespace) -> int:
    Printer(args.ascii).write(*guide.printed([*guide.rules(), *guide.typing()]))
    return 0
