"""Writes to the terminal from a separate thread, so that the game never blocks on output.

A terminal can stop accepting output for any length of time: Windows' classic console does while text is
selected, and others do after Ctrl-S. The main thread must go on answering the opponent meanwhile.
"""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import partial
from typing import Any, TextIO, cast


class Writer:
    """Makes the calls that it is given, in order, on a thread of its own."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._last: Future[None] = Future()
        self._last.set_result(None)
        self._error: Exception | None = None

    def do(self, call: Callable[[], object]) -> None:
        self._last = self._thread.submit(self._attempt, call)

    def _attempt(self, call: Callable[[], object]) -> None:
        try:
            # The terminal was closed. The program learns that from its input or a signal.
            with suppress(OSError):
                call()
        except Exception as error:
            self._error = self._error or error

    @property
    def idle(self) -> bool:
        return self._last.done()

    def when_idle(self, call: Callable[[], None]) -> None:
        """Run `call` once the queued writes are done, on either the writer's thread or the caller's."""
        self._last.add_done_callback(lambda _: call())

    def close(self) -> None:
        """Wait for the queued writes, then raise the first error that any of them met, except an OSError."""
        self._thread.shutdown()
        if self._error:
            raise self._error


class _Stream:
    def __init__(self, stream: TextIO, writer: Writer) -> None:
        self._stream = stream
        self._writer = writer

    def write(self, text: str) -> int:
        self._writer.do(partial(self._stream.write, text))
        return len(text)

    def flush(self) -> None:
        self._writer.do(self._stream.flush)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def printing_without_waiting() -> Iterator[None]:
    """Within the block, `print` to a terminal never blocks. Printing to a pipe or a file is unchanged."""
    with closing(Writer()) as writer, ExitStack() as streams:
        for stream, redirect in ((sys.stdout, redirect_stdout), (sys.stderr, redirect_stderr)):
            if stream.isatty():
                streams.enter_context(redirect(cast(TextIO, _Stream(stream, writer))))
        yield
