"""Messages over one link: one reader, one writer and a heartbeat."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import trio

from p2p_chicago.fairplay.encoding import encode
from p2p_chicago.fairplay.records import Entry
from p2p_chicago.log import log
from p2p_chicago.net.link.link import Link, LinkLost
from p2p_chicago.net.link.silence import BEAT_SECONDS, DEAD_SECONDS, QUIET_SECONDS
from p2p_chicago.net.tasks import background
from p2p_chicago.session.messages import (
    Bye,
    Chat,
    ChatMessage,
    KeptLine,
    Message,
    Ping,
    Receipt,
    read_message,
)

#: How long to wait for the peer to hang up after our goodbye, which normally takes one round trip.
GOODBYE_SECONDS = 1
#: The most messages queued for sending, enough to resend several whole games. If the queue fills, we hang up.
MOST_UNSENT = 1024


class MessageChannel:
    def __init__(
        self,
        link: Link,
        on_chat: Callable[[ChatMessage], None],
        on_state: Callable[[Literal["online", "quiet"]], None],
        *,
        can_die: bool = True,
    ) -> None:
        """`can_die` is False against the computer, whose silence never means a lost connection."""
        self._can_die = can_die
        self.peer = link.peer
        #: Whether the peer said goodbye.
        self.left = False
        self._link = link
        self._on_chat = on_chat
        self._on_state = on_state
        self._outbox, self._unsent = trio.open_memory_channel[bytes](MOST_UNSENT)
        # The inbox has no buffer: a flooding peer is slowed by the socket, and no queued message can be lost.
        self._inbox, self._unread = trio.open_memory_channel[Message](0)
        self._scope = trio.CancelScope()
        self._over = trio.Event()
        #: Whether nothing has come from the peer for `QUIET_SECONDS`.
        self.quiet = False

    async def run(self) -> None:
        """Send and receive until the link ends. Raises `Damaged` if the peer sends a malformed message."""
        try:
            with self._scope:
                async with background() as nursery:
                    nursery.start_soon(self._write)
                    if self._can_die:
                        nursery.start_soon(self._beat)
                        nursery.start_soon(self._watch)
                    await self._read()
        finally:
            self._over.set()
            with trio.move_on_after(GOODBYE_SECONDS, shield=True):
                await self._link.aclose()

    def send(self, message: Message) -> None:
        """Queue a message without waiting. Signed game entries lost with this link are resent on the next."""
        _log("sent", message)
        try:
            self._outbox.send_nowait(encode(message))
        except trio.WouldBlock:
            self.hang_up()

    async def receive(self) -> Message:
        return await self._unread.receive()

    async def drain(self) -> None:
        """Read and discard the peer's messages, so that we notice when the peer hangs up."""
        while True:
            await self.receive()

    def hang_up(self) -> None:
        self._scope.cancel()

    async def say_goodbye(self) -> None:
        """Say goodbye, and wait for the peer to hang up, which shows that all we sent has arrived."""
        self.send(Bye())
        with trio.move_on_after(GOODBYE_SECONDS):
            await self._over.wait()
        self.hang_up()

    async def _read(self) -> None:
        with suppress(LinkLost):
            while not self.left:
                frame = await self._link.receive()
                self._set_quiet(False)
                message = read_message(frame)
                _log("received", message)
                match message:
                    case Ping():
                        pass
                    case Bye():
                        self.left = True
                    case Chat() | KeptLine() | Receipt():
                        self._on_chat(message)
                    case _:
                        await self._inbox.send(message)

    async def _write(self) -> None:
        # If sending fails, `_read` carries on: the peer's last messages may still be unread.
        with suppress(LinkLost):
            async for frame in self._unsent:
                await self._link.send(frame)

    async def _beat(self) -> None:
        while True:
            await trio.sleep(BEAT_SECONDS)
            self.send(Ping())

    async def _watch(self) -> None:
        silence = self._link.silence
        while True:
            await silence.lasts(QUIET_SECONDS)
            if self._link.closed:
                break
            self._set_quiet(True)
            if not await silence.frame_comes_within(DEAD_SECONDS):
                break
        self._link.give_up()

    def _set_quiet(self, quiet: bool) -> None:
        if quiet != self.quiet:
            self.quiet = quiet
            self._on_state("quiet" if quiet else "online")


def _log(verb: str, message: Message) -> None:
    if not isinstance(message, Ping):
        number = [message.body.number] if isinstance(message, Entry) else []
        log("message", verb, message.__struct_config__.tag, *number)
