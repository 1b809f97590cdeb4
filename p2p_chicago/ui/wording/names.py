"""Showing the names that players choose, so that none can pass for another or for our own words."""

import json
import re
from collections.abc import Collection

from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.text import printable, without_accents

# A plain name holds no full stop before a space, which ends a sentence, and no double space.
_WORDS = re.compile(r"(?!.*[.… ] )[a-z0-9 '’._/…-]+")
_LOOK_ALIKE = str.maketrans("i10", "llo")


def _bare(name: str) -> str:
    return without_accents(name).casefold()


def outline(name: str) -> str | None:
    """A key that look-alike names share. It is None for other scripts, whose letters can pass for Latin."""
    letters = "".join(filter(str.isalnum, _bare(name)))
    return letters.translate(_LOOK_ALIKE).replace("rn", "m") if letters.isascii() else None


def in_quotes(name: str) -> str:
    """Quotes inside the name are escaped, so that they cannot close ours."""
    return json.dumps(printable(name), ensure_ascii=False)


def quoted(name: str) -> str:
    """The name in quotes, unless it is plainly a name."""
    name = printable(name)
    return name if _WORDS.fullmatch(_bare(name)) else in_quotes(name)


def mark(key: str, name: str, listed: Collection[tuple[str, str]]) -> str:
    """What to put after a name among those keys and names: the start of its fingerprint, if in doubt."""
    shape = outline(name)
    twin = any(other != key and outline(called) == shape for other, called in listed)
    return "" if shape and quoted(name) == name and not twin else f" ({fingerprint(key)[:8]})"
