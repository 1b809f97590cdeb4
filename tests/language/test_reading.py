import pytest

from p2p_chicago.language.ruleset_file import BadRuleset, parse_ruleset
from p2p_chicago.language.typed_moves import parse_typed_move
from p2p_chicago.rules import STANDARD, Deck, UnreadableMove, parse_move
from p2p_chicago.text import decode_text


@pytest.mark.parametrize(
    "move, spellings",
    [
        ("place 2 c4", ["PLACE 2 C4", "place c4 2", "place 2 4c", "  place \t 2\u00a0 c4. ", "poser 2 c4"]),
        ("bribe c4 10", ["bribe 10 c4", "Pot-de-vin c4 10", "pot de vin 4C 10"]),
        ("detour b2 e6", ["detour e6 b2", "déviation b2 e6", "DEVIATION b2-e6", "de\u0301viation b2, e6"]),
        ("trade d5 a1", ["Échange d5 a1", "echange d5 a1"]),
        ("launder c 4", ["launder 4 C", "blanchiment c 4"]),
        ("tipoff a1 d5", ["tip-off a1 d5", "tuyau a1 d5"]),
        ("overtime", ["heures sup", "Heures-sup"]),
        ("discard bribe", ["défausser pot-de-vin", "discard Pot de vin"]),
        ("raid", ["descente", "raid "]),
        ("place 0 a1", ["placer 00 a1", "pose a1 0", "place  0 a1"]),
        ("allow", ["laisser faire", "accepter"]),
        ("discard overtime", ["défausse heures supplémentaires"]),
    ],
)
def test_spellings_of_one_move(move, spellings):
    assert {str(parse_typed_move(text)) for text in spellings} == {move}
    assert str(parse_move(move)) == move
    for text in spellings:
        with pytest.raises(UnreadableMove):
            parse_move(text)


@pytest.mark.parametrize(
    "text, example",
    [("", "place"), ("brib c4 1", "bribe c4 1"), ("place 2", "place 2 c4"), ("trade a1 g7", "no corner g7")],
)
def test_an_unreadable_move_gets_the_nearest_example(text, example):
    with pytest.raises(UnreadableMove, match=example):
        parse_typed_move(text)


def test_a_deck_table_replaces_the_whole_deck():
    ruleset = parse_ruleset('START = "Chosen"\r\n[Deck]\r\n"Échange" = 4\r\ndescente = 2\r\n')
    assert (ruleset.deck, ruleset.start, ruleset.rackets) == (
        Deck(0, 0, 0, 4, 0, 0, 2),
        "chosen",
        STANDARD.rackets,
    )


def test_an_accented_card_needs_no_quotes():
    assert parse_ruleset("[deck]\nÉchange = 4\nheures sup = 1").deck == Deck(0, 0, 0, 4, 0, 1, 0)


@pytest.mark.parametrize(
    "text",
    [
        "start = “chosen”\n[deck]\ntrade = 4",
        "départ = «\u00a0choisi\u00a0»  # c’est mieux\n[pioche]\néchange\u202f= 4",
        "```toml\nstart = 'chosen'\n[deck]\ntrade = 4\n```",
    ],
)
def test_house_rules_from_a_word_processor_or_a_message(text):
    ruleset = parse_ruleset(text)
    assert (ruleset.start, ruleset.deck) == ("chosen", Deck(0, 0, 0, 4, 0, 0, 0))


def test_what_is_left_out_stays_the_default():
    assert parse_ruleset("") == STANDARD
    assert parse_ruleset(f"rackets = {[40000] * 12}").deck == STANDARD.deck


@pytest.mark.parametrize(
    "text, reason",
    [
        ("[deck]\ntarde = 1", 'Did you mean "trade"'),
        ('strat = "chosen"', 'Did you mean "start"'),
        ("zzz = 1", "one of: deck, rackets, start"),
        ('[deck]\nstart = "chosen"', "above the"),
        ("raid = 1", "under a"),
        ("[deck]\nraid = 1\ndescente = 2", "twice"),
        ("[deck]\nraid = 41", "at most 40"),
        ("[deck]\nraid = -1", "whole number"),
        ("[deck]\nraid = true", "whole number"),
        ('[deck]\nraid = "2"', "no quotes"),
        (decode_text("[deck]\néchange = 1".encode("cp1252")), "as UTF-8"),
        ("deck = 3", "followed by"),
        ("rackets = [10000]", "12 amounts"),
        (f"rackets = {[15000] * 12}", "12 amounts"),
        ("start = 1", "either"),
        ("start = chosen", "line 1"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
)
def test_a_mistake_in_house_rules_is_named(text, reason):
    with pytest.raises(BadRuleset, match=reason):
        parse_ruleset(text)
