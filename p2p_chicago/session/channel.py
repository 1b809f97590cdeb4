"""Messages over one link: one reader, one writer and a heartbeat."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import trio

from p2p_chicago.fairplay.encoding import encode
from p2p_chicago.fairplay.records import Entry
from p2p_chicago.fairplay.refusals import Damaged
from p2p_chicago.log import log
from p2p_chicago.net.link import Link, LinkLost
from p2p_chicago.net.tasks import background
from p2p_chicago.session.messages import (
    FEATURE_OF,
    Bye,
    Chat,
    ChatMessage,
    FriendToken,
    KeptLine,
    Message,
    Ping,
    Receipt,
    read_message,
)
from p2p_chicago.text import Text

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
        on_chat: Callable[[ChatMessage], None],
        on_token: Callable[[FriendToken], None],
        on_state: Callable[[Literal["online", "quiet"]], None],
        *,
        can_die: bool = True,
    ) -> None:
        """A pipe to the computer cannot die in silence, however long either process is suspended."""
        self._can_die = can_die
        self.peer = link.peer
        #: Whether the peer said goodbye.
        self.left = False
        self._link, self._on_chat, self._on_token, self._on_state = link, on_chat, on_token, on_state
        self._outbox, self._unsent = trio.open_memory_channel[bytes](MOST_UNSENT)
        # No buffer: a peer who floods is held back by the socket, and nothing read is lost with the link.
        self._inbox, self._unread = trio.open_memory_channel[Message](0)
        self._scope = trio.CancelScope()
        self._over = trio.Event()
        self._heard = trio.current_time()
        #: Whether nothing has been heard for a while.
        self.quiet = False

    async def run(self) -> None:
        """Return when the link is lost or hung up. Raises `Damaged` for a frame that is no message."""
        try:
            with self._scope:
                async with background() as nursery:
                    nursery.start_soon(self._write)
                    if self._can_die:
                        nursery.start_soon(self._beat)
                    await self._read()
        finally:
            self._over.set()
            with trio.move_on_after(GOODBYE_SECONDS, shield=True):
                await self._link.aclose()

    def peer_reads(self, kind: type[Message]) -> bool:
        return kind not in FEATURE_OF or FEATURE_OF[kind] in self.peer.features

    def send(self, message: Message) -> None:
        """Never waits. What a lost link drops is sent again once heads are compared."""
        if not self.peer_reads(type(message)):
            return
        _log("sent", message)
        try:
            self._outbox.send_nowait(encode(message))
        except trio.WouldBlock:
            self.hang_up()

    async def receive(self) -> Message:
        return await self._unread.receive()

    async def drain(self) -> None:
        """Ignore what they still say, so that their hanging up is noticed."""
        while True:
            await self.receive()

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
                message = read_message(frame)
                _log("received", message)
                match message:
                    case _ if not self.peer_reads(type(message)):
                        raise Damaged(Text("A message belongs to a feature that was not agreed."))
                    case Ping():
                        pass
                    case Bye():
                        self.left = True
                    case Chat() | KeptLine() | Receipt():
                        self._on_chat(message)
                    case FriendToken():
                        self._on_token(message)
                    case _:
                        await self._inbox.send(message)

    async def _write(self) -> None:
        with suppress(LinkLost):  # the reader may still have their last words to read
            async for frame in self._unsent:
                await self._link.send(frame)

    async def _beat(self) -> None:
        while (silence := trio.current_time() - self._heard) < DEAD_SECONDS:
            self._set_quiet(silence >= QUIET_SECONDS)
            due = trio.current_time() + PING_SECONDS
            await trio.sleep_until(due)
            # Time for which this process was suspended is not the peer's silence.
            now = trio.current_time()
            self._heard = min(now, self._heard + now - due)
            self.send(Ping())
        self.hang_up()

    def _set_quiet(self, quiet: bool) -> None:
        if quiet != self.quiet:
            self.quiet = quiet
            self._on_state("quiet" if quiet else "online")


def _log(verb: str, message: Message) -> None:
    if not isinstance(message, Ping):
        number = [message.body.number] if isinstance(message, Entry) else []
        log("message", verb, message.__struct_config__.tag, *number)
