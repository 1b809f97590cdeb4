"""Draws the board (the "district"): twelve streets, their corners, and each street's prize (its "racket").

Tiles are bright, while roads and the numbers of corners that will be filled later are dim. The corners that
get the next tiles are highlighted, and each racket has the colour of the player who leads its street. On a
terminal without colour, brackets and other signs give the same information.
"""

from msgspec import Struct

from p2p_chicago.language.i18n import _
from p2p_chicago.rules import COLUMNS, CORNERS, ROWS, STREETS, Corner, Position, Son, Street
from p2p_chicago.rules.outlook import Due, about_to_pay, due_tiles, leader_of
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Span
from p2p_chicago.ui.wording.moves import Perspective, short_money
from p2p_chicago.ui.wording.outlook import due_sign, lead_sign, paid_word
from p2p_chicago.ui.wording.rules_guide import STREET_NAMES

#: The width of a street's label, which is its prize and the leader's margin, as in `$20k (+1)!`.
_LABEL = 10


class Scale(Struct, frozen=True):
    #: The distance on screen between neighbouring corners: `across` in columns, `down` in rows.
    across: int
    down: int
    #: Whether tiles are three rows high, and not one.
    tall: bool = False
    named: bool = False

    @property
    def tile(self) -> int:
        return 5 if self.tall else 3

    def x(self, column: Street) -> int:
        """The screen column on which a vertical street (a to f) is centred."""
        return 4 + 9 * self.named + self.tile // 2 + self.across * COLUMNS.index(column)

    def y(self, row: Street) -> int:
        return 1 + self.named + self.tall + self.down * ROWS.index(row)

    @property
    def size(self) -> tuple[int, int]:
        across = self.x("f") + self.tile // 2 + 3 + _LABEL + 2 * self.tall
        return across, self.y("6") + 3 + self.tall + self.named


#: The sizes at which the board can be drawn, largest first.
SCALES = (
    Scale(11, 4, tall=True, named=True),
    Scale(10, 4, tall=True),
    Scale(10, 3, tall=True),
    Scale(8, 3, tall=True),
    Scale(6, 2),
)


class Marks(Struct, frozen=True):
    """The corners and streets to highlight on the board."""

    #: The corners and streets that the latest moves changed.
    recent: frozenset[str] = frozenset()
    #: The corners and streets that the player has picked, or that the previewed move changes.
    picked: frozenset[str] = frozenset()
    targets: frozenset[str] = frozenset()
    cursor: object = None
    #: While a move is previewed, the real position before that move. Otherwise None.
    before: Position | None = None


def colour_of(perspective: Perspective, son: Son) -> str:
    """The name of a player's colour in the palette: "near" for the viewer, "far" for the opponent."""
    return "near" if son == perspective.near else "far"


def due_style(perspective: Perspective, due: Due, order: int) -> str:
    return colour_of(perspective, due.son) + ("-next" if order else "-due")


def due_with(position: Position, before: Position | None) -> list[Due]:
    """Who places the next tiles, and on which corners.

    If `position` previews a tile that is not in `before`, that tile still comes first in the list.
    """
    if before and (placed := before.numbers.keys() - position.numbers.keys()):
        return due_tiles(before, placed.pop())
    return due_tiles(position)


