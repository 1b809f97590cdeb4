"""The system's clipboard, when it works, when there is none, and when its owner hangs."""

from base64 import b64encode
from threading import Event

import pyperclip

from p2p_chicago.ui.terminal import clipboard
from tests.launcher import python
from tests.ui.terminal import Terminal

COPY_A_PATH = """
import pyperclip, trio
from p2p_chicago.ui.screen.toolkit.dialogs import TextPage
from p2p_chicago.ui.screen.toolkit.application import Terminal

async def show():
    terminal.stack.clipboard = b"/Zo\\xe9/game.html".decode(errors="surrogateescape")
    TextPage(terminal.stack, "Share", lambda room: []).open()
    await trio.sleep_forever()

pyperclip.set_clipboard("no")
terminal = Terminal(ascii=False)
terminal.run(show)
"""


def test_what_is_copied_is_pasted(system_clipboard):
    clipboard.copy("Zoé 🎲")
    assert system_clipboard.text == clipboard.paste() == "Zoé 🎲"


def test_with_no_clipboard_nothing_is_copied_or_pasted():
    pyperclip.set_clipboard("no")
    clipboard.copy("Zoé")
    assert clipboard.paste() == ""


def test_a_clipboard_that_hangs_is_asked_only_once(monkeypatch):
    answer = Event()
    calls = []

    def hang():
        calls.append("paste")
        answer.wait()
        return "late"

    monkeypatch.setattr(pyperclip, "paste", hang)
    monkeypatch.setattr(clipboard, "_PATIENCE", 0.01)
    assert [clipboard.paste() for _ in range(3)] == ["", "", ""]
    answer.set()
    with clipboard._in_use:
        assert calls == ["paste"]


def test_a_path_that_is_not_utf_8_is_copied_as_it_is(tmp_path):
    request = b"\x1b]52;c;" + b64encode(b"/Zo\xe9/game.html")
    with Terminal(home=tmp_path, program=python("-c", COPY_A_PATH)) as terminal:
        terminal.until(lambda: request in terminal.output, "the request to copy")
