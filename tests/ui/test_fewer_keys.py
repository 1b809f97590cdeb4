"""What is not asked or said: questions with one answer, Confirm once it is off, and the computer's link."""

import re
from collections import Counter
from functools import partial
from itertools import product

import pytest
from msgspec.structs import replace
from trio.testing import wait_all_tasks_blocked

from p2p_chicago.bots.strategies import decide
from p2p_chicago.rules import STANDARD, Allow, Discard, Place, Trade
from p2p_chicago.rules.ruleset import Deck
from p2p_chicago.session.events import Ended, LinkChanged, Say, Updated
from p2p_chicago.storage.history import Score
from p2p_chicago.ui.game.only_move import only_move
from p2p_chicago.ui.screen.move_picker import CardPick, ValuePick
from p2p_chicago.ui.wording.results import tell_standing
from tests.ui.fake_session import FakeSession, reacting, trading
from tests.ui.headless import in_session
from tests.ui.typist import Typist, script


def with_one_move(phase):
    if phase == "card":  # a Raid can only be discarded
        return FakeSession(ruleset=replace(STANDARD, deck=Deck(0, 0, 0, 0, 0, 0, raid=18)))
    return FakeSession.at(lambda view: view.position.phase == phase and len(view.legal_moves()) == 1)


@pytest.mark.parametrize("computer", [True, False])
@pytest.mark.parametrize("phase", ["card", "reaction", "place"])
async def test_one_answer_is_asked_for_only_where_it_hides_a_hand(home, phase, computer):
    fake = with_one_move(phase)
    (move,) = fake.game.view().legal_moves()
    async with in_session(fake, home, against_computer=computer):
        assert fake.moves[:1] == ([move] if computer or phase == "place" else [])


def test_a_raid_in_hand_is_always_asked_about():
    assert only_move(reacting(raid=True).game.view(), against_computer=True) is None


@pytest.mark.parametrize("scripted", [True, False])
async def test_line_by_line_a_person_is_spared_and_a_script_is_asked_as_ever(home, capsys, scripted):
    fake = reacting(raid=False)
    await Typist(scripted=scripted).play(fake, home, against_computer=True)
    assert fake.moves[:1] == ([] if scripted else [Allow()])
    assert ("Connected" in capsys.readouterr().out) == scripted


@pytest.mark.parametrize("spoken", [True, False])
@pytest.mark.parametrize("raid", [True, False])
async def test_line_by_line_only_who_holds_no_raid_is_told_why_they_are_asked(home, capsys, raid, spoken):
    await script().play(reacting(raid=raid), home, spoken=spoken)
    assert ("even without a Raid" in capsys.readouterr().out) != raid


async def test_the_menu_says_what_a_hint_costs(home):
    async with in_session(trading(), home, against_computer=True) as screen:
        await screen.press("escape")
        assert "a win then does not count" in screen.text


async def test_line_by_line_the_end_repeats_no_street(home, capsys):
    await script().play(FakeSession(30, 99), home)
    assert len(re.findall(r"takes street|is tied", capsys.readouterr().out)) == 12


async def test_without_confirm_a_game_takes_under_60_presses(home):
    """Twelve cards, eleven tiles that leave a choice, and twelve answers at most: 59, whatever is played."""
    home.change_settings(confirm=False)
    most = Counter()
    for fake in map(FakeSession, range(3)):
        fake.play_for_actor = partial(play_level_1, fake)
        async with in_session(fake, home, against_computer=True) as screen:
            presses = Counter()
            while not fake.game.over and presses.total() < 60:
                presses[fake.game.position.phase, len(fake.game.history)] += 1
                await screen.press("enter")
        assert fake.game.over
        for (phase, _step), count in presses.items():
            most[phase] = max(most[phase], count)
    assert most == {"card": 3, "place": 1, "reaction": 1}


async def test_without_confirm_one_enter_places_any_tile_on_any_corner(home, language):
    home.change_settings(confirm=False)
    for right, down in product(range(2), range(3)):
        fake = FakeSession.at(lambda view: view.position.phase == "place" and len(view.legal_moves()) == 6)
        corners = sorted(fake.game.position.lowest_corners(), key=lambda corner: corner[::-1])
        async with in_session(fake, home) as screen:
            await screen.press(*["right"] * right, *["down"] * down, "up", "down")
            (prompt,) = (line for line in screen.lines if "↑↓" in line)
            await screen.press("enter")
        assert fake.moves[0].corner == corners[down]
        assert re.search(rf"{corners[down]}.*►\[{fake.moves[0].value}\][\w ]+◄.*  ↑↓", prompt)


@pytest.mark.parametrize("by_mouse", [True, False])
async def test_without_confirm_the_corner_can_be_clicked_or_typed_before_the_tile(home, by_mouse):
    home.change_settings(confirm=False)
    fake = FakeSession.at(lambda view: view.position.phase == "place" and len(view.legal_moves()) == 6)
    move = max(fake.game.view().legal_moves(), key=lambda move: (move.corner[::-1], move.value))
    async with in_session(fake, home) as screen:
        await (screen.click if by_mouse else screen.enter)(move.corner)
        assert f"On {move.corner}:" in screen.text
        await (screen.click(ValuePick(move.value)) if by_mouse else screen.enter(str(move.value)))
    assert fake.moves[0] == move


