"""Guesses at why a transcript cannot be read. A guess picks the error message, never the verdict."""

import json
import re
from contextlib import suppress

from p2p_chicago.text import Text

UNREADABLE = Text("The record that starts here cannot be read: it was altered or cut short.")

_PACKED = Text("It is an archive, or is compressed. Unpack it first.")
_FROM_A_MAIL = Text(
    "It is a mail, or is quoted from one. Have the game sent as an attachment, and save that."
)
_PART_OF_A_GAME = '(?:"signature"|"seed_commitment"|x-chicago-transcript)'
#: The first pattern that matches the file's text gives the explanation shown.
_HINTS = {
    r"\A\s*\Z": Text("It is empty."),
    r"\APK\x03\x04": Text("It is a zip archive, or an office document. Take the transcript out of it first."),
    r"\A(?:\x1f\ufffd|BZh[1-9]1AY|\ufffd7zXZ|7z\ufffd|Rar!\x1a)|\x00ustar": _PACKED,
    r"\A\s*\{\\rtf": Text("It was saved as rich text (RTF). Save it again as plain text."),
    r'\A\s*\[\s*\{\s*"': Text("Its records were put in a JSON list. `jq '.[]'` takes them out."),
    rf"(?m)^[ \t]*>.*{_PART_OF_A_GAME}|^Content-Transfer-Encoding: ": _FROM_A_MAIL,
    r"\A\s*<|<!DOCTYPE html>": Text(
        "It is a web page with no whole transcript in it. Get the raw file, or the page again."
    ),
    r'(?m)^[ \t]*[^{\s][^{\n]*\{"body":.*"signature"|^([^{\s][^{\n]{0,9})\{\r?\n\1 +"': Text(
        "Something stands before each of its lines, as when a text is quoted or numbered."
        " Take that away, or ask for the file itself."
    ),
    rf'\{{"body":|{_PART_OF_A_GAME}': Text(
        "It holds pieces of a game, but no whole record: it was cut short, or its long lines were wrapped."
        " Have the game sent as an attachment."
    ),
}


def why_no_transcript(text: str) -> Text:
    hints = (hint for pattern, hint in _HINTS.items() if re.search(pattern, text))
    return next(hints, Text("It holds no signed entry. `chicago games` lists your transcripts."))


def why_unreadable(stray: str) -> Text:
    if '"' not in stray and not stray.lstrip().startswith("{"):
        return Text("This line cannot be read: it is not a record.")
    with suppress(ValueError, RecursionError):
        if stray.startswith("{") and "\n" in stray.rstrip() and _joined_record(stray):
            return Text(
                "Line breaks split the record that starts here, as when a mail program wraps long lines."
                " Have the game sent as an attachment."
            )
    return UNREADABLE


def _joined_record(stray: str) -> bool:
    joined = stray.replace("\r", "").replace("\n", "")
    return json.JSONDecoder().raw_decode(joined)[0].get("type") in ("entry", "note", "evidence")
