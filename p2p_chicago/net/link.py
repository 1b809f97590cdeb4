"""What the rest of the program sees of the network: a connector, and the links that come through it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal, Protocol

import trio
from msgspec import Struct

from p2p_chicago.net.features import Feature
from p2p_chicago.net.frames import Frames, LinkLost
from p2p_chicago.text import Text

__all__ = ["LARGEST_FRAME", "Connector", "Link", "LinkLost", "Peer", "Via"]

LARGEST_FRAME = 32 * 1024
LINGER_SECONDS = 0.5

#: What carries a link. A relay reached through a proxy counts as a relay.
Via = Literal["direct", "relay", "proxy"]


class Peer(Struct, frozen=True):
    """The key is proved. The name is whatever they chose: filter it before showing it."""

    key: str
    name: str
    #: What both sides listed in the handshake.
    features: frozenset[Feature] = frozenset()


class Link:
    """Frames to and from a peer. Any end or breakage of the connection is `LinkLost`."""

    def __init__(self, stream: trio.abc.Stream, peer: Peer, route: Text, via: Via | None = None) -> None:
        self.peer = peer
        self.route = route
        #: None when there is no network, as against the computer.
        self.via = via
        self._stream = stream
        self._frames = Frames(stream, LARGEST_FRAME)
        self._sending = trio.StrictFIFOLock()
        self._receiving = trio.StrictFIFOLock()
        self._under_way: set[trio.CancelScope] = set()
        self._closed = trio.Event()
        self._news = trio.Event()

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    async def send(self, frame: bytes) -> None:
        """Send one frame. Cancelling may leave half of it sent: close the link afterwards."""
        with self._until_closed():
            async with self._sending:
                await self._frames.send(frame)

    async def receive(self) -> bytes:
        """Wait for the next frame. Cancelling loses nothing."""
        with self._until_closed():
            async with self._receiving:
                frame = await self._frames.receive()
        self._news.set()
        return frame

    async def aclose(self) -> None:
        """Close within `LINGER_SECONDS`, even when cancelled. Frames already sent still arrive."""
        if self.closed:
            await trio.lowlevel.checkpoint()
            return
        self._closed.set()
        self._news.set()
        for scope in self._under_way:
            scope.cancel()
        try:
            with trio.move_on_after(LINGER_SECONDS, shield=True):
                await self._linger()
        finally:
            await trio.aclose_forcefully(self._stream)

    async def wait_closed(self) -> None:
        await self._closed.wait()

    async def is_alive(self, seconds: float) -> bool:
        """Whether a frame is received within `seconds`. A closed link answers at once."""
        if self._news.is_set() and not self.closed:
            self._news = trio.Event()
        with trio.move_on_after(seconds):
            await self._news.wait()
            return not self.closed
        return False

    @contextmanager
    def _until_closed(self) -> Iterator[None]:
        if self.closed:
            raise LinkLost("the link is closed")
        with trio.CancelScope() as scope:
            self._under_way.add(scope)
            try:
                yield
            finally:
                self._under_way.remove(scope)
        if scope.cancelled_caught:
            raise LinkLost("the link is closed")

    async def _linger(self) -> None:
        # Closing a socket that holds unread bytes resets it, which can destroy our last frames.
        stream = self._stream
        socket = stream.transport_stream if isinstance(stream, trio.SSLStream) else stream
        if isinstance(socket, trio.SocketStream):
            async with self._sending, self._receiving:
                with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
                    await socket.send_eof()
                    while await socket.receive_some():
                        pass


class Connector(Protocol):
    """Where links to the opponent come from: the first, then one after each loss."""

    async def next_link(self) -> Link: ...

    def free_seat(self) -> None:
        """Let another key in: whoever held the seat left before any game existed.

        It does nothing while their latest link is open.
        """
