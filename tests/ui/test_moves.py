"""Every move, three ways; previews; and keys that must not sign."""

import random

import pytest

from p2p_chicago.rules import Allow, Discard, Place, Raid, Trade, play
from p2p_chicago.ui.game.typed_line import spelt
from p2p_chicago.ui.screen.move_picker import CardPick, Composer
from tests.ui.fake_session import CHOSEN, FakeSession, reacting, some_move, trading
from tests.ui.headless import READING_SECONDS, by_arrows, in_session, picks_for


def ends(composer):
    if composer.move:
        yield composer.move
    for option in composer.options():
        composer.pick(option)
        yield from ends(composer)
        assert composer.back() == option


@pytest.mark.parametrize("seed", range(4))
def test_picks_lead_to_the_legal_moves_and_no_others(seed):
    fake = FakeSession(seed, ruleset=CHOSEN)
    while not fake.game.over:
        view = fake.game.view()
        if not view.position.pending:
            assert set(ends(Composer(view))) == set(view.legal_moves())
        fake.play_for_actor()


async def by_mouse(screen, view, move):
    for pick in picks_for(view, move):
        await screen.click(pick)


async def by_typing(screen, view, move):
    await screen.enter(spelt(move))


@pytest.mark.parametrize("size", [(80, 24), (150, 44)])
@pytest.mark.parametrize("make", [by_arrows, by_mouse, by_typing])
async def test_every_kind_of_move_can_be_made(home, make, size):
    fake, chance, wanted = FakeSession(30, ruleset=CHOSEN), random.Random(4), []
    async with in_session(fake, home, size=size) as screen:
        while not fake.game.over:
            view = fake.game.view()
            wanted.append(some_move(view, chance) if len(wanted) != 9 else view.legal_moves()[-1])
            await make(screen, view, wanted[-1])
            assert fake.moves[len(wanted) - 1] == wanted[-1]
            wanted[:] = fake.moves  # with those that were not asked for
    assert len({move.word for move in wanted}) >= 9


async def test_a_preview_shows_the_swap_and_the_leads_and_esc_backs_out(home):
    fake = trading()
    async with in_session(fake, home) as screen:
        before = screen.text
        for pick in (CardPick(1), "d1", "b1"):
            await screen.click(pick)
        assert "═[1]═" in screen.lines[2] and "═(1)═" in screen.lines[2]
        assert "You take the lead on street b ($20k)." in screen.prose
        await screen.press("escape", "escape", "escape")
        assert (screen.text, fake.moves) == (before, [])


async def test_a_preview_names_the_street_that_would_settle_and_for_whom(home):
    def settles_two(view):
        moves = view.legal_moves()
        return len(moves) > 1 and len(play(view.position, moves[0])[1].settled) == 2

    fake = FakeSession.at(settles_two)
    move = fake.game.view().legal_moves()[0]
    async with in_session(fake, home) as screen:
        screen.burst(*str(move))
        advice = " ".join(" ".join(screen.lines[20:23]).split())
        await screen.press("enter")
    (played,) = (played for played in fake.game.history if played.move == move)
    for result in played.settled:
        told = {"tony": "You take street", "tino": "Tom takes street", None: "Nobody gets street"}[
            result.winner
        ]
        assert f"{told} {result.street}" in advice


async def test_hovering_previews_and_an_illegal_target_does_nothing(home):
    async with in_session(trading(), home) as screen:
        await screen.click(CardPick(1))
        await screen.click("d1")
        before = screen.text
        await screen.click("a1")
        assert screen.text == before
        hit_box = next(hit_box for hit_box in screen.stack.hit_boxes() if hit_box.option == "f6")
        screen.stack.hover(hit_box.x, hit_box.y)
        assert "the tiles on d1 and f6 swap" in screen.prose


async def test_tab_completes_only_what_is_legal(home, language):
    fake = trading()
    async with in_session(fake, home) as screen:
        screen.burst(*("ech" if language == "fr" else "TR"), "tab", *"d1 ")
        assert screen.lines[-1].endswith("b1 d2 f2 b3 b4 d4 e4 a6 f6")
        await screen.press("tab", "tab", "enter")
    assert fake.moves == [Trade("d1", "d2")]


