"""The typed line of the full screen: editing keys, pastes, bare answers, and lines that are refused."""

import pytest

from p2p_chicago.errors import BadInput
from p2p_chicago.rules import Allow, Bribe, Discard, Place
from p2p_chicago.session.events import Resign, Say
from p2p_chicago.text import Text, printable
from p2p_chicago.ui.frontend import Choice
from p2p_chicago.ui.terminal.measure import wrap
from tests.ui.fake_session import reacting, trading
from tests.ui.headless import in_session, running
from tests.ui.keyboard import keyboard, pasted

EDITS = [
    ("\x1b\x7f", "say one "),  # Alt+Backspace
    ("\x17\x17", "say "),
    ("\x1bbX", "say one Xmoment"),  # Alt+B
    ("\x1b[1;3DX", "say one Xmoment"),  # Option+←, as three terminals send it
    ("\x1b[1;9DX", "say one Xmoment"),
    ("\x1b\x1b[DX", "say one Xmoment"),
    ("\x1b[1;5DX", "say one Xmoment"),  # Ctrl+←
    ("\x01\x1bf\x1bd", "say moment"),
    ("\x1bb\x0b\x01\x19 ", "moment say one "),  # kill and yank
    ("\x15\x19", "say one moment"),
    ("\x1b[D\x1b[D\x7f\x1b[3~\x05é", "say one momté"),
    ("\x1b\r", "say one moment"),  # Alt+Enter
    ("\x1b[13;2u\x1b[15~\x1bz\x18\x05", "say one moment"),
    ("\u00a0\u202f!", "say one moment  !"),
]


def asking(answers, *, check=str, complete=None):
    async def show(screen):
        while True:
            answers.append(await screen.frontend.ask("Title", "Question?", check, complete=complete))

    return running(show)


@pytest.mark.parametrize(("keys", "line"), EDITS, ids=ascii)
async def test_editing_keys_work_as_in_a_shell_at_every_prompt(home, keys, line):
    fake, answers = reacting(raid=True), []
    async with in_session(fake, home) as screen:
        with keyboard(screen) as send:
            await send("say one moment" + keys)
        assert (screen.stack.top.editor.text, fake.moves, fake.intents) == (line, [], [])
    async with asking(answers) as screen:
        with keyboard(screen) as send:
            await send("say one moment" + keys + "\r")
    assert answers == [line.strip()]


async def test_esc_and_then_enter_at_once_sign_nothing_and_the_line_can_be_recalled(home):
    fake = reacting(raid=True)
    async with in_session(fake, home) as screen:
        await screen.enter("say first")
        screen.burst(*"say second", "escape", "enter")
        await screen.settle()
        await screen.press("c-p")
        assert screen.lines[-1].startswith(" › say second ")
        await screen.press("up", "enter")
    assert (fake.moves, fake.intents) == ([], [Say("first")] * 2)


async def test_a_prompt_has_a_history_and_completes_its_last_word():
    def complete(line):
        return [word for word in ("7-lake", "7-lamp", "8-owl") if word.startswith(line.rpartition(" ")[2])]

    answers = []
    async with asking(answers, complete=complete) as screen:
        screen.burst(*"join 7")
        assert "Tab 7-lake 7-lamp" in screen.text
        await screen.press("tab", "tab", "enter", "8", "tab", "enter", "up", "up", "!", "enter")
    assert answers == ["join 7-lamp", "8-owl", "join 7-lamp!"]


@pytest.mark.parametrize(
    "keys", ["Ana B", pasted("Ana B"), " B", "\x7fa B", "\x05 B", "x\x15\x10 B"], ids=ascii
)
async def test_a_refused_answer_can_be_mended_and_typing_afresh_replaces_it(keys):
    def check(line):
        if line != "Ana B":
            raise BadInput(Text("Not that."))

    answers = []
    async with asking(answers, check=check) as screen:
        await screen.enter("Ana")
        assert "Not that." in screen.text
        with keyboard(screen) as send:
            await send(keys + "\r")
    assert answers == ["Ana B"]


async def test_a_mistyped_move_stays_to_be_mended_and_is_never_sent_as_chat(home):
    fake = trading()
    async with in_session(fake, home) as screen:
        await screen.enter("discrad raid")
        await screen.press("enter", "home", *["right"] * 5, "c-t", "enter")
    assert (fake.moves, fake.intents) == ([Discard("raid")], [])


