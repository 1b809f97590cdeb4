"""Random keys, clicks, sizes and news never break a page or sign an illegal move."""

import random

import pytest
from msgspec.structs import replace

from p2p_chicago.rules import CARDS, STANDARD, Deck
from p2p_chicago.session.events import Began, Ended, LinkChanged, Notice, RematchOffered, Said
from p2p_chicago.storage.history import Score
from p2p_chicago.text import Text
from p2p_chicago.ui.game.session_runner import IntentQueue
from p2p_chicago.ui.screen.pages import analysing
from p2p_chicago.ui.screen.pages import game as game_page
from p2p_chicago.ui.screen.toolkit.canvas import Look
from p2p_chicago.ui.screen.toolkit.page import ARROWS
from tests.ui.fake_session import NAMES, FakeSession
from tests.ui.headless import in_session

NO_CARDS = dict.fromkeys(CARDS, 0)
RULESETS = [
    STANDARD,
    replace(STANDARD, start="chosen"),
    replace(STANDARD, deck=Deck(**NO_CARDS)),
    replace(STANDARD, deck=Deck(**{**NO_CARDS, "overtime": 38, "raid": 2})),
    replace(STANDARD, deck=Deck(**{**NO_CARDS, "launder": 2, "tipoff": 2}), rackets=(50_000,) * 12),
]
KEYS = [
    *ARROWS * 4,
    *["enter"] * 24,
    *["escape"] * 5,
    "tab",
    "pageup",
    "end",
    "backspace",
    "wheel-up",
    *"?!*a é王",
]
LINES = ["discard", "place 1", "say", "say \u0301", "resign", "log", "try", "yes", "replay", "analyse", "/"]
NEWS = [
    LinkChanged("quiet"),
    LinkChanged("left"),
    LinkChanged("online"),
    Notice(Text("Two\nlines. " + "Long " * 90), warning=True),
    Said("Tom", "王" * 300, mine=False),
    RematchOffered(mine=False),
]


@pytest.mark.parametrize("seed", range(len(RULESETS)))
async def test_monkey(home, monkeypatch, seed):
    monkeypatch.setattr(IntentQueue, "leave", lambda _: None)
    monkeypatch.setattr(game_page.GamePage, "_ask_for_hint", lambda *_: None)
    monkeypatch.setattr(analysing.Analyser, "start", lambda *_: None)
    home.change_settings(confirm=seed % 2 == 1)
    chance, fake = random.Random(seed), FakeSession(seed, ruleset=RULESETS[seed % len(RULESETS)])
    async with in_session(
        fake, home, against_computer=True, look=Look(seed % 2 == 0, seed % 3 > 0)
    ) as screen:
        for _ in range(500):
            match chance.randrange(30):
                case 0:
                    screen.stack.resize(*chance.choice([(80, 24), (81, 33), (95, 31), (140, 45), (1, 1)]))
                    assert screen.lines
                    screen.stack.resize(chance.randrange(80, 140), chance.randrange(24, 45))
                case 1:
                    await screen.notify(chance.choice(NEWS))
                case 2:
                    await screen.enter(chance.choice(LINES))
                case 3 | 4 | 5 | 6 if screen.stack.hit_boxes():
                    await screen.click(chance.choice(screen.stack.hit_boxes()).option)
                case _:
                    await screen.press(chance.choice(KEYS))
            assert all(line.isprintable() for line in screen.lines)
    assert len(fake.moves) > 5  # each was checked by the game


async def test_a_resignation_before_the_deal(home, language):
    async def run_session(player):
        player.notify(Began("5eed", "tony", NAMES, False, Score()))
        player.notify(Ended("5eed", "tony", NAMES, "tony", "tino", None, "/games/5eed.jsonl", 4, Score(1)))
        await player.next_intent()

    async with in_session(run_session, home) as screen:
        await screen.press("tab")
        assert "Léa" in screen.lines[18]
