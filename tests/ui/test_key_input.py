"""Bytes from a terminal, through prompt_toolkit's parser, as whole keystrokes."""

from types import SimpleNamespace

import pytest
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.input.vt100_parser import Vt100Parser
from prompt_toolkit.keys import Keys

from p2p_chicago.ui.terminal.key_input import WholeKeys

ESC = [Keys.Escape, Keys.Ignore]


def keys_of(*reads):
    with create_pipe_input() as pipe:
        whole, keys = WholeKeys(pipe), []
        for text in reads:
            pipe.send_text(text)
            keys += whole.read_keys()
        return [press.key for press in (*keys, *whole.flush_keys())]


@pytest.mark.parametrize(
    ("sent", "keys"),
    [
        ("\x1b", ESC),
        ("a\x1b[A\r", ["a", Keys.Up, Keys.Enter]),
        ("\x1bb", [Keys.Escape, "b"]),
        ("\x1b\x7f", [Keys.Escape, Keys.Backspace]),
        ("\x1b[1;3D", [Keys.Escape, Keys.Left]),
        ("\x1b\x1b[D", [Keys.Escape, Keys.Left]),
        ("\x1b\x03", [*ESC, Keys.ControlC]),
        ("\x1b]0;never ended\x03", [Keys.ControlC]),
        ("\x1b\x1b[<35;9;9M", [*ESC, Keys.Vt100MouseEvent]),
        ("\x1b[M !!", [Keys.Vt100MouseEvent]),
    ],
)
def test_known_keys_pass(sent, keys):
    assert keys_of(sent) == keys_of(*sent) == keys


@pytest.mark.parametrize(
    "sent",
    [
        *("\x1b\r", "\x1b\n", "\x1b[13;3u", "\x1b[27;2;13~", "\x1b[27;3;13~", "\x1bOM", "\x1b[!p", "\x9b1!p"),
        *("\x1b[I", "\x1b[?62;4c", "\x1b]11;rgb:0/0/0!\x07", "\x1bP!|00\x1b\\", "\x1b[1m", "\x1b[M~!!"),
    ],
    ids=ascii,
)
def test_other_sequences_are_dropped_whole(sent):
    assert keys_of(f"a{sent}b") == keys_of("a", *sent, "b") == ["a", "b"]


@pytest.mark.parametrize("sent", ["\x16", "\x1b[2;2~"], ids=["Ctrl+V", "Shift+Insert"])
def test_the_keys_that_paste(system_clipboard, sent):
    assert keys_of(f"a{sent}b") == ["a", "b"]
    system_clipboard.text = "74-kiwi"
    assert keys_of(f"a{sent}b") == keys_of("a", *sent, "b") == ["a", Keys.BracketedPaste, "b"]


def as_on_windows(*reads):
    """Its reader feeds the parser one UTF-16 unit at a time."""
    parsed = []
    parser = Vt100Parser(parsed.append)
    whole = WholeKeys(SimpleNamespace(read_keys=lambda: parsed, flush_keys=list))
    keys = []
    for text in reads:
        parsed.clear()
        for unit in text:
            parser.feed(unit)
        keys += [*whole.read_keys(), *whole.flush_keys()]
    return [press.data for press in keys]


def test_an_emoji_that_comes_in_two_halves_is_one_key():
    assert as_on_windows("a\ud83c\udfb2b") == as_on_windows("a\ud83c", "\udfb2b") == ["a", "🎲", "b"]
    assert as_on_windows("\x1b[200~a\ud83c\udfb2\x1b[201~") == ["a🎲"]
    assert as_on_windows("\ud83ca\ud83c\r") == ["a", "\r"]
