"""Bring each language's catalogue in line with the source, and compile it, by pybabel.

    python scripts/translations.py

New sentences arrive in `p2p_chicago/locale/LANGUAGE/LC_MESSAGES/chicago.po` with an empty
translation: fill them in and run this again. It exits 1 while any is missing.

For a new language, copy that file to the language's own folder, change its `Language` and
`Plural-Forms` headers and its translations, and run this. Nothing else names a language.
An entry whose context starts with "typed" lists the spellings of a word that players type, between
commas. The first is the one shown, and holds no space.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from babel.messages import pofile

SOURCE = Path(__file__).resolve().parent.parent / "p2p_chicago"
CATALOGUES = SOURCE / "locale"
#: The calls that take sentences, as pybabel's keywords.
KEYWORDS = "Text _ plural:1,2 in_context:1c,2 Word:1c,2"


def pybabel(*arguments):
    subprocess.run([sys.executable, "-m", "babel.messages.frontend", "-q", *arguments], check=True)


def update(folder=CATALOGUES):
    where = ["--domain=chicago", "-d", folder]
    with tempfile.TemporaryDirectory() as scratch:
        template = Path(scratch, "chicago.pot")
        pybabel("extract", "--no-default-keywords", "-k", KEYWORDS, "--no-location", "-o", template, SOURCE)
        exactly = ["--no-fuzzy-matching", "--ignore-obsolete", "--ignore-pot-creation-date", "--no-wrap"]
        pybabel("update", "-i", template, *where, *exactly)
    pybabel("compile", *where)


def messages(path):
    with path.open("rb") as file:
        return [message for message in pofile.read_po(file) if message.id]


def missing(path):
    return [
        message.id
        for message in messages(path)
        if not all(message.string if message.pluralizable else [message.string])
    ]


def main():
    update()
    gaps = [(path, sentence) for path in sorted(CATALOGUES.glob("*/*/*.po")) for sentence in missing(path)]
    for path, sentence in gaps:
        print(f"{path.parts[-3]} lacks: {sentence!r}")
    return 1 if gaps else 0


if __name__ == "__main__":
    sys.exit(main())