async def test_without_confirm_a_doubled_enter_on_a_card_places_no_tile(home):
    home.change_settings(confirm=False)
    fake = FakeSession.at(
        lambda view: (
            view.position.phase == "card"
            and len(set(view.position.sides["tony"].face_up)) == len(view.position.lowest_corners()) == 2
        )
    )
    async with in_session(fake, home) as screen:
        screen.burst(*f"discard {fake.game.view().hand[0]}", "enter")
        await wait_all_tasks_blocked()
        assert "another corner" in screen.text
        await screen.press("enter")
    assert len(fake.moves) == 1


def play_level_1(fake):
    fake.game.play(decide("easy", fake.game.view(), seed=0))


async def test_confirm_is_turned_off_in_the_games_menu_and_stays_off(home):
    fake = trading()
    async with in_session(fake, home) as screen:
        await screen.press("escape")
        while "► Confirm each move" not in screen.text:
            await screen.press("down")
        await screen.press("enter")
        await screen.click(CardPick(0, discard=True))
    assert fake.moves == [Discard("raid")]
    assert not home.settings().confirm


@pytest.mark.parametrize("gap", [0.03, 0.2])
async def test_without_confirm_a_held_or_doubled_enter_never_makes_the_last_pick(home, gap):
    home.change_settings(confirm=False)
    fake = trading()
    async with in_session(fake, home) as screen:
        for _press in range(30):
            screen.burst("enter")
            screen.time += gap
        await screen.settle()
        assert fake.moves == []
        screen.burst("enter", "enter", "enter")
        await screen.settle()
    assert fake.moves == [Trade("d1", "b1")]


async def test_without_confirm_a_click_too_soon_waits_for_confirm(home):
    home.change_settings(confirm=False)
    fake = trading()
    async with in_session(fake, home) as screen:
        await screen.enter("discard raid")
        screen.stack.top.click(ValuePick(1))
        screen.stack.top.click("f5")
        screen.stack.refresh()
        await screen.settle()
        assert "Confirm" in screen.text
        await screen.press("enter")
    assert fake.moves[1] == Place(1, "f5")


async def test_without_confirm_the_last_bare_answer_signs(home):
    home.change_settings(confirm=False)
    fake = trading()
    async with in_session(fake, home) as screen:
        for line in ("discard raid", "1", "f5"):
            await screen.enter(line)
    assert fake.moves[1] == Place(1, "f5")


@pytest.mark.parametrize("moves", [38, 99])
async def test_against_the_computer_nothing_is_said_of_connections_or_chat(home, moves):
    fake, seen = FakeSession(30, moves), ""
    async with in_session(fake, home, against_computer=True) as screen:
        await screen.notify(LinkChanged("quiet"))
        for keys in (
            [],
            ["escape"],
            ["escape", "pageup", "home"],
            ["escape", "c-z"],
            [*"say hi", "enter", "enter"],
        ):
            await screen.press(*keys)
            seen += screen.text.lower()
    assert [word for word in ("connect", "chat", "message", "silent", "bell") if word in seen] == []
    assert fake.intents == []


async def test_the_end_screen_says_each_thing_once(home):
    async with in_session(FakeSession(30, 99), home) as screen:
        counts = [
            screen.prose.count(words) for words in ("the new boss", "2 games to 1", "verified", "2-1", "5eed")
        ]
    assert counts == [1, 1, 1, 0, 0]


async def test_after_a_resignation_it_is_nobodys_turn_and_nothing_is_needed(home):
    fake = FakeSession.at(lambda view: view.position.needed("tony") == 50_000)
    recap = replace(fake.game.recap(), resigned="tino")
    async with in_session(fake, home) as screen:
        assert "need to win" in screen.text and "► Léa" in screen.text
        await screen.notify(Ended("5eed", "tony", fake.names, "tony", "tino", recap, "", 60, fake.score))
        assert "YOU WIN" in screen.text
        assert "need to win" not in screen.text and "► Léa" not in screen.text


async def test_the_end_screen_cuts_no_line_short(home, language):
    score, names = Score(10, 10, 10, won_with_hints=10), {"tony": "W" * 32, "tino": "M" * 32}
    fake = FakeSession(30, 99, names=names, score=score)
    async with in_session(fake, home) as screen:
        assert tell_standing("M" * 15 + "…", score) in screen.text
        assert screen.lines[18].endswith(".")


async def test_a_name_too_long_for_the_piles_is_not_cut(home):
    fake = FakeSession(30, 38, names={"tony": "Léa", "tino": "Level 10 bot"})
    async with in_session(fake, home) as screen:
        await screen.press("tab")
        assert "Hidden tiles [ ] ( )" in screen.prose


@pytest.mark.parametrize("line", ["place 1 c2", "1 c2", "c2"])
async def test_out_of_turn_part_of_a_move_is_refused_as_the_whole_is(home, line):
    fake, typist = FakeSession(you="tino"), Typist([line, "quit"])

    async def opponent_thinks(player):
        player.notify(Updated(fake.game.view("tino")))

    fake._play = opponent_thinks
    async with in_session(fake, home) as screen:
        await screen.enter(line)
        assert "It is not your turn." in screen.text
    await typist.play(fake, home)
    assert typist.heard[1] == ["It is not your turn."]


async def test_typing_afresh_replaces_a_refused_line(home):
    async with in_session(trading(), home) as screen:
        await screen.enter("d3")
        await screen.enter("aide")
        assert "How to play" in screen.lines[0]


@pytest.mark.parametrize("computer", [True, False])
async def test_line_by_line_stray_words_are_chat_only_to_a_person(home, computer):
    fake, typist = trading(), Typist(["leave me that corner!"])
    await typist.play(fake, home, against_computer=computer)
    assert fake.intents == ([] if computer else [Say("leave me that corner!")])
