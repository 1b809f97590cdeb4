"""Reading moves as people type them: in any language, case or order, or only in part."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import permutations

from p2p_chicago.language.words import Vocabulary, Word, fold, nearest
from p2p_chicago.rules import CARDS, CORNERS, STREETS, Move, UnreadableMove
from p2p_chicago.rules.notation import NUMERALS, build_move
from p2p_chicago.text import Text, excerpt

MOVE_WORDS = Vocabulary(
    Word("typed move", "bribe"),
    Word("typed move", "tipoff, tip-off"),
    Word("typed move", "detour"),
    Word("typed move", "trade"),
    Word("typed move", "launder"),
    Word("typed move", "overtime"),
    Word("typed move", "raid"),
    Word("typed move", "allow"),
    Word("typed move", "discard"),
    Word("typed move", "place"),
    Word("typed move", "start"),
)
CARD_WORDS = Vocabulary(*(MOVE_WORDS.words[card] for card in CARDS))

_EXAMPLES = {
    example.split()[0]: example
    for example in (
        *("bribe c4 1", "tipoff a1 d5", "detour b2 e6", "trade a1 d5", "launder c 4", "overtime"),
        *("raid", "allow", "discard bribe", "place 2 c4", "start c4"),
    )
}


class NothingLikeAMove(UnreadableMove):
    """The text is not a move, and is not close to one either."""


def spell_move(move: Move | str) -> str:
    """The move as the player would type it, in the player's language."""
    return " ".join(map(MOVE_WORDS.spell, str(move).split()))


def parse_typed_move(text: str) -> Move:
    """Read a move, legal or not. Raise `UnreadableMove` if the text is no move at all."""
    word, rest = _split(text)
    if word is None:
        guess = nearest(rest.partition(" ")[0], MOVE_WORDS.meanings)
        raise (UnreadableMove if guess else NothingLikeAMove)(
            Text(
                '"{text}" is not a move. One looks like this: {example}',
                text=excerpt(text),
                example=spell_move(_EXAMPLES[MOVE_WORDS.meanings[guess or "place"]]),
            )
        )
    targets = read_targets(rest)
    if (targets or not rest) and len(targets) <= 2:
        for ordered in permutations(targets):
            if move := build_move(word, ordered):
                return move
    raise UnreadableMove(_correction(word, rest))


def read_targets(text: str) -> list[str]:
    """The card, or else the corners, streets and numbers, that `text` names. Empty if it has other words."""
    if card := CARD_WORDS.read(text):
        return [card]
    targets = [_target(part) for part in fold(text).split()]
    return targets if all(targets) else []


def moves_meant(text: str, moves: Iterable[Move], *, need_word: bool) -> list[Move]:
    """The `moves` that fit a partly typed move: "c4" fits both "place 1 c4" and "place 2 c4".

    With `need_word`, the text must also start with the move's verb, such as "place".
    """
    word, rest = _split(text)
    named = Counter(read_targets(rest))
    if not named or (need_word and not word):
        return []
    return [move for move in moves if word in (None, move.word) and named <= Counter(targets_of(move))]


def targets_of(move: Move) -> list[str]:
    return str(move).split()[1:]


def _split(text: str) -> tuple[str | None, str]:
    """Split `text` into the move's verb, such as "place", and the rest, in lower case without accents.

    The verb is None if `text` starts with none. A translated verb may be up to three words long.
    """
    parts = fold(text).split()
    for length in (3, 2, 1):
        if word := MOVE_WORDS.meanings.get(" ".join(parts[:length])):
            return word, " ".join(parts[length:])
    return None, " ".join(parts)


def _target(part: str) -> str:
    readings = (part, part[::-1]) if part[::-1] in CORNERS else (part, part.removeprefix("0"))
    return next((name for name in readings if name in CORNERS or name in STREETS or name in NUMERALS), "")


def _correction(word: str, rest: str) -> Text:
    for part in rest.split():
        if re.fullmatch("[a-z][0-9]{1,2}", part) and part not in CORNERS:
            return Text("There is no corner {corner}: they run from a1 to f6.", corner=part)
    return Text("That move is typed like this: {example}", example=spell_move(_EXAMPLES[word]))
