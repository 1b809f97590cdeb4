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
#: Opening takes seven round trips, which is 5 s over a satellite, and a lost packet may double that.
OPENING_SECONDS = 12
#: How long to keep calling a server that has gone. One that restarts is back sooner.
OUTAGE_SECONDS = 10
#: Time to find the Wi-Fi again. No other server would do better while our own network is down.
OWN_OUTAGE_SECONDS = 120
#: A guest waits a minute for the host, so a dead connection must be found well within that. A quiet one is
#: tested this often, and given half as long to answer.
PING_SECONDS = 10
#: Only a new claim shows that strangers have crowded the mailbox, and one a minute is light on the server.
RECLAIM_SECONDS = 60
#: Closing a mailbox takes one round trip, which is less than this on all but the slowest lines.
GOODBYE_SECONDS = 1
#: This pause keeps us from calling in a loop a server that hangs up on everybody.
RECONNECT_SECONDS = 0.5

ExchangePhase = Literal["pake", "version", "0"]
_PHASES = ("pake", "version", "0")
#: The most messages kept of one phase. Only guests who come at the same moment post more than one.
_MOST_KEPT = 8


class Mailbox(trio.abc.AsyncResource):
    """One side of one mailbox. After a lost connection it claims again, and posts what the server lacks."""

    def __init__(
        self, server: WebServer, proxy: Proxy | None, nameplate: int | None = None, side: str | None = None
    ) -> None:
        self.server = server
        #: None until the server has given one.
        self.nameplate = nameplate
        self.side = side or secrets.token_hex(8)
        self.motd: str | None = None
        #: What the server is told at the end, for its operator's statistics.
        self.mood: Literal["lonely", "happy", "scary"] = "lonely"
        #: Whether to release the number, and close the mailbox, at the end. A released number cannot be
        #: claimed again by this side.
        self.releases = self.closes = True
        self._proxy = proxy
        self._connection: MailboxConnection | None = None
        self._is_open = self._greeted = False
        self._outbox: dict[str, bytes] = {}
        self._stored: set[str] = set()
        #: What the other side has posted in each phase, without repeats.
        self._inbox: dict[str, list[Posted]] = {phase: [] for phase in _PHASES}
        self._changed = trio.lowlevel.ParkingLot()

    async def open(self) -> None:
        """Return once all that the mailbox holds has come. Close it if this fails.

        Raise `Unreachable` if the server never greets us or stays away, and `MailboxError` if it refuses us.
        """
        async with closed_on_error(self):
            await self._connect()

    @asynccontextmanager
    async def listening(self, closing: trio.Nursery | None = None) -> AsyncIterator[None]:
        """Stay connected during the block, then close the mailbox. The errors of `open` may end the block.

        If the block went well and `closing` is given, the mailbox is closed there, which spares a round trip.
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
        """A message of that phase from another side, by default the first, with the name of that side."""
        await self._until(lambda: len(self._inbox[phase]) > index)
        message = self._inbox[phase][index]
        return message.side, bytes.fromhex(message.body)

    @property
    def callers(self) -> int:
        """How many others have begun an exchange."""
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
                self.releases = self.closes = True  # Even a claim that is refused holds the number.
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
        """Return if the server stops answering."""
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
        elif "pake" not in self._stored:  # Guests share a side, and the host answers the first to post.
            raise Occupied(says(self.server, "crowded"))
        self._changed.unpark_all()

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self._changed.park()
