"""Chat with no command before it, and the lines that are never sent."""

import pytest
import trio

from p2p_chicago.language.typed_moves import spell_move
from p2p_chicago.rules import Allow
from p2p_chicago.session.events import Say
from p2p_chicago.ui.game.typed_line import may_be_mistyped
from tests.ui.fake_session import FakeSession, reacting, trading
from tests.ui.headless import in_session
from tests.ui.typist import Typist, script

MESSAGES = [
    *(
        "hello",
        "hi",
        "ok",
        "gg",
        "lol",
        "hmm",
        "sorry",
        "please",
        "well played",
        "2 minutes please",
        ":)",
        "👍",
    ),
    *("leave me that corner!", "resign already", "help me", "salut", "merci", "bien joué", "à toi", "coucou"),
]
SLIPS = [
    *("discrad raid", "plase 2 c4", "place2c4", "put 2 on c4", "p 2 c4", "place 2 g7", "play bribe", "riad"),
    *(
        "alow",
        "dis",
        "discard the second",
        "lander c 4",
        "l c 4",
        "hepl",
        "rematc",
        "call off",
        "/foo",
        "x",
        "7",
        "no",
    ),
    *("psoer 2 c4", "defauser descente", "jouer pot de vin", "jouer heures sup", "echnage d1 b1", "non"),
]
SENDS = {"en": "Enter sends it to Tom", "fr": "Entrée l'envoie à Tom"}


@pytest.mark.parametrize("moves", [38, 99])
async def test_the_line_says_that_enter_sends_a_message_and_one_enter_does(home, language, moves):
    fake = FakeSession(30, moves)
    async with in_session(fake, home) as screen:
        for line in MESSAGES:
            screen.burst(*line)
            assert screen.lines[-1].endswith(SENDS[language]), line
            await screen.press("enter")
    assert (fake.moves, fake.intents) == ([], [Say(line) for line in MESSAGES])


@pytest.mark.parametrize("reaction", [True, False])
async def test_what_could_be_a_mistyped_move_is_never_sent(home, language, reaction):
    fake = reacting(raid=True) if reaction else trading()
    async with in_session(fake, home) as screen:
        for line in SLIPS:
            screen.burst(*line)
            assert SENDS[language] not in screen.text, line
            await screen.press("enter", "enter", "c-u")
    assert (fake.moves, fake.intents) == ([], [])


def test_no_legal_move_becomes_chat_by_one_slip(language):
    views = [FakeSession(seed, moves).game.view() for seed in range(6) for moves in range(30, 40)]
    one_of_each = {str(move)[:9]: spell_move(move) for view in views for move in view.legal_moves()}
    assert len(one_of_each) > 20
    for line in one_of_each.values():
        for at in range(len(line)):
            head, tail = line[:at], line[at + 1 :]
            slips = (
                head + tail,
                f"{head}x{tail}",
                f"{head}x{line[at:]}",
                head + tail[:1] + line[at] + tail[1:],
            )
            assert [slip for slip in slips if not may_be_mistyped(slip)] == []


async def test_a_refused_line_says_how_to_send_it(home):
    fake = trading()
    async with in_session(fake, home) as screen:
        await screen.enter("nice move on c4")
        assert "start it with: say" in screen.prose
        await screen.press("home", *"say ", "enter")
    assert fake.intents == [Say("nice move on c4")]


@pytest.mark.parametrize("line", ["say hmm", "hmm"])
@pytest.mark.parametrize("gap", [0.1, 0.5, 3])
async def test_a_second_enter_after_a_message_allows_no_card(home, line, gap):
    fake = reacting(raid=True)
    async with in_session(fake, home) as screen:
        screen.burst(*line, "enter")
        screen.time += gap
        await screen.press("enter")
        await trio.sleep(0.2)
        await screen.settle()
        assert (fake.moves, fake.intents) == ([], [Say("hmm")]) and "Your message is sent" in screen.text
        await screen.press("enter")
    assert fake.moves == [Allow()]


@pytest.mark.parametrize("spoken", [True, False])
async def test_line_by_line_it_is_the_same(home, language, spoken):
    fake = reacting(raid=True)
    await Typist([line for said in (*MESSAGES, *SLIPS) for line in (said, "")]).play(
        fake, home, spoken=spoken
    )
    assert (fake.moves, fake.intents) == ([], [Say(line) for line in MESSAGES])


async def test_line_by_line_a_caption_says_that_enter_sends_it(home):
    captions = []

    def lines():
        captions.extend(map(typist.aids.caption, ("hello", "discrad raid", "")))
        yield "quit"

    typist = Typist(lines())
    await typist.play(trading(), home)
    assert captions == ["Enter sends this to Tom.", "", ""]


async def test_a_script_chats_only_with_say(home):
    fake = trading()
    await script("hello", "say hi").play(fake, home)
    assert fake.intents == [Say("hi")]
