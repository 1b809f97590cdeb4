"""Messages over one link: one reader, one writer and a heartbeat."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import trio

from p2p_chicago.fairplay.encoding import encode
from p2p_chicago.net.link import Link, LinkLost
from p2p_chicago.net.tasks import background
from p2p_chicago.session.messages import Bye, Chat, Message, Ping, read_message

PING_SECONDS = 4
QUIET_SECONDS = 10
DEAD_SECONDS = 22
GOODBYE_SECONDS = 1
#: Twice the longest game. A peer who leaves more than this unread loses the link.
MOST_UNSENT = 256


class MessageChannel:
    def __init__(
        self,
        link: Link,
        on_chat: Callable[[str], None],
        on_state: Callable[[Literal["online", "quiet"]], None],
    ) -> None:
        self.peer = link.peer
        self.route = link.route
        #: Whether the peer said goodbye.
        self.left = False
        self._link, self._on_chat, self._on_state = link, on_chat, on_state
        self._outbox, self._unsent = trio.open_memory_channel[bytes](MOST_UNSENT)
        # No buffer: a peer who floods is held back by the socket, and nothing read is lost with the link.
        self._inbox, self._unread = trio.open_memory_channel[Message](0)
        self._scope = trio.CancelScope()
        self._over = trio.Event()
        self._heard = trio.current_time()
        self._quiet = False

    async def run(self) -> None:
        """Return when the link is lost or hung up. Raises `Damaged` for a frame that is no message."""
        try:
            with self._scope:
                async with background() as nursery:
                    nursery.start_soon(self._write)
                    nursery.start_soon(self._beat)
                    await self._read()
        finally:
            self._over.set()
            with trio.move_on_after(GOODBYE_SECONDS, shield=True):
                await self._link.aclose()

    def send(self, message: Message) -> None:
        """Never waits. What a lost link drops is sent again once heads are compared."""
        try:
            self._outbox.send_nowait(encode(message))
        except trio.WouldBlock:
            self.hang_up()

    async def receive(self) -> Message:
        return await self._unread.receive()

    def hang_up(self) -> None:
        self._scope.cancel()

    async def say_goodbye(self) -> None:
        """Let the peer hang up, so that all we sent has arrived."""
        self.send(Bye())
        with trio.move_on_after(GOODBYE_SECONDS):
            await self._over.wait()
        self.hang_up()

    async def _read(self) -> None:
        with suppress(LinkLost):
            while not self.left:
                frame = await self._link.receive()
                self._heard = trio.current_time()
                self._set_quiet(False)
                match read_message(frame):
                    case Ping():
                        pass
                    case Bye():
                        self.left = True
                    case Chat(text):
                        self._on_chat(text)
                    case message:
                        await self._inbox.send(message)

    async def _write(self) -> None:
        with suppress(LinkLost):  # the reader may still have their last words to read
            async for frame in self._unsent:
                await self._link.send(frame)

    async def _beat(self) -> None:
        while (silence := trio.current_time() - self._heard) < DEAD_SECONDS:
            self._set_quiet(silence >= QUIET_SECONDS)
            await trio.sleep(PING_SECONDS)
            self.send(Ping())
        self.hang_up()

    def _set_quiet(self, quiet: bool) -> None:
        if quiet != self._quiet:
            self._quiet = quiet
            self._on_state("quiet" if quiet else "online")
