"""`chicago rules`."""

from argparse import Namespace

from p2p_chicago.cli.display import display_of
from p2p_chicago.ui.plain.style import style_for
from p2p_chicago.ui.printer import Printer


def run(args: Namespace) -> int:
    printer = Printer(args.ascii, display_of(args).spoken)
    printer.write(*style_for(printer).rules())
    return 0
