"""A game's web page: in a real browser, and read back as a transcript."""

import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from p2p_chicago.app.replay import load_replay
from p2p_chicago.bots.advice import Analysis
from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.audit import Audit
from p2p_chicago.fairplay.transcript import PAGE_TAG, NotATranscript
from p2p_chicago.storage.home import Home
from p2p_chicago.ui.web.save import save_page
from tests.pair import Pair

PROTOCOL = Path(__file__).parents[2] / "protocol"


def save(source, path):
    replay = load_replay(Home.find(), str(source))
    save_page(replay, Analysis((0.5,) * (len(replay.recap.history) + 1), ()), str(path))
    return replay


@pytest.mark.parametrize("name", ["whole-game", "move-taken-back", "line-repeated", "resigned-by-note"])
def test_a_page_with_crlf_gets_its_transcripts_verdict_from_both_verifiers(tmp_path, name):
    path = tmp_path / "game.html"
    before = save(PROTOCOL / "vectors" / f"{name}.jsonl", path).audit
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    after = Audit([("page", path.read_bytes())])
    assert (after.verdict, after.outcome, after.pages) == (before.verdict, before.outcome, {"page"})
    assert path.stat().st_size < 300_000
    done = subprocess.run(
        ["node", PROTOCOL / "verifier" / "verify.mjs", path], capture_output=True, text=True
    )
    assert f'"verdict":"{before.verdict}"' in done.stdout


@pytest.mark.parametrize("text", ["<p>Hello", f"{PAGE_TAG}abc</script>", f"{PAGE_TAG}e30=</script>" * 2])
def test_another_page_is_neither_read_nor_overwritten(tmp_path, text):
    (path := tmp_path / "other.html").write_text(text)
    with pytest.raises(NotATranscript):
        Audit([("page", path.read_bytes())])
    with pytest.raises(BadInput):
        save(PROTOCOL / "vectors" / "whole-game.jsonl", path)
    assert path.read_text() == text


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_it_steps_on_a_phone_offline_with_names_as_text(tmp_path):
    source, path = tmp_path / "game.jsonl", tmp_path / "game.html"
    source.write_bytes(
        Pair(names={"host": "</script><img src=x>", "guest": "<!--<script>"}).play().transcript()
    )
    total = len(save(source, path).recap.history)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 320, "height": 700}, has_touch=True, offline=True)
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        assert "</script><img src=x>" in page.inner_text("h1") and "<!--<script>" in page.inner_text("h1")
        page.keyboard.press("ArrowRight")
        page.click("#next")
        assert page.text_content("#count") == f"MOVE 2/{total}"
        for kind, x in ("touchstart", 250), ("touchend", 100):
            touches = [{"identifier": 0, "clientX": x, "clientY": 200}]
            page.dispatch_event("#board", kind, {"touches": touches, "changedTouches": touches})
        assert page.text_content("#count") == f"MOVE 3/{total}"
        page.keyboard.press("End")
        assert page.locator("#board .tile").count() == 36
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert (requests, errors) == ([path.as_uri()], [])
        assert Audit([("saved again", page.content().encode())]).verdict == "finished"
