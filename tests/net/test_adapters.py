"""Which of Windows's network adapters go in an invite."""

import threading
from ipaddress import ip_address

import pytest
import trio

from p2p_chicago.net.retry import again_after_changes
from p2p_chicago.net.sockets import own_addresses
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.sockets.own_addresses import interfaces, worth_offering

ALWAYS_THERE = {"127.0.0.1": "Software Loopback Interface 1", "169.254.3.4": "Bluetooth Device"}
VIRTUAL_MACHINE = {"192.168.1.30": "Microsoft Hyper-V Network Adapter"}


@pytest.mark.parametrize(
    ("adapters", "offered"),
    [
        (
            {"172.22.0.1": "Hyper-V Virtual Ethernet Adapter", "192.168.1.20": "Intel(R) Wi-Fi 6"},
            ["192.168.1.20"],
        ),
        (VIRTUAL_MACHINE, ["192.168.1.30"]),
        (VIRTUAL_MACHINE | {"100.101.102.103": "Tailscale Tunnel"}, ["192.168.1.30", "100.101.102.103"]),
        ({"192.168.1.40": "VMware Accelerated AMD PCNet Adapter"}, ["192.168.1.40"]),
    ],
)
def test_a_hypervisors_adapter_is_offered_only_when_no_other_leads_to_a_network(adapters, offered):
    own = [(ip_address(ip), name) for ip, name in (ALWAYS_THERE | adapters).items()]
    assert [address.host for address in worth_offering([Address("0.0.0.0", 7420)], own)] == offered


def test_a_system_that_cannot_list_its_adapters_has_loopback_alone(monkeypatch):
    def fail():
        raise OSError(232, "ERROR_NO_DATA")

    monkeypatch.setattr("ifaddr.get_adapters", fail)
    assert interfaces() == [(ip_address("127.0.0.1"), "")]


async def test_the_watch_for_a_change_of_network_lists_them_off_the_screens_thread(monkeypatch):
    threads = []
    monkeypatch.setattr(own_addresses, "interfaces", lambda: threads.append(threading.current_thread()) or [])

    async def until_listed():
        while not threads:  # noqa: ASYNC110
            await trio.sleep(0.01)

    await again_after_changes(until_listed)
    assert threading.current_thread() not in threads
