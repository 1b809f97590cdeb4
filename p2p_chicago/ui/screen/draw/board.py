"""The district: twelve streets, their corners and their rackets."""

from itertools import product

from msgspec import Struct

from p2p_chicago.rules import COLUMNS, CORNERS, ROWS, STREETS, Corner, Position, Son, Street
from p2p_chicago.ui.screen.toolkit.canvas import Canvas
from p2p_chicago.ui.wording.guide import STREET_NAMES
from p2p_chicago.ui.wording.moves import Perspective, short_money


class Scale(Struct, frozen=True):
    #: From one corner to the next.
    across: int
    down: int
    #: Whether tiles are three rows high, and not one.
    tall: bool = False
    named: bool = False

    @property
    def tile(self) -> int:
        return 5 if self.tall else 3

    def x(self, column: Street) -> int:
        """The middle of a street."""
        return 4 + 9 * self.named + self.tile // 2 + self.across * COLUMNS.index(column)

    def y(self, row: Street) -> int:
        return 1 + self.named + self.tall + self.down * ROWS.index(row)

    @property
    def size(self) -> tuple[int, int]:
        return self.x("f") + self.tile // 2 + 13 + 2 * self.tall, self.y("6") + 3 + self.tall + self.named


SCALES = (Scale(11, 4, tall=True, named=True), Scale(10, 4, tall=True), Scale(8, 3, tall=True), Scale(6, 2))


class Marks(Struct, frozen=True):
    """The corners and streets that stand out."""

    #: Touched by the last moves.
    recent: frozenset[str] = frozenset()
    #: Picked already, or changed by the move that is previewed.
    picked: frozenset[str] = frozenset()
    targets: frozenset[str] = frozenset()
    cursor: object = None
    #: The position without the move that is previewed.
    before: Position | None = None


def colour_of(perspective: Perspective, son: Son) -> str:
    """The palette's name for a player."""
    return "near" if son == perspective.near else "far"


