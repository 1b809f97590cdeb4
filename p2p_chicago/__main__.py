"""The program's entry."""

import gc
import sys


def launch() -> None:
    # Imports make no garbage, so the collector is kept off them, at start and at exit. That keeps `verify`
    # quick.
    gc.disable()
    from p2p_chicago.cli.main import main

    gc.freeze()
    gc.enable()
    sys.exit(main())


if __name__ == "__main__":
    launch()
