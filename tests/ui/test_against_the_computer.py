"""Hints, undo and the end of a game against the computer."""

import pytest
import trio
from msgspec.structs import replace

from p2p_chicago.bots.hints_and_analysis import Hint
from p2p_chicago.rules import Allow
from p2p_chicago.session.bot_player import ResigningBot, agree
from p2p_chicago.session.events import Began, Ended, Resign, TookHint, Updated
from p2p_chicago.session.states import TrackedPlayer
from p2p_chicago.storage.history import Score
from p2p_chicago.text import Text
from p2p_chicago.ui.frontend import GameOptions
from p2p_chicago.ui.game import controller
from p2p_chicago.ui.game.only_move import last_choice
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.screen.toolkit.canvas import Look
from tests.ui.fake_session import FakeSession, reacting, trading
from tests.ui.headless import in_session, running
from tests.ui.typist import Typist

NO_COUNT = {"en": "does not count", "fr": "ne comptera pas"}
GIVE_UP = {"en": "Give up, and practise", "fr": "Abandonner, et vous entraîner"}


@pytest.fixture(autouse=True)
def _hint_at_once(monkeypatch):
    async def hint(view):
        return Hint(view.legal_moves()[0], Text("Because."))

    monkeypatch.setattr(controller, "hint", hint)


async def test_the_first_hint_of_a_game_is_asked_about(home, language):
    fake = trading()
    async with in_session(fake, home, against_computer=True) as screen:
        await screen.press("*")
        assert NO_COUNT[language] in screen.prose
        await screen.press("enter")
        assert fake.intents == []
        await screen.press("*", "y", "*")
        assert "Because." in screen.prose
    assert fake.intents == [TookHint()] * 2


async def test_line_by_line_too(home, language):
    fake, typist = trading(), Typist(["hint", "no", "hint", "yes", "hint"])
    await typist.play(fake, home, against_computer=True)
    asked = [NO_COUNT[language] in "".join(lines) for lines in typist.heard[1:6]]
    assert asked == [True, False, True, False, False] and fake.intents == [TookHint()] * 2


class GivingUp(FakeSession):
    """It ends the game at a resignation, and notes where practice is asked to start."""

    def __init__(self, moves):
        super().__init__(30, moves)
        self.practice = []

    async def retry(self, recap, step, you):
        self.practice.append((recap.resigned, step, you))

    async def __call__(self, player):
        player = TrackedPlayer(player)
        next_intent = player.next_intent

        async def end_at_a_resignation():
            if (intent := await next_intent()) == Resign():
                recap = replace(self.game.recap(), resigned=self.you)
                player.notify(
                    Ended("5eed", self.you, self.names, "tino", self.you, recap, "", 9, Score(0, 1))
                )
            return intent

        player.next_intent = end_at_a_resignation
        return await super().__call__(player)

    def run(self, frontend, home):
        return frontend.run(self, Preferences(home), GameOptions(against_computer=True, retry=self.retry))


@pytest.mark.parametrize("yes", [True, False])
async def test_undo_offers_to_give_up_and_practise_from_before_the_move(home, language, yes):
    fake = GivingUp(38)
    async with running(lambda screen: fake.run(screen.frontend, home)) as screen:
        await screen.enter("discard raid")
        await screen.press("c-z")
        assert GIVE_UP[language] in screen.prose
        await screen.press("y" if yes else "enter")
    assert fake.practice == [("tony", 38, "tony")] * yes and fake.intents == [Resign()] * yes


@pytest.mark.parametrize("yes", [True, False])
async def test_undo_line_by_line(home, language, yes):
    fake, typist = GivingUp(38), Typist(["discard raid", "undo", "yes" if yes else "no"])
    await fake.run(typist.frontend(), home)
    assert GIVE_UP[language] in "".join(typist.heard[2]) and fake.practice == [("tony", 38, "tony")] * yes


def test_undo_passes_over_a_move_that_was_no_choice():
    fake = reacting(raid=False)
    before = last_choice(fake.game.view("tony"))
    fake.game.play(Allow())
    assert last_choice(fake.game.view("tony")) == before
    fake = reacting(raid=True)
    fake.game.play(Allow())
    assert last_choice(fake.game.view("tony")) == len(fake.game.history) - 1


async def test_the_computer_resigns_exactly_when_it_can_no_longer_be_level(autojump_clock):
    resignations = 0
    for seed in range(12):
        fake = FakeSession(seed)
        while not fake.game.over:
            fake.play_for_actor()
            view = fake.game.view("tino")
            bot = ResigningBot(None, lambda _event: None, agree)
            bot.notify(Updated(view))
            with trio.move_on_after(1) as waiting:
                assert await bot.next_intent() == Resign()
            money = view.position.money
            lost = money["tino"] + sum(view.position.rackets.values()) < money["tony"]
            assert waiting.cancelled_caught == (fake.game.over or not lost)
            resignations += not waiting.cancelled_caught
    assert resignations


@pytest.mark.parametrize("ascii", [True, False])
async def test_a_win_has_a_banner_and_a_plain_score(home, language, ascii):
    shown = {
        "en": "A first win! You lead Tom by 1 game to 0.",
        "fr": "victoire ! Vous menez 1 partie",
    }
    async with in_session(FakeSession(30, 999, score=Score(1, 0)), home, look=Look(ascii)) as screen:
        assert ("V I C T O" if ascii else "▀▀█▀▀  ▄▀▀▄") in screen.text and shown[language] in screen.text


async def test_a_loss_has_no_banner(home):
    async with in_session(FakeSession(30, 999, you="tino", score=Score(1, 3)), home) as screen:
        assert "█" not in screen.text and "Léa leads you by 3 games to 1." in screen.text


@pytest.mark.parametrize("spoken", [True, False])
@pytest.mark.parametrize("you", ["tony", "tino"])
async def test_line_by_line_a_win_is_cheered(home, capsys, you, spoken):
    await Typist().play(FakeSession(30, 999, you=you, score=Score(1, 0)), home, spoken=spoken)
    assert ("VICTORY! A first win!" in capsys.readouterr().out) == (you == "tony")


async def test_help_after_a_game_has_what_can_be_done_then(home, language):
    words = {"en": ("rematch", "replay", "analyse"), "fr": ("revanche", "revoir", "analyser")}[language]
    typist = Typist(["help"])
    await typist.play(FakeSession(30, 999), home)
    async with in_session(FakeSession(30, 999), home) as screen:
        await screen.enter("help")
        await screen.press("end")
        for lines in (screen.lines, typist.heard[1]):
            assert set(words) <= {line.split()[0] for line in lines if line.strip()}


async def test_a_resumed_game_that_had_a_hint_does_not_ask_again(home):
    fake = trading()
    async with in_session(fake, home, against_computer=True) as screen:
        game = screen.stack.top.game
        assert game.caution("hint")
        game.notify(Began("5eed" * 16, "tony", fake.names, True, Score(), hinted=True))
        assert game.caution("hint") is None
