"""The menu and the host's options, on the full screen."""

import pytest

from p2p_chicago.cli import arguments
from p2p_chicago.cli.person import arrange
from p2p_chicago.errors import ChicagoError
from p2p_chicago.text import Text
from p2p_chicago.ui.menu.main import MainMenu
from tests.ui.headless import running


class MenuActions:
    def __init__(self):
        self.opened = []

    async def play(self, level):
        self.opened.append(level)

    async def host(self):
        raise ChicagoError(Text("Port 7420 is taken.\nChoose another."))

    async def join(self, address):
        self.opened.append(address)

    async def find_tables(self):
        self.opened.append("looked")
        return [("Tom", "127.0.0.1:1"), ("Zoé", "127.0.0.1:2")]


def menu(home, connectors):
    return running(lambda screen: MainMenu(screen.frontend, home, connectors).run())


async def test_the_computer_comes_first_and_the_network_is_searched_only_when_asked(home):
    connectors = MenuActions()
    async with menu(home, connectors) as screen:
        await screen.press("enter", "down", "enter", "down", "down", "enter")
        assert connectors.opened == ["normal"]
        await screen.press("down", "enter", "down", "enter")
        assert connectors.opened == ["normal", "looked", "127.0.0.1:2"]


async def test_an_error_is_shown_and_leads_back_to_the_menu(home):
    async with menu(home, MenuActions()) as screen:
        await screen.press("down", "enter")
        assert "  Port 7420 is taken.\n  Choose another." in screen.text
        await screen.press("enter")
        assert "▸ Host a game" in screen.text


async def test_the_language_is_switched_and_kept(home):
    async with menu(home, MenuActions()) as screen:
        await screen.press("up", "up", "enter")
        assert "Héberger une partie" in screen.text and home.settings().language == "fr"


@pytest.fixture
def hosting(home, monkeypatch):
    monkeypatch.setenv("CHICAGO_HOME", str(home.folder))
    return arguments.parse(["host", "--port", "5000"])


async def test_routes_are_checked_kept_and_taken_into_use(home, hosting):
    async with running(lambda screen: arrange(screen.frontend, hosting)) as screen:
        await screen.click(7)
        assert "no way in" in screen.text and home.settings().direct
        await screen.press("enter", "up", "enter")
        await screen.enter("localhost:0")
        assert "from 1 to 65535" in screen.prose
        await screen.press("backspace", "9", "enter", "down", "enter", "down", "enter")
        await screen.enter("socks5://me:secret@localhost:1080")
        assert "localhost:1080" in screen.text and "secret" not in screen.text
        await screen.click(2)
        await screen.press("c-u", "enter")
    settings = home.settings()
    assert (settings.relay, settings.direct, settings.port) == ("localhost:9", False, None)
    assert (hosting.relay, hosting.direct, hosting.port) == ("localhost:9", False, None)


async def test_a_file_of_house_rules_is_read_before_it_is_kept(home, hosting, tmp_path):
    path = tmp_path / "règles.toml"
    path.write_text('strat = "chosen"')
    async with running(lambda screen: arrange(screen.frontend, hosting)) as screen:
        await screen.press("down", "enter", "up", "enter")
        await screen.enter(str(path))
        assert 'Did you mean "start"?' in screen.prose and home.settings().rules is None
        path.write_text('start = "chosen"')
        await screen.press("enter")
    assert home.settings().rules == hosting.rules == str(path)
