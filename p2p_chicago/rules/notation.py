"""The one spelling of each move, which is what gets signed. `language.typed_moves` reads what people type."""

from collections.abc import Callable, Collection, Sequence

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
from p2p_chicago.rules.pieces import CARDS, CORNERS, STREETS
from p2p_chicago.text import Text, excerpt

#: The numbers that a move's text may hold: 0 to 99. Whether a number is legal is checked later.
NUMERALS = frozenset(map(str, range(100)))
#: For each kind of move, the values allowed for each argument after its first word, as in "place 2 c4".
_TARGETS: dict[type[Move], tuple[Collection[str], ...]] = {
    Bribe: (CORNERS, NUMERALS),
    Tipoff: (CORNERS, CORNERS),
    Detour: (CORNERS, CORNERS),
    Trade: (CORNERS, CORNERS),
    Launder: (STREETS, STREETS),
    Overtime: (),
    Raid: (),
    Allow: (),
    Discard: (CARDS,),
    Place: (NUMERALS, CORNERS),
    Start: (CORNERS,),
}
_KINDS = {kind.word: kind for kind in _TARGETS}


class UnreadableMove(BadInput):
    """The text is no move at all."""


def parse_move(text: str) -> Move:
    """The move whose `str` is `text`, or else raise `UnreadableMove`."""
    word, *targets = text.split(" ")
    move = build_move(word, targets)
    if move is None or str(move) != text:
        raise UnreadableMove(Text('"{text}" is not a move as the protocol spells it.', text=excerpt(text)))
    return move


def build_move(word: str, targets: Sequence[str]) -> Move | None:
    """The move named `word` with the arguments `targets`, or None if they make no such move."""
    kind = _KINDS.get(word)
    if kind is Discard and not targets:
        return Discard()
    if kind is None or len(targets) != len(_TARGETS[kind]):
        return None
    pairs = list(zip(targets, _TARGETS[kind], strict=True))
    if any(target not in allowed for target, allowed in pairs):
        return None
    make: Callable[..., Move] = kind
    return make(*(int(target) if allowed is NUMERALS else target for target, allowed in pairs))
