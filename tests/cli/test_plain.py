"""`--plain`, `rules` and `replay` as real processes, on pipes and on a dumb terminal."""

import os
import re
import signal
import subprocess

import pytest

from tests import launcher
from tests.pair import Pair, entries
from tests.stored import home_of, store
from tests.ui.terminal import Terminal

PLAY = ("play", "random", "--plain", "--delay", "0")


def start(home, *arguments, **env):
    options = {"stderr": subprocess.STDOUT, "encoding": "utf-8", "bufsize": 1}
    return launcher.start(*arguments, home=home, env={"PYTHONUTF8": "1", **env}, **options)


def run(home, *arguments, script="", **env):
    with start(home, *arguments, **env) as process:
        return process.communicate(script, timeout=60)[0], process.returncode


def test_a_whole_game_over_pipes_and_its_replay(tmp_path):
    lines = []
    with start(tmp_path, *PLAY) as process:
        for line in process.stdout:
            lines.append(line)
            if line.startswith(("Your turn: ", "Your answer: ")):
                print(line.rpartition(": ")[2].split(",")[0].strip(), file=process.stdin)
            elif line.startswith("Type rematch"):
                process.stdin.close()
    game = "".join(lines)
    assert process.returncode == 0 and game.count(" places ") == 24
    assert not re.search("[\x1b\a]", game)
    replay, status = run(tmp_path, "replay", re.search(r"signed entries: (.*)", game)[1])
    assert status == 0 and re.findall(".* places .*", replay) == re.findall(".* places .*", game)
    assert len(set(re.findall("(.*) holds: ", replay))) == 2 and "unknown card" not in replay


def test_a_script_waits_its_turn_and_the_end_of_input_leaves(tmp_path):
    output, status = run(tmp_path, *PLAY, "--lang", "fr", script="dire salut\r\nrue c\nposer 9 a1\n")
    assert status == 3 and "dit : salut" in output and "Rue c" in output and "chicago resume" in output
    output, status = run(tmp_path, "resume", "--plain", script="resign\nno\nresign\nyes\n")
    assert status == 0 and "You did not resign" in output and "resigns." in output


def test_a_dumb_terminal_asks_for_a_name_and_survives_a_signal(tmp_path):
    with Terminal("play", "random", home=tmp_path, env={"TERM": "dumb"}) as terminal:
        terminal.expect("What is your name")
        terminal.type("Zoé\r")
        move = terminal.expect(r"as in: (discard \w+)\n|Your answer: (allow)")
        terminal.type(f"{move[1] or move[2]}\rquit\rquit\r")
        terminal.expect("only the first was used")
        terminal.process.kill(signal.SIGTERM)
        assert terminal.wait() == 3 and "chicago resume" in terminal.text and b"\x1b" not in terminal.output


def test_the_menu_line_by_line(tmp_path):
    output, status = run(
        tmp_path, "--plain", script="4\n2\n2\nI have a code\nlocalhost:0\n\n\nyour games\n6\n2\n\n7\n"
    )
    assert status == 0
    for expected in ("AN EXAMPLE", "from 1 to 65535", "Nothing here yet", "Contre l'ordinateur"):
        assert expected in output


@pytest.mark.parametrize(
    ("arguments", "env", "expected"),
    [
        ((), {}, "nouveau caïd"),
        (("--ascii",), {}, "nouveau caid"),
        ((), {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, "nouveau caid"),
    ],
)
def test_the_rules_in_any_encoding(tmp_path, arguments, env, expected):
    output, status = run(tmp_path, "rules", "--lang", "fr", *arguments, **env)
    assert status == 0 and expected in output and "Bruno Cathala" in output
    assert output.isascii() == expected.isascii() and "\x1b" not in output


@pytest.mark.parametrize("arguments", [("rules",), PLAY])
def test_a_reader_that_leaves_early_causes_no_traceback(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    result = launcher.chicago(*arguments, stdout=writing)
    os.close(writing)
    assert result.stderr == ""


def test_the_menu_plays_resumes_and_replays(tmp_path):
    script = "1\n1\nboard\nquit\n3\n1\n1\nresign\nyes\nboard\nquit\n3\n1\n1\n"
    output, status = run(tmp_path, "--plain", script=script)
    assert status == 0 and "1 unfinished game" in output and "lost by resignation" in output
    assert output.count("Player resigns.") == 2 and "chicago resume" not in output


def test_the_doctor_is_seen_from_the_menu_and_the_report_stays(tmp_path):
    output, status = run(tmp_path, "--plain", script="settings\ndoctor\nthis computer only\n")
    assert status == 0 and "the whole report stays in the terminal" in output
    assert "Python" in output.rpartition("the whole report")[2]


def test_a_game_is_analysed_and_practised_after_its_result(tmp_path):
    with Terminal(*PLAY, "--name", "Léa", home=tmp_path, size=(100, 200)) as terminal:
        move = terminal.expect(r"as in: (discard \w+)\n|Your answer: (allow)")
        terminal.type(f"{move[1] or move[2]}\r")
        terminal.expect(r"(?s)(Your (turn|answer).*){2}")
        for line, answer in [
            ("resign", "Resign this game"),
            ("yes", "Type rematch"),
            ("analyse", "as in: practise 12"),
            ("practise 99", "Give the number of a move"),
            ("practise 1", "Practise against which level"),
            ("1", "(?s)which level.*Your turn"),
        ]:
            terminal.type(f"{line}\r")
            terminal.expect(answer)


@pytest.mark.parametrize("flag", ["--plain", "--spoken"])
def test_a_past_game_is_analysed_from_the_menu(flag):
    pair = Pair().play(entries(12))
    pair.send(pair.author.resign())
    store(home := home_of("host"), pair.play())
    output, status = run(home.folder, flag, script="your games\n1\nanalysis\n")
    assert status == 0 and "Léa" in output.partition("going over the game")[2]
