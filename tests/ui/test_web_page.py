"""A game's web page as a file, and read back as a transcript."""

import json
import re
import shutil
import subprocess
from collections import ChainMap
from html import unescape
from pathlib import Path
from unittest.mock import patch

import pytest
from msgspec.structs import replace

from p2p_chicago.app.replay import load_replay
from p2p_chicago.bots.analysis import Analysis, Judgement
from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.transcript import PAGE_TAG, NotATranscript, carried_by_page
from p2p_chicago.fairplay.verifier import Audit
from p2p_chicago.language.i18n import set_language
from p2p_chicago.rules import CARDS, STANDARD, Allow, Bribe, Raid
from p2p_chicago.rules.ruleset import Deck
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.text import LONGEST_NAME, Text
from p2p_chicago.ui.web.save import save_page
from p2p_chicago.ui.wording.moves import card_name
from tests.pair import Pair, entries
from tests.stored import store
from tests.ui.web_page import save

PROTOCOL = Path(__file__).parents[2] / "protocol"
RELEASED = Path(__file__).parent / "golden" / "page-1.1.0.html"


@pytest.mark.parametrize("name", ["whole-game", "move-taken-back", "note-never-claimed", "resigned-by-note"])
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


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("move-taken-back", "Tom (guest) won by forfeit. According to the transcript, Léa (host) cheated."),
        ("late-move-signed-again", "claims a win for Tom, by moves that Léa has not answered. Ask Léa"),
        ("winning-tile-after-a-note", "Léa won: Tom resigned."),
        ("line-repeated", "The sender's copy was damaged, which blames nobody."),
        ("lead-one-short", "Tom The game stops here, unfinished."),
        ("lead-out-of-reach", "the rackets left cannot close the gap."),
    ],
)
def test_the_header_says_how_the_game_fell_short(tmp_path, name, header):
    save(PROTOCOL / "vectors" / f"{name}.jsonl", path := tmp_path / "game.html")
    shown = re.search("<header>(.*)</header>", path.read_text(encoding="utf-8"))[1]
    assert header in " ".join(unescape(re.sub("<.*?>", " ", shown)).split())


@pytest.mark.parametrize("name", ["two-signed-endings", "loser-spoils-a-copy"])
def test_it_carries_what_two_copies_prove_together_and_no_junk(tmp_path, monkeypatch, name):
    copies = [tmp_path / f"{letter}.jsonl" for letter in "ab"]
    for copy in copies:
        copy.write_bytes((PROTOCOL / "vectors" / f"{name}-{copy.name}").read_bytes() + b"{junk" * 99_999)
    monkeypatch.setattr("p2p_chicago.app.replay.transcripts_named", lambda *_: list(map(str, copies)))
    before = save("game", path := tmp_path / "game.html").audit
    after = Audit([("page", path.read_bytes())])
    assert after.outcome == before.outcome is not None and after.referee.entries == before.referee.entries
    assert after.verdict == ("cheated" if before.verdict == "cheated" else "finished")
    assert path.stat().st_size < 300_000


def test_no_unopened_card_is_on_the_page_of_a_live_game(tmp_path):
    pair, home = Pair().play(entries(20)), Home.find()
    home.identity = lambda: pair.identities["host"]
    with patch.object(Home, "find", lambda: home), patch.object(home, "own_key", lambda: home.identity().key):
        replay = save(store(home, pair).game, path := tmp_path / "game.html")
    view, last = pair.signers["host"].view(), len(replay.recap.history)
    assert replay.private_recap.hand(view.you, last) == view.hand  # so there is something to give away
    steps = json.loads(re.search('id="steps">(.*)</script>', path.read_text(encoding="utf-8"))[1])["steps"]
    fields = {name: text for step in steps for name, (_style, text, _label) in step.items()}
    assert {text for name, text in fields.items() if name.startswith("card-")} <= {card_name(None), ""}
    assert carried_by_page(path.read_bytes()) == pair.transcript()


@pytest.mark.parametrize("better", [Raid(), Allow()], ids=str)
def test_a_better_answer_is_shown_with_its_own_effect(tmp_path, better):
    replay = load_replay(Home.find(), str(PROTOCOL / "vectors" / "short-deck.jsonl"))
    history = replay.recap.history
    bribes = (step for step, played in enumerate(history) if isinstance(played.before.pending, Bribe))
    step = next(step for step in bribes if "raid" in replay.recap.hand(history[step].by, step))
    before, other = history[step].before, Allow() if better == Raid() else Raid()
    judged = Judgement(step, before, other, better, 0.2, Text("It is wiser."))
    save_page(replay, Analysis((0.5,) * (len(history) + 1), (judged,)), str(path := tmp_path / "game.html"))
    data = json.loads(re.search('id="steps">(.*)</script>', path.read_text(encoding="utf-8"))[1])
    fields, bribe = ChainMap(data["better"][str(step + 1)], *data["steps"][step + 1 :: -1]), before.pending
    _style, shown, _label = fields[bribe.corner]
    assert int(shown) == (before.numbers[bribe.corner] if better == Raid() else bribe.number)


