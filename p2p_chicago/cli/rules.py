"""`chicago rules`."""

from argparse import Namespace

from p2p_chicago.ui import guide
from p2p_chicago.ui.printer import Printer


def run(args: Namespace) -> int:
    Printer(args.ascii).write(*guide.printed([*guide.rules(), *guide.typing()]))
    return 0
