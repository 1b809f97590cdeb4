"""Who is asked where their friend is, and whose table gets a code. Nothing is opened."""

import pytest
import trio

from p2p_chicago.cli import arguments, host, run_game
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.ui.frontend import ChangeTable, Departure
from p2p_chicago.ui.menu import main, start_game

OWN = "ws://localhost:4000/v1"


class Answers:
    """A client whose player picks these values in turn. It notes each title, and what is said under it."""

    interrupted = False
    explain = confirm = next_intent = None

    def __init__(self, *picks, scripted=False):
        self.picks, self.scripted, self.asked = list(picks), scripted, {}

    async def choose(self, title, choices, text=(), at=None):
        self.asked[title] = [sentence.text for sentence in text]
        return self.picks.pop(0) if self.picks else None

    async def run(self, session, *_, **__):
        self.internet = (await session(self)).routes.internet
        if self.picks[:1] == ["adjust"]:
            self.picks.pop(0)
            return Departure(start_game.NO_GAME, ChangeTable("routes"))
        return Departure(start_game.NO_GAME)


@pytest.fixture(autouse=True)
def _open_nothing(monkeypatch):
    async def give_back(request, home, player):
        return request

    monkeypatch.setattr(start_game, "run_request", give_back)


def hosting(monkeypatch, flags, *picks, terminal=True):
    client = Answers(*picks)
    for module in host, run_game:
        monkeypatch.setattr(module, "on_terminal", lambda: terminal)
    monkeypatch.setattr(
        host, "run_game", lambda _, request: trio.run(start_game.start_game, client, Home.find(), request)
    )
    host.run(arguments.parse(["host", "--plain", *flags]))
    return client


@pytest.mark.parametrize("elsewhere", [True, False])
def test_a_person_is_asked_once(monkeypatch, elsewhere):
    first = hosting(monkeypatch, [], elsewhere)
    whose, what, terms = first.asked["Where is your friend?"]
    assert "Magic Wormhole and Least Authority" in whose and "IP addresses" in what
    assert "https://winden.app/terms" in terms
    again = hosting(monkeypatch, ["--port", "0"])
    assert not again.asked
    assert first.internet is again.internet is Home.find().settings().internet is elsewhere


def test_backing_out_opens_nothing_and_keeps_nothing(monkeypatch):
    assert not hasattr(hosting(monkeypatch, []), "internet")
    assert Home.find().settings().internet is None


@pytest.mark.parametrize("kept", [None, True])
@pytest.mark.parametrize(
    "flags",
    [
        *("", "--yes", "--bot random", "--bind localhost", "--no-internet", "--lan", "--no-upnp"),
        *("--relay localhost", "--advertise localhost", "--proxy socks5://localhost"),
        f"--no-internet --mailbox {OWN}",
    ],
)
def test_a_pipe_or_a_flag_asks_nothing_and_gets_no_code(monkeypatch, flags, kept):
    Home.find().change_settings(internet=kept)
    client = hosting(monkeypatch, flags.split(), terminal=bool(flags))
    assert not client.asked and client.internet is False
    assert Home.find().settings().internet is kept


@pytest.mark.parametrize("flags", [["--internet"], ["--mailbox", OWN]])
def test_a_flag_that_asks_for_a_code_gets_one_and_is_not_kept(monkeypatch, flags):
    Home.find().change_settings(internet=False)
    client = hosting(monkeypatch, flags, terminal=False)
    assert not client.asked and client.internet and Home.find().settings().internet is False


async def test_the_menu_gives_a_code_unless_it_is_told_otherwise():
    home = Home.find()
    client = Answers("friend", "invite")
    await main.MainMenu(client, home).run()
    assert client.internet and home.settings().internet
    client = Answers("friend", "invite", "adjust", "internet", False, "open")
    await main.MainMenu(client, home).run()
    assert client.internet is home.settings().internet is False


@pytest.mark.parametrize(("scripted", "bind"), [(True, None), (False, "localhost")])
async def test_a_menu_in_a_pipe_or_with_bind_asks_nothing(scripted, bind):
    client = Answers("friend", "invite", scripted=scripted)
    await main.MainMenu(client, Home.find(), bind=bind).run()
    assert "Where is your friend?" not in client.asked and client.internet is False
