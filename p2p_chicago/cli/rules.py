from argparse import Namespace

from p2p_chicago.cli.display import display_of
from p2p_chicago.ui.reports.event_lines import Printer
from p2p_chicago.ui.wording import rules_guide


def run(args: Namespace) -> int:
    Printer(args.ascii).write(*rules_guide.in_full(spoken=display_of(args).spoken))
    return 0
