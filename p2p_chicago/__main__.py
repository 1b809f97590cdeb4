"""The program's entry."""

import gc
import sys


def launch() -> None:
    # Imports make no garbage, so the garbage collector is off during them, and `freeze` spares it from
    # scanning their objects later. That keeps `chicago verify` quick.
    gc.disable()
    from p2p_chicago.cli.main import main

    gc.freeze()
    gc.enable()
    sys.exit(main())


if __name__ == "__main__":
    launch()
