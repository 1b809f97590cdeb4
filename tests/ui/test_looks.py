"""What the screen shows, in every language, size and palette.

Run with UPDATE_SNAPSHOTS=1 to write the snapshots again, and read the difference.
"""

import os
import random
import re
from pathlib import Path

import pytest
from msgspec.structs import replace
from prompt_toolkit.styles import Style
from wcwidth import wcswidth, wcwidth

from p2p_chicago.bots.hints_and_analysis import Hint
from p2p_chicago.rules import CORNERS_OF, Place, Tile, Trade, effect, play
from p2p_chicago.session.events import LinkChanged, Said
from p2p_chicago.text import Text
from p2p_chicago.ui.game import controller
from p2p_chicago.ui.screen.draw.panels import recent
from p2p_chicago.ui.screen.move_picker import CardPick
from p2p_chicago.ui.screen.toolkit import palette
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Look
from p2p_chicago.ui.terminal.measure import cells, width, wrap
from p2p_chicago.ui.wording import rules_guide
from p2p_chicago.ui.wording.outlook import Outlook
from tests.ui.fake_session import CHOSEN, FakeSession, some_move
from tests.ui.headless import in_session, picks_for
from tests.ui.terminal import Terminal

SNAPSHOTS = Path(__file__).with_name("snapshots")
HOSTILE = [
    "a\r\nb",
    "\x1b[2J",
    "\x1b]52;c;aGk=\x07",
    "\x9b2J",
    "\u202eevil",
    "Tom & Léa",
    "<3",
    "../x",
    "{x}",
]
WIDE_NAMES = ["王小明" * 10, "🎩 Al", "Ze\u0301" + "\u0301" * 20, "❤️👍🏽", "W" * 32]
JOINED_NAMES = ["🤷\u200d♀\ufe0f", "❤\ufe0f\u200d🔥" * 5, "علی\u200cرضا"]


async def test_snapshots(home, language):
    frames = []
    async with in_session(FakeSession(30, 38), home, look=Look(colour=False)) as screen:
        for keys in ([], ["enter", "enter"], ["enter"], ["tab"], ["tab", "enter"], ["escape"]):
            await screen.press(*keys)
            frames.append(screen.text)
    for moves, options in ((1, {"look": Look(ascii=True)}), (38, {"size": (130, 42)}), (99, {})):
        async with in_session(
            FakeSession(30, moves, you="tino" if moves == 1 else "tony"), home, **options
        ) as screen:
            frames.append(screen.text)
            if moves == 99:
                await screen.press("right", "enter", "down", "down")
                frames.append(screen.text)
    text, path = f"\n{'=' * 80}\n".join(frames) + "\n", SNAPSHOTS / f"{language}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")


@pytest.mark.parametrize("size", [(79, 24), (94, 31), (119, 30), (80, 40), (200, 60)])
async def test_nothing_is_cut_off(home, language, size, monkeypatch):
    put = Canvas.put

    def strict(canvas, x, y, text, style=""):
        assert not text or (x + width(text) <= canvas.width and y < canvas.height), text
        assert size != (79, 24) or canvas.left + x + width(text.rstrip()) <= 79, text
        return put(canvas, x, y, text, style)

    monkeypatch.setattr(Canvas, "put", strict)
    names = {"tony": "Marie-Antoinette-Josèphe", "tino": "W" * 32}
    fake, chance = FakeSession(size[1], names=names, ruleset=CHOSEN), random.Random(1)
    async with in_session(fake, home, size=size, against_computer=True) as screen:
        while not fake.game.over:
            view = fake.game.view()
            for pick in picks_for(view, some_move(view, chance)):
                await screen.click(pick)
        for key in ("tab", "escape", "escape", "escape", "?", "end", "escape", "right", "enter", "end"):
            await screen.press(key)
            assert len(screen.lines) == size[1]


