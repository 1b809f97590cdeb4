import pytest
import trio

from p2p_chicago.net.switchboard import Switchboard


@pytest.fixture(autouse=True)
def _close_the_links_that_were_taken(monkeypatch):
    """A link is its taker's to close. Any other socket that stays open fails a test, by its warning."""
    taken = []
    real = Switchboard.next_link

    async def next_link(switchboard):
        taken.append(link := await real(switchboard))
        return link

    async def close():
        for link in taken:
            link.give_up()
            await link.aclose()

    monkeypatch.setattr(Switchboard, "next_link", next_link)
    yield
    trio.run(close)
