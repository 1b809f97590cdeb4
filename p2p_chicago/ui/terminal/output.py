"""Sets up standard output and error so that printing any character works, whatever the locale."""

import codecs
import io
import os
import sys
import unicodedata
from contextlib import suppress
from functools import partial

from msgspec import Struct

from p2p_chicago.storage.data_folder import Home
from p2p_chicago.text import Text, printable

#: The columns and rows that the full screen needs.
SMALLEST = (80, 24)

NO_CONSOLE = Text(
    "This window has no Windows console, as happens in Git Bash. Use Windows Terminal or PowerShell, "
    "put winpty before the command, or add --plain."
)


class Display(Struct, frozen=True, kw_only=True):
    """How the player asked for things to be shown."""

    plain: bool = False
    #: Whether to print only words, for a screen reader. It implies `plain`.
    spoken: bool = False
    ascii: bool = False


# The ASCII character printed in place of each Unicode sign, under `--ascii` or a limited encoding.
_STAND_INS = {
    sign: stand_in
    for stand_in, signs in {
        "-": "─–—",
        "=": "═↔≡",
        "|": "│║",
        "+": "┌┐└┘├┤┬┴┼╔╗╚╝•",
        ">": "►›→",
        "<": "◄‹←",
        "^": "↑▲",
        "v": "↓▼",
        '"': "«»“”",
        "'": "‘’",
        "#": "█▀▄▌▐▓■▪",
        ":": "░▒",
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


#: File paths whose accents are kept even under `--ascii`, since without them the path would be wrong.
_exact_paths: set[str] = set()


def print_exactly(*paths: str) -> None:
    """Register file paths that must keep their accents wherever they are printed, even under `--ascii`."""
    _exact_paths.update(map(printable, paths))


def _stand_in(encoding: str, error: UnicodeError) -> tuple[str | bytes, int]:
    """A codec error handler that replaces an unencodable character with the nearest ASCII.

    Inside a path given to `print_exactly`, the character is kept, in the terminal's real `encoding`.
    """
    assert isinstance(error, UnicodeEncodeError)
    text = error.object
    at = error.start
    if any(path in text[max(0, at - len(path) + 1) : at + len(path)] for path in _exact_paths):
        with suppress(UnicodeEncodeError):
            return text[at].encode(encoding), at + 1
    return in_ascii(text[at]), at + 1


def on_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def in_git_bash() -> bool:
    """Whether we run in Git Bash's window, which gives a Windows program pipes and not a terminal."""
    return os.name == "nt" and "MSYSTEM" in os.environ


def prepare_output(ascii: bool) -> bool:
    """Make printing any character safe from encoding errors. Return whether drawings must be in ASCII."""
    encoding = codecs.lookup(getattr(sys.stdout, "encoding", None) or "ascii").name
    codecs.register_error("stand-in", partial(_stand_in, "utf-8" if encoding == "ascii" else encoding))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="ascii" if ascii else None, errors="stand-in")
    if isinstance(sys.stdin, io.TextIOWrapper) and codecs.lookup(sys.stdin.encoding).name == "ascii":
        # Under LC_ALL=C the keyboard still sends UTF-8.
        sys.stdin.reconfigure(encoding="utf-8", errors="replace")
    ascii = ascii or not encoding.startswith("utf")
    if ascii:
        print_exactly(str(Home.find().folder))
    return ascii
