"""A game's web page in Chromium, as a friend who has never seen the game would open it."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from p2p_chicago.fairplay.audit import Audit
from p2p_chicago.language.i18n import set_language
from p2p_chicago.rules import CORNERS, STREETS, Allow, Bribe, Detour, Launder, Place, Raid, Tipoff, Trade
from tests.pair import Pair
from tests.ui.web_page import save

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")

VECTORS = Path(__file__).parents[2] / "protocol" / "vectors"
PHONE = 390, 700
#: For each step in turn: the text, the outline and the owner of everything that has an id.
EVERY_STEP = """() => steps.map(() => {
  const shown = [...document.querySelectorAll("#game span[id]")].map((e) => [e.id, [
    e.textContent.replaceAll("\u00a0", " "), getComputedStyle(e).outlineStyle != "none",
    e.classList.contains("near") ? "[]" : e.classList.contains("far") ? "()" : ""]]);
  byId("next").click();
  return Object.fromEntries(shown);
})"""
IN_SIGHT = """(e) => {
  const box = e.getBoundingClientRect();
  const top = document.elementFromPoint(box.x + box.width / 2, box.bottom - 2);
  return box.top >= -1 && box.left >= -1 && box.right <= innerWidth + 1 && e.contains(top);
}"""
#: The captions, of every step and every better move, with which the board and its words do not fit.
CUT_SHORT = f"""() => [...document.querySelectorAll("#moves li, #points button")].flatMap((item) => {{
  item.click();
  return ["board", "caption"].map(byId).every({IN_SIGHT}) ? [] : [byId("caption").textContent];
}})"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a game's page. It must ask for nothing else, and log nothing."""
    opened, requests, errors, path = [], set(), [], tmp_path / "game.html"

    def visit(game="whole-game", size=PHONE, **options):
        replay = save(game if isinstance(game, Path) else VECTORS / f"{game}.jsonl", path)
        page = browser.new_page(viewport={"width": size[0], "height": size[1]}, offline=True, **options)
        opened.append(page)
        page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        page.recap = replay.recap
        return page

    yield visit
    for page in opened:
        page.close()
    assert requests == {path.as_uri()}
    assert errors == []


def out_of_sight(page, *names):
    return [name for name in names if not page.eval_on_selector(name, IN_SIGHT)]


def style(page, name, of):
    return page.eval_on_selector(name, f"(e) => getComputedStyle(e).{of}")


def step_of(page):
    return int(page.input_value("#slider"))


def drag_left(page, start):
    """With a real finger, which the browser may take for a pan."""
    touch = page.context.new_cdp_session(page)
    for kind, x in ("touchStart", start), *(("touchMove", start - 20 * n) for n in range(1, 7)):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": 250}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize("game", ["whole-game", "short-deck", "chosen-start-without-cards"])
def test_at_every_step_the_words_say_what_the_board_shows(visit, game):
    page = visit(game)
    steps = page.evaluate(EVERY_STEP)
    places = [*CORNERS, *(f"racket-{street}" for street in STREETS)]
    boards = [{place: (shown[place][0], shown[place][2]) for place in places} for shown in steps]
    assert len(steps) == len(page.recap.history) + 1
    for step, played in enumerate(page.recap.history, 1):
        before, board, said = boards[step - 1], boards[step], steps[step]["said"][0]
        changed = {place for place in places if board[place] != before[place]}
        assert changed <= {place for place in places if steps[step][place][1]}
        match played.move:
            case Bribe():
                corner, old, new = re.search(r"(\w\d) goes from (\d+) to (\d+)", said).groups()
                assert (before[corner][0], board[corner][0]) == (old, new)
            case Detour() | Tipoff() | Trade() | Launder():
                first, second = re.search(r"(\w+) and (\w+) swap", said).groups()
                if "rackets" in said:
                    first, second = f"racket-{first}", f"racket-{second}"
                assert (board[first], board[second]) == (before[second], before[first])
            case Place():
                left, value, right, corner = re.search(r"places (.)(\d)(.) on (\w\d)", said).groups()
                assert board[corner] == (value, left + right)
            case Raid():
                assert "is undone" in said
                assert board == boards[step - 2]
            case Allow():
                assert not changed
        for street in STREETS:
            result = page.recap.position(step).settled.get(street)
            sums = steps[step][f"sums-{street}"][0]
            if result:
                assert sums == ("paid" if result.winner else "tied")
            else:
                tiles = [board[corner] for corner in CORNERS if street in corner]
                ours, theirs = (sum(int(n) for n, owner in tiles if owner == side) for side in ("[]", "()"))
                assert sums == f"{ours}:{theirs}"


def test_names_stay_text_and_the_page_can_be_saved_again(visit, tmp_path):
    names = {"host": "</script><img src=x>", "guest": "<!--<script>"}
    (source := tmp_path / "game.jsonl").write_bytes(Pair(names=names).play().transcript())
    page = visit(source, (320, 700))
    assert set(page.inner_text("h1").split(" against ")) == set(names.values())
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate("pans()") is False
    assert Audit([("saved again", page.content().encode())]).verdict == "finished"


def test_a_swipe_steps_and_once_pinched_it_pans(visit):
    page = visit(has_touch=True, is_mobile=True)
    drag_left(page, 180)
    assert step_of(page) == 1
    page.context.new_cdp_session(page).send("Emulation.setPageScaleFactor", {"pageScaleFactor": 2})
    page.wait_for_function("() => visualViewport.scale == 2")
    drag_left(page, 180)
    page.wait_for_function("() => visualViewport.offsetLeft > 50")
    assert step_of(page) == 1


