"""Crash either side at every write, sync and send of a whole game, then run seeded evenings of mishaps.

Run it from the checkout's root: python -m scripts.simulate [--seeds 10000] [--first 0] [--jobs N]
"""

import argparse
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor

from p2p_chicago.ui.reports.progress import ProgressBar
from tests.simulation.world import Plan, every_crash, simulate


def failure(plan):
    description = repr(plan)
    try:
        simulate(plan)
    except Exception:
        return f"{description}\n{traceback.format_exc()}"
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10_000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    crashes = every_crash()
    plans = crashes + [Plan.from_seed(args.first + seed) for seed in range(args.seeds)]
    failed = 0
    with ProcessPoolExecutor(args.jobs) as pool, ProgressBar(len(plans), ascii=False) as bar:
        for report in pool.map(failure, plans, chunksize=20):
            if report:
                failed += 1
                bar.clear()
                print(report, flush=True)
            bar.advance()
    print(f"{len(crashes)} single crashes and {args.seeds} seeds: {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
