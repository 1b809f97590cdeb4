"""Preparing text for the web page: HTML escaping, and non-breaking spaces."""

import re
from html import escape

# Matches the spaces where French must not break a line: within an amount, before : ; ! ? » and after «.
_UNBREAKABLE = re.compile(r"(?<=\d) (?=\d{3}\b|[$%])| (?=[:;!?»])|(?<=«) ")


def unbroken(text: str) -> str:
    return _UNBREAKABLE.sub("\u00a0", text)


def html(text: str) -> str:
    return escape(unbroken(text))
