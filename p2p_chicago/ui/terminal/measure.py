"""Text measured in the cells of a terminal."""

import re
import shutil
import unicodedata
from functools import lru_cache

# Variation selectors, skin tones and joiners are dropped, since terminals disagree on their width.
_UNSTEADY = re.compile("[\u200d\ufe00-\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]")
# A space before French punctuation, or inside a sum of money, is no place to break a line.
_BREAK = re.compile(r"(?<!«) (?![:;!?»$]( |$|[.,])|000\b)")
_MOST_ACCENTS = 3


def _size(char: str) -> int:
    # Latin text needs no wcwidth, whose slow import would delay `chicago verify`.
    if char.isprintable() and char < "\u0300":
        return 1
    from wcwidth import wcwidth

    return wcwidth(char)


@lru_cache(maxsize=2048)
def cells(text: str) -> tuple[str, ...]:
    """Split `text` into one string per terminal column. A double-width character is followed by ""."""
    if text.isascii():
        return tuple(text)
    found: list[str] = []
    for char in _UNSTEADY.sub("", unicodedata.normalize("NFC", text)):
        size = _size(char)
        if size > 0:
            found += [" " if char.isspace() else char, ""][:size]
        elif size == 0 and found and 0 < len(found[-1]) <= _MOST_ACCENTS:
            found[-1] += char
    return tuple(found)


def width(text: str) -> int:
    return len(cells(text))


def text_width() -> int:
    """How wide printed paragraphs are."""
    return max(40, min(shutil.get_terminal_size().columns, 100) - 1)


def _split(text: str, room: int) -> tuple[str, str]:
    parts = cells(text)
    if 1 < room < len(parts) and not parts[room]:
        room -= 1
    return "".join(parts[:room]), "".join(parts[room:])


def shorten(text: str, room: int) -> str:
    return text if width(text) <= room else _split(text, room - 1)[0] + "…"


@lru_cache(maxsize=512)
def wrap(text: str, room: int, *, whole_words: bool = False) -> tuple[str, ...]:
    """Break at line breaks and spaces, and within a word only when it is longer than a line.

    With `whole_words`, such a word is left for the terminal to break, so that a path can still be copied.
    """
    return tuple(
        line for paragraph in text.split("\n") for line in _wrap_paragraph(paragraph, room, whole_words)
    )


def _wrap_paragraph(text: str, room: int, whole_words: bool) -> tuple[str, ...]:
    lines: list[str] = []
    line: str | None = None
    for word in _BREAK.sub("\n", text).split("\n"):
        joined = word if line is None else f"{line} {word}"
        if line and width(joined) > room and (whole_words or width(word) <= room):
            lines.append(line)
            joined = word
        while width(joined) > room and not whole_words:
            head, joined = _split(joined, room)
            lines.append(head)
        line = joined
    return (*lines, line or "")


def fitted(text: str, room: int, rows: int) -> tuple[str, ...]:
    """Wrap `text` to `room` columns, and cut it short with "…" if it needs more than `rows` lines."""
    lines = wrap(text, room)
    return lines if len(lines) <= rows else (*lines[: rows - 1], _split(lines[rows - 1], room - 1)[0] + "…")
