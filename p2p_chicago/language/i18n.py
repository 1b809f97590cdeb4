"""The reader's language. Each but English has one gettext catalogue."""

import gettext
import locale
import os
import sys
from pathlib import Path

from p2p_chicago.text import Text

LANGUAGES = ("en", "fr")
CATALOGUES = Path(__file__).parent.parent / "locale"

_language = "en"
_catalogue = gettext.NullTranslations()


def locale_language() -> str:
    """The language that the system asks for, or English when we lack it."""
    names = [os.environ.get(name, "") for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")]
    if sys.platform == "win32":
        names.append(locale.getlocale()[0] or "")
    wanted = next((name for name in names if name), "")[:2].lower()
    return wanted if wanted in LANGUAGES else "en"


def set_language(name: str) -> None:
    global _language, _catalogue
    _language, _catalogue = name, gettext.translation("chicago", CATALOGUES, [name], fallback=True)


def language() -> str:
    return _language


def translate(template: str) -> str:
    return _catalogue.gettext(template)


def tr(text: Text) -> str:
    return text.render(translate)


def _(template: str, /, **blanks: object) -> str:
    """Translate now, and fill the blanks as `Text` does."""
    return tr(Text(template, **blanks))


def plural(one: str, many: str, n: int, /, **blanks: object) -> str:
    """Like `_`, in the form that suits `n`, which fills the blank `{n}`."""
    return Text(one, n=n, **blanks).render(
        lambda template: (
            _catalogue.ngettext(one, many, n) if template is one else _catalogue.gettext(template)
        )
    )
