"""Magic Wormhole's exchange: two sides who share a weak password get a private line through a mailbox."""

import hashlib
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Literal

import msgspec
import trio
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from nacl.exceptions import CryptoError
from nacl.secret import SecretBox
from spake2 import SPAKE2_Symmetric

from p2p_chicago.log import log
from p2p_chicago.net.routes.mailbox import (
    Allocated,
    Claimed,
    Closed,
    MailboxConnection,
    MailboxDown,
    MailboxError,
    MailboxServer,
    Pong,
    Posted,
    open_mailbox,
)
from p2p_chicago.net.routes.tcp_dial import Proxy, Unreachable, dial, timed_out
from p2p_chicago.net.tasks import LONGEST_SERVER_PAUSE, back_off, background

APP_ID = "p2p-chicago/1/invite"
OPENING_SECONDS = 10
#: A server that restarts is back sooner than this.
OUTAGE_SECONDS = 30
GOODBYE_SECONDS = 1

Phase = Literal["pake", "version", "0"]
_PHASES = ("pake", "version", "0")


class WrongPassword(Exception):
    """The other side has another password, or its messages are not the protocol's."""


class _Pake(msgspec.Struct):
    pake_v1: str


class Mailbox:
    """One side of one mailbox. After a lost connection it claims again, and posts what the server lacks."""

    def __init__(self, server: MailboxServer, proxy: Proxy | None, nameplate: int | None) -> None:
        self.server = server
        #: None until the server has given one.
        self.nameplate = nameplate
        self.side = secrets.token_hex(8)
        self.motd: str | None = None
        #: What the server is told at the end, for its operator's statistics.
        self.mood: Literal["lonely", "happy", "scary"] = "lonely"
        self._proxy = proxy
        self._connection: MailboxConnection | None = None
        self._outbox: dict[str, bytes] = {}
        self._stored: set[str] = set()
        self._inbox: dict[str, Posted] = {}
        self._changed = trio.Event()
        self._give_up_at = float("-inf")

    async def post(self, phase: Phase, body: bytes) -> None:
        """Return once the server holds it."""
        self._outbox[phase] = body
        if self._connection:
            with suppress(MailboxDown):
                await self._connection.send("add", phase=phase, body=body.hex())
        await self._until(lambda: phase in self._stored)

    async def receive(self, phase: Phase) -> tuple[str, bytes]:
        """The first message of that phase from another side, with the name of that side."""
        await self._until(lambda: phase in self._inbox)
        return self._inbox[phase].side, bytes.fromhex(self._inbox[phase].body)

    async def wait_open(self) -> None:
        """Return once all that the mailbox already held has come."""
        await self._until(lambda: self._connection is not None)

    async def stay_connected(self) -> None:
        """Raise `MailboxError` if the server never greets us, refuses us, or stays away."""
        pauses = back_off(LONGEST_SERVER_PAUSE)
        while True:
            began = trio.current_time()
            try:
                await self._connect()
            except MailboxError as error:
                log("route", "mailbox", self.server, "failed:", error.text.template)
                if not isinstance(error, MailboxDown) or trio.current_time() > self._give_up_at:
                    raise
            if trio.current_time() - began > OUTAGE_SECONDS:
                pauses = back_off(LONGEST_SERVER_PAUSE)
            await trio.sleep(next(pauses))

    async def _connect(self) -> None:
        with trio.move_on_after(OPENING_SECONDS) as opening:
            try:
                stream = await dial(self.server.address, self._proxy)
            except Unreachable as failure:
                raise MailboxDown(failure.text) from None
            async with open_mailbox(self.server, stream) as connection:
                self.motd = (await connection.greeting()).motd
                if self._give_up_at < 0:
                    self._give_up_at = trio.current_time() + OUTAGE_SECONDS
                try:
                    await self._open(connection)
                    opening.deadline = float("inf")
                    await self._listen(connection)
                finally:
                    # A server that was too slow to open is tried again, under the same number.
                    if self.nameplate and not opening.cancel_called:
                        await self._say_goodbye(connection)
        raise MailboxDown(timed_out(self.server.address).text)

    async def _open(self, connection: MailboxConnection) -> None:
        await connection.send("bind", appid=APP_ID, side=self.side)
        if self.nameplate is None:
            await connection.send("allocate")
            self.nameplate = int((await connection.receive(Allocated)).nameplate)
        await connection.send("claim", nameplate=str(self.nameplate))
        await connection.send("open", mailbox=(await connection.receive(Claimed)).mailbox)
        await connection.send("ping", ping=0)
        self._stored = set()
        while isinstance(reply := await connection.receive(Posted, Pong), Posted):
            self._take(reply)
        log("route", "mailbox", self.server, "open")

    async def _listen(self, connection: MailboxConnection) -> None:
        self._connection = connection
        self._changed.set()
        try:
            for phase, body in list(self._outbox.items()):
                if phase not in self._stored:
                    await connection.send("add", phase=phase, body=body.hex())
            while True:
                self._take(await connection.receive(Posted))
        finally:
            self._connection = None
            self._give_up_at = trio.current_time() + OUTAGE_SECONDS

    def _take(self, message: Posted) -> None:
        if message.phase in _PHASES:
            if message.side == self.side:
                self._stored.add(message.phase)
            else:
                self._inbox.setdefault(message.phase, message)
            self._changed.set()

    async def _say_goodbye(self, connection: MailboxConnection) -> None:
        """Free the number and the mailbox, which the server would otherwise keep for a quarter of an hour."""
        with trio.move_on_after(GOODBYE_SECONDS, shield=True), suppress(MailboxError):
            await connection.send("release", nameplate=str(self.nameplate))
            await connection.send("close", mood=self.mood)
            await connection.receive(Closed)

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            if self._changed.is_set():
                self._changed = trio.Event()
            await self._changed.wait()


