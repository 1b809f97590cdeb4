"""Two players' real programs, from the request down, on a simulated internet with both operators on it."""

import random
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import trio

from p2p_chicago.app.requests import HostRequest, JoinRequest, PlayerOptions
from p2p_chicago.app.routes import choose_routes
from p2p_chicago.app.run import run_request
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.net.sockets.tcp_options import tune
from p2p_chicago.session.events import Began, Listening, Notice
from p2p_chicago.storage.data_folder import Home
from tests.net.parts import in_this_thread, stay_silent
from tests.player import RandomPlayer
from tests.simulation.disk import DiskContents, ForgetfulDisk
from tests.simulation.internet import servers
from tests.simulation.internet.computers import Laptop
from tests.simulation.internet.sockets import Internet, here
from tests.simulation.world import run_seeded

#: Calls that never arrive count too. A loop with no pause makes over a thousand.
MOST_CALLS_A_MINUTE = 300


class Person(RandomPlayer):
    """A player with a laptop and a data folder, who keeps the time of each event."""

    kind = "bot"
    yes = False

    def __init__(self, world, name, **network):
        super().__init__(world.dice, thinks=1)
        self.name = name
        self.laptop = Laptop(world.internet, **network)
        self.use_disk(DiskContents())
        self.forget_events()
        self._changed = trio.Event()
        if self.laptop.outlet == "proxy":
            self.laptop.proxy = world.proxy
            self.laptop.proxies = {"https": f"http://{world.proxy.public[1]}:3128"}

    def use_disk(self, contents):
        self.home = Home(Path("/simulated"), ForgetfulDisk(contents))

    def forget_events(self):
        self.events = []
        self._times = []

    async def host(self, **flags):
        routes = choose_routes(RouteOptions(internet=True, **flags), self.home.settings())
        return await self.run(HostRequest(player=self.options, routes=routes))

    async def join(self, code, **flags):
        return await self.run(JoinRequest(player=self.options, routes=RouteOptions(address=code, **flags)))

    @property
    def options(self):
        return PlayerOptions(kind=self.kind, name=self.name, yes=self.yes)

    async def run(self, request):
        self.sit_down()
        computer = here.set(self.laptop)
        try:
            return await run_request(request, self.home, self)
        finally:
            here.reset(computer)

    def times(self, kind, **fields):
        return [
            when
            for when, event in zip(self._times, self.events, strict=True)
            if isinstance(event, kind) and all(getattr(event, name) == fields[name] for name in fields)
        ]

    @property
    def codes(self):
        return [event.code for event in self.saw(Listening)]

    @property
    def notices(self):
        return [str(event.text) for event in self.saw(Notice)]

    async def until(self, condition):
        while not condition():
            if self._changed.is_set():
                self._changed = trio.Event()
            await self._changed.wait()

    async def code_on_screen(self):
        await self.until(lambda: self.codes and self.codes[-1])
        return self.codes[-1]

    async def began(self):
        await self.until(lambda: self.times(Began))

    def notify(self, event):
        self._times.append(trio.current_time())
        self._changed.set()
        super().notify(event)


@asynccontextmanager
async def open_world(seed):
    dice = random.Random(seed)
    internet = Internet(dice)
    trio.socket.set_custom_socket_factory(internet)
    trio.socket.set_custom_hostname_resolver(internet)
    async with trio.open_nursery() as nursery:
        place = internet, nursery
        yield SimpleNamespace(
            dice=dice,
            internet=internet,
            nursery=nursery,
            mailboxes=[
                servers.Mailboxes(*place, "mailbox.one.invalid", tells_address=True),
                servers.Mailboxes(*place, "mailbox.two.invalid", tells_address=False),
            ],
            relays=[
                servers.Relay(*place, "relay.one.invalid", websocket=False),
                servers.Relay(*place, "relay.two.invalid", websocket=True),
            ],
            proxy=servers.Server(*place, "proxy.invalid", _3128=servers.connect_to_443),
            firewall=servers.Server(*place, "firewall.invalid", _4001=stay_silent),
            portal=servers.Server(*place, "portal.invalid", _443=servers.ask_to_sign_in),
        )
        nursery.cancel_scope.cancel()
    left = [each for each in internet.sockets if isinstance(each.computer, Laptop) and not each.closed]
    assert not left, f"sockets were left open: {[(each.local, each.remote) for each in left]}"
    assert not trio.lowlevel.current_task().child_nurseries, "a task was left running"
    assert _busiest_minute(internet) <= MOST_CALLS_A_MINUTE, "a program called the servers without a pause"


def _busiest_minute(internet):
    """The most calls that one player made to the servers within a minute."""
    to_servers = {ip for each in internet.names.values() for ip in each.public}
    calls = [(when, who) for when, who, (ip, _) in internet.calls if ip in to_servers]
    minutes = (
        sum(who is caller and 0 <= when - start < 60 for when, who in calls) for start, caller in calls
    )
    return max(minutes, default=0)


def _raise(what, error):
    raise AssertionError(f"a fault was contained in {what}") from error


def run_in_world(seed, scenario, *arguments):
    """Run `scenario(world, *arguments)`. Only the system's own calls are replaced."""

    async def main():
        async with open_world(seed) as world:
            result = await scenario(world, *arguments)
        for fault in faults:
            _raise(*fault)
        return result

    faults = []
    stand_ins = {
        "servers.operators.OPERATORS": servers.OPERATORS,
        **dict.fromkeys(
            (
                f"{module}.interfaces"
                for module in ("sockets.own_addresses", "host.listener", "direct.candidates")
            ),
            lambda: here.get().interfaces(),
        ),
        "sockets.own_addresses.outgoing_ipv6": lambda: here.get().interfaces()[-1][0],
        "sockets.tcp_listen._listening_socket": lambda *place: _tuned(here.get().internet.listening(*place)),
        "direct.simultaneous_open._bound": lambda place: _tuned(
            here.get().internet.bound(place.host, place.port)
        ),
        "sockets.server_tls.trusting_the_system": lambda: servers.certificates()[0],
        "sockets.proxy.sys": SimpleNamespace(audit=lambda *_: None),
        "retry.wall_clock": lambda: here.get().wall_clock(),
        "tasks._log_fault": lambda *fault: faults.append(fault),
    }
    with ExitStack() as stack:
        for name, stand_in in stand_ins.items():
            stack.enter_context(mock.patch(f"p2p_chicago.net.{name}", stand_in))
        stack.enter_context(mock.patch("trio.to_thread.run_sync", in_this_thread))
        stack.enter_context(mock.patch("urllib.request.getproxies", lambda: here.get().proxies))
        stack.callback(random.setstate, random.getstate())
        random.seed(seed)  # The mailbox server's numbers, and the pauses of hole punching.
        return run_seeded(seed, main)


def _tuned(tcp):
    tune(tcp)
    return tcp


def two_people(world, host_network=None, guest_network=None):
    return Person(world, "Léa", **(host_network or {})), Person(world, "Tom", **(guest_network or {}))


async def start_game(world, host, guest, wait=1):
    """Return the seconds from `join` until both have begun. They play on in the background."""
    world.nursery.start_soon(host.host)
    code = await host.code_on_screen()
    await trio.sleep(wait)
    joined = trio.current_time()
    world.nursery.start_soon(guest.join, code)
    await guest.began()
    await host.began()
    return trio.current_time() - joined
