"""Running one of our own modules as a child process, which exits when its standard input closes."""

import math
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import trio


class Child:
    def __init__(self, process: trio.Process) -> None:
        assert process.stdio
        assert process.stderr
        self.pipe = process.stdio
        self.stderr = process.stderr

    async def last_words(self) -> str:
        """Wait for the child process to stop, and return the last line of its standard error."""
        complaint = b"".join([chunk async for chunk in self.stderr]).decode(errors="replace")
        return complaint.strip().rpartition("\n")[2]


@asynccontextmanager
async def open_child(
    *python_arguments: str | Path, grace: float = math.inf, own_session: bool = False
) -> AsyncIterator[Child]:
    """Start the child process. It is killed if it is still running `grace` seconds after the block ends."""
    pipe = subprocess.PIPE
    session: dict[str, Any] = {} if sys.platform == "win32" else {"start_new_session": own_session}
    # -P keeps the current folder off the child's import path.
    command = [sys.executable, "-P", *python_arguments]
    process = await trio.lowlevel.open_process(command, stdin=pipe, stdout=pipe, stderr=pipe, **session)
    child = Child(process)
    try:
        yield child
    finally:
        with trio.move_on_after(grace, shield=True):
            await child.pipe.aclose()
            await child.stderr.aclose()
            await process.wait()
        process.kill()
