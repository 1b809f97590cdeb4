"""What a real terminal does to the client, and is left with."""

import re
import signal
from contextlib import suppress

import pytest

from p2p_chicago.cli import menu, run_game
from p2p_chicago.cli.main import main
from tests.launcher import python
from tests.ui.terminal import Terminal

FAKE_SESSION = python("-m", "tests.ui.fake_session")
C_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
BROKEN = """
import sys
from p2p_chicago.cli.main import main
from p2p_chicago.ui.screen.pages.game import GamePage
GamePage.paste = lambda *_: 1 / 0
main(sys.argv[1:])
"""


def playing(home, **options):
    terminal = Terminal("play", "random", "--name", "Zoé", home=home, **options)
    terminal.expect("(tile is|tiles are) due")
    return terminal


@pytest.mark.parametrize("way", ["\x03", "quit\r", signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_leaving_restores_the_terminal_and_says_how_to_resume(tmp_path, way):
    with playing(tmp_path) as terminal:
        terminal.type(way) if isinstance(way, str) else terminal.process.kill(way)
        assert terminal.wait() == 3 and terminal.restored()
        assert re.fullmatch(
            r"The game is saved\. To carry on: chicago resume \w{8}\n", terminal.after_screen()
        )


def test_an_exception_restores_the_terminal_too(tmp_path):
    with playing(tmp_path, program=python("-c", BROKEN)) as terminal:
        terminal.paste("anything")
        assert terminal.wait() == 1 and terminal.restored()
        assert "chicago resume" in terminal.after_screen() and "ZeroDivisionError" in terminal.after_screen()


def test_a_closed_terminal_frees_the_seat(tmp_path):
    with playing(tmp_path) as terminal:
        terminal.process.ptyproc.fileobj.close()
        terminal.process.ptyproc.wait()
    with Terminal("resume", home=tmp_path) as terminal:
        terminal.expect("(tile is|tiles are) due")


@pytest.mark.parametrize("env", [C_LOCALE, {"PYTHONIOENCODING": "cp1252"}])
def test_a_poor_locale_gets_an_ascii_board_and_a_utf8_transcript(tmp_path, env):
    home = tmp_path / "Téléchargements"
    with playing(home, env=env) as terminal:
        terminal.expect("Zoe")
        assert terminal.output.isascii()
        terminal.type("resign\r")
        terminal.expect("Resign this game")
        terminal.press("up", "enter")
        terminal.expect("YOU LOSE")
        terminal.press("ctrl-c")
        assert terminal.wait() == 0 and "Traceback" not in terminal.after_screen()
    assert "Zoé" in next((home / "games").rglob("*.jsonl")).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("env", "some", "none"),
    [
        ({}, rb"38;5;", rb"38;2;"),
        ({"TERM": "linux"}, rb";44[;m]", rb"[34]8;[25];"),
        ({"NO_COLOR": "1"}, rb";7m", rb"\x1b\[[0-9;]*\b(3|4|9|10)\d\b[0-9;]*m"),
    ],
)
def test_colours_suit_the_terminal(tmp_path, env, some, none):
    with Terminal(30, 38, home=tmp_path, program=FAKE_SESSION, env=env) as terminal:
        terminal.expect("YOUR TURN")
        assert re.search(some, terminal.output) and not re.search(none, terminal.output)


def test_resizing_pasting_and_ctrl_z_in_mid_choice(tmp_path):
    with Terminal(30, 38, home=tmp_path, program=FAKE_SESSION) as terminal:
        terminal.expect("YOUR TURN")
        terminal.until(lambda: "Your turn" in terminal.screen.title)
        terminal.press("right", "left", "enter", "enter", "right")
        terminal.expect("the tiles on d1 and d2 swap")
        terminal.resize(40, 10)
        terminal.expect("80×24")
        terminal.resize(80, 24)
        terminal.expect("the tiles on d1 and d2 swap")
        terminal.press("ctrl-z")
        terminal.expect("A signed move cannot be taken back")
        terminal.paste("discard raid\nplace 2 a5\n")
        terminal.expect("› discard raid place 2 a5")
        terminal.type("\x1b\x7f" * 3)
        terminal.expect("Discard Raid, face down")
        terminal.type("\r\rplace 2 a5\r")
        terminal.expect(r"Enter plays this move.*\n . Helps you  \[2\] on a5")


def test_the_menu_from_a_first_run(tmp_path):
    with Terminal("--bind", "127.0.0.1", "--port", 0, home=tmp_path) as terminal:
        terminal.expect("What is your name")
        terminal.type("x" * 33 + "\r")
        terminal.expect("A name has 1 to 32")
        terminal.type("\x15Zoé\r")
        terminal.click(*terminal.find("Go to the menu"))
        terminal.click(*terminal.find("Play a friend"))
        terminal.click(*terminal.find("Invite somebody"))
        first = terminal.expect(r"chicago join (\S+)\n[\s\S]*Leave")[1]
        terminal.click(*terminal.find("House rules"))
        terminal.click(*terminal.find("short: 13"))
        terminal.until(lambda: "chicago join" in terminal.text and first not in terminal.text)
        line = terminal.expect(r"(chicago join \S+)\n[\s\S]*Leave")[1]
        with Terminal(home=tmp_path) as guest:
            guest.click(*guest.find("Play a friend"))
            guest.click(*guest.find("I have a code"))
            guest.expect("or paste their invite")
            guest.paste(f"« {line[:40]}\n{line[40:]} »")
            guest.press("enter")
            guest.expect("house rules.\n +Deck of 13")
            guest.press("down", "up", "enter")
            guest.expect("Zoé/Tony")
            guest.type("quit\r")
            guest.expect("1 unfinished game")
            guest.press("escape")
            assert guest.wait() == 0 and "chicago resume" in guest.after_screen()
        terminal.expect("has left")
        terminal.press("ctrl-c")
        assert terminal.wait() == 0 and terminal.restored()


NO_TRIO = """
import sys, trio
from p2p_chicago.cli.main import main
def refuse():
    raise RuntimeError("Unexpected network configuration detected")
trio._core._run.TheIOManager = refuse
sys.exit(main(sys.argv[1:]))
"""


@pytest.mark.parametrize("command", ["play", "play --plain", "play --bot easy", "demo"])
def test_when_trio_cannot_start_the_cause_and_the_next_step_are_told(tmp_path, command):
    with Terminal(*command.split(), home=tmp_path, program=python("-c", NO_TRIO)) as terminal:
        assert terminal.wait() == 1 and terminal.restored()
        told = " ".join(terminal.after_screen().split())
    assert "Unexpected network configuration" in told and "A VPN" in told and "Traceback" not in told


@pytest.mark.parametrize("arguments", [[], ["play"]])
def test_git_bash_is_told_where_to_play(monkeypatch, capsys, tmp_path, arguments):
    monkeypatch.setenv("CHICAGO_HOME", str(tmp_path))
    for module in (menu, run_game):
        monkeypatch.setattr(module, "in_git_bash", lambda: True)
    with suppress(SystemExit):
        main(arguments)
    assert "winpty" in capsys.readouterr().err


def test_79_columns_are_enough(tmp_path):
    with Terminal(30, 38, home=tmp_path, program=FAKE_SESSION, size=(79, 24)) as terminal:
        terminal.expect("Esc menu")
        assert terminal.lines[0].endswith("Tom: online")
