import json
import sys

import pytest

from tests.launcher import chicago


@pytest.fixture
def arena(tmp_path):
    def run(*arguments):
        return chicago("--lang", "en", "arena", *arguments, home=tmp_path)

    return run


def test_json_and_words_tell_the_same_match(arena):
    call = "normal", "random", "--games", "9", "--seed", "4", "--rules", "short"
    data, words = arena(*call, "--json"), arena(*call, "--jobs", "1")
    result = json.loads(data.stdout)
    assert (data.returncode, data.stderr, words.returncode, words.stderr) == (0, "", 0, "")
    assert result["games"] == result["wins"] + result["draws"] + result["losses"] == 9
    assert 0.5 < result["interval"][0] < result["score"] <= result["interval"][1]
    assert result["seconds_per_move"]["a"] > result["seconds_per_move"]["b"] > 0
    assert f"normal scores {result['score']:.1%}" in words.stdout
    assert "normal is stronger." in words.stdout


@pytest.mark.parametrize(
    ("bot", "status", "said"),
    [
        ("hard", 2, "is not a level"),
        ("exec:/no/such/program", 2, "could not be started"),
        (f'exec:"{sys.executable}" -c "input(); print(42)"', 1, 'answered "42"'),
    ],
)
def test_a_bad_bot_gets_one_clear_error(arena, bot, status, said):
    done = arena("random", bot, "--games", "4")
    assert (done.returncode, done.stdout) == (status, "")
    assert done.stderr.count(said) == 1
    assert "Traceback" not in done.stderr
