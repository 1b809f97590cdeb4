import re

import pytest

from scripts import translations

DOMAINS = {
    domain: catalogue for domain in translations.sources() if len(catalogue := translations.updated(domain))
}


@pytest.mark.parametrize("domain", DOMAINS)
def test_every_sentence_is_translated_and_compiled(domain):
    assert translations.missing(DOMAINS[domain]) == []
    compiled = (translations.FRENCH / f"{domain}.mo").read_bytes()
    assert compiled == translations.compiled(DOMAINS[domain]), "run: python scripts/translations.py"


def sentences():
    for catalogue in DOMAINS.values():
        for message in catalogue:
            if message.id:
                pairs = (
                    zip(message.id, message.string, strict=True)
                    if message.pluralizable
                    else [(message.id, message.string)]
                )
                yield from pairs


def test_a_translation_keeps_the_blanks():
    blanks = re.compile(r"\{\w*\}|%\(\w+\)[sr]|%[sr]").findall
    assert [english for english, french in sentences() if set(blanks(english)) != set(blanks(french))] == []


def test_the_catalogues_agree_where_they_overlap():
    """They are searched as one, so the first would win."""
    seen = {}
    assert [english for english, french in sentences() if seen.setdefault(english, french) != french] == []
