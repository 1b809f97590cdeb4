"""Before and after the moves: waiting, questions, resigning, the end, and sessions that stop short."""

import pytest
import trio

from p2p_chicago.bots.analysis import Analysis, Judgement
from p2p_chicago.bots.hints_and_analysis import Hint
from p2p_chicago.errors import ChicagoError
from p2p_chicago.rules import PRESETS, Discard, Trade
from p2p_chicago.session.events import (
    AcceptRules,
    AgreeToCallOff,
    Began,
    Cheated,
    CheckPhrase,
    Leave,
    LinkChanged,
    Listening,
    Met,
    Notice,
    OfferedRoute,
    Rematch,
    RematchOffered,
    Resign,
    RouteChanged,
    Said,
    SessionResult,
    TookHint,
    Updated,
)
from p2p_chicago.storage.history import Score
from p2p_chicago.text import Text
from p2p_chicago.ui.frontend import ChangeTable
from p2p_chicago.ui.game import controller
from p2p_chicago.ui.game.session_runner import GRACE
from p2p_chicago.ui.screen.pages import analysing
from tests.ui.fake_session import NAMES, FakeSession
from tests.ui.headless import READING_SECONDS, in_session

NO_GAME = SessionResult("unfinished", None)
BEGAN = Began("5eed", "tony", NAMES, False, Score())


def hosting(invite="chi" + "a" * 50):
    async def run_session(player):
        player.notify(Listening(7420, invite, (OfferedRoute("127.0.0.1:7420", Text("this machine")),)))
        assert await player.next_intent() == Leave()
        return NO_GAME

    return run_session


async def test_a_waiting_host_can_copy_the_line_and_read_the_rules(home):
    async with in_session(hosting(), home) as screen:
        assert f"  chicago join chi{'a' * 50}" in screen.lines
        assert "127.0.0.1:7420  this machine" in screen.text
        await screen.press("enter", "?")
        assert screen.stack.clipboard == f"chicago join chi{'a' * 50}" and "The aim" in screen.text
        await screen.notify(Met("Tom", "ab12", Text("directly")))
        assert screen.stack.ringing and "Tom is here" in screen.lines[0]
        await screen.notify(BEGAN)
        assert "Tom: online" in screen.lines[0]


async def test_the_bar_says_whether_the_link_is_direct(home):
    async with in_session(hosting(), home) as screen:
        await screen.notify(Met("Tom", "ab12", Text("through the relay"), "relay"))
        await screen.notify(BEGAN)
        assert "Tom: via a relay" in screen.lines[0]
        await screen.notify(RouteChanged(Text("directly"), "direct"))
        assert "Tom: direct link" in screen.lines[0] and "directly" not in screen.text
        await screen.notify(RouteChanged(Text("through the relay"), "relay"))
        assert "Tom: via a relay" in screen.lines[0]


async def test_a_long_line_is_left_to_the_terminal_to_wrap_and_notices_do_not_bury_it(home):
    async with in_session(hosting("b" * 150), home) as screen:
        for number in range(40):
            await screen.notify(Notice(Text("stranger {number}", number=number), warning=True))
        assert screen.lines[4:7] == [f"  {start:12} {'b' * 50}" for start in ("chicago join", "", "")]
        assert screen.stack.buffer().unbroken[:2] == (4, screen.lines[4:7])
        assert "this machine" in screen.text and "stranger 39" in screen.lines[-1]


async def test_a_code_is_shown_first_and_the_long_invite_when_asked_for_or_when_it_lapses(home):
    async with in_session(hosting(), home) as screen:
        await screen.notify(Listening(7420, "chiaaaa", (), code="74-kiwi-piano-zoo"))
        assert "  chicago join 74-kiwi-piano-zoo" in screen.lines and "chiaaaa" not in screen.text
        await screen.click("copy")
        assert screen.stack.clipboard == "chicago join 74-kiwi-piano-zoo"
        await screen.click("other")
        assert "  chicago join chiaaaa" in screen.lines and "Copied" not in screen.text
        await screen.click("other")
        await screen.notify(Listening(7420, "chiaaaa", ()))
        assert "  chicago join chiaaaa" in screen.lines and "kiwi" not in screen.text


async def test_a_waiting_host_can_ask_for_other_routes(home):
    async with in_session(hosting(), home) as screen:
        await screen.press("end", "left", "enter")
        assert screen.then == ChangeTable("routes")


