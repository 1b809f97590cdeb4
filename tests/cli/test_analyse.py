import json
from itertools import pairwise

import pytest

from tests import launcher


@pytest.fixture(scope="module")
def chicago(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")

    def run(*arguments):
        return launcher.chicago("--lang", "en", *arguments, home=home, env={"COLUMNS": "60"})

    return run


@pytest.fixture(scope="module")
def transcript(chicago, tmp_path_factory):
    """A game with few cards, which is quick to analyse."""
    folder = tmp_path_factory.mktemp("game")
    rules, game = folder / "rules.toml", folder / "game.jsonl"
    rules.write_text("[deck]\nlaunder = 2\n")
    done = chicago("demo", "--bot", "random", "--delay", "0", "--rules", rules, "--transcript", game)
    assert done.returncode == 0, done.stderr
    return game


def test_json_follows_the_game_to_its_result(chicago, transcript):
    analysis = json.loads(chicago("analyse", transcript, "--json").stdout)
    moves = json.loads(chicago("replay", transcript, "--json").stdout)["moves"]
    winner = json.loads(chicago("verify", transcript, "--json").stdout)["winner"]
    assert len(analysis["chances"]) == len(moves) + 1
    assert analysis["chances"][-1] == {"tony": 1, None: 0.5, "tino": 0}[winner]
    assert analysis["moves"]
    for judged in analysis["moves"]:
        assert moves[judged["step"]] == {"by": judged["by"], "move": judged["move"]}
        assert judged["reason"].endswith(".") or judged["reason"] == ""
    costs = {move["step"]: move["cost"] * (1 if move["by"] == "tino" else -1) for move in analysis["moves"]}
    changes = [after - before for before, after in pairwise(analysis["chances"])]
    assert [luck + costs.get(step, 0) for step, luck in enumerate(analysis["luck"])] == pytest.approx(changes)
    swings = [step for step, change in enumerate(changes) if round(abs(change), 3) >= 0.15]
    assert [swing["step"] for swing in analysis["swings"]] == swings
    assert "luck" in analysis["summary"].lower()


def test_an_unfinished_game_is_charted_in_ascii(chicago, transcript, tmp_path):
    cut = tmp_path / "cut.jsonl"
    cut.write_bytes(b"".join(transcript.read_bytes().splitlines(keepends=True)[:20]))
    done = chicago("analyse", cut, "--ascii")
    assert (done.returncode, done.stderr) == (0, "")
    assert "50:50 +---" in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 60


def test_a_missing_file_is_a_wrong_call(chicago, tmp_path):
    done = chicago("analyse", tmp_path / "nothing")
    assert (done.returncode, done.stdout) == (2, "")
    assert "no such file" in done.stderr
