"""A mailbox at a Magic Wormhole server, which outlasts any one connection to it."""

import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Literal

import trio

from p2p_chicago import __version__
from p2p_chicago.log import log
from p2p_chicago.net.retry import LONGEST_SERVER_PAUSE, BackOff, again_after_changes
from p2p_chicago.net.servers.mailbox_connection import (
    Allocated,
    Claimed,
    Closed,
    MailboxConnection,
    MailboxError,
    Occupied,
    Pong,
    Posted,
    connect_mailbox,
    says,
)
from p2p_chicago.net.sockets.proxy import Proxy
from p2p_chicago.net.sockets.tcp_dial import dial_server
from p2p_chicago.net.sockets.unreachable import OwnNetwork, Unreachable, timed_out
from p2p_chicago.net.sockets.websocket import WebServer
from p2p_chicago.net.tasks import background, closed_on_error

APP_ID = "p2p-chicago/1/invite"
#: Opening a mailbox takes seven round trips, which is 5 s over a satellite, and a lost packet may double
#: that.
OPENING_SECONDS = 12
#: How long to keep calling a server after losing it. A server that is only restarting is back sooner.
OUTAGE_SECONDS = 10
#: How long to keep calling while our own network is down: time to rejoin the Wi-Fi.
OWN_OUTAGE_SECONDS = 120
#: A quiet connection to the server is pinged this often, and has half as long to answer. A dead one must be
#: found well within the minute for which a guest waits for the host.
PING_SECONDS = 10
#: How often we reconnect and claim our mailbox again. Only then does the server tell us if strangers have
#: blocked it by joining, and once a minute is a light load.
RECLAIM_SECONDS = 60
#: The time limit on closing a mailbox. Closing takes one round trip, which fits on all but the slowest lines.
GOODBYE_SECONDS = 1
#: The pause before reconnecting, so that we do not call in a tight loop if the server keeps hanging up.
RECONNECT_SECONDS = 0.5

ExchangePhase = Literal["pake", "version", "0"]
_PHASES = ("pake", "version", "0")
#: The most messages kept for one step of the exchange. There are several only if guests come at once.
_MOST_KEPT = 8