def test_the_longest_house_rules_and_names_fit_in_300_kb(tmp_path):
    set_language("fr")
    deck = Deck(**dict.fromkeys(CARDS, 5) | {"bribe": 10})
    names = {"host": "<" * LONGEST_NAME, "guest": '"' * LONGEST_NAME}
    pair = Pair(ruleset=replace(STANDARD, deck=deck, start="chosen"), names=names).play()
    (source := tmp_path / "game.jsonl").write_bytes(pair.transcript())
    save(source, path := tmp_path / "game.html")
    assert path.stat().st_size < 300_000


@pytest.mark.parametrize("text", ["<p>Hello", f"{PAGE_TAG}abc</script>", f"{PAGE_TAG}e30=</script>" * 2])
def test_another_page_is_neither_read_nor_overwritten(tmp_path, text):
    (path := tmp_path / "other.html").write_text(text)
    with pytest.raises(NotATranscript):
        Audit([("page", path.read_bytes())])
    with pytest.raises(BadInput):
        save(PROTOCOL / "vectors" / "whole-game.jsonl", path)
    assert path.read_text() == text


@pytest.mark.parametrize("earlier", [False, True])
def test_a_page_is_written_whole_or_not_at_all(tmp_path, earlier):
    resource = pytest.importorskip("resource")
    (folder := tmp_path / "pages").mkdir()
    game, path = PROTOCOL / "vectors" / "whole-game.jsonl", folder / "game.html"
    if earlier:
        save(PROTOCOL / "vectors" / "resigned-by-note.jsonl", path)
    before = {file: file.read_bytes() for file in folder.iterdir()}
    room = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, room[1]))
    try:
        with pytest.raises(BadInput, match="Cannot write"):
            save(game, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, room)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before
    save(game, path)
    assert carried_by_page(path.read_bytes()) == game.read_bytes()


@pytest.mark.parametrize("name", ["", "new/", "new/game.html"])
def test_no_page_is_written_in_place_of_a_folder(tmp_path, name):
    with pytest.raises(BadInput, match="Cannot write"):
        save(RELEASED, f"{tmp_path}/{name}")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("release", ["1.1.0", "1.2.0"])
def test_a_page_of_a_release_is_still_read_and_replaced(tmp_path, release):
    path = shutil.copy(RELEASED.with_name(f"page-{release}.html"), tmp_path)
    assert Audit([("page", Path(path).read_bytes())]).verdict == "finished"
    assert (
        carried_by_page(Path(path).read_bytes())
        == (PROTOCOL / "vectors" / "resigned-in-turn.jsonl").read_bytes()
    )
    assert save(path, path).audit.verdict == "finished"


def test_a_page_in_a_message_is_read_by_both_verifiers_and_never_replaced(tmp_path):
    (path := tmp_path / "message.txt").write_bytes(b"Look:\n```html\n" + RELEASED.read_bytes() + b"```\n")
    assert Audit([("page", path.read_bytes())]).verdict == "finished"
    assert b'"verdict":"finished"' in subprocess.check_output(
        ["node", PROTOCOL / "verifier" / "verify.mjs", path]
    )
    with pytest.raises(BadInput, match="holds something else"):
        save(RELEASED, path)


@pytest.mark.parametrize(
    ("urls", "told"),
    [
        ("", "ask whoever sent you this page"),
        ("Project-URL: Issues, https://example.org/issues\n", "ask whoever sent you this page"),
        (
            "Project-URL: Homepage, https://example.org/?a&b\n",
            'its home: <a href="https://example.org/?a&amp;b"',
        ),
    ],
)
def test_the_page_says_where_the_program_comes_from(tmp_path, monkeypatch, urls, told):
    (installed := tmp_path / "p2p_chicago-9.dist-info").mkdir()
    (installed / "METADATA").write_text(f"Metadata-Version: 2.4\nName: p2p-chicago\nVersion: 9\n{urls}")
    monkeypatch.syspath_prepend(tmp_path)
    save(PROTOCOL / "vectors" / "resigned-in-turn.jsonl", path := tmp_path / "game.html")
    assert told in path.read_text(encoding="utf-8")
