"""Bring the French catalogues in line with the source, and compile them.

    python scripts/translations.py [PACKAGE...]

New sentences arrive in `p2p_chicago/ui/locale/fr/LC_MESSAGES/PACKAGE.po` with an empty
translation: fill them in and run this again. It exits 1 while any is missing.
"""

import io
import sys
from pathlib import Path

from babel.messages import Catalog, extract, mofile, pofile

SOURCE = Path(__file__).resolve().parent.parent / "p2p_chicago"
FRENCH = SOURCE / "ui" / "locale" / "fr" / "LC_MESSAGES"
KEYWORDS = {"Text": None, "_": None, "plural": (1, 2)}
HEADER = """\
msgid ""
msgstr ""
"Language: fr\\n"
"Content-Type: text/plain; charset=utf-8\\n"
"Plural-Forms: nplurals=2; plural=(n > 1);\\n"
"POT-Creation-Date: 2026-01-01 00:00+0000\\n"

"""


def sources() -> dict[str, list[Path]]:
    """The source files behind each catalogue: one to a package, such as `ui-screen`."""
    found: dict[str, list[Path]] = {}
    for path in sorted(SOURCE.rglob("*.py")):
        found.setdefault("-".join(path.relative_to(SOURCE).parts[:-1]) or "common", []).append(path)
    return found


def updated(domain: str) -> Catalog:
    """Every sentence of the source, with the translation that its catalogue holds today."""
    path = FRENCH / f"{domain}.po"
    old = pofile.read_po(io.BytesIO(path.read_bytes() if path.exists() else HEADER.encode()))
    new = pofile.read_po(io.BytesIO(HEADER.encode()))
    for source in sources()[domain]:
        for _line, sentence, _comments, _context in extract.extract_from_file("python", source, KEYWORDS):
            known = old.get(sentence)
            new.add(sentence, known.string if known else None).flags.clear()
    return new


def missing(catalogue: Catalog) -> list[str]:
    return [
        str(message.id)
        for message in catalogue
        if message.id and not all(message.string if message.pluralizable else [message.string])
    ]


def compiled(catalogue: Catalog) -> bytes:
    out = io.BytesIO()
    mofile.write_mo(out, catalogue)
    return out.getvalue()


def main() -> int:
    gaps = 0
    for domain in sys.argv[1:] or sources():
        catalogue = updated(domain)
        if not len(catalogue):
            continue
        out = io.BytesIO()
        pofile.write_po(out, catalogue, width=0, omit_header=True)
        (FRENCH / f"{domain}.po").write_bytes(HEADER.encode() + out.getvalue().rstrip() + b"\n")
        (FRENCH / f"{domain}.mo").write_bytes(compiled(catalogue))
        for sentence in missing(catalogue):
            gaps += 1
            print(f"{domain}.po lacks: {sentence}")
    return 1 if gaps else 0


if __name__ == "__main__":
    sys.exit(main())
