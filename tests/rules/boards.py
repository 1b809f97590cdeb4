"""Positions drawn as text: `.5` is a free corner, `A2` a tile of Tony's, `B0` one of Tino's."""

from msgspec.structs import replace

from p2p_chicago.rules import CORNERS, STANDARD, STREETS, Position, Side, Tile, parse_move, play, turn_up

DISTRICT = """
    A0 B1 A1 B2 A3 .1
    B0 .4 .5 .1 .7 A1
    A2 .6 .9 .2 B1 B1
    A0 .3 .3 .8 .2 B3
    B1 .4 .5 .6 .7 A1
    A1 .4 .5 .6 .8 B0
"""
RACKETS = dict(zip(STREETS, (1, 1, 2, 2, 3, 3, 5, 1, 1, 2, 2, 3), strict=True))


def position(district=DISTRICT, tony=(), tino=(), **changes):
    cells = dict(zip(CORNERS, district.split(), strict=True))
    numbers = {corner: int(cell[1:]) for corner, cell in cells.items() if cell[0] == "."}
    side = Side(face_up=(2, 0), pile=(1, 1, 1), hand_size=3, deck_size=5)
    whole = Position(
        ruleset=STANDARD,
        numbers=numbers,
        board={
            corner: Tile("tony" if cell[0] == "A" else "tino", int(cell[1]))
            for corner, cell in cells.items()
            if cell[0] != "."
        },
        rackets={s: 10_000 * value for s, value in RACKETS.items() if any(s in corner for corner in numbers)},
        settled={},
        sides={"tony": replace(side, **dict(tony)), "tino": replace(side, **dict(tino))},
        mover="tony",
        phase="card",
    )
    return replace(whole, **changes)


def after(start, *moves):
    for move in moves:
        start, played = play(start, parse_move(move))
        if start.sides[played.by].tiles_to_turn:
            start = turn_up(start, played.by, start.sides[played.by].pile[0])
    return start
