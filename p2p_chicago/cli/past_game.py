"""What `chicago replay` and `chicago analyse` share."""

import sys
from argparse import Namespace

import trio

from p2p_chicago.app.files import readers_key
from p2p_chicago.bots.analysis import Analysis
from p2p_chicago.bots.hints_and_analysis import analyse
from p2p_chicago.cli import exits
from p2p_chicago.cli.display import display_of
from p2p_chicago.fairplay.verifier import Audit
from p2p_chicago.language.i18n import _
from p2p_chicago.rules import Recap
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.ui.reports.progress import ProgressBar
from p2p_chicago.ui.reports.verdicts import after_showing


def analyse_with_progress(recap: Recap, args: Namespace) -> Analysis:
    if display_of(args).plain:  # A screen reader would read a progress bar out again at each step.
        if sys.stderr.isatty():
            print(_("The computer is going over the game..."), file=sys.stderr)
        return trio.run(analyse, recap)
    with ProgressBar(len(recap.history) + 1, args.ascii) as bar:
        return trio.run(analyse, recap, lambda _done, _total: bar.advance())


def conclude(audit: Audit) -> int:
    """After a replay or analysis, print any flaw or unconfirmed result, and return the exit status.

    A flawed transcript gets the same status as from `chicago verify`, even though its moves were shown.
    """
    sys.stdout.flush()
    for line in after_showing(audit, readers_key(Home.find())):
        print(line, file=sys.stderr)
    return exits.FOR_VERDICT[audit.verdict] if audit.problem else 0
