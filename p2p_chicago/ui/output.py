"""Standard streams that never fail on a character, whatever the locale."""

import codecs
import io
import sys
import unicodedata

from msgspec import Struct


class Display(Struct, frozen=True, kw_only=True):
    """How the player asked for things to be shown."""

    plain: bool = False
    ascii: bool = False


# Everything is drawn in Unicode; each sign has a stand-in of the same width.
_STAND_INS = {
    sign: stand_in
    for stand_in, signs in {
        "-": "─╌–—",
        "=": "━═⇄",
        "|": "│╎",
        "+": "╭╮╰╯•",
        ">": "▸›→",
        "<": "◂‹←",
        "^": "↑",
        "v": "↓",
        '"': "«»“”",
        "'": "‘’",
        "#": "█▀▄┃",
        ":": "░",
        ".": "·…",
        "*": "●",
        "o": "○œ",
        "x": "×",
    }.items()
    for sign in signs
}


def in_ascii(char: str) -> str:
    """The nearest ASCII to one character: nothing for a lone accent, `?` when there is none."""
    if unicodedata.combining(char):
        return ""
    nearest = _STAND_INS.get(char) or unicodedata.normalize("NFKD", char)[0]
    return nearest if nearest.isascii() else "?"


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(in_ascii, error.object[error.start : error.end])), error.end


def on_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def prepare_output(ascii: bool) -> bool:
    """Make the streams safe, and return whether drawings must be in ASCII."""
    codecs.register_error("stand-in", _stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="ascii" if ascii else None, errors="stand-in")
    if isinstance(sys.stdin, io.TextIOWrapper) and codecs.lookup(sys.stdin.encoding).name == "ascii":
        # Under LC_ALL=C the keyboard still sends UTF-8.
        sys.stdin.reconfigure(encoding="utf-8", errors="replace")
    return ascii or not codecs.lookup(getattr(sys.stdout, "encoding", None) or "ascii").name.startswith("utf")
