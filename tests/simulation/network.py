"""Connectors and links on memory streams, which can be cut or go silent."""

import math

import trio
from trio.testing import memory_stream_pair

from p2p_chicago.net.link.link import Link, Peer
from p2p_chicago.text import Text
from tests.pair import IDENTITIES, NAMES

PEERS = {seat: Peer(IDENTITIES[seat].key, NAMES[seat]) for seat in NAMES}


class Cable:
    def __init__(self):
        self.ends = memory_stream_pair()
        #: While silent, what is sent vanishes, and so does a hang-up.
        self.silent = False

    def cut(self):
        self.silent = False
        for end in self.ends:
            end.send_stream.close()


class End(trio.abc.Stream):
    def __init__(self, cable, index, on_send):
        self._cable, self._stream, self._on_send = cable, cable.ends[index], on_send
        self.closed = trio.Event()

    async def send_all(self, data):
        self._on_send(bytes(data))
        await self._stream.send_all(b"" if self._cable.silent else data)

    async def receive_some(self, max_bytes=None):
        return await self._stream.receive_some(max_bytes)

    async def wait_send_all_might_not_block(self):
        await trio.lowlevel.checkpoint()

    async def aclose(self):
        self.closed.set()
        if not self._cable.silent:
            self._stream.send_stream.close()
        await trio.lowlevel.checkpoint()


class Network:
    def __init__(self, peers=PEERS):
        self.peers = peers
        self.listener = None
        self.cable = Cable()

    def dial(self, on_send=lambda data: None):
        self.cable = Cable()
        self.listener.arrive(self.cable)
        return End(self.cable, 1, on_send)


class Listener:
    def __init__(self, network, on_send=lambda data: None):
        self._network, self._on_send = network, on_send
        self._arrivals, self._links = trio.open_memory_channel(math.inf)
        self.freed = 0
        network.listener = self

    def arrive(self, cable):
        link = Link(End(cable, 0, self._on_send), self._network.peers["guest"], Text("memory"))
        self._arrivals.send_nowait(link)

    async def next_link(self):
        return await self._links.receive()

    def free_seat(self):
        self.freed += 1

    def stop_looking(self):
        pass


class Dialer:
    def __init__(self, network, on_send=lambda data: None):
        self._network, self._on_send, self._end = network, on_send, None
        self._looking = True

    async def next_link(self):
        if self._end:
            await self._end.closed.wait()
            await trio.sleep(1)
        while self._network.listener is None or not self._looking:  # noqa: ASYNC110  (it dials again, as a guest does)
            await trio.sleep(1)
        self._end = self._network.dial(self._on_send)
        return Link(self._end, self._network.peers["host"], Text("memory"))

    def free_seat(self):
        pass

    def stop_looking(self):
        self._looking = False
