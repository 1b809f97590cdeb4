"""The ways to a game's web page from inside the program, with a stand-in for the analysis."""

import sys

import pytest
import trio

from p2p_chicago.bots import hints_and_analysis
from p2p_chicago.bots.analysis import Analysis
from p2p_chicago.fairplay.verifier import Audit
from p2p_chicago.session.events import Ended, Leave, SessionResult
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.history import Score
from p2p_chicago.ui.menu.main import MainMenu
from p2p_chicago.ui.plain import share
from p2p_chicago.ui.screen.pages import analysing
from p2p_chicago.ui.web.browser import open_in_browser
from p2p_chicago.ui.wording.moves import Perspective
from tests.pair import Pair, entries
from tests.stored import store
from tests.ui.fake_session import NAMES
from tests.ui.headless import in_session, running
from tests.ui.typist import Typist, listen, script


class StandIn:
    """Stops half way until `finish` is set."""

    def __init__(self):
        self.recaps, self.finish = [], trio.Event()

    async def __call__(self, recap, progress=lambda done, total: None):
        self.recaps.append(recap)
        progress(1, 2)
        await self.finish.wait()
        return Analysis((0.5,) * (len(recap.history) + 1), ())


@pytest.fixture
def analyse(monkeypatch):
    stand_in = StandIn()
    monkeypatch.setattr(hints_and_analysis, "_work_out", stand_in)
    return stand_in


@pytest.fixture(scope="module")
def pair():
    return Pair().play()


@pytest.fixture
def page(pair, tmp_path, monkeypatch):
    """Where the page of a stored game is to go."""
    store(Home.find(), pair)
    monkeypatch.chdir(tmp_path)
    return tmp_path / f"chicago-{pair.ledger.game[:8]}.html"


@pytest.fixture
def session(pair):
    async def run(player):
        ledger = pair.ledger
        player.notify(Ended(ledger.game, "tony", NAMES, "tony", None, ledger.recap(), "a.jsonl", 9, Score()))
        while not isinstance(await player.next_intent(), Leave):
            pass
        return SessionResult("finished", ledger.game)

    return run


def verdict(page):
    return Audit([("page", page.read_bytes())]).verdict


async def test_a_key_on_the_end_screen_shares_with_one_analysis(home, language, analyse, session, page):
    async with in_session(session, home) as screen:
        await screen.press("+", "+", "enter")
        assert "█░" in screen.text and not page.exists()
        analyse.finish.set()
        await screen.settle()
        assert str(page) in "".join(screen.text.split()) and verdict(page) == "finished"
        await screen.press("up", "enter")
        await screen.enter("analyse")
        assert "50:50" in screen.text and len(analyse.recaps) == 1


async def test_sharing_offers_to_open_the_page_or_copy_its_path(home, analyse, session, page, monkeypatch):
    opened = []

    async def open_in_browser(path):
        opened.append(path)
        return False

    monkeypatch.setattr(analysing, "open_in_browser", open_in_browser)
    analyse.finish.set()
    async with in_session(session, home) as screen:
        await screen.press("+", "down", "enter")
        assert "The path is copied." in screen.text and screen.stack.clipboard == str(page)
        await screen.press("up", "enter")
        assert opened == [page] and "No web browser was found." in screen.text


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the system's own browser would open")
@pytest.mark.parametrize("status", [0, 1])
async def test_the_browser_is_given_the_page_and_cannot_write_on_the_screen(
    tmp_path, monkeypatch, capfd, status
):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho noise\necho "$1" > "$0.log"\nexit {status}\n')
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert await open_in_browser(tmp_path / "Léa #1.html") == (status == 0)
    assert (tmp_path / "browser.log").read_text().endswith("/L%C3%A9a%20%231.html\n")
    assert capfd.readouterr() == ("", "")


async def test_escape_gives_up_sharing(home, analyse, session, page):
    async with in_session(session, home) as screen:
        await screen.press("+", "escape")
        analyse.finish.set()
        await screen.enter("place 1 a1")
        assert "analyse, share or quit" in screen.prose and not page.exists()


@pytest.mark.parametrize("spoken", [False, True])
async def test_the_line_clients_share_with_one_analysis(home, analyse, session, page, spoken):
    analyse.finish.set()
    heard = (await listen(home, session, ["share", "", "share", "", "quit"], spoken=spoken)).heard
    assert str(page) in heard[1] and str(page) in heard[3]
    assert ["going over" in "".join(heard[n]) for n in (1, 3)] == [True, False]
    assert verdict(page) == "finished" and len(analyse.recaps) == 1


async def test_past_games_show_progress_and_fall_back_on_the_data_folder(analyse, page):
    page.mkdir()  # which not even root can write to
    async with running(lambda screen: MainMenu(screen.frontend, Home.find())._games()) as screen:
        await screen.press("enter", "up", "enter")
        assert "█░" in screen.text
        analyse.finish.set()
        await screen.settle()
        saved = Home.find().folder / page.name
        assert str(saved) in "".join(screen.text.split()) and verdict(saved) == "finished"


async def test_past_games_share_line_by_line(analyse, page, monkeypatch):
    typist = Typist(["1", "3"])
    analyse.finish.set()
    await MainMenu(typist.frontend(), Home.find())._games()
    assert str(page) in typist.heard[2] and verdict(page) == "finished"


async def test_the_replay_of_a_live_game_shows_our_hand_and_does_not_analyse_it(analyse):
    pair = Pair().play(entries(20))
    public, private = pair.ledger.recap(), pair.signers["host"].recap()
    perspective = Perspective(pair.ledger.sons["host"], NAMES)
    async with running(lambda screen: screen.frontend.replay(public, perspective, None, private)) as screen:
        await screen.press("end")
        assert sum("unknown card" in line for line in screen.lines) == 1
        await screen.press("a")
        assert analyse.recaps == [public] != [private]


async def test_the_line_client_offers_the_same(home, analyse, session, page, monkeypatch, system_clipboard):
    opened = []

    async def open_in_browser(path):
        opened.append(path)
        return True

    monkeypatch.setattr(share, "open_in_browser", open_in_browser)
    analyse.finish.set()
    heard = (await listen(home, session, ["share", "1", "share", "2", "quit"], spoken=False)).heard
    assert heard[2] == ["Your browser is opening it."] and opened == [page]
    assert heard[4] == ["The path is copied."] and system_clipboard.text == str(page)


async def test_a_script_that_shares_is_asked_nothing(home, analyse, session, page):
    analyse.finish.set()
    typist = script("share", "quit")
    await typist.play(session, home)
    assert typist.heard[1][-1] == str(page)
