"""The guard against look-ups. The name that these tests try is reserved, and belongs to nobody."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from p2p_chicago.net.servers.mailbox_connection import parse_mailbox
from p2p_chicago.net.servers.operators import OPERATORS

TESTS = Path(__file__).parent.parent

CARELESS = """
import socket, subprocess, sys
from contextlib import suppress
import trio
from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.sockets.proxy import Proxy
from p2p_chicago.net.sockets.tcp_dial import dial

def test_dials():
    with suppress(ChicagoError):
        trio.run(dial, Address("dialled.test", 1), None)

def test_dials_through_a_proxy():
    with suppress(ChicagoError):
        trio.run(dial, Address("proxied.test", 1), Proxy(Address("127.0.0.1", 1)))

def test_starts_a_child():
    child = [sys.executable, "-c", "import socket; socket.gethostbyname('child.test')"]
    assert "tests look up no name" in subprocess.run(child, capture_output=True, text=True).stderr

def test_stays_at_home():
    assert socket.getaddrinfo("localhost", 1) and socket.getaddrinfo("127.0.0.1", 1)
"""


def test_the_public_servers_are_known_by_name_alone():
    addresses = [
        each for operator in OPERATORS for each in (operator.relay, parse_mailbox(operator.mailbox).address)
    ]
    assert [address.ip for address in addresses] == [None] * 4


def test_a_test_that_tries_a_name_fails_even_if_it_swallows_the_error(tmp_path):
    shutil.copy(TESTS / "conftest.py", tmp_path)
    shutil.copytree(TESTS / "guard", tmp_path / "guard")
    (tmp_path / "test_careless.py").write_text(CARELESS)
    # Without our own guard, which would take the blame for these names.
    environment = os.environ | {"PYTHONPATH": str(TESTS.parent)}
    command = [sys.executable, "-m", "pytest", "-q", f"--basetemp={tmp_path / 'inside'}"]
    report = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    assert "4 passed, 3 errors" in report, report
    for name in "dialled", "proxied", "child":
        assert f"This test tried to reach {name}.test." in report
