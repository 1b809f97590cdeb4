"""The long simulations: every single crash of a whole game, and seeds of mishaps, of a cheat and of networks.

Run it from the checkout's root: python -m tests.long.simulate [crashes|dishonest|internet] [--seeds 10000]
"""

import argparse
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from p2p_chicago.ui.reports.progress import ProgressBar
from tests.simulation.dishonest import simulate_cheat
from tests.simulation.internet.seeds import simulate_internet
from tests.simulation.world import Plan, every_crash, simulate


def failure(run, case):
    try:
        run(case)
    except Exception:
        return f"{run.__name__}({case!r})\n{traceback.format_exc()}"
    return None


def count_failures(title, run, cases, jobs):
    failed = 0
    with ProcessPoolExecutor(jobs) as pool, ProgressBar(len(cases), ascii=False) as bar:
        for report in pool.map(partial(failure, run), cases, chunksize=20):
            if report:
                failed += 1
                bar.clear()
                print(report, flush=True)
            bar.advance()
    print(f"{len(cases)} {title}: {failed} failed", flush=True)
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", choices=["crashes", "dishonest", "internet"])
    parser.add_argument("--seeds", type=int, default=10_000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    seeds, failed = range(args.first, args.first + args.seeds), 0
    if args.only in (None, "crashes"):
        failed += count_failures("single crashes", simulate, every_crash(), args.jobs)
        failed += count_failures("seeds of mishaps", simulate, list(map(Plan.from_seed, seeds)), args.jobs)
    if args.only in (None, "dishonest"):
        failed += count_failures("seeds of a dishonest opponent", simulate_cheat, seeds, args.jobs)
    if args.only in (None, "internet"):
        failed += count_failures("seeds of networks", simulate_internet, seeds, args.jobs)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
