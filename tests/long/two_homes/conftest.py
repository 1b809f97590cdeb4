"""Games across the network that scripts/two-homes builds. That script is the only way to run these."""

import os

import pytest

from tests.long.two_homes.machines import Server, on
from tests.net.processes import Terminals


@pytest.fixture(scope="session", autouse=True)
def _only_inside():
    if os.environ.get("TWO_HOMES") != "inside":
        pytest.skip("run scripts/two-homes")


@pytest.fixture
def chicago(tmp_path):
    with Terminals(tmp_path) as terminals:
        yield lambda player, *arguments, **more: terminals(player, *arguments, prefix=on(player), **more)


@pytest.fixture
def relay():
    server = Server("transitrelay", 4001)
    yield server
    server.kill()


@pytest.fixture(scope="module")
def mailbox(tmp_path_factory):
    server = Server("wormhole-mailbox", 4000, f"--channel-db={tmp_path_factory.mktemp('mailbox') / 'db'}")
    yield server
    server.kill()
