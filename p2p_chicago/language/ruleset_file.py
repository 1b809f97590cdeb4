"""Reading house rules from TOML, as a person would write them."""

import re
import tomllib
from typing import cast

from msgspec.structs import replace

from p2p_chicago.errors import BadInput
from p2p_chicago.language.typed_moves import CARD_WORDS
from p2p_chicago.language.words import Vocabulary, Word, fold, nearest
from p2p_chicago.rules.pieces import CARDS, STREETS
from p2p_chicago.rules.ruleset import LARGEST_DECK, RACKET_VALUES, STANDARD, Deck, Ruleset, StartRule
from p2p_chicago.text import Text, excerpt

LARGEST_FILE = 16 * 1024

PRESET_WORDS = Vocabulary(Word("typed preset", "default, standard"), Word("typed preset", "short"))
_SETTINGS = Vocabulary(
    Word("typed house rule", "deck"), Word("typed house rule", "rackets"), Word("typed house rule", "start")
)
_STARTS = Vocabulary(Word("typed start rule", "dealt"), Word("typed start rule", "chosen"))
# This matches a key without quotes, so that we can add them: TOML needs quotes round a key such as `échange`
# or `heures sup`, and players would not know that.
_LOOSE_KEY = re.compile(r"^[ \t]*(\w[\w\u0300-\u036f \t-]*)(?==)", re.MULTILINE)
# Word processors and messaging apps turn straight quotes into these, which TOML rejects.
_TYPOGRAPHIC_QUOTE = re.compile("[“”‘’«»]")


class BadRuleset(BadInput):
    pass


def parse_ruleset(text: str) -> Ruleset:
    """Read house rules.

    What the text leaves out keeps its default, but a `[deck]` replaces the whole deck.
    """
    lines = _TYPOGRAPHIC_QUOTE.sub('"', re.sub("[\u00a0\u202f]", " ", text)).splitlines()
    text = "".join("\n" if line.startswith("```") else f"{line}\n" for line in lines)
    text = _LOOSE_KEY.sub(lambda key: f'"{key[1].strip()}"', text)
    try:
        settings = _by_meaning(tomllib.loads(text), _SETTINGS)
    except (ValueError, RecursionError) as error:
        if "\ufffd" in text:
            raise BadRuleset(Text("Its accents cannot be read. Save it as UTF-8.")) from None
        raise BadRuleset(
            Text(
                'It is not valid TOML: {detail}. A line looks like this: start = "chosen"',
                detail=excerpt(str(error), 120),
            )
        ) from None
    ruleset = STANDARD
    if "deck" in settings:
        ruleset = replace(ruleset, deck=_deck(settings["deck"]))
    if "rackets" in settings:
        ruleset = replace(ruleset, rackets=_rackets(settings["rackets"]))
    if "start" in settings:
        ruleset = replace(ruleset, start=_start(settings["start"]))
    return ruleset


def _by_meaning(table: dict[str, object], keys: Vocabulary) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in table.items():
        meaning = keys.read(key)
        if meaning is None:
            raise BadRuleset(_unknown(key, keys))
        if meaning in found:
            raise BadRuleset(Text('"{key}" is set twice. Keep one.', key=keys.spell(meaning)))
        found[meaning] = value
    return found


def _unknown(key: str, keys: Vocabulary) -> Text:
    if _SETTINGS.read(key):
        return Text('"{key}" is not a card. Move it above the [deck] line.', key=excerpt(key))
    if CARD_WORDS.read(key):
        return Text('"{key}" is a card. Put it under a [deck] line.', key=excerpt(key))
    if guess := nearest(fold(key), keys.meanings):
        return Text(
            '"{key}" is unknown. Did you mean "{guess}"?', key=excerpt(key), guess=guess.replace(" ", "-")
        )
    return Text(
        '"{key}" is unknown. Use one of: {keys}.',
        key=excerpt(key),
        keys=", ".join(map(keys.spell, keys.words)),
    )


def _deck(table: object) -> Deck:
    if not isinstance(table, dict):
        raise BadRuleset(Text("The deck is a [deck] line followed by lines such as: trade = 4"))
    counts: dict[str, int] = dict.fromkeys(CARDS, 0)
    for card, count in _by_meaning(table, CARD_WORDS).items():
        if type(count) is not int or count < 0:
            raise BadRuleset(
                Text(
                    "{card} needs a whole number with no quotes, such as: {card} = 2",
                    card=CARD_WORDS.spell(card),
                )
            )
        counts[card] = count
    if sum(counts.values()) > LARGEST_DECK:
        raise BadRuleset(Text("A deck holds at most {most} cards. Take some out.", most=LARGEST_DECK))
    return Deck(**counts)


def _rackets(values: object) -> tuple[int, ...]:
    if not (
        isinstance(values, list)
        and len(values) == len(STREETS)
        and all(type(value) is int and value in RACKET_VALUES for value in values)
    ):
        raise BadRuleset(
            Text("rackets needs a list of 12 amounts, each 10000, 20000, 30000, 40000 or 50000.")
        )
    return tuple(sorted(values))


def _start(value: object) -> StartRule:
    if not (isinstance(value, str) and (rule := _STARTS.read(value))):
        raise BadRuleset(Text('start is either "dealt" or "chosen".'))
    return cast(StartRule, rule)
