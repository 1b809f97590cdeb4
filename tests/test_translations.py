import ast
import re
import shutil

import pytest

from p2p_chicago.language.i18n import LANGUAGES
from p2p_chicago.language.words import fold
from scripts import translations

CATALOGUES = sorted(translations.CATALOGUES.glob("*/LC_MESSAGES/chicago.po"))


def test_every_sentence_is_translated_and_compiled(tmp_path, capfd):
    shutil.copytree(translations.CATALOGUES, tmp_path / "locale")
    translations.update(tmp_path / "locale")
    assert "warning" not in capfd.readouterr().err
    for committed in CATALOGUES:
        fresh = tmp_path / "locale" / committed.relative_to(translations.CATALOGUES)
        assert translations.missing(fresh) == []
        ours, theirs = (
            {(m.context, m.id): m.string for m in translations.messages(p)} for p in (committed, fresh)
        )
        assert ours == theirs, "run: python scripts/translations.py"


@pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: path.parts[-3])
def test_the_compiled_catalogue_holds_each_translation_with_its_blanks(path):
    blanks = re.compile(r"\{\w*\}|%\(\w+\)[sr]|%[sr]").findall
    compiled = path.with_suffix(".mo").read_bytes()
    for message in translations.messages(path):
        forms = (message.id, message.string) if message.pluralizable else ([message.id], [message.string])
        for english, translated in zip(*forms, strict=False):
            assert set(blanks(english)) == set(blanks(translated)), english
            assert translated.encode() in compiled, "run: python scripts/translations.py"


@pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: path.parts[-3])
def test_no_sentence_escapes_the_catalogue(path):
    """pybabel does not look inside an f-string."""
    known = {message.id[0] if message.pluralizable else message.id for message in translations.messages(path)}
    for source in translations.SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(source.read_bytes())):
            match node:
                case ast.Call(ast.Name("_" | "Text" | "plural"), [ast.Constant(sentence), *_]):
                    assert sentence in known, source
                case ast.Compare(comparators=[ast.Constant(compared)]):
                    assert compared not in LANGUAGES[1:], f"{source} tests for a language"


def test_a_typed_word_has_one_meaning_in_all_languages():
    meanings = {}
    for message in (message for path in CATALOGUES for message in translations.messages(path)):
        if (message.context or "").startswith("typed"):
            assert " " not in message.string.partition(",")[0]
            # Moves and commands are typed on one line.
            place = message.context.replace("move", "command")
            for spelling in f"{message.id},{message.string}".split(","):
                assert meanings.setdefault((place, fold(spelling)), message.id) == message.id, spelling
    assert meanings["typed command", "pot de vin"] == "bribe"
