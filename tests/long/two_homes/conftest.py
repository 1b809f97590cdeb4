"""Games across networks of namespaces. scripts/two-homes is the only way to run these."""

import os
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
import trustme

from tests.long.two_homes.internet import Internet
from tests.long.two_homes.players import Players
from tests.long.two_homes.servers import NAMES, start_servers
from tests.long.two_homes.table import tables

GAMES = int(os.environ.get("GAMES", "1"))


@pytest.fixture(scope="session", autouse=True)
def _only_inside():
    if os.environ.get("TWO_HOMES") != "inside":
        pytest.skip("run scripts/two-homes")


@pytest.fixture(params=range(GAMES) if GAMES > 1 else None)
def net():
    """A new internet, with the public servers' stand-ins in `servers`, and their authority in `trusted`."""
    folder = Path(tempfile.mkdtemp(dir="/run"))  # Short enough for a socket's name.
    with Internet(folder.name, folder) as internet:
        internet.build()
        authority, internet.trusted = trustme.CA(), folder / "authority.pem"
        authority.cert_pem.write_to_path(internet.trusted)
        internet.servers = start_servers(internet, authority)
        yield internet


@pytest.fixture
def chicago(net, tmp_path):
    with closing(Players(tmp_path, net.trusted)) as players:
        yield players
    allowed = NAMES if players.asked_for_public_servers else {}
    assert set((net.folder / "names").read_text().split()) <= set(allowed)


@pytest.fixture
def row(request):
    """Starts the test's line of the table, and returns it for its `seconds` and `outcome` to be filled in."""

    def row(label, aim=10):
        line = {"label": label, "aim": aim, "order": request.session.items.index(request.node)}
        request.node.user_properties.append(("row", line))
        return line

    return row


def pytest_terminal_summary(terminalreporter):
    for line in tables(terminalreporter.getreports("passed") + terminalreporter.getreports("failed")):
        terminalreporter.write_line(line)
