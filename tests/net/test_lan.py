"""Announcing a table, to a stand-in that opens no socket. scripts/two-homes uses real multicast."""

import threading
from unittest.mock import Mock

import pytest
import zeroconf

from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.sockets import lan_discovery
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.tasks import background
from tests.net.parts import Person, until

HOME = Address("192.168.1.20", 7420)


@pytest.fixture(autouse=True)
def responder(monkeypatch):
    responder = Mock()
    monkeypatch.setattr(zeroconf, "Zeroconf", responder)
    return responder


async def test_an_announcement_holds_a_name_and_an_address_and_is_withdrawn(responder):
    register, close = responder.return_value.register_service, responder.return_value.close
    async with background() as nursery:
        nursery.start_soon(
            lan_discovery.announce, "Léa", [HOME, Address("2a01::2", 7420)], Person("Léa").local.notify
        )
        await until(lambda: register.called)
        assert not close.called
    responder.assert_called_once_with([HOME.host])
    [info] = register.call_args.args
    assert info.properties == {b"v": b"1", b"name": "Léa".encode()}
    assert lan_discovery.parse_table(
        info.properties, info.parsed_addresses(), info.port
    ) == lan_discovery.Announcement("Léa", str(HOME))
    close.assert_called_once()


@pytest.mark.parametrize(
    ("address", "words"), [(HOME, "does not work here"), (Address("127.0.0.1", 7420), "on no local network")]
)
async def test_a_table_that_cannot_be_announced_is_a_warning(responder, address, words):
    responder.side_effect = OSError("No such device")
    lea = Person("Léa")
    await lan_discovery.announce("Léa", [address], lea.local.notify)
    assert words in lea.warnings[0]


async def test_zeroconf_is_never_opened_on_the_screens_thread(responder):
    threads = []

    def refuse(_interfaces):
        threads.append(threading.current_thread())
        raise OSError

    responder.side_effect = refuse
    await lan_discovery.announce("Léa", [HOME], Person("Léa").local.notify)
    with pytest.raises(ChicagoError):
        await lan_discovery.find_tables(0)
    assert len(threads) == 2 and threading.current_thread() not in threads
