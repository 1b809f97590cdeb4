"""Opening a saved page in the player's web browser."""

import os
import subprocess
import sys
from pathlib import Path

import trio

_OPEN = "import sys, webbrowser; sys.exit(not webbrowser.open(sys.argv[1]))"


async def open_in_browser(page: Path) -> bool:
    """Open `page` in a web browser, and return whether one was found.

    A child process starts the browser, so that the browser cannot print over our screen. TERM is removed from
    its environment, so that `webbrowser` skips text browsers, which would take over the terminal.
    """
    done = await trio.run_process(
        [sys.executable, "-P", "-c", _OPEN, page.as_uri()],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={name: value for name, value in os.environ.items() if name != "TERM"},
        check=False,
    )
    return done.returncode == 0
