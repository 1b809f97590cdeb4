"""The words that a player types. Words of every language are understood, whatever the display language."""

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
    from difflib import get_close_matches  # Imported here: it is slow, and only typos need it.

    return next(iter(get_close_matches(word[:40], list(choices), n=1, cutoff=likeness)), None)


class Word(NamedTuple):
    """A word that players type. `english` and each translation list its spellings, separated by commas.

    All the spellings are accepted, and the first is the one that the program shows.
    """

    context: str
    english: str

    def spellings(self, language: str | None = None) -> list[str]:
        return [word.strip() for word in in_context(self.context, self.english, language).split(",")]


class Vocabulary:
    """A set of words that players type, such as the commands. Each is keyed by its first English spelling."""

    def __init__(self, *words: Word) -> None:
        self.words = {word.english.partition(",")[0]: word for word in words}

    @cached_property
    def meanings(self) -> dict[str, str]:
        """Map every spelling, in every language and passed through `fold`, to the word's English key.

        The map is built on first use, since that opens every translation file.
        """
        meanings: dict[str, str] = {}
        for language in LANGUAGES:
            for meaning, word in self.words.items():
                for spelling in word.spellings(language):
                    meanings.setdefault(fold(spelling), meaning)
        return meanings

    def read(self, typed: str) -> str | None:
        return self.meanings.get(fold(typed))

    def spell(self, meaning: str) -> str:
        """Translate the English key `meaning` into the player's language.

        An unknown key is returned as is.
        """
        return self.words[meaning].spellings()[0] if meaning in self.words else meaning
