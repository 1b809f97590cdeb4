"""The words that a player types. Those of every language are understood, whichever is shown."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from p2p_chicago.language.i18n import LANGUAGES, in_context
from p2p_chicago.text import without_accents


def fold(text: str) -> str:
    """Put text in lower case, without accents, and with one space for each run of spaces and punctuation."""
    return " ".join(re.split(r"[\s,.;_'’-]+", without_accents(text).casefold())).strip()


def nearest(word: str, choices: Iterable[str], likeness: float = 0.65) -> str | None:
    from difflib import get_close_matches  # The import is slow, and only a typing mistake needs it.

    return next(iter(get_close_matches(word[:40], list(choices), n=1, cutoff=likeness)), None)


class Word(NamedTuple):
    """An entry of the catalogues: spellings between commas, of which the first is the one shown."""

    context: str
    english: str

    def spellings(self, language: str | None = None) -> list[str]:
        return [word.strip() for word in in_context(self.context, self.english, language).split(",")]


class Vocabulary:
    """The words that can be typed in one place. The program knows each by its first English spelling."""

    def __init__(self, *words: Word) -> None:
        self.words = {word.english.partition(",")[0]: word for word in words}

    @cached_property
    def meanings(self) -> dict[str, str]:
        """Each word by its folded spellings. It is built on first use, since it opens every catalogue."""
        meanings: dict[str, str] = {}
        for language in LANGUAGES:
            for meaning, word in self.words.items():
                for spelling in word.spellings(language):
                    meanings.setdefault(fold(spelling), meaning)
        return meanings

    def read(self, typed: str) -> str | None:
        return self.meanings.get(fold(typed))

    def spell(self, meaning: str) -> str:
        """The word in the reader's language. Any other string is returned as it is."""
        return self.words[meaning].spellings()[0] if meaning in self.words else meaning
