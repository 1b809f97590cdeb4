"""A game's web page in Chromium, as a friend who has never seen the game would open it."""

import re
import shutil
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from p2p_chicago.fairplay.verifier import Audit
from p2p_chicago.language.i18n import set_language
from p2p_chicago.rules import CORNERS, STREETS, Allow, Bribe, Detour, Launder, Place, Raid, Tipoff, Trade
from p2p_chicago.ui.wording.moves import card_name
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
HALF_OF_THE_PLOT = """(e) => {
  const { left, right, top } = byId("chart").getBoundingClientRect();
  const from = top + e.y.baseVal.value;
  return { left, right, top: from, bottom: from + e.height.baseVal.value };
}"""
#: The captions, of every step and every better move, with which the board and its words do not fit.
CUT_SHORT = f"""() => [...document.querySelectorAll("#moves li, #points button")].flatMap((item) => {{
  item.click();
  return ["board", "players", "caption"].map(byId).every({IN_SIGHT}) ? [] : [byId("caption").textContent];
}})"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a game's page. It must ask for nothing else, and log nothing."""
    opened, requests, errors, path = [], set(), [], tmp_path / "game.html"

    def visit(game="whole-game", size=PHONE, reason="It is wiser.", **options):
        replay = save(game if isinstance(game, Path) else VECTORS / f"{game}.jsonl", path, reason)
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


def test_the_board_the_money_the_hands_and_the_words_fit_together_in_any_window(visit):
    set_language("fr")
    page = visit(reason="No card would improve your last turn.")
    whole = "#board", "#money-near", "#money-far", "#card-near-2", "#card-far-2", "nav", "#caption"
    for width, height in (960, 470), (1280, 585), (844, 340), (667, 320), (1366, 740), (1920, 950), PHONE:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("show(0), scrollTo(0, 0)")
        assert out_of_sight(page, *whole) == [], (width, height)
        assert float(style(page, "#sums-a", "fontSize")[:-2]) > 12
        assert page.evaluate(CUT_SHORT) == [], (width, height)
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_better_move_says_who_did_what_and_what_was_better_and_why(visit):
    page = visit()
    page.click("#points button")
    assert page.text_content("#count") == "Move 1, as it could have been"
    assert page.inner_text("#said") == "Léa chose to play Bribe (f1 goes from 2 to 1): a mistake."
    assert page.inner_text("#more") == "It was better to discard Bribe. Advice to Léa: It is wiser."
    assert page.inner_text("#f1") == "2"
    assert page.inner_text("#said") in page.inner_text("#points li")


@pytest.mark.parametrize("way_back", ["key", "button"])
def test_a_what_if_shows_one_moment_and_has_a_way_back(visit, way_back):
    page = visit()
    page.evaluate("show(1)")
    real = page.inner_html("#game")
    page.evaluate("show(0)")
    bribes = page.locator(".player.near .card", has_text="Bribe").count()
    page.click("#points button")
    assert step_of(page) == 1
    assert page.inner_text(".player.near .card.spent") == "Bribe"
    assert page.locator(".player.near .card:not(.spent)", has_text="Bribe").count() == bribes - 1
    assert page.inner_text("#chance").startswith("After the real move.")
    if way_back == "key":
        page.keyboard.press("Escape")
    else:
        page.get_by_role("button", name="Back to the game").click()
    assert page.inner_html("#game") == real and step_of(page) == 1


@pytest.mark.parametrize("game", ["whole-game", "short-deck", "last-card-withheld"])
def test_what_changes_in_a_hand_or_in_the_money_is_outlined_and_nothing_else(visit, game):
    page = visit(game)
    steps = page.evaluate(EVERY_STEP)
    recap = page.recap
    for step, played in enumerate(recap.history, 1):
        for side, son in ("near", "tony"), ("far", "tino"):
            now, before = steps[step], steps[step - 1]
            money = f"money-{side}"
            assert now[money][1] == (now[money][0] != before[money][0])
            was, has = (recap.position(at).sides[son] for at in (step - 1, step))
            places = played.by == son and isinstance(played.move, Place)
            spends = played.by == son and not isinstance(played.move, Place | Allow)
            for kind, changed in [
                ("card", spends or has.deck_size < was.deck_size),
                ("tile", places or len(has.pile) < len(was.pile)),
            ]:
                slots = [name for name in now if name.startswith(f"{kind}-{side}")]
                assert any(now[name][1] for name in slots) == changed
                assert all(now[name][1] or now[name][0] in (before[name][0], "") for name in slots)
            cards = Counter(now[name][0] for name in now if name.startswith(f"card-{side}"))
            assert cards >= Counter(map(card_name, recap.hand(son, step)))


