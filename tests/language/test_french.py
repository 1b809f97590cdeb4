"""French as it is spoken: elided before a vowel, in whole phrases, and taking nobody for a man."""

import re

import pytest

from p2p_chicago.language.i18n import _, plural, set_language, tr
from p2p_chicago.text import Text
from p2p_chicago.ui.terminal.measure import wrap
from scripts import translations

MESSAGES = translations.messages(translations.CATALOGUES / "fr" / "LC_MESSAGES" / "chicago.po")
SENTENCES = [form for m in MESSAGES for form in (m.string if m.pluralizable else [m.string])]


@pytest.fixture(autouse=True)
def french():
    set_language("fr")


@pytest.mark.parametrize(
    "said",
    [
        *("d'Alice", "d'Éric", "d'E\u0301ric", "d'Yves", "d'Œdipe", "d'inès", "d'Ulysse"),
        *("de Bob", "de Yann", "de Hugo", "de a1", "de e", "de 8", "de 芝加哥", "de {name}", "de "),
    ],
)
def test_a_word_is_elided_before_a_vowel_and_not_before_a_corner(said):
    name = re.sub("^d'|^de ", "", said)
    assert _("Waiting for {name} to come back.", name=name) == f"En attendant le retour {said}."


def test_every_sentence_elides():
    elided = 0
    for message in MESSAGES:
        english = message.id[0] if message.pluralizable else message.id
        blanks = dict.fromkeys(re.findall(r"\{(\w+)\}", english), "Anne")
        if message.pluralizable:
            blanks.pop("n", None)
        said = plural(*message.id, 2, **blanks) if message.pluralizable else _(english, **blanks)
        assert not re.search(r"(\bde|\bque|\b(jus|lors|puis)que) Anne", said, re.IGNORECASE)
        elided += bool(re.search("(d|qu)'Anne", said))
    assert elided > 20
    assert _("Does {name} see the same phrase?", name="Anne") == "Est-ce qu'Anne voit la même phrase ?"


def test_a_name_is_never_changed_and_english_has_no_elision():
    waiting = Text("Waiting for {name} to come back.", name="Jean de Arc que {name}")
    assert tr(waiting) == "En attendant le retour de Jean de Arc que {name}."
    set_language("en")
    assert tr(Text("de {name}", name="Alice")) == "de Alice"


@pytest.mark.parametrize(
    "fault",
    [
        r"^à l'adversaire$",
        r"\bà lui[.,]|lui aussi|adversaire.*\boù il\b|adversaire n'est pas connecté\b",
        r": dire salut|^pas là$|^pile \{",
        r"paie le plus fort",
        r"parmi lesquels",
        r"\b(d|qu)'\{(name|rival|near|far)\}",
    ],
)
def test_no_sentence_is_curt_or_ambiguous_or_takes_the_opponent_for_a_man(fault):
    assert [sentence for sentence in SENTENCES if re.search(fault, sentence)] == []


def test_a_turn_is_told_by_name():
    assert _("{name}'s turn", name="Alice") == "à Alice de jouer"


def test_a_line_break_keeps_two_sentences_apart():
    assert wrap("Pas un coup : « a »\nEntrée l'envoie.", 80) == ("Pas un coup : « a »", "Entrée l'envoie.")
