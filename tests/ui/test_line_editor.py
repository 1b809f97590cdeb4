"""The editor of the line clients, fed bytes."""

import queue
import random
import threading

import pytest
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.input.ansi_escape_sequences import ANSI_SEQUENCES
from prompt_toolkit.output import DummyOutput

from p2p_chicago.ui.frontend import TypingAids
from p2p_chicago.ui.plain import editor

#: Enter, Ctrl-C and Ctrl-D, which are meant to act; and the start of a paste, which needs its end.
LEFT_OUT = ("\r", "\n", "\x03", "\x04", "\x1b[200~")
KEYS = [
    *(key for key in ANSI_SEQUENCES if not any(part in key for part in LEFT_OUT)),
    *(f"\x1b{chr(code)}" for code in range(32, 127)),
    *("allow", "yes", " ", "é", "王", "\x1b\r", "\x1b[13;3u", "\x1b[200~allow\nquit\n\x1b[201~") * 20,
]


@pytest.mark.parametrize("seed", range(6))
def test_no_line_is_entered_without_enter(monkeypatch, caplog, seed):
    chance, lines = random.Random(seed), queue.Queue()
    with create_pipe_input() as terminal:
        monkeypatch.setattr(editor, "create_input", lambda: terminal)
        monkeypatch.setattr(editor, "create_output", DummyOutput)
        with editor.Editor("> ", lambda: TypingAids(lambda _line: ["allow", "analyse"]), lines.put).running():
            # BEL ends any sequence that is still open, and Ctrl-E any selection or repeat count.
            terminal.send_text("".join(chance.choices(KEYS, k=400)) + "\x07\x07zzz\x07\x05THE END\r")
            assert lines.get(timeout=60).endswith("THE END")
    assert not caplog.records


def test_output_is_broken_between_words_unless_it_is_to_be_copied(monkeypatch, capsys):
    words, invite = " ".join(["carrefour"] * 10), "chicago join " + "a" * 90
    with create_pipe_input() as terminal:
        monkeypatch.setattr(editor, "create_input", lambda: terminal)
        monkeypatch.setattr(editor, "create_output", DummyOutput)  # 80 columns
        line = editor.Editor("> ", TypingAids, lambda _line: None)
        with line.running():
            line.show(f"{words}\n{invite}")
    assert capsys.readouterr().out.splitlines() == [words[:79], "carrefour carrefour", invite]


@pytest.mark.parametrize(
    ("keys", "entered"),
    [
        ("aide", "aide"),
        ("\x1b[200~aide\x1b[201~", "aide"),
        (" 2", "d3 2"),
        ("\x7f4", "d4"),
        ("\x01a ", "a d3"),
    ],
    ids=ascii,
)
def test_a_refused_line_can_be_mended_and_typing_afresh_replaces_it(monkeypatch, keys, entered):
    lines, offered = queue.Queue(), threading.Event()
    with create_pipe_input() as terminal:
        monkeypatch.setattr(editor, "create_input", lambda: terminal)
        monkeypatch.setattr(editor, "create_output", DummyOutput)
        line = editor.Editor("> ", TypingAids, lines.put)
        with line.running():
            line.offer("d3")
            line._soon(offered.set)
            offered.wait(60)
            terminal.send_text(keys + "\r")
            assert lines.get(timeout=60) == entered
