"""`chicago replay --json`."""

from argparse import Namespace

from p2p_chicago.cli.loading import load_recap
from p2p_chicago.ui.reports.json_lines import write_json


def run(args: Namespace) -> int:
    recap, names = load_recap(args.file)
    write_json({**recap.as_json(), "names": names})
    return 0