class District:
    def __init__(
        self, canvas: Canvas, scale: Scale, perspective: Perspective, position: Position, marks: Marks
    ) -> None:
        self._canvas = canvas
        self._scale = scale
        self._perspective = perspective
        self._position = position
        self._marks = marks
        self._about_to_pay = about_to_pay(position)
        self._choosing_a_tile = not marks.targets.isdisjoint((marks.before or position).board)
        #: For each corner that may be filled soon: the first tile that may go there, and how many tiles are
        #: placed before that one.
        self._due = {
            corner: (due, order)
            for order, due in reversed([*enumerate(due_with(position, marks.before))])
            for corner in due.corners
        }

    def draw(self) -> None:
        streets = self._position.streets
        corners = self._position.corners
        for street in {street for corner in corners for street in corner}:
            self._label(street)
        if self._marks.before:  # Label the board as a preview, since the side panel shows the real position.
            self._canvas.put(self._scale.size[0] - _LABEL, 0, " " + _("preview") + " ", "button")
        if self._canvas.look.colour:  # Roads need colour to be dimmed, or they would distract from the tiles.
            for street in streets:
                self._road(street)
        # Draw the cursor last, so that a neighbour's marker cannot overwrite its ► or ◄.
        for name in sorted((*corners, *streets), key=lambda name: name == self._marks.cursor):
            if name in STREETS:
                self._racket(name)
            else:
                self._corner(name)

    def _road(self, street: Street) -> None:
        scale = self._scale
        result = self._position.settled.get(street)
        style = f"{colour_of(self._perspective, result.winner)}-road" if result and result.winner else "road"
        if street in ROWS:
            self._canvas.put(scale.x("a"), scale.y(street), "─" * scale.across * 5, style)
        else:
            for y in range(scale.y("1"), scale.y("6")):
                self._canvas.put(scale.x(street), y, "│", style)

    def _label(self, street: Street) -> None:
        scale = self._scale
        cursor = self._marks.cursor
        name = STREET_NAMES[street]
        style = "mark" if cursor == street or (cursor in CORNERS and street in str(cursor)) else ""
        if street in ROWS:
            self._canvas.put(1 + 9 * scale.named, scale.y(street), street, style)
            if scale.named:
                self._canvas.put(9 - len(name), scale.y(street), name, "quiet")
        else:
            self._canvas.put(scale.x(street), scale.named, street, style)
            if scale.named:
                self._canvas.put(scale.x(street) - len(name) // 2, 0, name, "quiet")

    def _corner(self, corner: Corner) -> None:
        scale = self._scale
        canvas = self._canvas
        text, style, edge = self._tile(corner) if corner in self._position.board else self._number(corner)
        x, y = scale.x(corner[0]) - scale.tile // 2, scale.y(corner[1])
        if scale.tall and edge and canvas.look.painted:
            canvas.put(x, y - 1, "▄" * scale.tile, edge)
            canvas.put(x, y + 1, "▀" * scale.tile, edge)
        self._put_with_marks(corner, x, y, text.center(scale.tile), style)
        canvas.hit_box(corner, x - 1, y - scale.tall, scale.tile + 2, 1 + 2 * scale.tall)

    def _tile(self, corner: Corner) -> tuple[str, str, str]:
        """A tile's text, its style, and the style of its upper and lower edges."""
        marks = self._marks
        tile = self._position.board[corner]
        text = self._perspective.tile(tile)
        who = colour_of(self._perspective, tile.owner)
        if corner == marks.cursor or corner in marks.picked:
            return text, f"{who}-lit", f"{who}-lit-edge"
        if self._choosing_a_tile and corner not in marks.targets:
            return text, f"{who}-faded", ""
        return text, f"{who}-tile", f"{who}-edge"

    def _number(self, corner: Corner) -> tuple[str, str, str]:
        """An empty corner's number as text, its style, and the style of its upper and lower edges."""
        marks = self._marks
        number = self._position.numbers.get(corner) or "·"
        text = f"{number:>2} "
        if corner in self._due:
            due, order = self._due[corner]
            style = due_style(self._perspective, due, order)
            signed = text if self._canvas.look.colour else due_sign(self._perspective, due.son, number)
            return signed, style, f"{style}-edge"
        if corner == marks.cursor or corner in marks.picked:
            return text, "lit", "lit-edge"
        return text, "target" if corner in marks.targets else "quiet", ""

    def _racket(self, street: Street) -> None:
        scale = self._scale
        paid = street in self._position.settled
        (style, text), beside = self._paid(street) if paid else self._open(street)
        if street in ROWS:
            x, y = scale.x("f") + scale.tile // 2 + 3, scale.y(street)
            self._canvas.spans(x + len(text) + 1, y, beside)
            self._canvas.hit_box(street, x - 1, y, _LABEL + 1)
        else:
            x, y = scale.x(street) - 2, scale.y("6") + 1 + scale.tall
            self._canvas.spans(x, y + 1, beside)
            self._canvas.hit_box(street, x - 1, y, 6, 2)
        self._put_with_marks(street, x, y, text, style)

    def _paid(self, street: Street) -> tuple[Span, list[Span]]:
        """The prize of a finished street, dim until the game ends, and beside it "paid" or "tied"."""
        result = self._position.settled[street]
        style = "quiet"
        if result.winner and self._position.phase == "over":
            style = f"{colour_of(self._perspective, result.winner)}-tile"
        elif result.winner:
            style = f"{colour_of(self._perspective, result.winner)}-faded"
        before = self._marks.before
        news = " changed" if before and street in before.rackets else ""
        return (style + news, self._perspective.settled(result)), [("quiet", paid_word(result))]

    def _open(self, street: Street) -> tuple[Span, list[Span]]:
        """The prize of a street that is still being played for, and beside it the leader's margin."""
        position = self._position
        marks = self._marks
        leader = leader_of(position, street)
        colour = colour_of(self._perspective, leader) if leader else "dim"
        lit = street == marks.cursor or street in marks.picked
        news = " changed" if marks.before and leader_of(marks.before, street) != leader else ""
        beside = [(colour + news, lead_sign(self._perspective, position, street))]
        if street in self._about_to_pay:
            beside.append(("mark", "!"))
        return ("lit" if lit else f"{colour} strong", short_money(position.rackets[street])), beside

    def _put_with_marks(self, name: str, x: int, y: int, text: str, style: str) -> None:
        """Draw `text` with markers that need no colour.

        They are ►under the cursor◄, ═picked═, •can be picked•, and just changed*.
        """
        marks = self._marks
        end = self._canvas.put(x, y, text, style)
        if name == marks.cursor:
            left, right = "►", "◄"
        elif name in marks.picked:
            left, right = "═", "═"
        elif name in marks.targets:
            left, right = "•", "•"
        else:
            left, right = "", "*" * (name in marks.recent)
        self._canvas.put(x - 1, y, left, "mark")
        self._canvas.put(end, y, right, "mark" if left else "")
