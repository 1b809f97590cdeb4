"""A bot that is another program: a line of JSON in, a move out."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.language.typed_moves import parse_typed_move
from p2p_chicago.rules import Move, View
from p2p_chicago.text import Text, excerpt

#: Seconds that a bot has for each move, as the docs promise. That leaves time for a program that is slow to
#: start.
PATIENCE = 30
#: Seconds that a bot has to exit once its input ends. An idle bot needs far less.
_GRACE = 1
_LONGEST_LINE = 4096


class BotFailed(ChicagoError):
    """A bot gave no move."""


class ExternalBot:
    def __init__(self, command: list[str], patience: float = PATIENCE) -> None:
        self._name = excerpt(" ".join(command), 60)
        self._patience = patience
        self._questions: SimpleQueue[bytes | None] = SimpleQueue()
        self._answers: SimpleQueue[bytes] = SimpleQueue()
        self._last_error_line = ""
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise BadInput(
                Text(
                    'The bot "{bot}" could not be started ({reason}). Check the command after exec:.',
                    bot=self._name,
                    reason=error.strerror,
                )
            ) from None
        # Threads do the reading and writing, because pipes have no time-outs on Windows.
        Thread(target=self._converse, args=(self._process.stdin, self._process.stdout), daemon=True).start()
        self._listener = Thread(target=self._read_stderr, args=(self._process.stderr,), daemon=True)
        self._listener.start()

    def choose(self, view: View) -> Move:
        question = {"view": view.as_json(), "legal": [str(move) for move in view.legal_moves()]}
        self._questions.put(json.dumps(question).encode() + b"\n")
        try:
            line = self._answers.get(timeout=self._patience)
        except Empty:
            raise BotFailed(
                Text(
                    'The bot "{bot}" gave no answer in {seconds} seconds. '
                    "Check that it ends each move with a newline and flushes its output.",
                    bot=self._name,
                    seconds=self._patience,
                )
            ) from None
        if not line:
            raise BotFailed(self._why_stopped())
        answer = line.decode("utf-8-sig", errors="replace").strip()
        try:
            move = parse_typed_move(answer)
            view.check(move)
        except BadInput:
            raise BotFailed(
                Text(
                    'The bot "{bot}" answered "{answer}", which is not a legal move. '
                    'It must write one of the moves in "legal", and nothing else.',
                    bot=self._name,
                    answer=excerpt(answer),
                )
            ) from None
        return move

    def close(self) -> None:
        """End the bot's input, give it a moment to leave, then stop it and whatever it started."""
        self._questions.put(None)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE)
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _why_stopped(self) -> Text:
        self._listener.join(_GRACE)
        if not self._last_error_line:
            return Text('The bot "{bot}" stopped without answering. Try it on its own.', bot=self._name)
        return Text(
            'The bot "{bot}" stopped without answering. Its last words were "{words}".',
            bot=self._name,
            words=excerpt(self._last_error_line, 200),
        )

    def _converse(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        with suppress(OSError), stdout, stdin:
            for question in iter(self._questions.get, None):
                stdin.write(question)
                stdin.flush()
                self._answers.put(stdout.readline(_LONGEST_LINE))
        self._answers.put(b"")

    def _read_stderr(self, stderr: IO[bytes]) -> None:
        with stderr:
            while line := stderr.readline(_LONGEST_LINE):
                self._last_error_line = line.decode(errors="replace").strip() or self._last_error_line
