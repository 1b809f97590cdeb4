"""The record on each level, the next one after a win, and how far the win is."""

from textwrap import wrap

import pytest
from msgspec.structs import replace

from p2p_chicago.app.play import computer_home
from p2p_chicago.app.requests import PlayRequest, ResumeRequest
from p2p_chicago.bots.bot import open_bot
from p2p_chicago.bots.hints_and_analysis import Hint
from p2p_chicago.practice import exercise
from p2p_chicago.rules import PRESETS, Allow, play
from p2p_chicago.session.events import TookHint
from p2p_chicago.storage.data_folder import IdentityFile
from p2p_chicago.storage.history import past_games
from p2p_chicago.storage.versioned_json import save
from p2p_chicago.text import Text
from p2p_chicago.ui.frontend import GameOptions
from p2p_chicago.ui.game import controller
from p2p_chicago.ui.menu import main, start_game
from p2p_chicago.ui.menu.choose_level import ask_level
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.reports.games import describe
from p2p_chicago.ui.wording import rules_guide
from tests.pair import IDENTITIES, Pair
from tests.stored import home_of, store
from tests.ui.fake_session import FakeSession
from tests.ui.headless import in_session, running
from tests.ui.typist import Typist, script


@pytest.mark.parametrize(
    ("hinted", "shown"),
    [
        (False, "Level 3, Pickpocket won 1, lost 0, drawn 0 ► Level 4, Driver ◄"),
        (
            True,
            "Level 3, Pickpocket won 0, lost 0, drawn 0, won with hints 1 Level 4, Driver Level 5",
        ),
    ],
)
async def test_the_record_is_that_against_the_levels_own_key(hinted, shown):
    home, pair, guest = home_of("host"), Pair(), IDENTITIES["guest"]
    pair.play()
    store(home, pair)
    journal = past_games(home)[0].journal
    side_file = journal.path.with_suffix(".json")
    save(home.disk, side_file, replace(journal.meta(), hinted=hinted))
    assert describe(past_games(home)[0]).endswith("(hints)") == hinted
    folder = computer_home(home, "3").folder
    folder.mkdir(parents=True)
    save(home.disk, folder / "identity.json", IdentityFile(private=guest.seed().hex(), public=guest.key))
    async with running(lambda screen: ask_level(screen.frontend, home, "Play")) as screen:
        assert shown in screen.prose
        assert screen.text.count("lost") == 1


async def test_a_level_has_its_own_number_in_the_menu(home, monkeypatch):
    levels = []

    async def record(frontend, home, request):
        levels.append(request.level)

    monkeypatch.setattr(main, "start_game", record)
    await main.MainMenu(script("1", "2", "1", "5", "quit", "1", "1").frontend(), home).run()
    assert levels == ["2", "normal"]


async def test_the_whole_menu_fits(home, language):
    menu = main.MainMenu
    async with running(lambda screen: menu(screen.frontend, home).run()) as screen:
        choices = menu(screen.frontend, home)._main_choices()
        assert all(
            " ".join(f"{one.label} {one.detail}".split()) in screen.prose.replace(" ◄", "") for one in choices
        )


@pytest.fixture
def played(monkeypatch):
    """The requests that are run. Léa wins the first game, and loses the second."""
    requests = []

    async def run_request(request, home, player):
        requests.append(request)
        return await FakeSession(30, 999, you="tony" if len(requests) == 1 else "tino")(player)

    monkeypatch.setattr(start_game, "run_request", run_request)
    return requests


FIRST, SECOND = (PlayRequest(level=level, ruleset=PRESETS["short"]) for level in ("4", "normal"))


async def test_the_end_screen_offers_the_next_level_after_a_win(home, played):
    async with running(lambda screen: start_game.start_game(screen.frontend, home, FIRST)) as screen:
        assert "►Level 5◄" in screen.text
        await screen.press("enter")
        assert played == [FIRST, SECOND] and "YOU LOSE" in screen.text and "Level" not in screen.text


async def test_the_next_level_line_by_line(home, played, monkeypatch, capsys):
    await start_game.start_game(script("next", "next").frontend(), home, FIRST)
    assert played == [FIRST, SECOND] and capsys.readouterr().out.count("Type next.") == 1


async def test_a_typed_hint_marks_the_game(home, monkeypatch):
    async def hint(view):
        return Hint(view.legal_moves()[0], Text("Because."))

    monkeypatch.setattr(controller, "hint", hint)
    fake = FakeSession(30, 38)
    await script("hint").frontend().run(fake, Preferences(home), GameOptions(against_computer=True))
    assert TookHint() in fake.intents


