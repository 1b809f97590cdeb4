"""Bytes from a terminal, through prompt_toolkit's parser, as whole keystrokes."""

import pytest
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.keys import Keys

from p2p_chicago.ui.key_input import WholeKeys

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
