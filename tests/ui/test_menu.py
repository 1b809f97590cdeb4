"""The menu and the host's options, on the full screen."""

import socket

import pytest
import trio
from msgspec.structs import replace

from p2p_chicago.app.requests import HostRequest, JoinRequest, PlayRequest, ResumeRequest
from p2p_chicago.bots.levels import LADDER, LEVEL_WORDS, opponent_name
from p2p_chicago.cli import arguments
from p2p_chicago.errors import ChicagoError
from p2p_chicago.language.i18n import tr
from p2p_chicago.net.route_options import ROUTE_SETTINGS, RouteOptions
from p2p_chicago.session.events import Listening, SessionResult
from p2p_chicago.storage.friends import Friend
from p2p_chicago.storage.game_meta import KeptMove
from p2p_chicago.storage.history import past_games
from p2p_chicago.text import Text
from p2p_chicago.ui.menu import hosting, joining, main, start_game
from p2p_chicago.ui.menu.friends import friend_choices
from p2p_chicago.ui.menu.hosting import HostingMenu
from tests.pair import Pair, entries
from tests.stored import store
from tests.ui.headless import running
from tests.ui.typist import Typist


@pytest.fixture
def requests(monkeypatch):
    """What the menu asks for. Nothing is opened."""
    made = []

    async def record(frontend, home, request):
        made.append(request)
        if isinstance(request, HostRequest):
            raise ChicagoError(Text("Port 7420 is taken.\nChoose another."))

    async def look(home):
        made.append("looked")
        return [("Tom", "127.0.0.1:1"), ("Zoé", "127.0.0.1:2")]

    monkeypatch.setattr(main, "start_game", record)
    monkeypatch.setattr(joining, "look_for_tables", look)
    return made


def menu(home):
    return running(lambda screen: main.MainMenu(screen.frontend, home).run())


def hosting_menu(home):
    def show(screen):
        screen.menu = HostingMenu(
            screen.frontend, home, HostRequest(routes=replace(home.settings().routes(), port=5000))
        )
        return screen.menu.run(again=False)

    return running(show)


async def test_the_computer_comes_first_and_the_network_is_searched_only_when_asked(home, requests):
    home.change_settings(lan=True)
    async with menu(home) as screen:
        await screen.press("enter", "down", "enter", "down", "enter")
        assert requests == [PlayRequest(level="2")]
        await screen.press("up", "up", "up", "enter", "down", "enter")
        assert requests[1:] == ["looked", JoinRequest(routes=RouteOptions(address="127.0.0.1:2"))]


async def test_an_error_is_shown_and_leads_back_to_the_menu(home, requests):
    home.change_settings(internet=False)
    async with menu(home) as screen:
        await screen.press("down", "enter", "enter")
        assert "  Port 7420 is taken.\n  Choose another." in screen.text
        await screen.press("enter")
        assert "► Invite somebody ◄ on this network only" in screen.prose


async def test_the_first_invitation_asks_nothing_and_is_told_beforehand_whom_it_contacts(home, requests):
    async with menu(home) as screen:
        await screen.press("down", "enter")
        assert "Magic Wormhole and Least Authority" in screen.prose and "winden.app/terms" in screen.text
        assert "Look nearby" not in screen.text
        assert not requests and home.settings().internet is None
        await screen.press("enter")
        assert requests[0].routes.internet and home.settings().internet
        await screen.press("enter")
        assert "► Invite somebody" in screen.text and "Least Authority" not in screen.text


async def test_the_servers_can_be_refused_before_any_is_contacted(home, requests):
    async with menu(home) as screen:
        await screen.press("down", "enter", "up", "enter", "up", "up", "enter", "up", "enter")
        await screen.click(0)
    assert [request.routes.internet for request in requests] == [False]
    assert home.settings().internet is False


