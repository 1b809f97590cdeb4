"""The players' computers and their networks, and the servers' machines."""

import errno
import socket
from ipaddress import ip_address

import trio

#: What a network lets out. Behind a "proxy" nothing else does, not even a name look-up.
OUTLETS = ("anything", "443, dropping the rest", "443, rejecting the rest", "proxy", "443, ignoring the rest")


class Computer:
    """A server's: always awake, and open to any call."""

    def __init__(self, internet, *, lag=0.005):
        self.internet, self.lag = internet, lag
        self.listeners, self.proxies = {}, {}
        self.open_to, self.punchable = {4, 6}, set()
        self.awake, self.stalled_until = True, 0
        self.take_addresses()
        internet.computers.append(self)

    def take_addresses(self):
        number = next(self.internet.networks)
        self.public = [f"2a00:{number:x}::20", f"11.0.{number}.10"]
        self.inside = f"192.168.{number}.20"

    def connections(self):
        return [
            each for each in self.internet.sockets if each.computer is self and each.other and not each.dead
        ]

    def source(self, version):
        for ip in self.public:
            if ip_address(ip).version == version:
                return ip
        raise OSError(errno.ENETUNREACH, "unreachable")

    def delay(self, dice):
        return self.lag

    def loses(self, end, data):
        return False

    async def look_up(self):
        await trio.sleep(2 * self.lag)

    async def lets_out(self, callee, port):
        return callee


class Laptop(Computer):
    """Behind a home's router, which lets nobody in."""

    def __init__(
        self, internet, *, lag=0.01, loss=0, outlet="anything", punchable=(4, 6), open_to=(), **faults
    ):
        self.slept = 0
        super().__init__(internet, lag=lag)
        self.loss, self.outlet = loss, outlet
        self.punchable, self.open_to = set(punchable), set(open_to)
        #: Whether the router forgets idle connections, the line drops large packets, and DNS is dead.
        self.forgetful, self.narrow, self.dead_dns = (
            faults.get(name) for name in ("forgetful", "narrow", "dead_dns")
        )
        #: The machine that answers every call until the player signs in, and the proxy's.
        self.portal = self.proxy = None

    def interfaces(self):
        own = ["127.0.0.1", *([self.inside, self.public[0]] if self.public else [])]
        return [(ip_address(ip), "eth0") for ip in own]

    def wall_clock(self):
        return trio.current_time() + self.slept

    def delay(self, dice):
        """A lost packet is sent again, after twice as long each time."""
        delay, resent_after = self.lag * dice.uniform(0.8, 1.2), 0.2 + 4 * self.lag
        while dice.random() < self.loss and resent_after < 5:
            delay, resent_after = delay + resent_after, 2 * resent_after
        return delay

    def loses(self, end, data):
        kept_alive = end.options.get((socket.IPPROTO_TCP, socket.TCP_KEEPIDLE), 7200) < 30
        if self.forgetful and not kept_alive and trio.current_time() - end.last_used > 30:
            return True
        largest = min(
            each.options.get((socket.IPPROTO_TCP, socket.TCP_MAXSEG), 1440) for each in (end, end.other)
        )
        return self.narrow and min(len(data), largest) > 1220

    async def look_up(self):
        if self.dead_dns or not self.awake:
            await trio.sleep(10)
        if self.dead_dns or not self.awake or not self.public or self.outlet == "proxy":
            raise socket.gaierror(socket.EAI_AGAIN, "no name server")
        lost = self.internet.dice.random() < 3 * self.loss  # Of four packets, any one.
        await trio.sleep(2 * self.delay(self.internet.dice) + (10 if lost else 0))

    async def lets_out(self, callee, port):
        if self.portal:
            return self.portal if port == 443 else None
        if self.outlet == "proxy":
            return callee if callee is self.proxy else None
        if port != 443 and "ignoring" in self.outlet:
            return self.internet.names["firewall.invalid"]
        if port != 443 and "rejecting" in self.outlet:
            await trio.sleep(0.001)
            raise ConnectionRefusedError(errno.ECONNREFUSED, "refused")
        return callee if port == 443 or self.outlet == "anything" else None

    async def sleep(self, seconds):
        """Its tasks run on, as no clock here can stop for one computer. They only reach nobody."""
        self._lose_connections()
        self.awake = False
        await trio.sleep(seconds)
        self.awake, self.slept = True, self.slept + 60

    async def move(self, seconds):
        self._lose_connections()
        self.public = []
        await trio.sleep(seconds)
        self.take_addresses()

    async def black_hole(self, seconds):
        """Connections die, and nothing on the computer shows it."""
        self._lose_connections()
        self.awake = False
        await trio.sleep(seconds)
        self.awake = True

    async def stall(self, seconds):
        self.stalled_until = trio.current_time() + seconds
        await trio.sleep(seconds)

    async def reset(self, seconds):
        for each in self.connections():
            each.reset()

    def _lose_connections(self):
        for each in self.connections():
            each.kill()
