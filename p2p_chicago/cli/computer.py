"""The connector to the computer in `chicago play`: a pipe to a process of its own."""

import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec
import trio

from p2p_chicago.cli import computer_seat
from p2p_chicago.cli.computer_seat import ROUTE, SEATED, Orders
from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.language import i18n
from p2p_chicago.net.link import Connector, Link, Peer
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.storage.home import Home
from p2p_chicago.text import Text

_NAMES = {
    "random": Text("Random bot"),
    "easy": Text("Easy bot"),
    "normal": Text("Normal bot"),
    "boss": Text("Boss bot"),
    "exec": Text("Your bot"),
}
_PARTING_SECONDS = 2


class _Pipe:
    def __init__(self, process: trio.Process, computer: Peer) -> None:
        assert process.stdio is not None and process.stderr is not None
        self._stream, self._complaints = process.stdio, process.stderr
        self._computer, self._seated = computer, False

    async def next_link(self) -> Link:
        if self._seated:
            why = await self._last_error_line()
            raise ChicagoError(
                Text("The computer stopped playing. {why} To carry on: chicago resume", why=why)
            )
        if await self._stream.receive_some(len(SEATED)) != SEATED:
            raise BadInput(
                Text("The computer cannot take its seat. {why}", why=await self._last_error_line())
            )
        self._seated = True
        return Link(self._stream, self._computer, ROUTE)

    def free_seat(self) -> None:
        """Nobody else can come."""

    async def _last_error_line(self) -> str:
        complaint = b"".join([chunk async for chunk in self._complaints]).decode(errors="replace")
        return complaint.strip().rpartition("\n")[2]


@asynccontextmanager
async def open_computer(config: SessionConfig, level: str, delay: float) -> AsyncIterator[Connector]:
    # One key for each level, so that each has a score of its own.
    kind = level if level in _NAMES else "exec"
    home = Home(config.home.folder / "computer" / kind)
    computer = Peer(home.identity().key, i18n.tr(_NAMES[kind]))
    orders = Orders(level, delay, i18n.language(), computer.name, Peer(config.identity.key, config.name))
    program = [sys.executable, "-P", "-X", "utf8", "-m", computer_seat.__name__]
    process = await trio.lowlevel.open_process(
        [*program, msgspec.json.encode(orders).hex(), home.folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    assert process.stdio is not None
    try:
        yield _Pipe(process, computer)
    finally:
        with trio.move_on_after(_PARTING_SECONDS, shield=True):
            await process.stdio.aclose()
            await process.wait()
        process.kill()