@pytest.mark.parametrize(
    ("question", "shown", "keys", "answer"),
    [
        (AcceptRules("Tom", PRESETS["short"]), "house rules. Deck of 13 cards", ["enter"], True),
        (AcceptRules("Tom", PRESETS["default"]), "standard rules", ["down", "enter"], False),
        (CheckPhrase("Tom", "ab12", "lake owl", False), "lake owl", ["y"], True),
        (CheckPhrase("Tom", "ab12", "lake owl", False), "lake owl", ["enter"], False),
        (CheckPhrase("Tom", "ab12", "lake owl", True), "by another key", ["n"], False),
        (CheckPhrase(None, None, "lake owl", False), "Does your friend see", ["y"], True),
        (AgreeToCallOff("Tom", 4), "Call it off?", ["escape", "enter"], False),
    ],
)
async def test_questions_ring_and_ignore_earlier_keys(home, question, shown, keys, answer):
    answers = []

    async def run_session(player):
        answers.append(await player.confirm(question))

    async with in_session(run_session, home) as screen:
        assert shown in screen.prose and screen.stack.ringing and screen.stack.cue
        screen.time -= READING_SECONDS
        screen.burst("enter", "y", "n", "escape")
        await screen.settle()
        assert answers == []
        await screen.press(*keys)
    assert answers == [answer]


async def test_chat_before_the_deal_is_shown_at_once_and_under_its_senders_name(home):
    async def run_session(player):
        player.notify(Met("Tom", "ab12", Text("directly")))
        await player.confirm(AcceptRules("Tom", PRESETS["default"]))
        await player.next_intent()

    async with in_session(run_session, home) as screen:
        await screen.notify(Said("Tom", "ready?", mine=False))
        assert "standard rules" in screen.text and "Tom: ready?" in screen.text
        await screen.press("enter")
        assert "Tom: ready?" in screen.text
        for you, names in (("tino", {"tony": "Tom", "tino": "Léa"}), ("tony", NAMES)):  # and a rematch
            await screen.notify(Began(you, you, names, False, Score()))
            await screen.press("pageup")
            assert screen.text.count("ready?") == 1 and "  Tom: ready?" in screen.lines
            row = screen.stack.buffer().rows[screen.lines.index("  Tom: ready?")]
            assert {style for style, _char in row.values()} == {"far"}


async def test_the_opponents_thinking_time_shows_after_a_minute_and_outlasts_a_reconnection(home, mock_clock):
    fake = FakeSession(30, 38, you="tino")

    async def run_session(player):
        player.notify(Met("Léa", "ab12", Text("directly")))
        player.notify(Began("5eed", "tino", NAMES, False, Score()))
        await player.next_intent()

    async def wait(seconds):
        for _ in range(seconds):
            mock_clock.jump(1)
            await screen.settle()
            screen.time -= READING_SECONDS - 1

    async with in_session(run_session, home) as screen:
        await wait(20)
        await screen.notify(Updated(fake.game.view("tino")))
        await wait(55)
        assert "thinking" not in screen.text
        await wait(6)
        assert "Léa has been thinking for 1 minute." in screen.text
        await screen.notify(LinkChanged("offline"))
        assert "thinking" not in screen.text
        for event in (LinkChanged("online"), Began("5eed", "tino", NAMES, True, Score())):
            await screen.notify(event)
        await screen.notify(Updated(fake.game.view("tino")))
        repaints = []
        screen.stack.on_change = lambda: repaints.append(screen.time)
        await wait(125)
        assert "thinking for 3 minutes." in screen.text and len(repaints) <= 3
        fake.game.play(Discard("raid"))
        await screen.notify(Updated(fake.game.view("tino")))
        assert "thinking" not in screen.text


async def test_a_turn_rings_once_leaves_a_cue_and_the_bell_can_be_muted(home):
    async with in_session(FakeSession(30, 38), home) as screen:
        assert screen.stack.ringing and screen.stack.cue == "Your turn"
        screen.stack.ringing = False
        await screen.enter("discard trade")
        await screen.enter("bell")
        assert not screen.stack.ringing and not home.settings().bell
        await screen.enter("place 2 a5")
        assert not screen.stack.ringing and screen.stack.cue == "Your turn"


