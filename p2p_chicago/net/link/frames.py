"""Frames: a four-byte length, most significant byte first, then that many bytes."""

import trio

from p2p_chicago.errors import Foreseen

HEADER_BYTES = 4


class LinkLost(Foreseen):
    """The connection ended or broke."""


class Garbled(LinkLost):
    """The other end does not speak our protocol."""


def pack(frame: bytes) -> bytes:
    return len(frame).to_bytes(HEADER_BYTES) + frame


def lacking(received: bytes | bytearray, largest: int) -> int:
    """How many more bytes the frame that starts `received` needs; 0 once it is whole."""
    if len(received) < HEADER_BYTES:
        return HEADER_BYTES - len(received)
    length = int.from_bytes(received[:HEADER_BYTES])
    if length > largest:
        raise Garbled(f"a frame of {length} bytes, where the limit is {largest}")
    return max(0, HEADER_BYTES + length - len(received))


class Frames:
    """Frames over a stream. It never reads past a frame's end, so another reader can take over the stream."""

    def __init__(self, stream: trio.abc.Stream, largest: int) -> None:
        self._stream = stream
        self._largest = largest
        self._received = bytearray()

    async def send(self, *frames: bytes) -> None:
        if any(len(frame) > self._largest for frame in frames):
            raise LinkLost("a frame too large to send")
        try:
            await self._stream.send_all(b"".join(map(pack, frames)))
        except (trio.BrokenResourceError, trio.ClosedResourceError) as error:
            raise LinkLost("the connection broke") from error

    async def receive(self) -> bytes:
        """Wait for the next frame. Cancelling loses nothing."""
        while wanted := lacking(self._received, self._largest):
            try:
                chunk = await self._stream.receive_some(wanted)
            except (trio.BrokenResourceError, trio.ClosedResourceError) as error:
                raise LinkLost("the connection broke") from error
            if not chunk:
                raise LinkLost("the other end closed the connection")
            self._received += chunk
        frame = bytes(self._received[HEADER_BYTES:])
        self._received.clear()
        return frame
