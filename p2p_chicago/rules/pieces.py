"""The game's pieces: the two players, the cards, the streets and corners, and the tiles."""

from typing import Literal

from msgspec import Struct

from p2p_chicago.text import Text

VERSION = 1

Son = Literal["tony", "tino"]
SONS: tuple[Son, Son] = ("tony", "tino")
RIVAL: dict[Son, Son] = {"tony": "tino", "tino": "tony"}

Card = Literal["bribe", "tipoff", "detour", "trade", "launder", "overtime", "raid"]
CARD_NAMES: dict[Card, Text] = {
    "bribe": Text("Bribe"),
    "tipoff": Text("Tip-off"),
    "detour": Text("Detour"),
    "trade": Text("Trade"),
    "launder": Text("Launder"),
    "overtime": Text("Overtime"),
    "raid": Text("Raid"),
}
CARDS = tuple(CARD_NAMES)
HAND_SIZE = 3

Street = str
Corner = str
COLUMNS = "abcdef"
ROWS = "123456"
STREETS: tuple[Street, ...] = (*COLUMNS, *ROWS)
# A corner's name is its two streets: "c4" lies on "c" and on "4".
CORNERS: tuple[Corner, ...] = tuple(column + row for row in ROWS for column in COLUMNS)
CORNERS_OF = {street: tuple(corner for corner in CORNERS if street in corner) for street in STREETS}

NUMBERS = (1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 6, 7, 7, 8, 8, 9, 10)
BRIBES = range(1, 11)
#: The number of a free corner in the lessons that come before numbers are taught. It is never shown.
UNNUMBERED = 0

INFORMANT = 0
HENCHMAN = 1
STARTERS = 6
PILE = (3, 2, 2, 2, 1, 1, 1, 1, 1, 0, 0, 0)
FACE_UP = 2


class Tile(Struct, frozen=True):
    owner: Son
    value: int
