import re
import shutil

import pytest

from scripts import translations

CATALOGUES = sorted(translations.CATALOGUES.glob("*/LC_MESSAGES/chicago.po"))


def test_every_sentence_is_translated_and_compiled(tmp_path):
    shutil.copytree(translations.CATALOGUES, tmp_path / "locale")
    translations.update(tmp_path / "locale")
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
