"""French elision in translated sentences: « de {name} » gives « d'Alice », but « de Bob »."""

import re
from collections.abc import Mapping

from p2p_chicago.text import without_accents

# This matches text before which « de » becomes « d' ». A lone letter does not match: it names a street or a
# corner, as in « de a1 ». Y is a vowel in Yves and not in Yann. H never matches, since spelling does not tell
# whether an H is silent, and « de Henri » is correct too.
_VOWEL_FIRST = re.compile(r"[aeiouæœ][^\W\d]|y[^\W\daeiou]", re.IGNORECASE)
_WORD_AND_BLANK = re.compile(r"\b(\w+) \{(\w+)\}")


def elide(template: str, blanks: Mapping[str, str], words: Mapping[str, str]) -> str:
    """Shorten each word of `template` that comes before a {blank} whose value starts with a vowel.

    `words` maps a word to its short form, as "de" to "d'". The values in `blanks` are never changed.
    """

    def shorten(found: re.Match[str]) -> str:
        word, blank = found.groups()
        short = words.get(word.lower())
        if short is None or not _VOWEL_FIRST.match(without_accents(blanks[blank])):
            return found[0]
        return f"{word[0]}{short[1:]}{{{blank}}}"

    return _WORD_AND_BLANK.sub(shorten, template) if words else template
