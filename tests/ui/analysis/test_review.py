import pytest

from p2p_chicago.bots.advice import Analysis, Judgement
from p2p_chicago.language.i18n import set_language
from p2p_chicago.rules import Allow, Raid, Trade
from p2p_chicago.text import Text
from p2p_chicago.ui.analysis import analysis_lines
from p2p_chicago.ui.analysis.chart import chart
from p2p_chicago.ui.measure import width
from tests.bots.games import finished

RECAP = finished(1).recap()
STEPS = len(RECAP.history)
WHY = Text("You hold no Raid, so you cannot stop it.")
ANALYSIS = Analysis(
    tuple(step / STEPS for step in range(STEPS + 1)),
    (
        *(Judgement(step, "tony", Allow(), Raid(), step / 100, WHY) for step in (5, 6, 7)),
        Judgement(9, "tino", Allow(), Raid(), 0.01, WHY),
        Judgement(STEPS - 1, "tony", Trade("a1", "b2"), Trade("a1", "c3"), 0.4, WHY),
    ),
)
NAMES = {"tony": "Lea", "tino": "Tom"}


@pytest.fixture
def french():
    set_language("fr")
    yield
    set_language("en")


def test_the_chart():
    assert chart([0.5, 0.5625, 1, 0.3125, 0], ("Léa", "Tom"), {2: "A"}, 18, ascii=False) == [
        "  Léa │    ██",
        "      │    ██",
        "      │    ██",
        "      │  ▄▄██",
        "50:50 ┼──────────",
        "      │      ████",
        "      │      ▀▀██",
        "      │        ██",
        "  Tom │        ██",
        "           A",
    ]


def test_a_narrow_chart_still_ends_on_the_result():
    assert chart([0.0] * 99 + [1.0], ("Lea", "Tom"), {}, 17, ascii=True)[0] == "  Lea |         #"


def test_the_three_costliest_moves_come_worst_first_and_trifles_not_at_all():
    assert analysis_lines(ANALYSIS, RECAP, NAMES, 80, ascii=False)[-6:] == [
        "Costliest moves by Lea, on what they could know:",
        f" C  Move {STEPS}: trade a1 b2 cost 40%. Better: trade a1 c3",
        " B  Move 8: allow cost 7%. Better: raid",
        " A  Move 7: allow cost 6%. Better: raid",
        "",
        "No costly move by Tom.",
    ]


def test_in_french_the_moves_are_french_too(french):
    assert " B  Coup 8 : « laisser » a coûté 7 %. Mieux : descente" in analysis_lines(
        ANALYSIS, RECAP, NAMES, 80, False
    )


@pytest.mark.parametrize("room", [30, 40, 80, 200])
def test_it_fits_whatever_the_names(room, french):
    lines = analysis_lines(ANALYSIS, RECAP, {"tony": "芝加哥" * 10, "tino": "\x1b[2J\n{x}"}, room, False)
    assert all(width(line) <= room and line.isprintable() for line in lines)
    assert len({width(line.partition("│")[0]) for line in lines if "│" in line}) == 1


def test_ascii_is_ascii():
    assert "".join(analysis_lines(ANALYSIS, RECAP, NAMES, 80, ascii=True)).isascii()
