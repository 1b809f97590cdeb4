"""The machines that scripts/two-homes builds, for the tests that it runs."""

import subprocess
import sys
import time

from tests.net.processes import PATIENCE

RELAY = "11.0.0.1:4001"
MAILBOX = "ws://11.0.0.1:4000/v1"


def on(machine):
    return ["ip", "netns", "exec", machine]


def run(machine, *command):
    return subprocess.run([*on(machine), *command], check=True, capture_output=True, text=True).stdout


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


class Server:
    """One of Magic Wormhole's programs, on the machine `server`."""

    def __init__(self, program, port, *options):
        command = [*on("server"), sys.executable, "-m", "twisted", program, f"--port=tcp:{port}", *options]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(lambda: f":{port}" in run("server", "ss", "-ltn"))

    def kill(self):
        self._process.kill()
        self._process.wait()
