import pytest

from p2p_chicago.bots.analysis import Analysis, Drew, Held, Judgement, Swing
from p2p_chicago.language.i18n import set_language
from p2p_chicago.rules import Allow, Raid, Trade
from p2p_chicago.text import Text
from p2p_chicago.ui.analysis.chart import chart
from p2p_chicago.ui.analysis.review import analysis_json, analysis_lines
from p2p_chicago.ui.analysis.story import tell_point, tell_summary, turning_points
from p2p_chicago.ui.measure import width
from p2p_chicago.ui.wording.moves import Perspective

WHY = Text("You hold no Raid, so you cannot stop it.")
BLUNDER = Judgement(6, "tony", Trade("a1", "b2"), Trade("a1", "c3"), 0.4, WHY)
ANALYSIS = Analysis(
    (0.55, 0.5, 0.44, 0.44, 0.45, 0.7, 0.7, 0.3, 0.0),
    (
        *(Judgement(step, "tony", Allow(), Raid(), 0.05 + step / 100, WHY) for step in range(3)),
        Judgement(3, "tino", Allow(), Raid(), 0.01, WHY),
        BLUNDER,
    ),
    (
        Swing(4, 0.25, None, Drew("tony", "raid")),
        Swing(6, -0.4, BLUNDER, None),
        Swing(7, -0.3, None, Held("tino", "trade")),
    ),
)
NAMES = {"tony": "Lea", "tino": "Tom"}
LEA, TOM = Perspective("tony", NAMES), Perspective("tino", NAMES)


def lines(perspective=LEA, room=120, ascii=False, with_better=True):
    return analysis_lines(ANALYSIS, perspective, room, ascii=ascii, with_better=with_better)


@pytest.fixture
def french():
    set_language("fr")
    yield
    set_language("en")


def test_the_chart():
    assert chart([0.5, 0.5625, 1, 0.3125, 0], ("Léa", "Tom"), [(2, "A")], 18, ascii=False).lines == [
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
    assert chart([0.0] * 99 + [1.0], ("Lea", "Tom"), [], 17, ascii=True).above[0] == "  Lea |         #"


def test_every_swing_and_the_three_costliest_moves_are_told_in_order():
    assert lines()[-5:] == [
        ' A  Move 2, Lea from 50% to 44%. Lea chose "allow", a mistake of 6 points. Better: "raid".',
        ' B  Move 3, Lea still at 44%. Lea chose "allow", a mistake of 7 points. It went unpunished.'
        ' Better: "raid".',
        " C  Move 5, Lea from 45% to 70%. Lea drew Raid.",
        ' D  Move 7, Lea from 70% to 30%. Lea chose "trade a1 b2", a mistake of 40 points.'
        ' Better: "trade a1 c3".',
        " E  Move 8, Lea from 30% to 0%. Tom happened to hold Trade.",
    ]


def test_a_draw_that_hurt_its_own_side_is_called_poor():
    analysis = Analysis((0.5, 0.2), (), (Swing(0, -0.3, None, Drew("tony", 0)),))
    (point,) = turning_points(analysis)
    assert tell_point(LEA, analysis, point).endswith("Lea turned up a 0. It was a poor draw just then.")


def test_a_card_that_hurt_its_holder_is_said_to_suit_the_other():
    analysis = Analysis((0.5, 0.2), (), (Swing(0, -0.3, None, Held("tony", "bribe")),))
    (point,) = turning_points(analysis)
    assert tell_point(LEA, analysis, point).endswith("hold Bribe. Just then, that suited Tom.")


def test_an_estimates_error_is_not_blamed_on_the_computer_who_may_be_a_player():
    analysis = Analysis((0.5, 0.2), (), (Swing(0, -0.3, None, "misjudged"),))
    assert "this analysis had misjudged" in tell_point(LEA, analysis, *turning_points(analysis))


def test_the_better_moves_can_be_kept_back():
    assert "a1 c3" not in "".join(lines(with_better=False))


def test_the_summary_adds_up_to_the_result():
    # From 50 to 0: -58 + 1 + 7.
    assert lines()[0] == "Lea gave away 58 points of winning chances, and Tom 1; luck favoured Lea by 7."


def test_the_reader_comes_first_and_is_on_top():
    summary, _gap, _title, top, *_rest, last = lines(TOM)
    assert summary == "Tom gave away 1 point of winning chances, and Lea 58; luck favoured Lea by 7."
    assert top.startswith("  Tom │")
    assert top.endswith("█")
    assert "Tom from 70% to 100%" in last


def test_a_resignation_is_not_called_luck():
    resigned = Analysis((0.5, 0.0), (), (Swing(0, -0.6, None, "conceded"),), conceded=-0.6)
    assert tell_summary(LEA, resigned) == (
        "Lea gave away 60 points of winning chances, and Tom 0 (Lea 60 by not finishing);"
        " luck favoured Lea by 10."
    )
    assert [tell_point(TOM, resigned, point) for point in turning_points(resigned)] == [
        "Move 1, Tom from 40% to 100%. The game stops here, and goes to Tom."
    ]


def test_nothing_is_put_down_to_luck_while_cards_are_sealed():
    assert "cannot be told from luck" in tell_summary(LEA, Analysis((0.5, 0.9), (), sealed=True))


def test_the_json_has_luck_for_each_move_and_the_swings():
    written = analysis_json(ANALYSIS, LEA)
    assert written["luck"] == [0, 0, 0.07, 0, 0.25, 0, 0, -0.3]
    assert [swing["step"] for swing in written["swings"]] == [4, 6, 7]
    assert written["swings"][0]["text"] == "Move 5, Lea from 45% to 70%. Lea drew Raid."


def test_in_french_the_moves_are_french_too(french):
    assert "Lea a choisi « laisser », une erreur de 6 points. Mieux : « descente »." in "".join(lines())


@pytest.mark.parametrize("room", [30, 40, 80, 200])
def test_it_fits_whatever_the_names(room, french):
    shown = lines(Perspective.of("tony", {"tony": "芝加哥" * 10, "tino": "\x1b[2J\n{x}"}), room)
    assert max(map(width, shown)) <= room
    assert "".join(shown).isprintable()
    assert len({width(line.partition("│")[0]) for line in shown if "│" in line}) == 1


def test_ascii_is_ascii():
    assert "".join(lines(ascii=True)).isascii()
