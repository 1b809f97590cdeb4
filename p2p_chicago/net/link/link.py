"""What the rest of the program sees of the network: a connector, and the links that come through it."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Protocol

import trio
from msgspec import Struct

from p2p_chicago.net.link.frames import Frames, LinkLost
from p2p_chicago.net.link.silence import Silence
from p2p_chicago.net.link.via import Via
from p2p_chicago.net.sockets.websocket import WebSocket
from p2p_chicago.text import Text

__all__ = ["CONTROL", "LARGEST_FRAME", "Connector", "Link", "LinkLost", "Peer", "Via"]

LARGEST_FRAME = 32 * 1024
#: How long a closing link waits for the peer to hang up: one round trip on all but the slowest lines.
LINGER_SECONDS = 0.5
#: The first byte of a frame that is about the link itself. No message of the game starts with it.
CONTROL = b"\0"


class Peer(Struct, frozen=True):
    """The player at the other end. The key is proved, but they chose the name: filter it before showing."""

    key: str
    name: str
    #: Whether both sides offered to move a relayed link onto a direct connection.
    direct: bool = False

    def has_the_name_of_another(self, known: Mapping[str, str]) -> bool:
        """Whether we know this name, but not for this key. `known` gives the name of each key."""
        owners = {key for key, name in known.items() if name.casefold() == self.name.casefold()}
        return bool(owners) and self.key not in owners


class Link(trio.abc.AsyncResource):
    """Frames to and from a peer. If the connection ends or breaks, sending and receiving raise `LinkLost`.

    `net/direct` may move the link to another stream, one direction at a time, unseen by callers of `send` and
    `receive`.
    """

    def __init__(
        self,
        stream: trio.abc.Stream,
        peer: Peer,
        route_text: Text,
        via: Via | None = None,
        *,
        answered: bool = False,
    ) -> None:
        self.peer = peer
        self.route_text = route_text
        #: Whether the link is direct, relayed or proxied. None if it uses no network, as against the
        #: computer.
        self.via = via
        #: Whether we answered the call, and so were the handshake's host.
        self.answered = answered
        #: Whether this peer hosted and we joined them, at some point in this run of the program.
        self.their_table = False
        self.silence = Silence()
        #: Called by `receive` with each frame that starts with `CONTROL`, instead of returning that frame.
        self.on_control: Callable[[bytes], None] | None = None
        #: The link's streams, oldest first. There are two while it moves off a relay.
        self._streams = [stream]
        self._outgoing = self._incoming = Frames(stream, LARGEST_FRAME)
        self._moved = trio.Event()
        self._sending = trio.StrictFIFOLock()
        self._receiving = trio.StrictFIFOLock()
        self._under_way: set[trio.CancelScope] = set()
        self._closed = trio.Event()
        self._linger = LINGER_SECONDS

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    async def send(self, frame: bytes) -> None:
        """Send one frame. Cancelling may leave half of it sent: close the link afterwards."""
        with self._until_closed():
            async with self._sending:
                await self._outgoing.send(frame)

    async def receive(self) -> bytes:
        """Wait for the next frame. Cancelling loses nothing."""
        with self._until_closed():
            async with self._receiving:
                with self.silence.until_a_frame():
                    while (frame := await self._incoming.receive()).startswith(CONTROL) and self.on_control:
                        self.on_control(frame)
        return frame

    def give_up(self) -> None:
        """Mark a dead link as closed. The caller must still call `aclose`, which then does not wait."""
        self._linger = 0
        self._end()

    async def aclose(self) -> None:
        """Close within `LINGER_SECONDS`, even when cancelled. Frames already sent still arrive."""
        self._end()
        streams = self._streams
        self._streams = []
        with trio.CancelScope(shield=True):
            if streams:
                async with self._sending, self._receiving:
                    await _close_gently(streams, self._linger)
        await trio.lowlevel.cancel_shielded_checkpoint()

    async def wait_closed(self) -> None:
        await self._closed.wait()

    def adopt(self, stream: trio.abc.Stream) -> None:
        """Take ownership of a direct stream that the link may move to, so that it closes with the link."""
        with self._until_closed():
            self._streams.append(stream)

    async def move_sending(self, stream: trio.abc.Stream, last: bytes) -> None:
        """Send `last` on the old stream, and every later frame on `stream`."""
        with self._until_closed():
            async with self._sending:
                await self._outgoing.send(last)
                self._outgoing = Frames(stream, LARGEST_FRAME)

    def move_receiving(self, stream: trio.abc.Stream) -> None:
        """Receive from `stream` from now on. `on_control` calls this at the old stream's last frame."""
        self._incoming = Frames(stream, LARGEST_FRAME)
        self.on_control = None

    async def finish_move(self, route_text: Text) -> None:
        """Close the relayed stream, once sending and receiving have both moved to the direct one."""
        with self._until_closed():
            old = self._streams.pop(0)
            self.route_text = route_text
            self.via = "direct"
            self._moved.set()
            await _close_gently([old], LINGER_SECONDS)

    async def wait_moved(self) -> None:
        """Return once the link has moved from a relay to a direct connection, which happens at most once."""
        await self._moved.wait()

    def _end(self) -> None:
        self._closed.set()
        self.silence.end()
        for scope in self._under_way:
            scope.cancel()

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


async def _close_gently(streams: Collection[trio.abc.Stream], seconds: float) -> None:
    """Drain, then close. Closing a socket with unread bytes resets it, which can destroy our last frames."""
    try:
        with trio.move_on_after(seconds, shield=True):
            async with trio.open_nursery() as nursery:
                for stream in streams:
                    nursery.start_soon(_drain, stream)
    finally:
        with trio.CancelScope(shield=True):
            for stream in streams:
                await trio.aclose_forcefully(stream)


async def _drain(stream: trio.abc.Stream) -> None:
    socket = stream.transport_stream if isinstance(stream, trio.SSLStream) else stream
    if isinstance(socket, trio.SocketStream | WebSocket):
        # `BusyResourceError` comes from a new direct stream that is still sending its handshake.
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError, trio.BusyResourceError):
            await socket.send_eof()
            while await socket.receive_some():
                pass


class Connector(Protocol):
    """Where links to the opponent come from: the first, then one after each loss."""

    async def next_link(self) -> Link:
        """Wait for the next link. It replaces the previous link, which may be dead but not yet closed."""

    def free_seat(self) -> None:
        """Accept a new opponent, because the last one has gone and has no game with us.

        This does nothing while the link to that opponent is still open.
        """

    def stop_looking(self) -> None:
        """Stop calling, and stop waiting at relays, for a friend who has left. Our port stays open."""
