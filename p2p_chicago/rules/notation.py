"""Reading typed moves, in English or French, however they are spelt."""

import re
import unicodedata
from collections.abc import Iterable

from p2p_chicago.errors import BadInput
from p2p_chicago.rules.moves import (
    Allow,
    Bribe,
    Detour,
    Discard,
    Launder,
    Move,
    Overtime,
    Place,
    Raid,
    Start,
    Tipoff,
    Trade,
)
from p2p_chicago.rules.pieces import CARDS, CORNERS, STREETS, Card
from p2p_chicago.text import Text, excerpt

#: The word that a French player types for each move.
FRENCH_WORDS = {
    "bribe": "pot-de-vin",
    "tipoff": "tuyau",
    "detour": "déviation",
    "trade": "échange",
    "launder": "blanchiment",
    "overtime": "heures-sup",
    "raid": "descente",
    "allow": "laisser",
    "discard": "défausser",
    "place": "poser",
    "start": "départ",
}
_EXAMPLES = {
    "bribe": Text("bribe c4 1"),
    "tipoff": Text("tipoff a1 d5"),
    "detour": Text("detour b2 e6"),
    "trade": Text("trade a1 d5"),
    "launder": Text("launder c 4"),
    "overtime": Text("overtime"),
    "raid": Text("raid"),
    "allow": Text("allow"),
    "discard": Text("discard bribe"),
    "place": Text("place 2 c4"),
    "start": Text("start c4"),
}


class UnreadableMove(BadInput):
    """The text is no move at all."""


class NothingLikeAMove(UnreadableMove):
    """Nor is it a slip of the finger."""


def fold(text: str) -> str:
    """Lower case, without accents, with single spaces for spaces and punctuation."""
    bare = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return " ".join(re.split(r"[\s,.;_'’-]+", bare.casefold())).strip()


_WORDS = {
    **{word: word for word in FRENCH_WORDS},
    **{fold(french): word for word, french in FRENCH_WORDS.items()},
    "tip off": "tipoff",
    "heures supplementaires": "overtime",
    "laisser faire": "allow",
    "accepter": "allow",
    "defausse": "discard",
    "placer": "place",
    "pose": "place",
}
CARD_WORDS: dict[str, Card] = {
    spelling: card for spelling, word in _WORDS.items() for card in CARDS if card == word
}


def nearest(word: str, choices: Iterable[str]) -> str | None:
    from difflib import get_close_matches  # only a mistake pays for the import

    return next(iter(get_close_matches(word[:40], list(choices), n=1, cutoff=0.65)), None)


def parse_move(text: str) -> Move:
    """Raise `UnreadableMove` for what is no move. Whether it is legal is another matter."""
    parts = fold(text).split()
    for length in (3, 2, 1):
        if word := _WORDS.get(" ".join(parts[:length])):
            if move := _build(word, parts[length:]):
                return move
            raise UnreadableMove(_correction(word, parts[length:]))
    guess = nearest(parts[0] if parts else "", _WORDS)
    raise (UnreadableMove if guess else NothingLikeAMove)(
        Text(
            '"{text}" is not a move. One looks like this: {example}',
            text=excerpt(text),
            example=_EXAMPLES[_WORDS[guess or "place"]],
        )
    )


def _correction(word: str, parts: list[str]) -> Text:
    for part in parts:
        if re.fullmatch("[a-z][0-9]{1,2}", part) and part not in CORNERS:
            return Text("There is no corner {corner}: they run from a1 to f6.", corner=part)
    return Text("That move is typed like this: {example}", example=_EXAMPLES[word])


def _build(word: str, parts: list[str]) -> Move | None:
    if word == "discard":
        card = CARD_WORDS.get(" ".join(parts))
        return Discard(card) if card or not parts else None
    if word == "launder":
        return Launder(*parts) if len(parts) == 2 and all(part in STREETS for part in parts) else None
    corners = [name for part in parts for name in (part, part[::-1]) if name in CORNERS]
    numbers = [int(part) for part in parts if re.fullmatch("[0-9]{1,2}", part)]
    if len(corners) + len(numbers) != len(parts):
        return None
    match word, corners, numbers:
        case "place", [corner], [value]:
            return Place(value, corner)
        case "bribe", [corner], [number]:
            return Bribe(corner, number)
        case "tipoff", [first, second], []:
            return Tipoff(first, second)
        case "detour", [first, second], []:
            return Detour(first, second)
        case "trade", [first, second], []:
            return Trade(first, second)
        case "start", [corner], []:
            return Start(corner)
        case "overtime", [], []:
            return Overtime()
        case "raid", [], []:
            return Raid()
        case "allow", [], []:
            return Allow()
    return None
