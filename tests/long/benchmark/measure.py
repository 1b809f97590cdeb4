"""Timing work against its floor, and printing a row."""

import subprocess
import time

VERIFY_FLOOR = "import argparse, msgspec, cryptography.hazmat.primitives.asymmetric.ed25519"
SCREEN_FLOOR = (
    f"{VERIFY_FLOOR}, cryptography.x509, trio, prompt_toolkit, platformdirs, ifaddr, filelock, wcwidth"
)


def show(what, figure, target):
    print(f"{what:44}{figure:46}target: {target}", flush=True)


def show_ratio(what, ours, floor, most):
    show(
        what, f"{ours / floor:.2f}x  ({ours * 1000:.1f} ms, floor {floor * 1000:.1f} ms)", f"at most {most}x"
    )


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best(*works, repeats=20):
    """The quickest time of each, taken in turns so that noise falls on all alike."""
    return [
        min(times) for times in zip(*([timed(work) for work in works] for _ in range(repeats)), strict=True)
    ]


def process(*command):
    return lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def status_kb(status, field):
    return int(status.rpartition(f"\n{field}:")[2].split()[0])
