"""`chicago analyse`: the chances through a game, and its costliest moves."""

import argparse
import shutil

import trio

from p2p_chicago.app.replay import load_replay
from p2p_chicago.bots.advice import analyse
from p2p_chicago.cli.replay import conclude
from p2p_chicago.storage.home import Home
from p2p_chicago.ui.analysis.review import analysis_json, analysis_lines
from p2p_chicago.ui.reports.json_lines import write_json
from p2p_chicago.ui.reports.progress import ProgressBar

_NARROWEST = 30


def run(args: argparse.Namespace) -> int:
    replay = load_replay(Home.find(), args.file)
    recap, names = replay.recap, replay.names
    with ProgressBar(len(recap.history) + 1, args.ascii) as bar:
        analysis = trio.run(analyse, recap, lambda _done, _total: bar.advance())
    if args.json:
        write_json(analysis_json(analysis))
    else:
        width = max(shutil.get_terminal_size().columns, _NARROWEST)
        print(*analysis_lines(analysis, recap, names, width, args.ascii), sep="\n")
    return conclude(replay.audit)
