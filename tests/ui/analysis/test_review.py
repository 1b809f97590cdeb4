import pytest

from p2p_chicago.bots.analysis import Analysis, Drew, Judgement, Swing, Unseen
from p2p_chicago.bots.hints_and_analysis import Hint
from p2p_chicago.language.i18n import set_language
from p2p_chicago.rules import Discard, Place, Trade
from p2p_chicago.text import Text
from p2p_chicago.ui.analysis.chart import chart
from p2p_chicago.ui.analysis.review import analysis_in_words, analysis_json, analysis_lines
from p2p_chicago.ui.analysis.story import tell_point, tell_point_at_step, tell_summary
from p2p_chicago.ui.analysis.turning_points import percentages, turning_points
from p2p_chicago.ui.game.typed_line import tell_hint
from p2p_chicago.ui.terminal.measure import width
from p2p_chicago.ui.wording.moves import Perspective
from tests.bots.games import position_where

TONYS = position_where("tony")


def placing(step, cost):
    return Judgement(step, TONYS, Place(1, "a1"), Place(3, "a1"), cost, None)


BLUNDER = Judgement(6, TONYS, Trade("a1", "b2"), Discard("trade"), 0.4, Text("It pays."))
ANALYSIS = Analysis(
    (0.55, 0.54, 0.44, 0.44, 0.45, 0.7, 0.7, 0.3, 0.0),
    (placing(0, 0.05), placing(1, 0.06), placing(2, 0.2), BLUNDER),
    (
        Swing(4, 0.25, None, Drew("tony", "raid")),
        Swing(6, -0.4, BLUNDER, None),
        Swing(7, -0.3, None, Unseen("tino", "trade")),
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
    assert chart([50, 56, 100, 31, 0], ("Léa", "Tom"), {2: "A"}, 18, ascii=False).lines == [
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
    assert chart([0] * 99 + [100], ("Lea", "Tom"), {}, 17, ascii=True).above[0] == "  Lea |         #"


def test_a_narrow_chart_keeps_each_step_that_has_a_letter():
    drawn = chart([50] * 40 + [100, 0] + [50] * 40, ("Lea", "Tom"), {40: "A", 41: "B"}, 17, ascii=True)
    assert (drawn.above[0].index("#"), drawn.below[-1].index("#")) == tuple(map(drawn.letters.index, "AB"))


def test_the_list_has_moves_in_words_and_no_figure_but_the_chances():
    assert lines(room=200)[-5:] == [
        " A  Move 2, Lea from 54% to 44%. Lea chose to place [1] on a1: an inaccuracy."
        " It was better to place [3] on a1.",
        " B  Move 3. Lea chose to place [1] on a1, and got away with it. It was better to place [3] on a1.",
        " C  Move 5, Lea from 45% to 70%. Luck for Lea: Lea drew Raid.",
        " D  Move 7, Lea from 70% to 30%. Lea chose to play Trade (the tiles on a1 and b2 swap): a blunder."
        " It was better to discard Trade.",
        " E  Move 8, Lea from 30% to 0%. Luck for Tom: Tom held Trade.",
    ]
    assert tell_point_at_step(LEA, ANALYSIS, turning_points(ANALYSIS)[1]) == (
        "It was a risk, and Lea got away with it."
    )


@pytest.mark.parametrize(
    ("before", "after", "cost", "grade"),
    [
        (0.8, 0.5, 0.3, "blunder"),
        (0.8, 0.51, 0.9, "mistake"),
        (0.8, 0.1, 0.15, "mistake"),
        (0.8, 0.75, 0.9, "inaccuracy"),
        (0.8, 0.76, 0.15, "unpunished"),
        (0.8, 0.9, 0.5, "unpunished"),
        (0.8, 0.8, 0.14, None),
        (0.8, 0.7, 0.04, None),
        (0.0, 0.0, 0.45, None),
        (0.05, 0.0, 0.45, None),
        (1.0, 0.95, 0.45, None),
        (1.0, 0.0, 1.0, "blunder"),
    ],
)
def test_a_move_is_graded_by_its_cost_but_by_no_more_than_the_chart_shows(before, after, cost, grade):
    points = turning_points(Analysis((before, after), (placing(0, cost),)))
    assert [point.grade for point in points] == ([grade] if grade else [])


def test_the_two_players_chances_add_up():
    analysis = Analysis(tuple(n / 1000 for n in range(1001)), ())
    assert set(map(sum, zip(percentages(analysis, "tony"), percentages(analysis, "tino"), strict=True))) == {
        100
    }


@pytest.mark.parametrize(
    ("cause", "told"),
    [
        (Drew("tony", 0), "Lea turned up a 0, of little use just then."),
        (Unseen("tony", "bribe"), "Lea held Bribe, of little use just then."),
        (Unseen("tony", "raid", False), "Lea held no Raid."),
        (Unseen("tino", None), "it came down to the cards that Tom held."),
    ],
)
def test_luck_is_said_to_be_for_the_player_whom_it_helped(cause, told):
    analysis = Analysis((0.5, 0.2), (), (Swing(0, -0.3, None, cause),))
    assert tell_point(LEA, analysis, *turning_points(analysis)).endswith(f"Luck for Tom: {told}")
    assert tell_summary(LEA, analysis).endswith("Luck helped Tom once.")


def test_an_estimates_error_is_not_blamed_on_the_computer_who_may_be_a_player():
    analysis = Analysis((0.5, 0.2), (), (Swing(0, -0.3, None, "misjudged"),))
    assert "this analysis had misjudged" in tell_point(LEA, analysis, *turning_points(analysis))


def test_the_better_moves_can_be_kept_back():
    assert "discard" not in "".join(lines(with_better=False))


def test_the_summary_counts_what_the_list_holds():
    assert lines()[0] == (
        "Lea made 1 blunder and 1 inaccuracy. Tom made no costly mistake. Luck helped Lea once and Tom once."
    )


def test_the_reader_comes_first_and_is_on_top():
    summary, _gap, _title, top, *_rest, last = lines(TOM)
    assert summary.startswith("Tom made no costly mistake. Lea made")
    assert top.startswith("  Tom │")
    assert top.endswith("█")
    assert "Tom from 70% to 100%" in last


def test_a_resignation_is_not_called_luck():
    resigned = Analysis((0.5, 0.0), (), (Swing(0, -0.5, None, "conceded"),), conceded=-0.6)
    assert tell_summary(LEA, resigned).endswith("No stroke of luck turned the game.")
    assert [tell_point(TOM, resigned, point) for point in turning_points(resigned)] == [
        "Move 1, Tom from 50% to 100%. The game stops here, and goes to Tom."
    ]


def test_cards_that_were_never_shown_are_told_of_once():
    swings = Swing(0, 0.4, None, "sealed"), Swing(1, -0.4, None, "sealed")
    told = analysis_in_words(Analysis((0.5, 0.9, 0.5), (), swings, sealed=True), LEA, with_better=True)
    assert told[0] == "Some cards were never shown, so not every swing can be explained."
    assert told[2:] == ["Move 1, Lea from 50% to 90%.", "Move 2, Lea from 90% to 50%."]


def test_a_reason_that_is_left_out_leaves_no_trace():
    assert [move["reason"] for move in analysis_json(ANALYSIS, LEA)["moves"]] == ["", "", "", "It pays."]
    assert tell_hint(Hint(Discard("trade"), None)) == "Hint: discard trade."


def test_the_json_has_luck_for_each_move_and_the_swings():
    written = analysis_json(ANALYSIS, LEA)
    assert list(written) == ["summary", "chances", "luck", "conceded", "moves", "swings"]
    assert list(written["moves"][0]) == ["step", "by", "move", "better", "cost", "reason"]
    assert written["luck"] == [0.04, -0.04, 0.2, 0.01, 0.25, 0, 0, -0.3]
    assert [swing["step"] for swing in written["swings"]] == [4, 6, 7]
    assert written["swings"][0]["text"] == "Move 5, Lea from 45% to 70%. Luck for Lea: Lea drew Raid."


def test_in_french_the_moves_are_french_too(french):
    assert "Lea a choisi de poser [1] en a1 : une imprécision." in "".join(lines()).replace("\u00a0", " ")


@pytest.mark.parametrize("room", [30, 40, 80, 200])
def test_it_fits_whatever_the_names(room, french):
    shown = lines(Perspective.of("tony", {"tony": "芝加哥" * 10, "tino": "\x1b[2J\n{x}"}), room)
    assert max(map(width, shown)) <= room
    assert "".join(shown).isprintable()
    assert len({width(line.partition("│")[0]) for line in shown if "│" in line}) == 1


def test_ascii_is_ascii():
    assert "".join(lines(ascii=True)).isascii()
