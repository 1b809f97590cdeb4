"""TCP in memory, on virtual time: what trio's socket factory and resolver hand to the real code."""

import errno
import itertools
import math
import socket
from collections import deque
from contextvars import ContextVar
from ipaddress import ip_address

import trio

#: The computer whose task is running.
here = ContextVar("here")
RESET = object()


class Socket(trio.socket.SocketType):
    """What is sent waits in the other end's queue until it is due."""

    def __init__(self, internet, computer, family):
        self.internet, self.computer, self._family = internet, computer, family
        self.local = self.remote = self.other = None
        self.closed = self.shut = False
        #: Nothing passes any more, not even a hang-up.
        self.dead = False
        self.options = {}
        self.last_used = trio.current_time()
        self.callers = deque()
        self._queue, self._due, self._changed = deque(), 0, trio.Event()
        internet.sockets.append(self)

    family = property(lambda self: self._family)
    type = property(lambda self: socket.SOCK_STREAM)
    did_shutdown_SHUT_WR = property(lambda self: self.shut)
    version = property(lambda self: 6 if self._family == socket.AF_INET6 else 4)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def fileno(self):
        return -1 if self.closed else 3

    def setsockopt(self, level, option, value):
        self.options[level, option] = value

    def getsockopt(self, *_):
        return 1

    def getsockname(self):
        return self.local

    def getpeername(self):
        return self.remote

    def bound_to(self, host, port):
        self.local = host, port or next(self.internet.ports)
        return self

    async def connect(self, address):
        await trio.lowlevel.checkpoint()
        if address[0][0].isalpha():
            [(*_, address), *_] = await trio.socket.getaddrinfo(*address, self._family)
        await self.internet.connect(self, tuple(address[:2]))

    async def accept(self):
        await self.until(lambda: self.callers)
        accepted = self.callers.popleft()
        return accepted, accepted.remote

    def join(self, other, seen_as):
        self.other, other.other, other.remote = other, self, seen_as
        self.last_used = trio.current_time()

    async def send(self, data, flags=0):
        await trio.lowlevel.checkpoint()
        if self.closed:
            raise OSError(errno.EBADF, "closed")
        if self._queue and self._queue[0][1] is RESET and self._queue[0][0] <= trio.current_time():
            raise ConnectionResetError(errno.ECONNRESET, "reset")
        self._pass(bytes(data))
        return len(data)

    async def recv(self, most, flags=0):
        await self.until(lambda: self._queue)
        while not self.closed and self._queue[0][0] > trio.current_time():
            await self._wait(self._queue[0][0])
        if self.closed:
            raise trio.ClosedResourceError
        due, data = self._queue[0]
        if data is RESET:
            raise ConnectionResetError(errno.ECONNRESET, "reset")
        if len(data) > most:
            self._queue[0] = due, data[most:]
        elif data:
            self._queue.popleft()
        return data[:most]

    def shutdown(self, how):
        self.shut = True
        self._pass(b"")

    def close(self):
        if not self.closed:
            if self.other and not self.shut:
                self._pass(b"")
            self.closed = True
            self.wake()
            while self.callers:
                self.callers.pop().close()

    def reset(self):
        for end in self, self.other:
            end.arrive(RESET, 0)
        self.kill()

    def kill(self):
        self.dead = self.other.dead = True

    def arrive(self, data, due):
        self._due = max(self._due, due)
        self._queue.append((self._due, data))
        self.wake()

    def wake(self):
        self._changed.set()

    async def until(self, condition):
        await trio.lowlevel.checkpoint()
        while not self.closed and not condition():
            await self._wait(math.inf)
        if self.closed:
            raise trio.ClosedResourceError

    async def _wait(self, deadline):
        if self._changed.is_set():
            self._changed = trio.Event()
        with trio.move_on_at(deadline):
            await self._changed.wait()

    def _pass(self, data):
        ends = self, self.other
        if any(end.computer.loses(end, data) for end in ends):
            self.kill()
        if self.dead:
            return
        self.last_used = self.other.last_used = trio.current_time()
        due = self.internet.arrival(self.computer, self.other.computer)
        if not self.other.closed:
            self.other.arrive(data, due)
        elif data:
            self.arrive(RESET, due)


class Internet(trio.abc.SocketFactory, trio.abc.HostnameResolver):
    def __init__(self, dice):
        self.dice = dice
        self.sockets, self.computers, self.names = [], [], {}
        self.ports, self.networks = itertools.count(40000), itertools.count(1)
        #: When each call was made, by whom, and to which address and port.
        self.calls = []
        self._punches = {}
        #: A busy program finds all that came meanwhile at once. Packets arrive on multiples of this.
        self.tick = 0

    def socket(self, family=socket.AF_INET, type=socket.SOCK_STREAM, proto=0):
        return Socket(self, here.get(), family)

    def bound(self, host, port):
        return self.socket(socket.AF_INET6 if ":" in host else socket.AF_INET).bound_to(host, port)

    def listening(self, host, port):
        listener = self.bound(host, port)
        listener.computer.listeners[listener.version, listener.local[1]] = listener
        return listener

    async def getaddrinfo(self, host, port, family=0, *_):
        name = host.decode() if isinstance(host, bytes) else host
        await here.get().look_up()
        if name not in self.names:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        found = [(socket.AF_INET6 if ":" in ip else socket.AF_INET, ip) for ip in self.names[name].public]
        return [(kind, socket.SOCK_STREAM, 6, "", (ip, port)) for kind, ip in found if family in (0, kind)]

    async def getnameinfo(self, *_):
        raise NotImplementedError

    def arrival(self, *computers):
        """A stalled line holds everything back, as TCP's resending does."""
        start = max(trio.current_time(), *(each.stalled_until for each in computers))
        due = start + sum(each.delay(self.dice) for each in computers)
        return math.ceil(due / self.tick) * self.tick if self.tick else due

    async def connect(self, caller, address):
        computer, (ip, port) = caller.computer, address
        self.calls.append((trio.current_time(), computer, address))
        source = computer.source(caller.version)
        seen_as = source, (caller.local or caller.bound_to(source, 0).local)[1]
        caller.remote = address
        callee = next((each for each in self.computers if ip in each.public), None)
        callee = await computer.lets_out(callee, port) if ip_address(ip).is_global else None
        self._punches[seen_as, address] = caller
        try:
            for pause in 1, 2, 4, 8, 16, 32, 64:  # Each SYN.
                if caller.other:
                    return None
                if callee and callee.awake and computer.awake and source in computer.public:
                    await trio.sleep_until(self.arrival(computer, callee))
                    if caller.other or self._meet(caller, seen_as, callee, address):
                        return await trio.sleep_until(self.arrival(computer, callee))
                with trio.move_on_after(pause):
                    await caller.until(lambda: caller.other)
        finally:
            self._punches.pop((seen_as, address), None)
        raise TimeoutError(errno.ETIMEDOUT, "timed out")

    def _meet(self, caller, seen_as, callee, address):
        if seen_as[0] not in caller.computer.public:
            return False
        crossing = self._punches.get((address, seen_as))
        if crossing and caller.version in caller.computer.punchable & callee.punchable:
            caller.join(crossing, seen_as)
            crossing.wake()
            return True
        if caller.version not in callee.open_to:
            return False
        listener = callee.listeners.get((caller.version, address[1]))
        if not listener or listener.closed:
            raise ConnectionRefusedError(errno.ECONNREFUSED, "refused")
        accepted = Socket(self, callee, caller.family).bound_to(*address)
        caller.join(accepted, seen_as)
        listener.callers.append(accepted)
        listener.wake()
        return True
