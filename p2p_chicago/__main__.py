"""The program's entry."""

import gc
import sys


def launch() -> None:
    # Modules never become garbage. Not looking for any among them, at start or at exit,
    # keeps `verify` quick.
    gc.disable()
    from p2p_chicago.cli.main import main

    gc.freeze()
    gc.enable()
    sys.exit(main())


if __name__ == "__main__":
    launch()