class Mailbox(trio.abc.AsyncResource):
    """Our end of a mailbox. If the connection is lost, it reconnects and reposts what the server lacks."""

    def __init__(
        self, server: WebServer, proxy: Proxy | None, nameplate: int | None = None, side: str | None = None
    ) -> None:
        self.server = server
        #: The mailbox's number at the server. None until the server has given us one.
        self.nameplate = nameplate
        self.side = side or secrets.token_hex(8)
        self.motd: str | None = None
        #: How the exchange went. The server is told on closing, for its operator's statistics.
        self.mood: Literal["lonely", "happy", "scary"] = "lonely"
        #: Whether `aclose` gives up the mailbox's number, and whether it closes the mailbox. The server does
        #: not let us claim a number again once we have given it up.
        self.releases = self.closes = True
        self._proxy = proxy
        self._connection: MailboxConnection | None = None
        self._is_open = self._greeted = False
        self._outbox: dict[str, bytes] = {}
        self._stored: set[str] = set()
        #: The other end's messages, without repeats, by phase (step of the key exchange).
        self._inbox: dict[str, list[Posted]] = {phase: [] for phase in _PHASES}
        self._changed = trio.lowlevel.ParkingLot()

    async def open(self) -> None:
        """Open the mailbox and fetch the messages that it holds. On failure, close it.

        Raise `Unreachable` if the server never greets us or stays away, and `MailboxError` if it refuses us.
        """
        async with closed_on_error(self):
            await self._connect()

    @asynccontextmanager
    async def listening(self, closing: trio.Nursery | None = None) -> AsyncIterator[None]:
        """Stay connected during the block, then close the mailbox. The errors of `open` may end the block.

        If the block went well and `closing` is given, a task in that nursery closes the mailbox, so that the
        caller need not wait.
        """
        async with closed_on_error(self), background() as nursery:
            nursery.start_soon(again_after_changes, self._stay_connected)
            yield
        if closing:
            closing.start_soon(self.aclose)
        else:
            await self.aclose()

    async def aclose(self) -> None:
        """Free the number and the mailbox, which the server would otherwise keep for a quarter of an hour."""
        with trio.move_on_after(GOODBYE_SECONDS, shield=True), suppress(MailboxError, Unreachable):
            if self._connection and self.nameplate and self.closes:
                if self.releases:
                    await self._connection.send("release", nameplate=str(self.nameplate))
                await self._connection.send("close", mood=self.mood)
                await self._connection.receive(Closed)
        await self._disconnect()

    async def post(self, phase: ExchangePhase, body: bytes) -> None:
        """Post a message without waiting for the server. It is posted again after a lost connection."""
        self._outbox[phase] = body
        if self._connection and self._is_open:
            with suppress(Unreachable):
                await self._connection.send("add", phase=phase, body=body.hex())

    async def until_stored(self, phase: ExchangePhase) -> None:
        await self._until(lambda: phase in self._stored)

    async def receive(self, phase: ExchangePhase, index: int = 0) -> tuple[str, bytes]:
        """Wait for the other end's message number `index` of `phase`. Return the sender's id and the body."""
        await self._until(lambda: len(self._inbox[phase]) > index)
        message = self._inbox[phase][index]
        return message.side, bytes.fromhex(message.body)

    @property
    def callers(self) -> int:
        """How many different opening messages of the key exchange others have posted to this mailbox."""
        return len(self._inbox["pake"])

    async def _stay_connected(self) -> None:
        while True:
            if not self._is_open:
                await self._connect()
            try:
                with trio.move_on_after(RECLAIM_SECONDS), suppress(Unreachable):
                    await self._listen()
            finally:
                self._is_open = False
            await trio.sleep(RECONNECT_SECONDS)

    async def _connect(self) -> None:
        back_off = BackOff(LONGEST_SERVER_PAUSE)
        began = trio.current_time()
        while True:
            await self._disconnect()
            try:
                with trio.move_on_after(OPENING_SECONDS):
                    return await self._claim()
                raise timed_out(self.server.address)
            except Unreachable as failure:
                log("route", "mailbox", self.server, "failed:", failure.text.template)
                patience = OWN_OUTAGE_SECONDS if isinstance(failure, OwnNetwork) else OUTAGE_SECONDS
                if not self._greeted or trio.current_time() - began > patience:
                    raise
                await back_off.pause(failure)
            except Occupied:
                # The server records even a refused claim, so we must release the number.
                self.releases = self.closes = True
                raise

    async def _disconnect(self) -> None:
        connection = self._connection
        self._connection = None
        self._is_open = False
        if connection:
            await trio.aclose_forcefully(connection)

    async def _claim(self) -> None:
        stream = await dial_server(self.server.address, self._proxy)
        connection = self._connection = await connect_mailbox(self.server, stream)
        self.motd = (await connection.greeting()).motd
        self._greeted = True
        await connection.send(
            "bind", appid=APP_ID, side=self.side, client_version=("p2p-chicago", __version__)
        )
        if self.nameplate is None:
            await connection.send("allocate")
            self.nameplate = int((await connection.receive(Allocated)).nameplate)
        await connection.send("claim", nameplate=str(self.nameplate))
        await connection.send("open", mailbox=(await connection.receive(Claimed)).mailbox)
        self._stored = set()
        await self._ping(connection)
        log("route", "mailbox", self.server, "open")
        self._is_open = True
        for phase, body in list(self._outbox.items()):
            if phase not in self._stored:
                await connection.send("add", phase=phase, body=body.hex())

    async def _listen(self) -> None:
        """Collect the messages posted to the mailbox. Return if the server stops answering pings."""
        assert self._connection
        while True:
            with trio.move_on_after(PING_SECONDS):
                self._take(await self._connection.receive(Posted))
                continue
            with trio.move_on_after(PING_SECONDS / 2):
                await self._ping(self._connection)
                continue
            return

    async def _ping(self, connection: MailboxConnection) -> None:
        await connection.send("ping", ping=0)
        while isinstance(reply := await connection.receive(Posted, Pong), Posted):
            self._take(reply)

    def _take(self, message: Posted) -> None:
        if message.phase not in _PHASES:
            return
        if message.side != self.side:
            posted = self._inbox[message.phase]
            if message not in posted and len(posted) < _MOST_KEPT:
                posted.append(message)
        elif bytes.fromhex(message.body) == self._outbox.get(message.phase):
            self._stored.add(message.phase)
        # All guests use one id, so this message is from another guest, who posted before us.
        elif "pake" not in self._stored:
            raise Occupied(says(self.server, "crowded"))
        self._changed.unpark_all()

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self._changed.park()
