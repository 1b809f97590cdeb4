"""Real `chicago` processes on the laptops of an `Internet`, with the time at which each event came."""

import json
import re
import signal
import time

from tests.launcher import CHICAGO, chicago
from tests.long.two_homes.internet import wait_until
from tests.processes import BotProcess, assert_finish_together

#: A game this slow has moves left once its players have gone direct or given up.
SLOWLY = ("--delay", 0.15)
MOVES_TO_GO_DIRECT = 25


class Player(BotProcess):
    def __init__(self, laptop, *arguments, **where):
        self.laptop, self.began = laptop, time.monotonic()
        #: Every event so far, where `events` has only those that were waited for.
        self.seen = []
        super().__init__(*arguments, **where)

    def all(self, kind):
        return [event for event in self.seen if event["event"] == kind]

    def code(self):
        """The one on the screen, as soon as there is one."""
        self._wait_until(lambda: self.all("listening") and self.all("listening")[-1]["code"])
        return self.all("listening")[-1]["code"]

    def invite(self):
        return self.wait_for("listening")["invite"]

    def time_of(self, kind, count=1):
        self._wait_until(lambda: len(self.all(kind)) >= count)
        return self.all(kind)[count - 1]["at"]

    def told(self, pattern):
        """When a notice, or the error with which the program ended, first matched."""

        def matches():
            return [notice["at"] for notice in self.all("notice") if re.search(pattern, notice["text"])]

        wait_until(lambda: matches() or self.process.poll() is not None)
        if matches():
            return matches()[0]
        assert re.search(pattern, self.failure())
        return time.monotonic()

    @property
    def route(self):
        """The last event that names one."""
        return [event for event in self.seen if "via" in event][-1]

    def close_lid(self):
        self.process.send_signal(signal.SIGSTOP)
        self.laptop.lose_connections()

    def open_lid(self):
        self.process.send_signal(signal.SIGCONT)

    def _wait_until(self, condition):
        wait_until(lambda: condition() or self.process.stdout.closed)
        assert condition(), self.process.stderr.read()

    def _read(self):
        with self.process.stdout:
            for line in self.process.stdout:
                self.seen.append(json.loads(line) | {"at": time.monotonic()})
                self._lines.put(line)
        self._lines.put("")


class Players:
    """Starts players, and in the end prints what each saw and logged, for pytest to show on a failure."""

    def __init__(self, folder, trusted):
        self._folder, self._trusted = folder, trusted
        self._started = []
        self.asked_for_public_servers = False

    def __call__(self, laptop, *arguments, environment=(), **where):
        self.asked_for_public_servers |= "--internet" in arguments
        logging = ("--log", self._folder / f"{laptop.name}.log")
        prefix = self._prefix(laptop, environment)
        player = Player(laptop, self._folder / laptop.name, (*arguments, *logging), prefix=prefix, **where)
        self._started.append(player)
        return player

    def host(self, laptop, *flags, **more):
        return self(laptop, "host", "--internet", *SLOWLY, *flags, **more)

    def join(self, laptop, host, *flags, **more):
        return self(laptop, "join", host.code(), *SLOWLY, *flags, **more)

    def doctor(self, laptop, environment=()):
        self.asked_for_public_servers = True
        prefix = self._prefix(laptop, [f"CHICAGO_HOME={self._folder / laptop.name}", *environment])
        done = chicago("doctor", "--internet", "--json", program=(*prefix, *CHICAGO))
        print(done.stdout, done.stderr)
        return done

    def close(self):
        for player in self._started:
            player.kill()
            print(f"--- {player.laptop.name}, from {player.began - self._started[0].began:.1f} s")
            for event in player.seen:
                if event["event"] != "move":
                    print(f"{event['at'] - self._started[0].began:5.1f}", event)
            with player.process.stderr as errors:
                print(errors.read())
        for log in sorted(self._folder.glob("*.log")):
            lines = [line for line in log.read_text().splitlines() if " entry " not in line]
            print(f"--- {log.name}", *lines, sep="\n")

    def _prefix(self, laptop, environment):
        # PYTHONPATH holds the guard against look-ups. Here the name server notes them in its place.
        return [*laptop.prefix, "env", "-u", "PYTHONPATH", f"SSL_CERT_FILE={self._trusted}", *environment]


def seconds_to_start(since, host, guest):
    return max(guest.time_of("started"), host.time_of("started")) - since


def seconds_to_play_again(since, *players):
    """Until both have a move that cannot have been on its way before."""
    moves = max(len(player.all("move")) for player in players) + 2
    return max(player.time_of("move", moves) for player in players) - since


def goes_direct(*players):
    for _ in range(MOVES_TO_GO_DIRECT):
        for player in players:
            player.moves(1)
        if all(player.route["via"] == "direct" for player in players):
            return True
    return False


def assert_finish_undisturbed(*players):
    assert_finish_together(*players)
    for player in players:
        assert "offline" not in [link["state"] for link in player.all("link")]
        # Once the guest has gone, the host looks for the relay again, and may find that a test has ended it.
        (finished,) = player.all("finished")
        assert not [each for each in player.all("notice") if each["warning"] and each["at"] < finished["at"]]