def test_at_twice_the_size_all_of_it_grows_and_can_be_reached(visit):
    set_language("fr")
    page = visit(has_touch=True, is_mobile=True)
    texts = "#a1", "#racket-1", "#sums-a", "#card-near-0", "#said"
    before = {name: float(style(page, name, "fontSize")[:-2]) for name in texts}
    page.set_viewport_size({"width": PHONE[0] // 2, "height": PHONE[1] // 2})
    for name in texts:
        assert 2 * float(style(page, name, "fontSize")[:-2]) > 1.5 * before[name]
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE[0] // 2
    assert page.locator("#slider").bounding_box()["width"] > 100
    drag_left(page, 170)
    page.wait_for_function("() => byId('district').scrollLeft > 50")
    assert step_of(page) == 0
    for name in "#f1", "#racket-1", "#last", "#money-far":
        page.eval_on_selector(name, "(e) => e.scrollIntoView({block: 'center', inline: 'center'})")
        assert out_of_sight(page, name) == []


def test_the_board_and_its_words_fit_together_in_any_window(visit):
    set_language("fr")
    page, whole = visit(), ("#board", "nav", "#caption")
    for width, height in (960, 470), (1280, 585), (844, 340), (667, 320), (1366, 740), (1920, 950), PHONE:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("show(0), scrollTo(0, 0)")
        assert out_of_sight(page, *whole) == [], (width, height)
        assert page.evaluate(CUT_SHORT) == [], (width, height)
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_better_move_says_who_did_what_and_what_was_better_and_why(visit):
    page = visit()
    page.click("#points button")
    assert page.text_content("#count") == "Move 1, as it could have been"
    assert (
        page.inner_text("#said") == "Léa chose to play Bribe (f1 goes from 2 to 1), a mistake of 20 points."
    )
    assert page.inner_text("#more") == "It was better to discard Bribe. Advice to Léa: It is wiser."
    assert page.inner_text("#f1") == "2"
    assert page.inner_text("#said") in page.inner_text("#points li")


def test_the_summary_and_the_luck_are_told_with_the_reader_first(visit):
    page = visit()
    assert (
        page.inner_text("#summary")
        == "Léa gave away 240 points of winning chances, and Tom 240; luck was even."
    )
    assert page.text_content("#chart text") == "Léa"
    page.locator("#points li", has_text="drew").first.get_by_role("button").click()
    assert step_of(page) == 3
    assert page.inner_text("#more") == "Léa drew Raid."
    page.evaluate("show(1)")
    assert page.inner_text("#caption").count("Bribe") == 1
    assert "The move is a mistake of 20 points." in page.inner_text("#more")


def test_a_tap_on_the_chart_is_seen(visit):
    page = visit(has_touch=True, is_mobile=True)
    page.tap("#chart", position={"x": 200, "y": 30})
    assert step_of(page) == round(200 / page.locator("#chart").bounding_box()["width"] * 67)
    assert out_of_sight(page, "#board", "#caption") == []
    for letter in page.locator("#chart g").all()[:4]:
        assert letter.bounding_box()["width"] >= 24
        letter.tap()
        assert step_of(page) == int(letter.get_attribute("data-better") or letter.get_attribute("data-step"))
        assert out_of_sight(page, "#board", "#caption") == []


def test_the_legend_is_by_the_board_and_whole(visit):
    page = visit()
    assert out_of_sight(page, "#board", "#legend summary") == []
    page.click("#legend summary")
    for told in "racket", "on a tie", "outline", "[2]", "(2)", "beside the name", "one card", "Raid":
        assert told in page.inner_text("#legend")


def test_a_game_without_cards_that_its_leader_resigned(visit):
    page = visit("leader-resigns")
    assert "card," not in page.text_content("#legend")
    page.keyboard.press("End")
    assert "Tom won: Léa resigned." in page.inner_text("#more")
    assert page.inner_text("#chance") == "Chances for Tom: 100%."
    assert page.get_attribute("#chart polygon", "points").split()[-2] == "100.0,0.0"


def test_in_print_every_move_shows_and_no_crew_needs_a_background(visit):
    page = visit(color_scheme="dark")
    page.keyboard.press("End")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert style(page, "#board .tile.near", "color") == "rgb(26, 95, 176)"
    assert style(page, "#board .tile.far", "borderColor") == "rgb(179, 38, 30)"
    assert style(page, "#said", "color") == "rgb(38, 34, 28)"
    assert (style(page, "#moves", "overflowY"), style(page, "#moves", "maxHeight")) == ("visible", "none")
    assert page.is_visible("#legend dl")
    assert "It was better" in page.inner_text("#points")


def test_without_scripts_it_offers_only_what_works(visit):
    page = visit(java_script_enabled=False)
    assert page.locator("#board .tile").count() == 36
    assert page.locator("#moves li").count() == len(page.recap.history)
    assert page.locator("button:visible, input:visible, [tabindex]").count() == 0
    assert "This is the last position" in page.inner_text("#game")
    assert "It was better" in page.inner_text("#points")


def test_keys_step_and_a_reload_keeps_the_place(visit):
    set_language("fr")
    page = visit()
    page.keyboard.press("ArrowRight")
    page.click("#next")
    page.focus("#moves")
    for key in "ArrowDown", "ArrowDown", "ArrowUp":
        page.keyboard.press(key)
    page.reload()
    assert page.text_content("#count") == "COUP 3/67"
    page.keyboard.press("End")
    assert page.text_content("#money-near") == "140\u00a0000\u00a0$"
    assert not re.search(r"\d 000|\d [$%]", page.text_content("main") + page.text_content("header"))
