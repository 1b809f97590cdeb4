"""`chicago arena`: play many games between two bots, and report their scores."""

import argparse

import trio
from msgspec import to_builtins

from p2p_chicago.app.house_rules import load_ruleset
from p2p_chicago.bots.arena import Series, play_series
from p2p_chicago.bots.worker import cores
from p2p_chicago.ui.reports.arena import standing_lines
from p2p_chicago.ui.reports.progress import ProgressBar
from p2p_chicago.ui.reports.write_json import write_json


def run(args: argparse.Namespace) -> int:
    series = Series(args.a, args.b, args.games, args.seed, load_ruleset(args.rules))
    with ProgressBar(series.games, args.ascii) as bar:
        standing = trio.run(play_series, series, args.jobs or cores(), bar.advance)
    if args.json:
        write_json(to_builtins(standing) | {"seed": series.seed})
    else:
        print(*standing_lines(series, standing), sep="\n")
    return 0
