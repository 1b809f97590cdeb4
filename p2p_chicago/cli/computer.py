"""The door to the computer in `chicago play`: a pipe to a process of its own."""

import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec
import trio

from p2p_chicago.cli import computer_seat
from p2p_chicago.cli.computer_seat import ROUTE, OneLink, Orders
from p2p_chicago.net.link import Door, Link, Peer
from p2p_chicago.session.terms import Terms
from p2p_chicago.storage.home import Home
from p2p_chicago.text import Text
from p2p_chicago.ui import i18n

_NAMES = {
    "random": Text("Random bot"),
    "easy": Text("Easy bot"),
    "normal": Text("Normal bot"),
    "boss": Text("Boss bot"),
    "exec": Text("Your bot"),
}
_PARTING_SECONDS = 2


@asynccontextmanager
async def open_computer(terms: Terms, level: str, delay: float) -> AsyncIterator[Door]:
    # One key for each level, so that each has a score of its own.
    kind = level if level in _NAMES else "exec"
    home = Home(terms.home.folder / "computer" / kind)
    computer = Peer(home.identity().key, i18n.tr(_NAMES[kind]))
    orders = Orders(level, delay, i18n.language(), computer.name, Peer(terms.identity.key, terms.name))
    program = [sys.executable, "-P", "-X", "utf8", "-m", computer_seat.__name__]
    process = await trio.lowlevel.open_process(
        [*program, msgspec.json.encode(orders).hex(), home.folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    assert process.stdio is not None
    try:
        yield OneLink(Link(process.stdio, computer, ROUTE), process)
    finally:
        with trio.move_on_after(_PARTING_SECONDS, shield=True):
            await process.stdio.aclose()
            await process.wait()
        process.kill()
