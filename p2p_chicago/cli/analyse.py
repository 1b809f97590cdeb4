"""`chicago analyse`: the chances through a game, and its costliest moves."""

import argparse
import shutil
import sys

import trio

from p2p_chicago.app.replay import load_replay
from p2p_chicago.bots.advice import Analysis, analyse
from p2p_chicago.cli.display import display_of
from p2p_chicago.cli.replay import conclude
from p2p_chicago.language.i18n import _
from p2p_chicago.rules import Recap
from p2p_chicago.storage.home import Home
from p2p_chicago.ui.analysis.review import analysis_in_words, analysis_json, analysis_lines
from p2p_chicago.ui.output import on_terminal
from p2p_chicago.ui.reports.json_lines import write_json
from p2p_chicago.ui.reports.progress import ProgressBar
from p2p_chicago.ui.wording.moves import Perspective

_NARROWEST = 30


def run(args: argparse.Namespace) -> int:
    replay = load_replay(Home.find(), args.file)
    recap, names = replay.recap, replay.names
    display = display_of(args)
    analysis = analyse_with_progress(recap, args)
    if args.json:
        write_json(analysis_json(analysis))
    elif display.spoken:
        print(*analysis_in_words(analysis, Perspective.of(replay.you, names)), sep="\n")
    else:
        width = max(shutil.get_terminal_size().columns, _NARROWEST)
        print(*analysis_lines(analysis, recap, names, width, args.ascii), sep="\n")
    if on_terminal() and not args.json:
        flags = ["--spoken"] if args.spoken else ["--plain"] * args.plain
        command = " ".join(filter(None, ["chicago replay", args.file, *flags]))
        print(_("To see a move on the board, or play on from it: {command}", command=command))
    return conclude(replay.audit)


def analyse_with_progress(recap: Recap, args: argparse.Namespace) -> Analysis:
    if display_of(args).plain:  # a progress bar would be read out again at each step
        if sys.stderr.isatty():
            print(_("The computer is going over the game..."), file=sys.stderr)
        return trio.run(analyse, recap)
    with ProgressBar(len(recap.history) + 1, args.ascii) as bar:
        return trio.run(analyse, recap, lambda _done, _total: bar.advance())
