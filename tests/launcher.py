"""Starts the real program. `processes.py` follows a bot with it, and `ui/terminal.py` a screen."""

import os
import subprocess
import sys

#: Seconds that a test waits for another process. A busy CI machine needs a few of them.
PATIENCE = 90
CHICAGO = (sys.executable, "-m", "p2p_chicago")


def python(*arguments):
    """A `program`, for the tests that patch something before they launch."""
    return sys.executable, *arguments


def command(*arguments, program=CHICAGO):
    return [*map(str, program), *map(str, arguments)]


def start(*arguments, program=CHICAGO, home=None, env=None, **options):
    """The running process, on pipes unless told otherwise. `env` is added to the test's own."""
    environment = os.environ | ({"CHICAGO_HOME": str(home)} if home else {}) | (env or {})
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command(*arguments, program=program), env=environment, **pipes | options)


def chicago(*arguments, input=b"", timeout=2 * PATIENCE, **options):
    """Run it to its end with no terminal, and check that it shows no traceback and no escape code."""
    with start(*arguments, **options) as process:
        try:
            written = process.communicate(input, timeout)
        finally:
            process.kill()
    stdout, stderr = ((data or b"").decode(errors="replace") for data in written)
    assert "Traceback" not in stderr and "\x1b" not in stdout + stderr, stderr
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)