def test_each_tip_fits_under_a_preview(language):
    for phase, room in {"card": 2, "wait": 2, "place": 1, "reaction": 1, "start": 1}.items():
        assert rules_guide.tip(phase, 0)
        assert all(
            len(wrap(rules_guide.tip(phase, turn), 78)) <= room for turn in range(rules_guide.TURNS_WITH_TIPS)
        )


async def test_a_hint_and_its_preview_are_both_shown_whole(home, language, monkeypatch):
    reason = "Because " + "it is so " * 18 + "indeed."

    async def hint(view):
        return Hint(Trade("d1", "b3"), Text(reason))

    monkeypatch.setattr(controller, "hint", hint)
    fake = FakeSession(30, 38)
    async with in_session(fake, home, against_computer=True) as screen:
        await screen.press("*", "y")
        outlook = Outlook(screen.stack.top.session_view.perspective)
        preview = outlook.preview(fake.game.position, Trade("d1", "b3"))
        assert reason in screen.prose and preview in side_panel(screen) and "…" not in screen.text


async def test_a_long_message_is_shown_whole_and_then_from_its_start(home):
    message = "first " + "word " * 44 + "last"
    async with in_session(FakeSession(30, 38), home) as screen:
        await screen.press("enter", "enter")
        await screen.notify(Said("Tom", message, mine=False))
        assert f"Tom: {message}" in side_panel(screen)
        await screen.press("right")
        assert re.search(r"Chat ─+ Tom: first [word ]+…$", side_panel(screen))


def side_panel(screen):
    return " ".join(" ".join(line[50:] for line in screen.lines[1:15]).split())


@pytest.mark.parametrize("computer", [True, False])
async def test_only_a_person_is_online(home, computer):
    async with in_session(FakeSession(30, 38), home, against_computer=computer) as screen:
        assert screen.lines[0].endswith("  Tom" if computer else "Tom: online")


async def test_tips_stop_after_the_first_turns(home):
    fake = FakeSession(30)
    async with in_session(fake, home) as screen:
        while home.settings().turns_played < rules_guide.TURNS_WITH_TIPS:
            assert "Tip:" in screen.text or fake.game.position.pending
            await screen.enter(str(fake.game.view().legal_moves()[-1]))
        assert "Tip:" not in screen.text


async def test_everything_shows_without_colour_or_unicode(home):
    async with in_session(FakeSession(30, 38), home, look=Look(ascii=True, colour=False)) as screen:
        assert "(1)*" in screen.lines[4] and "$20k*" in screen.lines[13]  # Tom's tile, and his Launder
        await screen.click(CardPick(1))
        await screen.notify(LinkChanged("offline"))
        assert ">[1]<" in screen.lines[2] and "+[1]+" in screen.lines[4] and " (1) " in screen.lines[2]
        assert "! Tom: reconnecting" in screen.lines[0]
        assert screen.text.isascii()


def test_a_raided_card_leaves_no_mark():
    fake = FakeSession(30)
    while not (fake.game.history and fake.game.history[-1].move.word == "raid"):
        fake.play_for_actor()
    trick, raid = fake.game.history[-2:]
    assert recent([trick], raid.by) and not recent([trick, raid], raid.by)


@pytest.mark.parametrize("name", WIDE_NAMES + JOINED_NAMES)
async def test_no_name_moves_the_grid(home, name):
    async with in_session(FakeSession(30, 38), home) as screen:
        grid = [line[:49].ljust(49) for line in screen.lines[1:15]]
    async with in_session(FakeSession(30, 38, names={"tony": name, "tino": name}), home) as screen:
        await screen.notify(Said(name, name, mine=False))
        assert [line[:49].ljust(49) for line in screen.lines[1:15]] == grid
        assert all(sum(map(wcwidth, line)) <= 80 for line in screen.lines)
        assert "/Tony" in screen.text and "/Tino" in screen.text


async def test_signs_are_one_cell_wide_with_no_emoji_form(home):
    async with in_session(FakeSession(30, 38), home, size=(150, 44)) as screen:
        await screen.press("enter", "enter")
        signs = {char for char in screen.text if not (char.isascii() or char.isalpha())}
    assert len(signs) > 10
    assert all(wcwidth(sign) == wcswidth(sign + "\ufe0f") == 1 for sign in signs)