async def test_backing_out_of_a_code_leads_to_the_other_ways(home, requests):
    async with menu(home) as screen:
        await screen.press("down", "enter", "down", "enter", "escape")
        assert "► I have a code" in screen.text and "Invite somebody" in screen.text


async def test_the_language_is_switched_and_kept(home):
    async with menu(home) as screen:
        await screen.press("up", "up", "enter", "down", "enter")
        assert "Réglages" in screen.lines[0]
        await screen.press("escape")
        assert "Jouer avec un ami" in screen.text and home.settings().language == "fr"


def test_each_route_option_is_a_flag_and_a_row_of_the_menu():
    rows = {choice.value for choice in hosting._choices(dict.fromkeys(ROUTE_SETTINGS))}
    assert set(ROUTE_SETTINGS) <= rows & set(vars(arguments.parse(["host"])))


async def test_routes_are_checked_kept_and_taken_into_use(home):
    async with hosting_menu(home) as screen:
        await screen.click(6)
        assert "no way in" in screen.text and home.settings().direct
        await screen.press("enter", "up", "enter")
        await screen.enter("localhost:0")
        assert "from 1 to 65535" in screen.prose
        await screen.press("backspace", "9", "enter", "down", "enter", "down", "enter")
        await screen.enter("socks5://me:secret@localhost:1080")
        assert "localhost:1080" in screen.text and "secret" not in screen.text
        await screen.click(1)
        await screen.press("c-u", "enter")
    settings = home.settings()
    assert (settings.relay, settings.direct, settings.port) == ("localhost:9", False, None)
    assert screen.menu.request.routes == settings.routes()


async def test_a_file_of_house_rules_is_read_before_it_is_kept(home, tmp_path):
    path = tmp_path / "règles.toml"
    path.write_text('strat = "chosen"')
    async with menu(home) as screen:
        await screen.press("down", "enter", "end", "up", "enter", "end", "enter")
        await screen.enter(str(path))
        assert 'Did you mean "start"?' in screen.prose and home.settings().rules is None
        path.write_text('start = "chosen"')
        await screen.press("enter")
        assert "► House rules ◄ /" in screen.prose
    assert home.settings().rules == str(path)


async def test_a_file_of_house_rules_that_is_edited_and_picked_again_is_read_again(
    home, tmp_path, monkeypatch
):
    path, offered = tmp_path / "rules.toml", []

    async def wait_for_a_guest(request, home, player):
        offered.append(request.ruleset.deck.trade)
        player.notify(Listening(7420, "chi", ()))
        await player.next_intent()
        await trio.lowlevel.checkpoint()
        return SessionResult("unfinished", None)

    monkeypatch.setattr(start_game, "run_request", wait_for_a_guest)
    request = HostRequest(routes=RouteOptions(internet=False))
    async with running(lambda screen: start_game.start_game(screen.frontend, home, request)) as screen:
        for copies in (4, 5):
            path.write_text(f"[deck]\ntrade = {copies}")
            await screen.click("rules")
            await screen.press("end", "enter", "c-u")
            await screen.enter(str(path))
    assert offered == [3, 4, 5]


async def test_friends_come_first_with_the_score_the_day_and_the_turn(home, requests):
    pair = Pair().play(lambda pair: len(pair.entries) > 9 and pair.ledger.turn == ("host", "decide"))
    store(home, pair, "host")
    home.remember(pair.identities["guest"].key, "Tom")
    async with menu(home) as screen:
        assert "Play a friend your turn against Tom Your games 1 unfinished game" in screen.prose
        await screen.press("down", "enter")
        assert "► Tom ◄ games 0-0, today, your turn Invite somebody" in screen.prose
        await screen.press("enter")
        assert requests[0].friend.key == pair.identities["guest"].key


