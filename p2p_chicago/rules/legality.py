"""Which moves are allowed, and why the others are not."""

from collections.abc import Iterable, Iterator
from itertools import combinations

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
from p2p_chicago.rules.pieces import BRIBES, CARDS, CORNERS, CORNERS_OF, INFORMANT, RIVAL, Card, Corner, Tile
from p2p_chicago.rules.position import Phase, Position
from p2p_chicago.text import Text

_PHASE_OF: dict[type[Move], Phase] = {Start: "start", Allow: "reaction", Raid: "reaction", Place: "place"}
_ASKED: dict[Phase, Text] = {
    "start": Text("A start corner must be chosen now."),
    "card": Text("A card must be played or discarded now."),
    "reaction": Text("The card must be allowed or raided now."),
    "place": Text("A tile must be placed now."),
    "over": Text("The game is over."),
}


class IllegalMove(BadInput):
    """The move can be read, but the rules forbid it."""


def check(position: Position, move: Move) -> None:
    """Raise `IllegalMove` unless `move` is legal now, assuming that its player holds the card it uses."""
    if reason := _objection(position, move):
        raise IllegalMove(reason)


def _objection(position: Position, move: Move) -> Text | None:
    if _PHASE_OF.get(type(move), "card") != position.phase:
        if isinstance(move, Raid) and position.phase == "card":
            return Text("A Raid is played only in answer to the opponent's card. It can be discarded.")
        return _ASKED[position.phase]
    if any(side.tiles_to_turn for side in position.sides.values()):
        return Text("A tile must be turned up first.")
    match move:
        case Place():
            return _against_place(position, move)
        case Bribe():
            return _against_bribe(position, move)
        case Tipoff() | Trade():
            return _against_swap(position, move)
        case Detour():
            return _against_detour(position, move)
        case Launder():
            return _against_launder(position, move)
        case Overtime() if position.sides[position.mover].tiles_left < 2:
            return Text("Overtime needs two or more tiles left to place.")
        case Start(corner) if corner not in position.start_corners():
            return Text("{corner} is not an empty start corner.", corner=corner)
    return None


def _taken(position: Position, *corners: Corner) -> Text | None:
    for corner in corners:
        if corner not in position.numbers:
            return Text("{corner} is not a free corner.", corner=corner)
    return None


def _against_place(position: Position, move: Place) -> Text | None:
    if move.value not in position.sides[position.mover].face_up:
        return Text("No tile of value {value} is face up.", value=move.value)
    if reason := _taken(position, move.corner):
        return reason
    if position.numbers[move.corner] > min(position.numbers.values()):
        return Text(
            "{corner} bears {number}, and a tile goes on the lowest number: {corners}.",
            corner=move.corner,
            number=position.numbers[move.corner],
            corners=", ".join(position.lowest_corners()),
        )
    return None


def _against_bribe(position: Position, move: Bribe) -> Text | None:
    if move.number not in BRIBES:
        return Text("A Bribe gives a number from 1 to 10.")
    if position.numbers.get(move.corner) == move.number:
        return Text("{corner} already bears {number}.", corner=move.corner, number=move.number)
    return _taken(position, move.corner)


def _against_swap(position: Position, move: Tipoff | Trade) -> Text | None:
    for corner in (move.mine, move.other):
        if corner not in position.board:
            return Text("There is no tile on {corner}.", corner=corner)
    mine = position.board[move.mine]
    other = position.board[move.other]
    if isinstance(move, Tipoff):
        if mine != Tile(position.mover, INFORMANT):
            return Text(
                "A Tip-off starts from one's own informant (0); {corner} is not one.", corner=move.mine
            )
        if other == mine:
            return Text("A Tip-off cannot swap two informants of one's own crew.")
    elif mine.owner != position.mover:
        return Text("A Trade names one's own tile first; {corner} is the opponent's.", corner=move.mine)
    elif other != Tile(RIVAL[position.mover], mine.value):
        return Text("{corner} is not an opposing tile of value {value}.", corner=move.other, value=mine.value)
    return None


def _against_detour(position: Position, move: Detour) -> Text | None:
    if reason := _taken(position, move.first, move.second):
        return reason
    if position.numbers[move.first] == position.numbers[move.second]:
        return Text("A Detour needs two corners with different numbers.")
    return None


def _against_launder(position: Position, move: Launder) -> Text | None:
    for street in (move.first, move.second):
        if all(corner in position.board for corner in CORNERS_OF[street]):
            return Text("Street {street} is already settled.", street=street)
        if street not in position.rackets:
            return Text("Street {street} is not in this lesson.", street=street)
    if position.rackets[move.first] == position.rackets[move.second]:
        return Text("Launder needs two streets with different rackets.")
    return None


def legal_moves(position: Position, hand: Iterable[Card]) -> list[Move]:
    """Every legal move of the player who must decide, given their `hand`, in a fixed order."""
    held = sorted(set(hand), key=CARDS.index)
    if any(side.tiles_to_turn for side in position.sides.values()):
        return []
    match position.phase:
        case "start":
            return [Start(corner) for corner in position.start_corners()]
        case "card":
            return [*(move for card in held for move in plays(position, card)), *map(Discard, held)]
        case "reaction":
            return [Allow(), Raid()] if "raid" in held else [Allow()]
        case "place":
            values = sorted(set(position.sides[position.mover].face_up))
            return [Place(value, corner) for value in values for corner in position.lowest_corners()]
    return []


def plays(position: Position, card: Card) -> Iterator[Move]:
    """Every way in which the mover could play `card`."""
    numbers = position.numbers
    rackets = position.rackets
    mover = position.mover
    tiles = [(corner, position.board[corner]) for corner in CORNERS if corner in position.board]
    match card:
        case "bribe":
            yield from (Bribe(corner, new) for corner, old in numbers.items() for new in BRIBES if new != old)
        case "tipoff":
            informant = Tile(mover, INFORMANT)
            for mine in (corner for corner, tile in tiles if tile == informant):
                yield from (Tipoff(mine, other) for other, tile in tiles if tile != informant)
        case "detour":
            yield from (Detour(a, b) for a, b in combinations(numbers, 2) if numbers[a] != numbers[b])
        case "trade":
            for mine, tile in tiles:
                if tile.owner == mover:
                    match = Tile(RIVAL[mover], tile.value)
                    yield from (Trade(mine, other) for other, theirs in tiles if theirs == match)
        case "launder":
            yield from (Launder(a, b) for a, b in combinations(rackets, 2) if rackets[a] != rackets[b])
        case "overtime" if position.sides[mover].tiles_left >= 2:
            yield Overtime()
