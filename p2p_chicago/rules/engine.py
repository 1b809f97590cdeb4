"""How a move changes a position. The caller says which tiles are drawn: see `turn_up`."""

from typing import TypeVar

from msgspec.structs import replace

from p2p_chicago.rules.legality import check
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
    Trick,
)
from p2p_chicago.rules.pieces import (
    CORNERS_OF,
    HAND_SIZE,
    HENCHMAN,
    PILE,
    RIVAL,
    SONS,
    STREETS,
    Card,
    Corner,
    Son,
    Street,
    Tile,
)
from p2p_chicago.rules.position import Layout, Played, Position, Settlement, Side, ahead
from p2p_chicago.rules.ruleset import Ruleset

T = TypeVar("T")


def set_up(ruleset: Ruleset, layout: Layout) -> Position:
    """The first position, with hands drawn and no tile turned up yet."""
    side = _refilled(Side(face_up=(), pile=PILE, hand_size=0, deck_size=len(ruleset.deck.cards())))
    position = Position(
        ruleset=ruleset,
        numbers=layout.numbers,
        board={},
        rackets=layout.rackets,
        settled={},
        sides=dict.fromkeys(SONS, side),
        mover="tino",
        phase="start",
    )
    if ruleset.start == "chosen":
        return position
    board = {corner: Tile(son, HENCHMAN) for son in SONS for corner in layout.starts[son]}
    return _first_turn(replace(position, board=board))


def turn_up(position: Position, son: Son, value: int) -> Position:
    """Turn face up the next tile of `son`'s pile, worth `value`. Call this while `Side.tiles_to_turn` > 0."""
    side = position.sides[son]
    side = replace(side, face_up=(*side.face_up, value), pile=without(side.pile, value))
    return _with_side(position, son, side)


def play(position: Position, move: Move) -> tuple[Position, Played]:
    """Make `move`, or raise `IllegalMove`. The caller must check that the player holds the card it uses."""
    check(position, move)
    after = _advance(position, move)
    settled = (
        () if after.settled is position.settled else tuple(after.settled.values())[len(position.settled) :]
    )
    return after, Played(position.actor, move, position, settled)


def effect(position: Position, trick: Trick) -> Position:
    """The position with the card's effect applied. The card is not spent, and the turn does not advance."""
    match trick:
        case Bribe(corner, number):
            return replace(position, numbers={**position.numbers, corner: number})
        case Detour(first, second):
            return replace(position, numbers=_swapped(position.numbers, first, second))
        case Tipoff(mine, other) | Trade(mine, other):
            return replace(position, board=_swapped(position.board, mine, other))
        case Launder(first, second):
            return replace(position, rackets=_swapped(position.rackets, first, second))
        case Overtime():
            return replace(position, overtime=True)


def without(items: tuple[T, ...], item: T) -> tuple[T, ...]:
    """`items` less its first copy of `item`."""
    index = items.index(item)
    return items[:index] + items[index + 1 :]


def _advance(position: Position, move: Move) -> Position:
    match move:
        case Place(value, corner):
            return _place(position, value, corner)
        case Allow():
            assert position.pending is not None
            return _end_card(effect(position, position.pending))
        case Raid() | Discard():
            return _end_card(_spend(position, move.plays))
        case Start(corner):
            board = {**position.board, corner: Tile(position.mover, HENCHMAN)}
            position = replace(position, board=board, mover=RIVAL[position.mover])
            return position if position.start_corners() else _first_turn(position)
    position = _spend(position, move.plays)
    if _could_be_raided(position, move):
        return replace(position, phase="reaction", pending=move)
    return _end_card(effect(position, move))


def _could_be_raided(position: Position, trick: Trick) -> bool:
    """Whether the opponent must be asked if they cancel this card with a Raid.

    Only public facts count: skipping the question whenever they hold no Raid would reveal their hand.
    """
    rival = position.sides[RIVAL[position.mover]]
    return (
        not isinstance(trick, Overtime)
        and rival.hand_size > 0
        and rival.shown.count("raid") < position.ruleset.deck.raid
    )


def _spend(position: Position, shown: Card | None) -> Position:
    side = position.sides[position.actor]
    side = replace(side, hand_size=side.hand_size - 1, shown=(*side.shown, shown) if shown else side.shown)
    return _with_side(position, position.actor, side)


def _end_card(position: Position) -> Position:
    sides = {son: _refilled(side) for son, side in position.sides.items()}
    return replace(position, sides=sides, phase="place", pending=None)


def _refilled(side: Side) -> Side:
    drawn = min(HAND_SIZE - side.hand_size, side.deck_size)
    return (
        replace(side, hand_size=side.hand_size + drawn, deck_size=side.deck_size - drawn) if drawn else side
    )


def _place(position: Position, value: int, corner: Corner) -> Position:
    mover = position.mover
    side = position.sides[position.mover]
    numbers = position.numbers.copy()
    del numbers[corner]
    position = replace(
        position,
        numbers=numbers,
        board={**position.board, corner: Tile(mover, value)},
        sides={**position.sides, mover: replace(side, face_up=without(side.face_up, value))},
    )
    for street in corner:
        position = settle_if_full(position, street)
    return _begin_turn(position, mover if position.overtime else RIVAL[mover])


def settle_if_full(position: Position, street: Street) -> Position:
    if street not in position.rackets or not position.numbers.keys().isdisjoint(CORNERS_OF[street]):
        return position
    rackets = position.rackets.copy()
    sums = position.sums(street)
    result = Settlement(street, rackets.pop(street), sums, ahead(sums))
    position = replace(position, rackets=rackets, settled={**position.settled, street: result})
    if result.winner is None:
        return position
    side = position.sides[result.winner]
    return _with_side(position, result.winner, replace(side, money=side.money + result.racket))


def _first_turn(position: Position) -> Position:
    for street in STREETS:
        position = settle_if_full(position, street)
    return _begin_turn(position, "tony")


def _begin_turn(position: Position, son: Son) -> Position:
    if not position.numbers:
        return replace(position, phase="over", overtime=False)
    if not position.sides[son].tiles_left:
        son = RIVAL[son]
    return replace(
        position, mover=son, overtime=False, phase="card" if position.sides[son].hand_size else "place"
    )


def _with_side(position: Position, son: Son, side: Side) -> Position:
    return replace(position, sides={**position.sides, son: side})


def _swapped(things: dict[str, T], first: str, second: str) -> dict[str, T]:
    return {**things, first: things[second], second: things[first]}
