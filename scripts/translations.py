"""Bring the French catalogues in line with the source, and compile them.

    python scripts/translations.py [PACKAGE...]

New sentences arrive in `p2p_chicago/ui/locale/fr/LC_MESSAGES/PACKAGE.po` with an empty
translation: fill them in and run this again. It exits 1 while any is missing.
"""

import ast
import io
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, mofile, pofile

SOURCE = Path(__file__).resolve().parent.parent / "p2p_chicago"
FRENCH = SOURCE / "ui" / "locale" / "fr" / "LC_MESSAGES"
#: The calls that take sentences, and how many each takes.
KEYWORDS = {"Text": 1, "_": 1, "plural": 2}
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


def sentences_in(source: Path) -> Iterator[str | tuple[str, ...]]:
    calls = [node for node in ast.walk(ast.parse(source.read_bytes())) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        if count := KEYWORDS.get(ast.unparse(call.func)):
            forms = tuple(form.value for form in call.args[:count] if isinstance(form, ast.Constant))
            if len(forms) == count:
                yield forms if count > 1 else forms[0]
            elif source.name != "i18n.py":
                raise ValueError(f"{source}:{call.lineno}: only a literal sentence can be translated")


def updated(domain: str) -> Catalog:
    """Every sentence of the source, with the translation that its catalogue holds today."""
    path = FRENCH / f"{domain}.po"
    old = pofile.read_po(io.BytesIO(path.read_bytes() if path.exists() else HEADER.encode()))
    new = pofile.read_po(io.BytesIO(HEADER.encode()))
    for source in sources()[domain]:
        for sentence in sentences_in(source):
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
