"""Translating text into the player's language. Each language but English has one gettext catalogue."""

import gettext
import os
import re
import sys
from functools import cache
from pathlib import Path

from p2p_chicago.language.elision import elide
from p2p_chicago.text import Text

CATALOGUES = Path(__file__).parent.parent / "locale"
#: English, in which the source is written, then each language that has a compiled catalogue.
LANGUAGES = (
    "en",
    *sorted(path.name for path in CATALOGUES.iterdir() if (path / "LC_MESSAGES" / "chicago.mo").exists()),
)

_language = "en"
_catalogue = gettext.NullTranslations()


def locale_language() -> str:
    """The first language that the system asks for and that we have, or else English."""
    asked = [os.environ.get(name, "") for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")]
    if sys.platform == "win32":
        import ctypes
        from locale import windows_locale

        # Ask for the language of Windows' menus. Windows' locale only sets date and number formats.
        asked.append(windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), ""))
    known = {name.lower(): name for name in LANGUAGES}
    for wanted in next(filter(None, asked), "").lower().split(":"):
        parts = re.split("[-_.@]", wanted)
        if found := known.get("_".join(parts[:2])) or known.get(parts[0]):
            return found
    return "en"


@cache
def _catalogue_of(name: str) -> gettext.NullTranslations:
    return gettext.translation("chicago", CATALOGUES, [name], fallback=True)


def set_language(name: str) -> None:
    global _language, _catalogue
    _language = name
    _catalogue = _catalogue_of(name)


def language() -> str:
    return _language


def next_language() -> str:
    """The language after the current one in `LANGUAGES`, wrapping round. The menu offers to switch to it."""
    return dict(zip(LANGUAGES, (*LANGUAGES[1:], "en"), strict=True)).get(_language, LANGUAGES[-1])


def language_name(name: str) -> str:
    return in_context("the language's own name", "English", name)


def decimal(number: float) -> str:
    """Write a number to one decimal place, in the reader's language."""
    return f"{number:.1f}".replace(".", in_context("decimal mark", "."))


def in_context(context: str, english: str, language: str | None = None) -> str:
    """Translate `english`, into `language` or else the player's. `context` tells identical words apart."""
    return _catalogue_of(language or _language).pgettext(context, english)


def translate(template: str) -> str:
    return _catalogue.gettext(template)


@cache
def _elided_words(name: str) -> dict[str, str]:
    pairs = in_context("words shortened before a vowel, as in: de=d' que=qu'", "none", name)
    return dict(re.findall(r"(\w+)=(\S+)", pairs))


def tr(text: Text) -> str:
    return text.render(lambda template, blanks: elide(translate(template), blanks, _elided_words(_language)))


def _(template: str, /, **blanks: object) -> str:
    """Translate `template` into the player's language, and fill its {placeholders} from `blanks`."""
    return tr(Text(template, **blanks))


def plural(one: str, many: str, n: int, /, **blanks: object) -> str:
    """Translate the singular `one` or the plural `many`, as the count `n` requires. `n` fills `{n}`."""

    def in_its_form(template: str, filled: dict[str, str]) -> str:
        form = _catalogue.ngettext(one, many, n) if template is one else translate(template)
        return elide(form, filled, _elided_words(_language))

    return Text(one, n=n, **blanks).render(in_its_form)
