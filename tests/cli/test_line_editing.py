"""`--plain` and `--spoken` on a terminal, where the line can be edited."""

import json
import signal

import pytest

from p2p_chicago.storage.data_folder import Home
from tests.launcher import chicago, python
from tests.ui.terminal import Terminal

WHOLE_GAME = "protocol/vectors/whole-game.jsonl"
PLAY = ("play", "random", "--delay", 0)
ASKED = r"Your (turn|answer)"


def typing(terminal, line):
    """Wait until the cursor's row reads so."""
    terminal.until(lambda: terminal.lines[terminal.screen.cursor.y] == line.rstrip(), repr(line))


def entries(home):
    return next((home / "games").glob("*.jsonl")).read_bytes()


def test_editing_keys_work_as_in_a_shell_and_sign_nothing(tmp_path):
    with Terminal(*PLAY, "--plain", home=tmp_path, size=(100, 50)) as terminal:
        typing(terminal, ">")
        terminal.type("Zoé Dn\x1b[Da")
        typing(terminal, "> Zoé Dan")
        terminal.type("\x1bb\x0b\x7f\r")  # a word back, cut to the end, Backspace
        terminal.expect(ASKED)
        assert Home(tmp_path).settings().name == "Zoé"
        before = entries(tmp_path)

        # Alt+Enter, sequences that nobody knows, Ctrl-O, Ctrl-Z, Alt+Backspace
        terminal.type("say one moment\x1b\r\x1b[13;3u\x1b[1;9Z\x0f\x1a please\x1b\x7f")
        typing(terminal, "> say one moment")
        terminal.type("\x19\r")
        terminal.expect(
            "> say one moment please\nThat cannot be done now"
        )  # there is no chat with the computer
        terminal.press("up")
        typing(terminal, "> say one moment please")

        terminal.type("\x15dire\u00a0")
        terminal.paste("salut\u202f!\nça va ?\n")
        terminal.press("enter")
        terminal.expect(r"> dire salut ! ça va \?\nThat cannot")

        terminal.type("plase 2 c4\r")
        terminal.expect("is not a move")
        typing(terminal, "> plase 2 c4")
        terminal.type("\x15sco\t")
        typing(terminal, "> score")

        terminal.press("ctrl-c")
        assert terminal.wait() == 3 and terminal.restored() and entries(tmp_path) == before


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, "\x03", "\x04"])
def test_the_terminal_is_restored_from_the_menu(tmp_path, ending):
    Home(tmp_path).change_settings(name="Léa", spoken=True)
    with Terminal(home=tmp_path) as terminal:
        terminal.expect("Type a number")
        terminal.type(ending) if isinstance(ending, str) else terminal.process.kill(ending)
        assert terminal.wait() == (0 if ending == "\x04" else 130)
        assert terminal.restored() and "Traceback" not in terminal.text


def test_it_can_be_ended_though_it_was_started_with_sigint_ignored(tmp_path):
    Home(tmp_path).change_settings(name="Léa", spoken=True)
    ignoring = (
        "import signal; signal.signal(2, signal.SIG_IGN); from p2p_chicago.__main__ import launch; launch()"
    )
    with Terminal(home=tmp_path, program=python("-c", ignoring)) as terminal:
        terminal.expect("Type a number")
        terminal.process.kill(signal.SIGTERM)
        assert terminal.wait() == 130 and terminal.restored()


def test_a_dumb_terminal_refuses_a_line_with_an_arrow_in_it(tmp_path):
    with Terminal(*PLAY, home=tmp_path, env={"TERM": "dumb"}) as terminal:
        terminal.expect("What is your name")
        terminal.type("An\x1b[Da\r")
        terminal.expect("Arrow keys do not work")
        terminal.type("Ana\r")
        terminal.expect(ASKED)
        assert b"\x1b" not in terminal.output and Home(tmp_path).settings().name == "Ana"


def test_a_spoken_replay_in_a_terminal_is_words_and_says_whose_side_you_take(tmp_path):
    with Terminal("replay", WHOLE_GAME, "--spoken", home=tmp_path) as terminal:
        terminal.expect("Type a move's number")
        terminal.type("4\r")
        terminal.expect("You take the side of")


def test_the_flag_and_the_setting_reach_rules_replay_and_analyse(tmp_path):
    def shown(*arguments):
        result = chicago(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    short = "protocol/vectors/resigned-in-turn.jsonl"
    assert "[1]" not in shown("rules", "--spoken") and "50:50" in shown("analyse", short, "--plain")
    Home.find().change_settings(spoken=True)
    assert "[1]" in shown("rules", "--no-spoken")
    assert shown("replay", WHOLE_GAME).startswith("Street 1, $")
    assert "% at the deal" in shown("analyse", short)
    assert json.loads(shown("replay", WHOLE_GAME, "--json"))["moves"]