@asynccontextmanager
async def claim_mailbox(
    server: MailboxServer, proxy: Proxy | None, nameplate: int | None = None
) -> AsyncIterator[Mailbox]:
    """Hold the mailbox of that number, or of a new one. A `MailboxError` may end the block at any time."""
    mailbox = Mailbox(server, proxy, nameplate)
    async with background() as nursery:
        nursery.start_soon(mailbox.stay_connected)
        await mailbox.wait_open()
        yield mailbox


class Wormhole:
    """SPAKE2 gives whoever answers one guess at the password, and somebody who only listens none."""

    def __init__(self, mailbox: Mailbox, password: str) -> None:
        self._mailbox = mailbox
        self._pake = SPAKE2_Symmetric(password.encode(), idSymmetric=APP_ID.encode())
        self._key = b""

    async def start(self) -> None:
        await self._mailbox.post("pake", msgspec.json.encode(_Pake(self._pake.start().hex())))

    async def agree(self) -> None:
        """Return once the other side has shown that it has the same password."""
        _, body = await self._mailbox.receive("pake")
        self._mailbox.mood = "scary"
        try:
            self._key = self._pake.finish(bytes.fromhex(msgspec.json.decode(body, type=_Pake).pake_v1))
        except Exception:  # spake2 has no one class for a bad message: it even asserts.
            raise WrongPassword from None
        await self.send("version", b'{"app_versions":{}}')
        await self.receive("version")
        self._mailbox.mood = "happy"

    async def send(self, phase: Phase, plain: bytes) -> None:
        await self._mailbox.post(phase, self._box(self._mailbox.side, phase).encrypt(plain))

    async def receive(self, phase: Phase) -> bytes:
        side, body = await self._mailbox.receive(phase)
        try:
            return self._box(side, phase).decrypt(body)
        except CryptoError:
            raise WrongPassword from None

    def _box(self, side: str, phase: Phase) -> SecretBox:
        purpose = b"wormhole:phase:" + b"".join(hashlib.sha256(x.encode()).digest() for x in (side, phase))
        return SecretBox(HKDF(SHA256(), SecretBox.KEY_SIZE, None, purpose).derive(self._key))