@pytest.mark.parametrize("line", ["PLACE 2 A5", "place a5 2", "place 2 5a", "  place   2  a5 ", "poser 2 a5"])
async def test_spellings_of_one_move(home, line):
    fake = trading()
    async with in_session(fake, home) as screen:
        await screen.enter("defausser ECHANGE")
        await screen.enter(line)
    assert fake.moves == [Discard("trade"), Place(2, "a5")]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("place 2 a5", "A card must be played"),
        ("trade a1 d1", "a1 is the opponent's"),
        ("trad d1 b1", "like this: trade a1 d5"),
    ],
)
async def test_a_bad_line_gets_its_reason(home, line, reason):
    fake = trading()
    async with in_session(fake, home) as screen:
        await screen.enter(line)
        assert reason in screen.prose
    assert fake.moves == []


@pytest.mark.parametrize(("key", "answer"), [("enter", Allow()), ("!", Raid())])
async def test_a_reaction_shows_the_card_and_takes_one_key(home, key, answer):
    fake = reacting(raid=True)
    async with in_session(fake, home) as screen:
        assert "═" in "".join(screen.lines[1:15]) and "REACT" in screen.text
        assert "═Raid" not in screen.text  # Enter would allow the card
        await screen.press(key)
    assert fake.moves == [answer]


async def test_a_reaction_is_asked_without_a_raid_too(home):
    fake = reacting(raid=False)
    async with in_session(fake, home) as screen:
        await screen.press("!")
        assert "You hold no Raid" in screen.text
        await screen.click(Raid())
        assert fake.moves == []
        await screen.press("enter")
    assert fake.moves == [Allow()]


async def test_a_held_enter_signs_one_move_at_most(home):
    fake = trading()
    async with in_session(fake, home) as screen:
        await screen.click(CardPick(0, discard=True))
        for pause in [0.5] + [0.03] * 60:
            await screen.press("enter")
            screen.time += pause - READING_SECONDS
    assert fake.moves == [Discard("raid")]


async def test_enter_twice_signs_one_move(home):
    fake = reacting(raid=True)
    async with in_session(fake, home) as screen:
        await screen.press("enter")
        before = screen.lines[:-1]
        screen.time -= READING_SECONDS - 0.15
        await screen.press("enter")
        assert (screen.lines[:-1], fake.moves) == (before, [Allow()])


async def test_pasted_lines_sign_one_move_at_most(home):
    fake = trading()
    async with in_session(fake, home) as screen:
        screen.stack.paste("discard trade\nplace 2 a5\n")
        await screen.settle()
        assert fake.moves == []
        assert screen.lines[-1] == " › discard trade place 2 a5"
        screen.burst("enter", *["c-w"] * 3, "enter", *"place 2 a5", "enter", "enter")
        await screen.settle()
    assert fake.moves == [Discard("trade")]


async def test_a_line_begun_before_the_question_is_only_previewed(home):
    fake = trading()
    async with in_session(fake, home) as screen:
        screen.burst(*"discard trade", "enter", *"place 2 a")
        await screen.settle()
        await screen.enter("5")
        assert fake.moves == [Discard("trade")] and "[2] on a5." in screen.text
        await screen.press("enter")
    assert fake.moves[1] == Place(2, "a5")


async def test_chat_typed_across_a_reaction_answers_nothing(home):
    fake = reacting(raid=True)
    async with in_session(fake, home) as screen:
        screen.burst(*"say raid! allow?", "enter", "enter", "!")
        await screen.settle()
        assert "Léa: raid! allow?" in screen.text
    assert fake.moves == []


async def test_closing_the_rules_with_enter_twice_answers_nothing(home):
    fake = reacting(raid=True)
    async with in_session(fake, home) as screen:
        await screen.press("?")
        assert "The aim" in screen.text and "Your turn" in screen.lines[0]
        screen.burst("enter", "enter")
        await screen.settle()
        assert "REACT" in screen.text
    assert fake.moves == []


async def test_a_small_window_says_what_it_needs_and_keeps_the_choice(home, language):
    fake = trading()
    async with in_session(fake, home) as screen:
        await screen.press("enter", "enter", "right")
        before = screen.text
        screen.stack.resize(40, 10)
        assert "80×24" in screen.prose and "40×10" in screen.prose
        await screen.press("enter", "enter")
        screen.stack.resize(80, 24)
        assert (screen.text, fake.moves) == (before, [])


async def test_a_click_meant_for_the_last_question_signs_nothing(home):
    fake = reacting(raid=True)
    async with in_session(fake, home) as screen:
        screen.time -= READING_SECONDS - 0.15
        await screen.click(Allow())
        assert fake.moves == []
        await screen.click(Allow())
    assert fake.moves == [Allow()]
