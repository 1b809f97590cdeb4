"""Showing players' names so that none can be mistaken for another player's, or for the program's text."""

import json
import re
from collections.abc import Collection

from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.text import printable, without_accents

# Matches a name that is safe without quotes. It has no double space, and no full stop before a space, which
# would look like the end of our sentence.
_WORDS = re.compile(r"(?!.*[.… ] )[a-z0-9 '’._/…-]+")
_LOOK_ALIKE = str.maketrans("i10", "llo")


def _bare(name: str) -> str:
    return without_accents(name).casefold()


def outline(name: str) -> str | None:
    """Reduce a name so that look-alikes, such as "Tom" and "T0m", become equal.

    Return None for a name with non-ASCII letters besides accents, since those can imitate Latin ones.
    """
    letters = "".join(filter(str.isalnum, _bare(name)))
    return letters.translate(_LOOK_ALIKE).replace("rn", "m") if letters.isascii() else None


def in_quotes(name: str) -> str:
    """Put a name in double quotes, escaping any quote in it, so that the name cannot seem to end early."""
    return json.dumps(printable(name), ensure_ascii=False)


def quoted(name: str) -> str:
    """The name as it is, or in quotes if it has characters that could make it read as the program's text."""
    name = printable(name)
    return name if _WORDS.fullmatch(_bare(name)) else in_quotes(name)


def mark(key: str, name: str, listed: Collection[tuple[str, str]]) -> str:
    """The suffix for a name that could be confused: the start of the player's key fingerprint. Else "".

    `listed` holds the (public key, name) of each player shown in the same list.
    """
    shape = outline(name)
    twin = any(other != key and outline(called) == shape for other, called in listed)
    return "" if shape and quoted(name) == name and not twin else f" ({fingerprint(key)[:8]})"