@pytest.mark.parametrize("text", HOSTILE)
async def test_foreign_text_stays_text(home, text):
    async with in_session(FakeSession(30, 38, names={"tony": "Léa", "tino": text}), home) as screen:
        await screen.notify(Said(text, text, mine=False))
        assert all(line.isprintable() for line in screen.lines)
        assert f"{text}: {text}" in screen.text or not text.isprintable()


async def test_an_over_long_message_is_refused_and_a_long_one_is_read_whole(home):
    fake = FakeSession(30, 38)
    async with in_session(fake, home) as screen:
        await screen.enter("say " + "x" * 5000)
        assert "at most 300 characters" in screen.text and fake.intents == []
        await screen.press("escape")
        await screen.notify(Said("Tom", "first " + "word " * 55 + "last", mine=False))
        await screen.press("pageup")
        assert re.search(r"Tom: first (word ){55}last", screen.prose)


async def test_tab_shows_the_piles_and_the_cards_seen(home):
    fake = FakeSession(30, 38)
    near, far = fake.game.position.sides.values()
    async with in_session(fake, home) as screen:
        await screen.press("tab")
        assert f"henchman {near.pile.count(1)} {far.pile.count(1)}" in screen.prose
        assert f"Launder {near.shown.count('launder')}/3 {far.shown.count('launder')}/3" in screen.prose


def luminance(colour):
    channels = (int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5))
    linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05


@pytest.mark.parametrize("style", ["", *palette._STYLES])
def test_no_colour_is_left_to_the_terminal_and_all_text_is_legible(style):
    full, few, none = (Style([]).get_attrs_for_style_str(palette.resolve(style, n)) for n in (256, 16, 0))
    low, high = sorted(luminance(f"#{colour}") for colour in (full.color, full.bgcolor))
    only_lines = style.endswith(("-edge", "road")) or style in ("rule", "lane", "tower", "tower-pale")
    assert high / low >= 4.5 or only_lines
    assert few.color.startswith("ansi")
    assert few.bgcolor.startswith("ansi")
    assert (none.color, none.bgcolor) == ("", "")


def test_every_cell_of_a_real_terminal_is_painted(tmp_path):
    with Terminal("learn", home=tmp_path, size=(100, 30)) as terminal:
        terminal.expect("Esc menu")
        cells = [terminal.screen.buffer[y][x] for y in range(29) for x in range(100)]
    assert "default" not in {colour for cell in cells for colour in (cell.fg, cell.bg)}


def test_wrapping_keeps_french_punctuation_and_money_whole():
    assert wrap("Léa prend la rue : 20 000 $.", 17) == ("Léa prend la", "rue : 20 000 $.")
    assert wrap("王小明王小明", 5) == ("王小", "明王", "小明")
    assert cells("e\u0301王") == ("é", "王", "")


def test_the_worked_example_is_true():
    figure = [text for kind, _label, text in rules_guide.rules() if kind == "figure"][1]
    shown = zip(CORNERS_OF["3"], re.findall(r"([\[( ])(\d)[\]) ]", figure[5:40]), strict=True)
    row = {
        corner: Tile("tony" if mark == "[" else "tino", int(n)) for corner, (mark, n) in shown if mark != " "
    }
    start = FakeSession().game.position
    numbers, board = {"d3": 4, "d1": 9}, {**row, "a1": Tile("tony", 1)}
    position = replace(start, board=board, numbers=numbers, phase="place")

    def result(position, value):
        sides = {**start.sides, "tony": replace(start.sides["tony"], face_up=(value, value))}
        settled = play(replace(position, sides=sides), Place(value, "d3"))[0].settled["3"]
        return settled.winner, settled.sums["tony"], settled.sums["tino"]

    assert result(position, 2) == ("tony", 4, 3)
    assert result(position, 1) == (None, 3, 3)
    assert result(effect(position, Trade("a1", "e3")), 0) == ("tony", 3, 2)
