"""Writing to a terminal without waiting for it.

A terminal may take nothing for as long as the player likes: Windows' classic console does that while text is
selected, and others do after Ctrl-S. The thread that keeps the link alive must not be the one that waits.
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
            with suppress(OSError):  # The terminal was closed, which its input or a signal also tells.
                call()
        except Exception as error:
            self._error = self._error or error

    @property
    def idle(self) -> bool:
        return self._last.done()

    def when_idle(self, call: Callable[[], None]) -> None:
        """Call `call` once all is written. It may run on either thread."""
        self._last.add_done_callback(lambda _: call())

    def close(self) -> None:
        """Wait until all is written, and raise what went wrong."""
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
    """Within the block, `print` never waits for a terminal. A pipe's reader still sets the pace."""
    with closing(Writer()) as writer, ExitStack() as streams:
        for stream, redirect in ((sys.stdout, redirect_stdout), (sys.stderr, redirect_stderr)):
            if stream.isatty():
                streams.enter_context(redirect(cast(TextIO, _Stream(stream, writer))))
        yield
