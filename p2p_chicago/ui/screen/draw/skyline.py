"""Draws the CHICAGO title over a skyline at night."""

from itertools import chain, cycle
from zlib import crc32

from p2p_chicago.language.i18n import _
from p2p_chicago.ui.screen.toolkit.canvas import Canvas

HEIGHT = 11
_TITLE = (
    "▄▀▀▀  █  █  ▀█▀  ▄▀▀▀  ▄▀▀▄  ▄▀▀▀  ▄▀▀▄",
    "█     █▀▀█   █   █     █▄▄█  █ ▀█  █  █",
    "▀▄▄▄  █  █  ▄█▄  ▀▄▄▄  █  █  ▀▄▄▀  ▀▄▄▀",
)
#: Each building's (width, height), from the middle outwards: `_LOW` on both sides, then `_WEST` or `_EAST`.
_LOW = ((4, 2), (5, 3), (3, 1), (5, 2), (4, 3), (3, 4))
_WEST = ((3, 6), (5, 9), (2, 7), (4, 4), (5, 5), (3, 3), (4, 6), (5, 2), (4, 4))
_EAST = ((4, 5), (3, 3), (5, 8), (4, 4), (3, 6), (5, 3), (4, 5), (3, 2))


def draw_title(canvas: Canvas) -> None:
    sky = canvas.area(0, 0, height=HEIGHT)
    draw_skyline(sky)
    for y, line in enumerate(("", "C H I C A G O") if sky.look.ascii else _TITLE, 1):
        sky.centre(y, line, "brand")
    sky.centre(5, _("Tony & Tino: two sons, one district"))


def draw_skyline(sky: Canvas) -> None:
    sky.fill("night")
    for direction, towers in ((-1, _WEST), (1, _EAST)):
        edge = sky.width // 2
        shades = cycle(("tower", "tower-pale")[::direction])
        for size, floors in chain(_LOW, cycle(towers)):
            if not 0 < edge < sky.width:
                break
            _building(sky, edge if direction > 0 else edge - size, size, floors, next(shades))
            edge += direction * size


def _building(sky: Canvas, left: int, size: int, floors: int, shade: str) -> None:
    floors = max(1, floors * sky.height // HEIGHT)
    if floors >= sky.height - 3:
        sky.put(left + 1, sky.height - floors - 1, "│ │", "lane")
    for y in range(sky.height - floors, sky.height):
        _floor(sky, left, y, size, shade)


def _floor(canvas: Canvas, left: int, y: int, size: int, shade: str) -> None:
    """One floor of a building, with a few of its windows lit."""
    size += min(left, 0)
    left = max(left, 0)
    if not canvas.look.painted:
        canvas.put(left, y, "░" * size, "lane")
        return
    for x in range(left, left + size):
        lit = crc32(bytes((x % 256, y))) % 9 == 0
        canvas.put(x, y, "▪", f"{shade} window" if lit else shade)
