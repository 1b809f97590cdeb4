"""Keys and clicks that come too fast, too often or in the wrong place."""

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from p2p_chicago.rules import Allow
from p2p_chicago.ui.screen.move_picker import CardPick, ValuePick
from tests.ui.fake_session import FakeSession, reacting, trading
from tests.ui.headless import READING_SECONDS, in_session


async def after(screen, seconds, *keys):
    await trio.sleep(seconds)
    screen.time += seconds
    screen.burst(*keys)
    await wait_all_tasks_blocked()


async def hold_enter(screen, first_repeat, repeat):
    await after(screen, 0, "enter")
    await after(screen, first_repeat, "enter")
    for _repeat in range(40):
        await after(screen, repeat, "enter")
    await after(screen, 1)


def placing():
    return FakeSession.at(lambda view: view.position.phase == "place" and len(view.legal_moves()) == 6)


HOLDS = pytest.mark.parametrize(
    "hold", [(0.25, 0.03), (0.5, 0.03), (0.66, 0.04), (1, 0.03), (0.5, 0.09)], ids=str
)


@HOLDS
@pytest.mark.parametrize("confirm", [True, False])
async def test_a_held_enter_signs_one_move(home, autojump_clock, hold, confirm):
    home.change_settings(confirm=confirm)
    fake = FakeSession.at(
        lambda view: view.position.phase == "card" and len(set(view.position.sides["tony"].face_up)) == 2
    )
    async with in_session(fake, home) as screen:
        screen.stack.top.cursor = CardPick(0, discard=True)
        await screen.press(*["enter"] * confirm)
        await hold_enter(screen, *hold)
    assert len(fake.moves) == 1


@HOLDS
async def test_an_enter_held_on_the_last_move_leaves_the_result_on_the_screen(home, autojump_clock, hold):
    home.change_settings(confirm=False)
    fake = FakeSession(30, 999)
    fake.game = (ending := FakeSession(30, len(fake.game.history) - 1)).game
    fake.you = ending.game.position.actor
    async with in_session(fake, home) as screen:
        screen.time -= READING_SECONDS
        await hold_enter(screen, *hold)
        assert "Rematch" in screen.text
    assert fake.intents == []


@pytest.mark.parametrize("then", [[], ["right"]])
async def test_a_second_press_that_is_no_repeat_counts(home, autojump_clock, then):
    fake = placing()
    async with in_session(fake, home) as screen:
        await screen.click(next(each for each in screen.stack.top.options() if isinstance(each, ValuePick)))
        await after(screen, 0, "enter")
        await after(screen, 0.5, "enter", *then)
        await after(screen, 0.2)
    assert len(fake.moves) == 1


async def test_an_enter_that_is_ignored_says_why(home, language, autojump_clock):
    fake = reacting(raid=True)
    async with in_session(fake, home) as screen:
        screen.time -= READING_SECONDS
        for _tap in range(6):
            await after(screen, 1 / 3, "enter")
            assert {"en": "Too quick", "fr": "Trop rapide"}[language] in screen.lines[-1]
        assert fake.moves == []
        await after(screen, 0.6, "enter")
        await after(screen, 0.2)
    assert fake.moves == [Allow()]


async def test_a_click_on_a_corner_asks_for_a_card_first(home, language):
    async with in_session(trading(), home) as screen:
        await screen.click("a5")
        assert {"en": "A card first", "fr": "D'abord une carte"}[language] in screen.lines[20]


async def test_a_click_on_a_card_that_cannot_be_played_gives_the_reason(home):
    async with in_session(trading(), home) as screen:
        await screen.click(CardPick(0))
        assert "Not now" in screen.lines[20]


@pytest.mark.parametrize("arrow", ["left", "right"])
@pytest.mark.parametrize("slot", range(3))
async def test_left_and_right_stay_on_a_cards_row(home, slot, arrow):
    """The first card is a Raid, which can only be discarded."""
    async with in_session(trading(), home) as screen:
        screen.stack.top.cursor = CardPick(slot, discard=True)
        await screen.press(arrow)
        assert screen.stack.top.cursor == CardPick(slot, discard=slot == 0)
