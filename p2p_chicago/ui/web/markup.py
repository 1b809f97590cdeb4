"""Text on its way into the web page."""

import re
from html import escape

# French puts a space within an amount, and before some marks.
_UNBREAKABLE = re.compile(r"(?<=\d) (?=\d{3}\b|[$%])| (?=[:;!?»])|(?<=«) ")


def unbroken(text: str) -> str:
    return _UNBREAKABLE.sub("\u00a0", text)


def html(text: str) -> str:
    return escape(unbroken(text))