async def test_a_first_game_shows_the_goal_until_a_key_is_pressed(home, language):
    def beside():
        return " ".join(" ".join(line[49:] for line in screen.lines).split())

    async with in_session(FakeSession(3, you="tino"), home) as screen:
        assert " ".join([rules_guide.goal(), *rules_guide.legend()]) in beside()
        await screen.press("right")
        assert rules_guide.goal() not in beside()
    home.change_settings(turns_played=1)
    async with in_session(FakeSession(3, you="tino"), home) as screen:
        assert rules_guide.goal() not in beside()


async def test_line_by_line_the_goal_is_on_the_screen_with_the_first_board(
    home, language, monkeypatch, capsys
):
    async def last_screen():
        await script().frontend().run(FakeSession(3), Preferences(home), GameOptions())
        rows = [row for line in capsys.readouterr().out.splitlines() for row in wrap(line, 80) or [""]]
        return " ".join(" ".join(rows[-23:]).split())

    assert " ".join([rules_guide.goal(), *rules_guide.legend()]) in await last_screen()
    home.change_settings(turns_played=1)
    assert rules_guide.goal() not in await last_screen()


async def test_the_key_that_hides_the_goal_allows_no_card(home):
    fake = FakeSession(3, you="tino")
    async with in_session(fake, home) as screen:
        await screen.press("enter")
        assert fake.moves == [] and "Any key" not in screen.text
        await screen.press("enter")
        assert fake.moves == [Allow()]


async def test_the_screen_shows_what_each_player_needs(home):
    fake = FakeSession.at(
        lambda view: view.position.needed("tony") == 50_000 and view.position.needed("tino")
    )
    async with in_session(fake, home) as screen:
        assert f"need to win: [50k] ({fake.game.position.needed('tino') // 1000}k)" in screen.text


@pytest.mark.parametrize("spoken", [False, True])
async def test_the_line_clients_say_when_the_win_goes_out_of_reach(home, monkeypatch, capsys, spoken):
    def clinches(view):
        return view.position.phase == "place" and len(view.position.numbers) > 3 and winning(view)

    def winning(view):
        after = ((move, play(view.position, move)[0]) for move in view.legal_moves())
        return [move for move, end in after if end.out_of_reach and not view.position.out_of_reach]

    fake = FakeSession.at(clinches)
    frontend = script("score", str(winning(fake.game.view())[0])).frontend(spoken=spoken)
    await frontend.run(fake, Preferences(home), GameOptions())
    before, _after, *_again = capsys.readouterr().out.split("can no longer be caught")
    assert "You need $" in before and not (spoken and _again)


async def test_ctrl_c_in_practice_from_the_end_screen_closes_both(home, played, monkeypatch):
    monkeypatch.setattr(exercise, "open_bot", lambda level: open_bot("random"))
    async with running(lambda screen: start_game.start_game(screen.frontend, home, FIRST)) as screen:
        await screen.enter("replay")
        await screen.press("p", "enter")
        assert "Practice from move 1" in screen.text
        screen.stack.interrupt()
        await screen.settle()
        assert not screen.text.strip() and not screen.stack.nursery.child_tasks


@pytest.mark.parametrize(("typed", "scripted"), [("practise 1", True), ("1", False)])
async def test_practice_from_the_end_of_a_game_line_by_line(
    home, played, monkeypatch, capsys, typed, scripted
):
    monkeypatch.setattr(exercise, "open_bot", lambda level: open_bot("random"))
    await start_game.start_game(
        Typist(["practise 0", typed, "1", "quit", "next"], scripted=scripted).frontend(), home, FIRST
    )
    output = capsys.readouterr().out
    assert "from 1 to " in output and "Practice from move 1" in output and played == [FIRST, SECOND]


async def test_the_next_level_after_a_resumed_game_keeps_its_house_rules(home, played, monkeypatch):
    store(home, Pair(ruleset=PRESETS["short"]).play())
    monkeypatch.setattr(start_game, "computer_level", lambda request, home: getattr(request, "level", "4"))
    monkeypatch.setattr(start_game, "find_game", lambda home, game: past_games(home))
    await start_game.start_game(script("next", "quit").frontend(), home, ResumeRequest())
    assert played[1] == SECOND
