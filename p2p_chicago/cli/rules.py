"""`chicago rules`."""

from argparse import Namespace

from p2p_chicago.cli.display import display_of
from p2p_chicago.ui.reports.event_lines import Printer
from p2p_chicago.ui.wording import guide


def run(args: Namespace) -> int:
    Printer(args.ascii).write(*guide.in_full(spoken=display_of(args).spoken))
    return 0
