"""Measure what fair play costs and what a player waits for, each against a floor or a peer in the same run.

Run it from the checkout's root, on an idle Linux machine: python -m tests.long.benchmark [ROW...]
For the row `deck`, --mental-poker names a folder in which `npm install mental-poker@1.0.0` was run.
"""

import argparse
import compileall
import os
import tempfile
from pathlib import Path

from tests.long.benchmark.fair_play import deck, protocol, verify
from tests.long.benchmark.playing import history, join, screen, turn
from tests.long.benchmark.waits import analysis, hint, lesson, menu, replay, share

ROWS = {
    row.__name__: row
    for row in (
        deck,
        protocol,
        verify,
        join,
        history,
        turn,
        screen,
        menu,
        lesson,
        hint,
        replay,
        analysis,
        share,
    )
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--mental-poker", metavar="FOLDER")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    # As an install does: under PYTHONDONTWRITEBYTECODE, every start would be timed compiling.
    compileall.compile_dir("p2p_chicago", quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        os.environ["CHICAGO_HOME"] = scratch
        for row in options.rows or ROWS:
            ROWS[row](options)


if __name__ == "__main__":
    main()