@pytest.mark.parametrize(
    ("lines", "move"),
    [
        (["1", "F5", "yes"], Place(1, "f5")),
        (["2", "no", "1", "5a", "oui"], Place(1, "a5")),
        (["c6 2"], Place(2, "c6")),
    ],
)
async def test_a_bare_answer_picks_that_option(home, lines, move):
    fake = trading()
    async with in_session(fake, home) as screen:
        for line in ("discard raid", *lines):
            assert len(fake.moves) < 2
            await screen.enter(line)
    assert fake.moves[1:] == [move]


async def test_bare_answers_play_a_card_and_a_wrong_one_is_told(home):
    fake = trading()
    async with in_session(fake, home) as screen:
        await screen.enter("bribe")
        await screen.enter("a1")
        assert '"a1" is not among the choices' in screen.text
        await screen.press("escape")
        for line in ("c3", "1", "y"):
            await screen.enter(line)
        assert fake.moves == []
        await screen.press("enter")
        await screen.enter("place 1")  # c3 now bears the one lowest number
    assert fake.moves[0] == Bribe("c3", 1) and fake.moves[-1] == Place(1, "c3")


async def test_a_bare_answer_is_previewed_and_a_command_of_the_line_client_is_refused(home):
    async with in_session(trading(), home) as screen:
        await screen.enter("board")
        assert "cannot be done now" in screen.text
        await screen.press("escape")
        for line in ("discard raid", "2"):
            await screen.enter(line)
        screen.burst(*"f5")
        assert "[2] on f5." in screen.text


async def test_yes_allows_a_card_and_no_does_not_raid_it(home):
    fake = reacting(raid=True)
    async with in_session(fake, home) as screen:
        await screen.enter("no")
        await screen.press("escape")
        assert fake.moves == []
        await screen.enter("yes")
    assert fake.moves == [Allow()]


@pytest.mark.parametrize(
    ("sent", "said"),
    [
        ("dire\u00a0salut\u202f!", "salut !"),
        (pasted("dire\u00a0salut\u00a0!"), "salut !"),
        ("say " + pasted("two\r\n\r\nlines\n"), "two lines"),
        (pasted("\nsay two\nlines"), "two lines"),
        ("say 🤷\u200d♀\ufe0f", "🤷\u200d♀\ufe0f"),
        ("say " + pasted("علی\u200cرضا"), "علی\u200cرضا"),
    ],
    ids=ascii,
)
async def test_chat_arrives_as_it_was_typed_or_pasted(home, sent, said):
    fake = trading()
    async with in_session(fake, home) as screen:
        with keyboard(screen) as send:
            await send(sent + "\r")
    assert fake.intents == [Say(said)]


async def test_a_paste_that_cannot_be_taken_gets_a_word(home, language):
    async with in_session(trading(), home) as screen:
        screen.stack.paste("x" * 2001)
        assert "2000" in screen.text and "xxx" not in screen.text
    async with running(lambda screen: screen.frontend.choose("", [Choice(1, "One")])) as screen:
        before = screen.text
        screen.stack.paste("chicago join")
        assert {"en": "Nothing can be typed", "fr": "Rien ne se tape"}[language] in screen.lines[-1]
        await screen.press("down")
        assert screen.text == before


@pytest.mark.parametrize(
    "text",
    ["🤷\u200d♀\ufe0f", "❤\ufe0f\u200d🔥", "علی\u200cرضا", "क्\u200dष", "🏴\U000e0067\U000e0062\U000e007f"],
)
def test_harmless_joiners_pass(text):
    assert printable(text) == text


def test_a_joiner_that_joins_nothing_does_not():
    assert (
        printable("\u200dTo\u200cm é\u200d \u202e\u200d 王\u200d\u200d\U000e0067") == "?To?m é? ?? 王\u200d??"
    )


async def test_a_letter_within_a_word_does_not_answer_yes_or_no(home):
    fake = trading()
    async with in_session(fake, home) as screen:
        await screen.enter("resign")
        await screen.press(*"sorry, no")
        assert fake.intents == [] and "Resign this game?" in screen.text
        await screen.press("down", "y")
    assert fake.intents == [Resign()]


def test_a_long_word_is_broken_unless_it_is_to_be_copied():
    text = "Saved in /a/very-long/path now"
    assert wrap(text, 10) == ("Saved in /", "a/very-lon", "g/path now")
    assert wrap(text, 10, whole_words=True) == ("Saved in", "/a/very-long/path", "now")
