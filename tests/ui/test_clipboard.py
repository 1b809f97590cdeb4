"""The system's clipboard, when it works, when there is none, and when its owner hangs."""

from threading import Event

import pyperclip

from p2p_chicago.ui import clipboard


def test_what_is_copied_is_pasted(system_clipboard):
    assert clipboard.copy("Zoé 🎲")
    assert system_clipboard.text == clipboard.paste() == "Zoé 🎲"


def test_with_no_clipboard_nothing_is_copied_or_pasted():
    pyperclip.set_clipboard("no")
    assert not clipboard.copy("Zoé")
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