async def test_both_lists_of_the_menu_tell_of_a_kept_move(home):
    pair = Pair().play(lambda pair: len(pair.entries) > 9 and pair.ledger.turn == ("host", "decide"))
    move = str(pair.signers["host"].view().legal_moves()[0])
    store(home, pair, "host").update_meta(kept_move=KeptMove(len(pair.entries), move))
    home.remember(pair.identities["guest"].key, "Tom")
    async with menu(home) as screen:
        for _row in range(2):
            await screen.press("down", "enter")
            assert "your turn; a move is kept" in screen.text
            await screen.press("escape")


def test_a_fingerprint_is_shown_only_to_tell_alike_names_apart(home):
    store(home, Pair().play(entries(6)), "host")
    games = tuple(past_games(home))
    friends = [
        Friend(digit * 64, name, games) for digit, name in zip("123", ("Léa", "lea", "Tom"), strict=True)
    ]
    first, second = (friend.fingerprint[:8] for friend in friends[:2])
    assert [choice.label for choice in friend_choices(friends)] == [
        f"Léa ({first})",
        f"lea ({second})",
        "Tom",
    ]


async def test_a_game_that_was_resigned_alone_is_not_listed_as_unfinished(home):
    pair = Pair().play(entries(12))
    store(home, pair, "host").append(pair.signers["host"].resign())
    async with menu(home) as screen:
        assert "unfinished" not in screen.text
        await screen.press("down", "down", "enter", "enter")
        assert "► Replay" in screen.text and "Resume" not in screen.text


async def test_with_no_game_a_newcomer_is_told_to_play_first(home):
    async with menu(home) as screen:
        await screen.press("down", "down", "enter")
        assert "Play a game first" in screen.text


async def test_an_unfinished_game_is_resumed_from_your_games(home, requests):
    game = store(home, Pair().play(entries(12)), "host").game
    async with menu(home) as screen:
        await screen.press("down", "down", "enter", "enter")
        assert "► Resume" in screen.text
        await screen.press("enter")
    assert requests == [ResumeRequest(game=game)]


async def test_the_menu_has_seven_rows_in_one_order(home, language):
    def rows():
        return [choice.label for choice in main.MainMenu(Typist().frontend(), home)._main_choices()]

    before = rows()
    pair = Pair().play(entries(12))
    store(home, pair, "host")
    home.remember(pair.identities["guest"].key, "Tom")
    assert rows() == before and len(before) == 7


@pytest.mark.parametrize("keys", [[], ["enter"], ["down", "enter"], ["down"] * 4 + ["enter"]])
async def test_home_and_end_go_to_the_ends_of_a_list(home, keys):
    async with menu(home) as screen:
        await screen.press(*keys, "down", "end")
        page = screen.stack.top
        assert page.cursor == page.options()[-1]
        await screen.press("home")
        assert page.cursor == 0


async def test_house_rules_are_apart_from_ports_and_proxies(home):
    async with menu(home) as screen:
        await screen.press("down", "enter", "end", "enter")
        assert "Proxy" in screen.text and "rules" not in screen.text
        await screen.press("escape", "up", "enter")
        assert "Proxy" not in screen.text
        await screen.press("down", "enter")
        assert "► House rules ◄ short: 13 cards each" in screen.prose


async def test_each_level_has_a_name_that_can_be_typed(home, language):
    async with menu(home) as screen:
        await screen.press("enter")
        for number, level in enumerate(LADDER, 1):
            name = tr(opponent_name(level))
            assert f"{number}, {name}" in screen.text and not any(map(str.isdigit, name))
            assert LEVEL_WORDS.read(name) == level


async def test_a_busy_port_that_was_kept_leads_to_the_options(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        home.change_settings(internet=False, port=taken.getsockname()[1])
        async with running(
            lambda screen: main.MainMenu(screen.frontend, home, bind="127.0.0.1").run()
        ) as screen:
            await screen.press("down", "enter", "enter")
            assert "or 0 for any free one, under" in screen.prose
            await screen.press("enter", "up", "enter")
            assert "► Open the table" in screen.text