@pytest.mark.parametrize("size", [(195, 350), (320, 700), (683, 370), (1366, 740)])
def test_the_chart_has_a_scale_and_none_of_its_words_overlap(visit, size):
    page = visit(size=size)
    assert page.locator("#scale text").all_text_contents() == ["100%", "50%", "0%"]
    boxes = page.eval_on_selector_all(
        "#chart circle, #chart .end, #scale text",
        "(all) => all.map((e) => e.getBoundingClientRect().toJSON())",
    )
    top, bottom = (page.locator("#chart > svg").nth(half).evaluate(HALF_OF_THE_PLOT) for half in (0, 1))
    plot = {"left": top["left"], "right": top["right"], "top": top["top"], "bottom": bottom["bottom"]}
    assert len(boxes) > 20
    for a, b in combinations([*boxes, plot], 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert min(across, down) < 1.5, (a, b)  # A letter's box includes a little space.


def test_it_says_that_checking_needs_the_program_and_what_to_compare(visit):
    told = visit().inner_text("section:has(code)")
    for words in (
        "the program p2p-chicago",
        "Install",
        "chicago verify",
        "the same players and the same result",
    ):
        assert words in told


@pytest.mark.parametrize(("step", "printed"), [(0, 67), (12, 12)])
def test_printed_without_stepping_it_shows_the_last_board(visit, step, printed):
    page = visit()
    page.evaluate(
        f"show({step}); addEventListener('beforeprint', () => window.printed = byId('game').innerText)"
    )
    page.pdf()
    assert f"MOVE {printed}/67" in page.evaluate("printed") and "swipe" not in page.evaluate("printed")
    assert step_of(page) == step


def test_the_summary_and_the_luck_are_told_with_the_reader_first(visit):
    page = visit()
    assert re.fullmatch(r"Léa made .* Tom made .* Luck helped Léa .* and Tom .*", page.inner_text("#summary"))
    assert page.text_content("#chart .end") == "Léa wins"
    page.locator("#points li", has_text="drew").first.get_by_role("button").click()
    assert step_of(page) == 3
    assert page.inner_text("#more") == "Léa's chances go from 50% to 70%. Luck for Léa: Léa drew Raid."
    page.evaluate("show(1)")
    assert page.inner_text("#caption").count("Bribe") == 1
    assert "The move is a mistake." in page.inner_text("#more")


def test_a_tap_on_the_chart_is_seen(visit):
    page = visit(has_touch=True, is_mobile=True)
    page.tap("#chart", position={"x": 200, "y": 30})
    assert step_of(page) == round(200 / page.locator("#chart").bounding_box()["width"] * 67)
    assert out_of_sight(page, "#board", "#caption") == []
    for letter in page.locator("#chart g").all()[:4]:
        assert letter.bounding_box()["width"] >= 24
        letter.tap()
        assert step_of(page) == int(letter.get_attribute("data-step"))
        assert out_of_sight(page, "#board", "#caption") == []


def test_the_legend_is_by_the_board_and_whole(visit):
    page = visit()
    assert out_of_sight(page, "#board", "#legend summary") == []
    page.click("#legend summary")
    for told in "racket", "on a tie", "outline", "[2]", "(2)", "under their name", "one card", "Raid":
        assert told in page.inner_text("#legend")


def test_a_game_without_cards_that_its_leader_resigned(visit):
    page = visit("leader-resigns")
    assert "card," not in page.text_content("#legend")
    page.keyboard.press("End")
    assert "Tom won: Léa resigned." in page.inner_text("#more")
    assert page.inner_text("#chance") == "Chances for Tom: 100%."
    assert page.get_attribute("#chart polygon", "points").split()[-2] == "100.0,20.0"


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
