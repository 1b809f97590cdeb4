"""What anybody could count on the board: who leads where, who is ahead, and where the next tiles go.

"Ahead" counts a player's money and the rackets of the open streets that they lead, as if every street paid
now. Nothing here uses a hidden card or tile, or looks further than the tiles that are due.
"""

from collections import Counter
from typing import NamedTuple

from msgspec import Struct

from p2p_chicago.rules.pieces import CORNERS, CORNERS_OF, RIVAL, SONS, Corner, Son, Street, Tile
from p2p_chicago.rules.position import Position, ahead


class Due(Struct, frozen=True):
    """A tile that is about to be placed: who places it, and the corners among which they choose."""

    son: Son
    corners: tuple[Corner, ...]
    #: How many of `corners` will already be filled, by earlier tiles, when this tile is placed.
    taken: int = 0


class Shift(Struct, frozen=True):
    """A change in who leads a street that has not paid yet. None means that the two players are level."""

    street: Street
    before: Son | None
    after: Son | None


class Margin(NamedTuple):
    """How a player stands against the opponent, in dollars.

    `ahead_by` counts money plus the unpaid streets that each leads. `richer_by` counts money only, and breaks
    ties when two margins are compared.
    """

    ahead_by: int
    richer_by: int


def leader_of(position: Position, street: Street) -> Son | None:
    return ahead(position.sums(street))


def lead_for(position: Position) -> dict[Son, int]:
    """The money on the open streets that each player leads."""
    led = dict.fromkeys(SONS, 0)
    for street, racket in position.rackets.items():
        if son := leader_of(position, street):
            led[son] += racket
    return led


def advantage(position: Position, son: Son) -> int:
    """How far ahead `son` is. It is negative when they are behind."""
    led = lead_for(position)
    money = position.money
    return money[son] + led[son] - money[RIVAL[son]] - led[RIVAL[son]]


def about_to_pay(position: Position) -> list[Street]:
    """The streets that have one empty corner left, and so pay their winner when it is filled."""
    return [
        street
        for street in position.streets
        if street in position.rackets and sum(at not in position.board for at in CORNERS_OF[street]) == 1
    ]


def shifts(before: Position, after: Position) -> list[Shift]:
    """The unpaid streets whose leader differs between `before` and `after`."""
    open_streets = (street for street in after.streets if street in after.rackets)
    found = (Shift(street, leader_of(before, street), leader_of(after, street)) for street in open_streets)
    return [shift for shift in found if shift.before != shift.after]


def due_tiles(position: Position, corner: Corner | None = None) -> list[Due]:
    """The next tiles to be placed if no card is played, up to and including the opponent's next tile.

    `corner`, if given, is where the mover puts the first tile.
    """
    if position.phase in ("start", "over") or not position.numbers:
        return []
    free = position.numbers
    tiles = [Due(position.mover, (corner,) if corner else _lowest(free))]
    for son in _next_to_place(position)[: len(free) - 1]:
        last = tiles[-1]
        if last.taken + 1 < len(last.corners):
            tiles.append(Due(son, last.corners, last.taken + 1))
        else:
            free = {at: number for at, number in free.items() if at not in last.corners}
            tiles.append(Due(son, _lowest(free)))
    return tiles


def _lowest(numbers: dict[Corner, int]) -> tuple[Corner, ...]:
    lowest = min(numbers.values())
    return tuple(corner for corner in CORNERS if numbers.get(corner) == lowest)


def _next_to_place(position: Position) -> list[Son]:
    """Who places the tiles after the current one, up to the opponent's next.

    The mover goes again after an Overtime, or if the opponent has no tiles left.
    """
    mover = position.mover
    other = [RIVAL[mover]] if position.sides[RIVAL[mover]].tiles_left else []
    again = position.sides[mover].tiles_left > 1 and (position.overtime or not other)
    return [mover, *other] if again else other


def score_now(position: Position, son: Son) -> Margin:
    return Margin(advantage(position, son), position.money[son] - position.money[RIVAL[son]])


def score_two_tiles_on(position: Position, son: Son) -> Margin:
    """How `son` stands after the next two tiles, if each goes on its best corner and no card is played.

    This runs at every key press, so for speed it adds to the streets' sums and does not play the moves.
    """
    now = score_now(position, son)
    sums = {street: position.sums(street) for street in position.rackets}
    free = Counter(street for corner in position.numbers for street in corner)

    def score(placed: dict[Corner, Tile]) -> Margin:
        gap, cash = now
        for street in {street for corner in placed for street in corner} & sums.keys():
            tiles = [tile for corner, tile in placed.items() if street in corner]
            old = sums[street][son] - sums[street][RIVAL[son]]
            new = old + sum(tile.value if tile.owner == son else -tile.value for tile in tiles)
            gap += position.rackets[street] * (_sign(new) - _sign(old))
            cash += position.rackets[street] * _sign(new) * (len(tiles) == free[street])
        return Margin(gap, cash)

    def best(placed: dict[Corner, Tile]) -> Margin:
        to_come = due_tiles(position, next(iter(placed), None))[len(placed) :]
        if not to_come:
            return score(placed)
        due = to_come[0]
        values = Counter(position.sides[due.son].face_up)
        values -= Counter(tile.value for tile in placed.values() if tile.owner == due.son)
        then = score if placed else best
        found = [then({**placed, at: Tile(due.son, value)}) for at in due.corners for value in values]
        return (max if due.son == son else min)(found or [score(placed)])

    return best({})


def renumbered(before: Position, after: Position) -> bool:
    return before.numbers != after.numbers and before.numbers.keys() == after.numbers.keys()


def scores(before: Position, after: Position, son: Son) -> tuple[Margin, Margin]:
    """How `son` stands before and after a change.

    Changing corners' numbers moves no money at once, so such a change is scored after the next two tiles.
    """
    score = score_two_tiles_on if renumbered(before, after) else score_now
    return score(before, son), score(after, son)


def benefit(before: Position, after: Position, son: Son) -> int:
    """1 if the change helps `son`, -1 if it costs them, and 0 if it does neither."""
    old, new = scores(before, after, son)
    return (new > old) - (new < old)


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
