"""The title, over the city at night."""

from itertools import cycle

from p2p_chicago.ui.i18n import _
from p2p_chicago.ui.screen.canvas import Canvas

HEIGHT = 11
_TITLE = (
    "▄▀▀▀  █  █  ▀█▀  ▄▀▀▀  ▄▀▀▄  ▄▀▀▀  ▄▀▀▄",
    "█     █▀▀█   █   █     █▄▄█  █ ▀█  █  █",
    "▀▄▄▄  █  █  ▄█▄  ▀▄▄▄  █  █  ▀▄▄▀  ▀▄▄▀",
)
#: Widths and heights, outwards from the middle.
_LOW = ((4, 2), (5, 3), (3, 1), (5, 2), (4, 3), (3, 4))
_WEST = ((3, 6), (5, 9), (2, 7), (4, 4), (5, 5), (3, 3), (4, 6), (5, 2), (4, 4))
_EAST = ((4, 5), (3, 3), (5, 8), (4, 4), (3, 6), (5, 3), (4, 5), (3, 2))


def draw_skyline(canvas: Canvas) -> None:
    sky = canvas.area(0, 0, height=HEIGHT)
    sky.flood("night")
    for way, towers in ((-1, _WEST), (1, _EAST)):
        edge, buildings = sky.width // 2, iter(_LOW)
        far = cycle(towers)
        while 0 < edge < sky.width:
            size, floors = next(buildings, None) or next(far)
            _building(sky, edge if way > 0 else edge - size, size, floors)
            edge += way * size
    for y, line in enumerate(("", "C H I C A G O") if sky.look.ascii else _TITLE, 1):
        sky.centre(y, line, "brand")
    sky.centre(5, _("Tony & Tino: two sons, one district"))


def _building(sky: Canvas, left: int, size: int, floors: int) -> None:
    if floors > 7:
        sky.put(left + 1, HEIGHT - floors - 1, "│ │", "lane")
    for y in range(HEIGHT - floors, HEIGHT):
        for x in range(left, left + size):
            lit = (x * x + 5 * y * x + 3 * y) % 7 == 1
            if sky.look.painted:
                sky.put(x, y, "▖", "block window" if lit else "block")
            else:
                sky.put(x, y, " " if lit else "░", "lane")
