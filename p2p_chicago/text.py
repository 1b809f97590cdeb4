"""Sentences that are translated only when shown, and the filter that makes untrusted text safe to print."""

import json
import re
import unicodedata
from collections.abc import Callable

LONGEST_NAME = 32

# The Unicode categories that are unsafe to print: controls, invisible formatting (such as bidi overrides),
# surrogates, and line and paragraph breaks.
_UNSAFE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
#: The zero-width non-joiner and joiner: invisible, but needed to spell Persian, Indic scripts and emoji.
JOINERS = "\u200c\u200d"
# The invisible characters that are allowed. One is a joiner after a character from U+0590 up: after Latin,
# Greek or Cyrillic it could only disguise a name. The others are the invisible letters that turn a black flag
# emoji into a flag such as Scotland's.
_JOINED = f"[^\0-\u058f{JOINERS}][{JOINERS}]|\U0001f3f4[\U000e0061-\U000e007a]{{2,6}}\U000e007f"


def printable(text: str) -> str:
    """Return `text` on one line, safe for a terminal: whitespace becomes " ", and control codes "?"."""
    if text.isprintable():
        return text
    # In the C locale, Python reads the UTF-8 of a path or an argument as surrogates.
    text = re.sub("[\udc80-\udcff]+", lambda found: _from_surrogates(found[0]), text)
    harmless = {
        index
        for found in re.finditer(_JOINED, text)
        if text[found.start()].isprintable()
        for index in range(found.start(), found.end())
    }
    return "".join(
        " "
        if char.isspace()
        else "?"
        if unicodedata.category(char) in _UNSAFE and index not in harmless
        else char
        for index, char in enumerate(text)
    )


def _from_surrogates(text: str) -> str:
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")


class Text:
    """An English sentence with `{named}` blanks, which `language.i18n.tr` puts in the reader's language.

    A blank takes a number, another `Text`, or anything else, which goes through `printable`.
    """

    __slots__ = ("blanks", "template")

    def __init__(self, template: str, /, **blanks: object) -> None:
        self.template = template
        self.blanks = blanks

    def render(self, translate: Callable[[str, dict[str, str]], str]) -> str:
        """Fill in the blanks.

        `translate` gets the template and the blanks' values, since a value can change the wording around it,
        as with "de" and "d'" in French.
        """
        filled = {
            name: value.render(translate) if isinstance(value, Text) else printable(str(value))
            for name, value in self.blanks.items()
        }
        return translate(self.template, filled).format_map(filled)

    def __str__(self) -> str:
        return self.render(lambda template, _blanks: template)

    def __repr__(self) -> str:
        return f"Text({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Text) and (self.template, self.blanks) == (other.template, other.blanks)

    def __hash__(self) -> int:
        return hash(self.template)


def without_accents(text: str) -> str:
    """Remove the accents from `text`. Ligatures and full-width letters become plain letters too."""
    return "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))


def excerpt(text: str, longest: int = 40) -> str:
    """Shorten somebody's input so that an error can quote it."""
    return text if len(text) <= longest else text[: longest - 3] + "..."


def dollars(amount: int) -> Text:
    """Format an amount as "$20,000". Money in the game is always whole thousands, under a million."""
    return Text("${thousands},000", thousands=amount // 1000) if amount else Text("$0")


def decode_text(data: bytes, errors: str = "replace") -> str:
    """The text of a file in any UTF, with or without a BOM. `errors` is as for `bytes.decode`."""
    return data.decode(json.detect_encoding(data), errors)
