"""A short word that loses its last vowel before a blank: « de {name} » gives « d'Alice », but « de Bob »."""

import re
from collections.abc import Mapping

from p2p_chicago.text import without_accents

# A lone letter is a street or a corner, as in « de a1 ». Y is a vowel in Yves and not in Yann.
# H never elides, since its spelling does not tell whether it is silent, and « de Henri » is correct too.
_VOWEL_FIRST = re.compile(r"[aeiouæœ][^\W\d]|y[^\W\daeiou]", re.IGNORECASE)
_WORD_AND_BLANK = re.compile(r"\b(\w+) \{(\w+)\}")


def elide(template: str, blanks: Mapping[str, str], words: Mapping[str, str]) -> str:
    """`words` gives the short form of each word that has one. Only the template changes, never a blank."""

    def shorten(found: re.Match[str]) -> str:
        word, blank = found.groups()
        short = words.get(word.lower())
        if short is None or not _VOWEL_FIRST.match(without_accents(blanks[blank])):
            return found[0]
        return f"{word[0]}{short[1:]}{{{blank}}}"

    return _WORD_AND_BLANK.sub(shorten, template) if words else template
