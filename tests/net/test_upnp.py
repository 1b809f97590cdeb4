"""UPnP against a stand-in for miniupnpc. scripts/two-homes runs it against miniupnpd."""

import sys
import threading
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import pytest

from p2p_chicago.errors import BadInput
from p2p_chicago.net.host.listener import check_listening
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.net.sockets import upnp
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.sockets.own_addresses import Reach
from p2p_chicago.net.tasks import background
from tests.net.parts import PATIENCE, Person, until

OWN = Address("192.168.1.20", 7420)


class Router:
    lanaddr = OWN.host

    def __init__(self):
        self.outside = "11.0.0.10"
        self.is_there = True
        self.taken = set()
        self.refusal_of_timed_leases = None
        self.leases = []
        self.removed = []

    def discover(self):
        return int(self.is_there)

    def selectigd(self):
        if not self.is_there:
            raise Exception("No UPnP device discovered")

    def externalipaddress(self):
        return self.outside

    def addportmapping(self, outside, protocol, host, inside, description, remote, lease):
        if lease and self.refusal_of_timed_leases:
            raise Exception(self.refusal_of_timed_leases)
        if outside in self.taken:
            raise Exception("ConflictInMappingEntry")
        self.leases.append((outside, protocol, Address(host, inside), lease))

    def deleteportmapping(self, outside, protocol):
        self.removed.append(outside)


@pytest.fixture(autouse=True)
def router(monkeypatch):
    router = Router()
    module = SimpleNamespace(UPnP=lambda: router, __spec__=ModuleSpec("miniupnpc", None))
    monkeypatch.setitem(sys.modules, "miniupnpc", module)
    return router


async def test_a_free_port_is_leased_renewed_and_removed(router, monkeypatch):
    monkeypatch.setattr(upnp, "LEASE_SECONDS", 0.03)
    router.taken = {7420}
    lea = Person("Léa")
    async with background() as nursery:
        public = await nursery.start(upnp.keep_mapped, [OWN], OWN.port, lea.local.notify)
        await until(lambda: len(router.leases) > 2)
        assert router.removed == []
    assert public == Address("11.0.0.10", 7421)
    assert set(router.leases) == {(7421, "TCP", OWN, 0.03)}
    assert router.removed == [7421]
    assert lea.warnings == []


@pytest.mark.parametrize("refusal", ["OnlyPermanentLeasesSupported", "Invalid Args"])
async def test_a_router_with_permanent_leases_only_opens_the_port_and_the_host_is_warned(router, refusal):
    router.refusal_of_timed_leases, router.taken = refusal, {7420}
    lea = Person("Léa")
    async with background() as nursery:
        public = await nursery.start(upnp.keep_mapped, [OWN], OWN.port, lea.local.notify)
    assert public == Address("11.0.0.10", 7421)
    assert (router.leases, router.removed) == ([(7421, "TCP", OWN, 0)], [7421])
    [warning] = lea.warnings
    assert "Port 7421" in warning and "killed, it stays open" in warning


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ({"is_there": False}, "No router answered"),
        ({"outside": "100.64.0.10"}, "not public"),
        ({"outside": "192.168.0.2"}, "not public"),
        ({"outside": ""}, "not public"),
        ({"taken": range(65536)}, "would not open a port (ConflictInMappingEntry)"),
        ({"refusal_of_timed_leases": "Action not authorized"}, "(Action not authorized)"),
        ({"lanaddr": "192.168.1.99"}, "--bind"),
    ],
)
async def test_a_router_that_cannot_help_is_a_warning_with_a_next_step(router, trouble, words):
    vars(router).update(trouble)
    lea = Person("Léa")
    async with background() as nursery:
        assert await nursery.start(upnp.keep_mapped, [OWN], OWN.port, lea.local.notify) is None
    [warning] = lea.warnings
    assert words in warning
    assert router.leases == router.removed == []


@pytest.mark.parametrize("slow", ["discover", "addportmapping"])
async def test_a_call_that_is_given_up_leaves_no_port_open(router, monkeypatch, slow):
    entered, released, ended = threading.Event(), threading.Event(), threading.Event()
    call, open_mapping = getattr(router, slow), upnp.Mapping.open

    def slowly(*arguments):
        entered.set()
        released.wait(PATIENCE)
        return call(*arguments)

    def open_then_say(*arguments):
        try:
            return open_mapping(*arguments)
        finally:
            ended.set()

    setattr(router, slow, slowly)
    monkeypatch.setattr(upnp.Mapping, "open", open_then_say)
    monkeypatch.setattr(upnp, "REMOVAL_SECONDS", 0.2)
    async with background() as nursery:
        nursery.start_soon(upnp.keep_mapped, [OWN], OWN.port, Person("Léa").local.notify)
        await until(entered.is_set)
    released.set()
    await until(lambda: ended.is_set() and len(router.removed) == len(router.leases))
    assert router.removed == ([7420] if slow == "addportmapping" else [])


async def test_a_fault_in_upnp_leaves_the_table_open(router):
    router.outside = object()
    lea = Person("Léa")
    async with background() as nursery:
        assert await nursery.start(upnp.keep_mapped, [OWN], OWN.port, lea.local.notify) is None
    assert "UPnP failed" in lea.warnings[0]


async def test_the_routers_address_leads_the_invite(router, monkeypatch):
    monkeypatch.setattr("p2p_chicago.net.host.listener.worth_offering", lambda bound, _: home(bound[0].port))
    async with Person("Léa").host(upnp=True) as connector:
        assert [(address, str(reach)) for address, reach in connector.offered] == [
            (f"11.0.0.10:{connector.port}", "the internet"),
            (f"{OWN.host}:{connector.port}", "this network"),
        ]
        assert connector.advice is None
    assert router.removed == [connector.port]


def home(port):
    return {Address(OWN.host, port): Reach.NETWORK}


async def test_a_table_on_loopback_asks_nothing_of_the_router(router):
    with pytest.raises(BadInput, match="--bind"):
        async with Person("Léa").host(upnp=True):
            pass
    assert router.leases == []


@pytest.mark.parametrize(
    ("pip", "command"),
    [
        (SimpleNamespace(__spec__=ModuleSpec("pip", None)), '"/my env/python" -m pip install miniupnpc'),
        (None, 'uv pip install --python "/my env/python" miniupnpc'),
    ],
)
def test_the_missing_package_is_named_with_a_command_that_works_there(monkeypatch, pip, command):
    monkeypatch.setitem(sys.modules, "miniupnpc", None)
    monkeypatch.setitem(sys.modules, "pip", pip)
    monkeypatch.setattr(sys, "executable", "/my env/python")
    with pytest.raises(BadInput, match=f"C compiler.*{command}"):
        check_listening(RouteOptions(upnp=True))