async def test_resigning_is_confirmed_and_ctrl_c_only_leaves(home):
    fake = FakeSession(30, 38)
    async with in_session(fake, home) as screen:
        await screen.enter("resign")
        await screen.press("enter")
        assert fake.intents == []
        await screen.press("escape", "up", "up", "enter", "y")
        assert fake.intents == [Resign()]
        await screen.enter("resign")
        screen.stack.interrupt()
        await screen.settle()
        assert fake.intents == [Resign()] and screen.result.verdict == "unfinished"


async def test_a_session_that_will_not_end_is_left_all_the_same(home, autojump_clock):
    async def never_ends(player):
        player.notify(BEGAN)
        await trio.sleep_forever()

    async with in_session(never_ends, home) as screen:
        screen.stack.interrupt()
        await trio.sleep(GRACE + 1)
        assert screen.result == SessionResult("unfinished", "5eed")


@pytest.mark.parametrize("allowed", [True, False])
async def test_hints_are_for_games_against_the_computer(home, monkeypatch, allowed):
    async def hint(view):
        return Hint(Trade("d1", "b1"), Text("Because."))

    monkeypatch.setattr(controller, "hint", hint)
    fake = FakeSession(30, 38)
    async with in_session(fake, home, against_computer=allowed) as screen:
        await screen.press(*("*y" if allowed else "*"))
        assert ("Hint: trade d1 b1. Because." if allowed else "only against the computer") in screen.text
        await screen.press("enter")
    assert fake.moves == [Trade("d1", "b1")] * allowed
    assert (TookHint() in fake.intents) == allowed


async def test_the_end_offers_a_rematch_on_one_key(home):
    fake = FakeSession(30, 99)
    async with in_session(fake, home) as screen:
        screen.stack.ringing = False
        await screen.notify(RematchOffered(mine=False))
        assert screen.stack.ringing and "►Accept the rematch◄" in screen.text
        await screen.press("enter")
        await screen.notify(RematchOffered(mine=True))
        await screen.press("enter")
        assert fake.intents == [Rematch()]
        await screen.notify(LinkChanged("left"))
        await screen.press("left", "enter")
        assert screen.frontend.exit_lines[0] == "Léa is the new boss, $150,000 to $80,000."
        assert screen.frontend.exit_lines[-1].endswith(".host.jsonl") and screen.frontend.unfinished is None


async def test_a_replay_shows_both_hands_and_then_the_analysis(home, monkeypatch):
    fake = FakeSession(30, 99)
    recap = fake.game.recap()

    async def analyse(recap, progress):
        better = Judgement(
            0, recap.position(0), recap.history[0].move, Discard("raid"), 0.25, Text("It pays.")
        )
        return Analysis((0.5, *[0.25] * len(recap.history)), (better,))

    monkeypatch.setattr(analysing, "analyse", analyse)
    async with in_session(fake, home) as screen:
        await screen.enter("replay")
        for son, name in NAMES.items():
            hand = " ".join(recap.hand(son, 0))
            assert f"{name} {hand}".lower() in screen.prose.lower().replace("tip-off", "tipoff")
        await screen.press("a")
        assert "Analysis" in screen.lines[0] and "going over" not in screen.text
        await screen.press("escape", "right")
        assert "50% to 25%. The move is a mistake. It was better to discard Raid." in screen.prose
        await screen.press("end", "right")
        assert "MOVE 66/66" in screen.text and "Léa is the new boss" in screen.text


async def test_cheating_is_shown_until_a_key_and_left_on_the_terminal(home):
    async def run_session(player):
        player.notify(BEGAN)
        player.notify(
            Cheated("Tom", Text("He played a card twice."), "/games/proof.jsonl", "guest", "ab12", False)
        )
        return SessionResult("cheated", "5eed")

    async with in_session(run_session, home) as screen:
        assert "Your opponent cheated" in screen.text and "played a card twice" in screen.text
        await screen.press("x")
        assert screen.result.verdict == "cheated" and "/games/proof.jsonl" in screen.frontend.exit_lines[-1]


async def test_an_error_in_mid_game_is_shown_and_then_raised(home):
    async def run_session(player):
        player.notify(BEGAN)
        raise ChicagoError(Text("The disk is full."))

    with pytest.RaisesGroup(ChicagoError):
        async with in_session(run_session, home) as screen:
            shown = screen.text
            await screen.press("x")
    assert "The disk is full." in shown and screen.frontend.unfinished == "5eed"
