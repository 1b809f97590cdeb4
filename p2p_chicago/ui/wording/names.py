"""Players choose their own names. Here one cannot pass for another's, nor for the sentence around it."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping

from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.text import printable

_WORDS = re.compile(r"[a-z0-9 '’._/…-]+")
_LOOK_ALIKE = str.maketrans("i10", "llo")


def _bare(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)).casefold()


def outline(name: str) -> str | None:
    """The same for names that look the same. None beyond Latin letters: a Cyrillic one can pass for them."""
    letters = "".join(filter(str.isalnum, _bare(name)))
    return letters.translate(_LOOK_ALIKE).replace("rn", "m") if letters.isascii() else None


def quoted(name: str) -> str:
    """In quotes, unless it is plainly a name."""
    name = printable(name)
    return name if _WORDS.fullmatch(_bare(name)) else json.dumps(name, ensure_ascii=False)


def marks(names: Mapping[str, str]) -> dict[str, str]:
    """What to put after each key's name in a list: the start of its fingerprint, if there is a doubt."""
    count = Counter(map(outline, names.values()))
    return {
        key: ""
        if quoted(name) == name and outline(name) and count[outline(name)] == 1
        else f" ({fingerprint(key)[:8]})"
        for key, name in names.items()
    }
