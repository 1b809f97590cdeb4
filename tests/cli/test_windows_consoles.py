"""The real program, in a pseudo-terminal that behaves as Windows' consoles do."""

import os
import re
import sys
import termios
from contextlib import contextmanager

import pyte
import pytest

from tests.launcher import python
from tests.net.parts import LOOPBACK
from tests.processes import BotProcesses
from tests.ui.terminal import Terminal

HOST = ("host", "--bind", LOOPBACK, "--port", 0, "--name", "Zoé", "--yes")
#: A name that makes the invite three rows long. Nobody looks it up.
FAR_AWAY = ("--advertise", f"{'a' * 60}.{'b' * 60}.example:7420")
RIGHT_CLICK = "\x1b[<2;9;9M\x1b[<2;9;9m"


@pytest.fixture
def clipboard(tmp_path):
    return tmp_path / "clipboard"


@pytest.fixture
def console(tmp_path, clipboard):
    def start(*arguments, size=(120, 30), **env):
        env["CLIPBOARD"] = str(clipboard)
        stand_in = python("-m", "tests.ui.windows_console")
        return Terminal(*arguments, home=tmp_path / "home", size=size, env=env, program=stand_in)

    return start


def copied(terminal, clipboard):
    terminal.expect("Copied")
    return terminal.until(lambda: clipboard.exists() and clipboard.read_text())


def invite_in(lines):
    return "".join(re.search(r"(?s)chicago join (.*?)\n(\n| +Copied)", "\n".join(lines))[1].split())


def test_the_long_invite_is_shown_exactly_at_every_width(console, clipboard):
    with console(*HOST, *FAR_AWAY, size=(200, 30)) as terminal:
        terminal.click(*terminal.find("Copy"))
        invite = copied(terminal, clipboard).removeprefix("chicago join ")
        assert len(invite) > 200
        for columns in (80, 81, 100, 119, 120, 121, 160):
            terminal.output = b""
            terminal.resize(columns, 30)
            terminal.until(lambda: terminal.output.endswith(b"\x1b8"), "the whole frame")
            assert invite_in(terminal.lines) == invite
            # Windows 10's console may ignore the request to wrap.
            no_wrap = pyte.Screen(columns, 30)
            pyte.ByteStream(no_wrap).feed(b"\x1b[?7l" + terminal.output.replace(b"\x1b[?7h", b""))
            assert invite_in(line.rstrip() for line in no_wrap.display) == invite


def test_dragging_over_the_line_copies_it_and_the_ctrl_c_that_follows_keeps_the_table(console, clipboard):
    with console(*HOST) as terminal:
        terminal.click(*terminal.find("chicago join"))
        assert copied(terminal, clipboard) == terminal.expect(r"chicago join \S+")[0]
        clipboard.unlink()
        terminal.press("ctrl-c")
        assert copied(terminal, clipboard).startswith("chicago join")
        terminal.press("ctrl-c")
        assert terminal.wait() == 3 and terminal.restored()


@pytest.mark.parametrize("way", ["\x1b[2;5~", RIGHT_CLICK], ids=["Ctrl+Insert", "click"])
def test_the_selected_line_is_copied_and_not_pasted_back(console, clipboard, way):
    with console(*HOST) as terminal:
        terminal.click(*terminal.find("chicago join"))
        line = copied(terminal, clipboard)
        clipboard.write_text("something else")
        terminal.type(way)
        terminal.until(lambda: clipboard.read_text() == line, "the line in the clipboard")
        assert "Waiting for your friend" in terminal.text


def test_a_console_without_escape_sequences_still_has_the_mouse(console):
    with console(LEGACY_MOUSE="yes") as terminal:
        terminal.expect("What is your name")
        terminal.type("Zoé\r")
        terminal.click(*terminal.find("Go to the menu"))
        terminal.click(*terminal.find("Play a friend"))
        terminal.expect("I have a code")


@pytest.mark.parametrize("way", ["\x16", "\x1b[2;2~", RIGHT_CLICK], ids=["Ctrl+V", "Shift+Insert", "click"])
def test_a_code_can_be_pasted(console, clipboard, way):
    clipboard.write_text("74-kiwi-piano-zoo\r\n")
    with console() as terminal:
        terminal.expect("What is your name")
        terminal.type("Zoé\r")
        for row in ("Go to the menu", "Play a friend", "I have a code"):
            terminal.click(*terminal.find(row))
        terminal.expect("paste their invite")
        terminal.type(way)
        terminal.expect("› 74-kiwi-piano-zoo")


def test_ctrl_v_pastes_in_the_line_client(console, clipboard):
    clipboard.write_text("Zoé")
    with console("--plain") as terminal:
        terminal.expect("What is your name")
        terminal.type("\x15\x16")
        terminal.expect("> Zoé")


@contextmanager
def selecting(terminal):
    """Each write to the terminal waits, as it does while text is selected in the classic console."""
    descriptor = os.open(f"/proc/{terminal.process.pid}/fd/1", os.O_RDWR | os.O_NOCTTY)
    termios.tcflow(descriptor, termios.TCOOFF)
    try:
        yield
    finally:
        termios.tcflow(descriptor, termios.TCOON)
        os.close(descriptor)


@pytest.mark.skipif(sys.platform != "linux", reason="It finds the terminal through /proc.")
@pytest.mark.parametrize(
    ("flags", "term"),
    [
        ((), "xterm"),
        (("--plain",), "xterm"),
        (("--plain",), "dumb"),
        (("--bot", "random", "--delay", 9), "xterm"),
    ],
    ids=["screen", "lines", "dumb", "bot"],
)
def test_a_selection_does_not_stop_the_link(console, tmp_path, flags, term):
    with console(*HOST, *flags, TERM=term) as host, BotProcesses(tmp_path) as terminals:
        invite = host.expect(r"chicago join (\S+)\n")[1]
        with selecting(host):
            guest = terminals("Tom", "join", invite)
            guest.wait_for("started")
            guest.kill()
            # By now the host has had something to show, so its next answer comes with a write waiting.
            terminals("Tom", "resume").wait_for("started")
            host.read()
            assert b"Tom" not in host.output
        host.until(lambda: b"Tom" in host.output)
