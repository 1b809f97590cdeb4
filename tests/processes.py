"""Real `chicago` processes with a bot in the seat, read through their JSON events."""

import json
import queue
import subprocess
import threading
from pathlib import Path

from tests.launcher import CHICAGO, PATIENCE, chicago, python, start


class BotProcess:
    """One run of `chicago`. `prefix` is a command that runs it somewhere else."""

    def __init__(self, home, arguments, prefix=(), program=CHICAGO):
        options = ["--bot", "random", "--json", "--yes", "--lang", "en", "--name", home.name]
        self.process = start(
            *arguments,
            *options,
            program=(*prefix, *program),
            home=home,
            stdin=subprocess.DEVNULL,
            encoding="utf-8",
        )
        self.events = []
        self._lines = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def wait_for(self, kind, **fields):
        """The next event of that kind with those fields. Each line has `PATIENCE` seconds to come."""
        while line := self._lines.get(timeout=PATIENCE):
            event = json.loads(line)
            self.events.append(event)
            if event["event"] == kind and fields.items() <= event.items():
                return event
        raise AssertionError(f"no {kind} in {self.events}: {self.process.stderr.read()}")

    def moves(self, count):
        for _ in range(count):
            self.wait_for("move")

    def failure(self, status=1):
        assert self.process.wait(PATIENCE) == status
        return self.process.stderr.read()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _read(self):
        with self.process.stdout:
            for line in self.process.stdout:
                self._lines.put(line)
        self._lines.put("")


class BotProcesses:
    """Starts them, each player in a folder of their own, and ends those left running."""

    def __init__(self, folder):
        self._folder = folder
        self._started = []

    def __call__(self, player, *arguments, **where):
        self._started.append(BotProcess(self._folder / player, arguments, **where))
        return self._started[-1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for terminal in self._started:
            terminal.kill()
            terminal.process.stderr.close()


def with_operators(*ports):
    """Run the program with these (mailbox, relay) ports of loopback in place of the public servers."""
    program = f"""
from p2p_chicago.__main__ import launch
from p2p_chicago.net.servers.operators import OPERATORS, Address, Operator
OPERATORS[:] = [Operator(f"ws://127.0.0.1:{{m}}/v1", Address("127.0.0.1", r)) for m, r in {ports!r}]
launch()
"""
    return {"program": python("-c", program)}


def assert_finish_together(*terminals):
    """Both end well, with the same transcript, which `chicago verify` accepts."""
    paths = [terminal.wait_for("finished")["transcript"] for terminal in terminals]
    for terminal in terminals:
        assert terminal.process.wait(PATIENCE) == 0, terminal.process.stderr.read()
        assert "Traceback" not in terminal.process.stderr.read()
    assert len({Path(path).read_bytes() for path in paths}) == 1
    chicago("verify", paths[0]).check_returncode()
