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
    """A tile to come, and the corners among which its owner chooses."""

    son: Son
    corners: tuple[Corner, ...]
    #: How many of these corners the tiles before it will have taken.
    taken: int = 0


class Shift(Struct, frozen=True):
    """An open street changes leader. None stands for equal sums."""

    street: Street
    before: Son | None
    after: Son | None


class Margin(NamedTuple):
    """How a player stands against the other. Scores compare by the first field, then the second."""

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
    """The open streets with one corner left."""
    return [
        street
        for street in position.streets
        if street in position.rackets and sum(at not in position.board for at in CORNERS_OF[street]) == 1
    ]


def shifts(before: Position, after: Position) -> list[Shift]:
    """The streets that are still open, and have another leader."""
    open_streets = (street for street in after.streets if street in after.rackets)
    found = (Shift(street, leader_of(before, street), leader_of(after, street)) for street in open_streets)
    return [shift for shift in found if shift.before != shift.after]


def due_tiles(position: Position, corner: Corner | None = None) -> list[Due]:
    """The tiles to come, up to the other player's, barring a card. `corner` is the first one's choice."""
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
    """Who places the next tiles: the mover, again in an extra turn or if playing alone, then the other."""
    mover = position.mover
    other = [RIVAL[mover]] if position.sides[RIVAL[mover]].tiles_left else []
    again = position.sides[mover].tiles_left > 1 and (position.overtime or not other)
    return [mover, *other] if again else other


def score_now(position: Position, son: Son) -> Margin:
    return Margin(advantage(position, son), position.money[son] - position.money[RIVAL[son]])


def score_two_tiles_on(position: Position, son: Son) -> Margin:
    """The score after the two tiles that are due, if each goes where it scores most and no card is played.

    This runs at every key, so it adds to the streets' sums and does not play the moves.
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
    """The scores before and after a change. New numbers move no money, so the next two tiles are counted."""
    score = score_two_tiles_on if renumbered(before, after) else score_now
    return score(before, son), score(after, son)


def benefit(before: Position, after: Position, son: Son) -> int:
    """1 if the change helps `son`, -1 if it costs them, and 0 if it does neither."""
    old, new = scores(before, after, son)
    return (new > old) - (new < old)


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
