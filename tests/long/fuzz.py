"""Fuzz our parsers with atheris (pip install atheris). Any error but our own stops the run.

Run it from the checkout's root: python -m tests.long.fuzz [PARSER...] [--seconds 60]
"""

import argparse
import multiprocessing
import sys
import tempfile
from pathlib import Path


def fuzz(name, seconds, corpus):
    import atheris

    with atheris.instrument_imports(include=["p2p_chicago"]):
        from tests.parsers import PARSERS, feed

    for number, sample in enumerate(PARSERS[name][1]()):
        Path(corpus, str(number)).write_bytes(sample)
    limits = [f"-max_total_time={seconds}", "-timeout=10", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup([name, corpus, f"-artifact_prefix={name}-", *limits], lambda data: feed(name, data))
    atheris.Fuzz()


def main():
    from tests.parsers import PARSERS

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parsers", nargs="*", metavar="PARSER", help=", ".join(PARSERS))
    parser.add_argument("--seconds", type=int, default=60, help="for each parser")
    args = parser.parse_args()
    failed = []
    for name in args.parsers or PARSERS:
        print(f"== {name}", file=sys.stderr, flush=True)
        with tempfile.TemporaryDirectory() as corpus:
            # libFuzzer ends its process, and must see the modules being imported.
            run = multiprocessing.get_context("spawn").Process(target=fuzz, args=(name, args.seconds, corpus))
            run.start()
            run.join()
        if run.exitcode:
            failed.append(name)
    print(f"failed: {', '.join(failed) or 'none'}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