class District:
    def __init__(
        self, canvas: Canvas, scale: Scale, perspective: Perspective, position: Position, marks: Marks
    ) -> None:
        self._canvas, self._scale, self._perspective, self._position, self._marks = (
            canvas,
            scale,
            perspective,
            position,
            marks,
        )
        self._lowest = position.lowest_corners()

    def draw(self) -> None:
        streets, corners = self._position.streets, self._position.corners
        self._blocks()
        for street in {street for corner in corners for street in corner}:
            self._label(street)
        for street in streets:
            self._road(street)
        # The cursor comes last, since neighbours can share the cell for a mark.
        for name in sorted((*corners, *streets), key=lambda name: name == self._marks.cursor):
            if name in STREETS:
                self._racket(name)
            else:
                self._corner(name)

    def _blocks(self) -> None:
        scale = self._scale
        for column, row, floor in product(COLUMNS[:-1], ROWS[:-1], range(1, scale.down)):
            left = scale.x(column) + scale.tile // 2 + 1
            self._canvas.put(left, scale.y(row) + floor, "░" * (scale.across - scale.tile), "lane")

    def _road(self, street: Street) -> None:
        scale, result = self._scale, self._position.settled.get(street)
        won = result.winner if result else None
        style = f"{colour_of(self._perspective, won)}-edge" if won else "lane"
        if street in ROWS:
            self._canvas.put(scale.x("a"), scale.y(street), ("━" if won else "╌") * scale.across * 5, style)
        else:
            for y in range(scale.y("1"), scale.y("6")):
                self._canvas.put(scale.x(street), y, "┃" if won else "╎", style)

    def _label(self, street: Street) -> None:
        scale, cursor, name = self._scale, self._marks.cursor, STREET_NAMES[street]
        style = "mark" if cursor == street or (cursor in CORNERS and street in str(cursor)) else "strong"
        if street in ROWS:
            self._canvas.put(1 + 9 * scale.named, scale.y(street), street, style)
            if scale.named:
                self._canvas.put(9 - len(name), scale.y(street), name, "dim")
        else:
            self._canvas.put(scale.x(street), scale.named, street, style)
            if scale.named:
                self._canvas.put(scale.x(street) - len(name) // 2, 0, name, "dim")

    def _corner(self, corner: Corner) -> None:
        scale, canvas = self._scale, self._canvas
        text, style, edge = self._face(corner)
        x, y = scale.x(corner[0]) - scale.tile // 2, scale.y(corner[1])
        if scale.tall and edge and canvas.look.painted:
            canvas.put(x, y - 1, "▄" * scale.tile, edge)
            canvas.put(x, y + 1, "▀" * scale.tile, edge)
        pad = " " * scale.tall
        self._put_with_marks(corner, x, y, pad + text + pad, style)
        canvas.hit_box(corner, x - 1, y - scale.tall, scale.tile + 2, 1 + 2 * scale.tall)

    def _face(self, corner: Corner) -> tuple[str, str, str]:
        """A corner's text, its style, and the style of its upper and lower edges."""
        marks, tile = self._marks, self._position.board.get(corner)
        text = self._perspective.tile(tile) if tile else f"{self._position.numbers.get(corner) or '·':>2} "
        if corner == marks.cursor and not (tile and marks.before and self._scale.tall):
            return text, "cursor", "cursor-edge"
        if tile:
            who = colour_of(self._perspective, tile.owner)
            if marks.targets and corner not in marks.targets | marks.picked:
                return text, f"{who}-faded", ""
            if corner in marks.picked:
                return text, f"{who}-tile", "cursor-edge"
            return (
                text,
                f"{who}-tile",
                f"{who}-recent"
                if corner in marks.recent and not (marks.targets or marks.picked)
                else f"{who}-edge",
            )
        if corner in marks.targets | marks.picked:
            return text, "target", "target-edge"
        return text, "lowest" if corner in self._lowest else "", ""

    def _racket(self, street: Street) -> None:
        scale, marks, result = self._scale, self._marks, self._position.settled.get(street)
        if result is None:
            text, style = short_money(self._position.rackets[street]), "good"
            if street == marks.cursor:
                style = "cursor"
            elif street in marks.targets | marks.picked:
                style = "target"
        else:
            text = self._perspective.settled(result)
            style = f"{colour_of(self._perspective, result.winner)}-tile" if result.winner else "dim"
        if street in ROWS:
            x, y = scale.x("f") + scale.tile // 2 + 3, scale.y(street)
            self._sums(street, x + 6, y)
        else:
            x, y = scale.x(street) - 2, scale.y("6") + 1 + scale.tall
            self._sums(street, x + 1, y + 1)
        self._put_with_marks(street, x, y, text, style)
        self._canvas.hit_box(street, x - 1, y, *((11, 1) if street in ROWS else (6, 2)))

    def _sums(self, street: Street, x: int, y: int) -> None:
        result, before = self._position.settled.get(street), self._marks.before
        sums = result.sums if result else self._position.sums(street)
        near, far = (sums[son] for son in self._perspective.sons)
        changed = " changed" if before and street in before.rackets and before.sums(street) != sums else ""
        level = "dim" if result else ""
        self._canvas.spans(
            x,
            y,
            [
                (("near strong" if near > far else level) + changed, str(near)),
                ("dim" + changed, ":"),
                (("far strong" if far > near else level) + changed, str(far)),
            ],
        )

    def _put_with_marks(self, name: str, x: int, y: int, text: str, style: str) -> None:
        """The signs on either side say what colour says too."""
        marks, canvas = self._marks, self._canvas
        end = canvas.put(x, y, text, style)
        if name == marks.cursor:
            left, right = "▸", "◂"
        elif name in marks.picked:
            left, right = "═", "═"
        elif name in marks.targets:
            left, right = "•", "•"
        else:
            left, right = "", ""
        if name in marks.recent and name != marks.cursor:
            right = "*"
        canvas.put(x - 1, y, left, "mark")
        canvas.put(end, y, right, "mark")
