"""How the table is laid out in a window, and the panels beside the district."""

from collections.abc import Sequence

from p2p_chicago.language.i18n import _, plural
from p2p_chicago.rules import Allow, Place, Played, Position, Raid, Son, Start
from p2p_chicago.ui.measure import abridge, shorten, width, wrap
from p2p_chicago.ui.screen.composer import Value
from p2p_chicago.ui.screen.draw.board import SCALES, District, Marks, side
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Span
from p2p_chicago.ui.session_view import Sentence
from p2p_chicago.ui.wording.moves import Perspective, money, touched
from p2p_chicago.ui.wording.piles import pile_rows

_NARROWEST_SIDE, _WIDEST_SIDE = 31, 58
#: Rows under the district: the hand, the prompt, three of advice, and the line that is typed.
_HAND, _CARDS, _BELOW = 4, 7, 5
#: The style of advice whose first word, up to a colon, stands out.
LABELLED = "labelled"


class Panels:
    """The largest district that fits, and the rest round it."""

    def __init__(self, canvas: Canvas, perspective: Perspective) -> None:
        self._perspective = perspective
        self._scale = next(
            scale
            for scale in SCALES
            if scale.size[0] + _NARROWEST_SIDE <= canvas.width
            and 1 + scale.size[1] + _HAND + _BELOW <= canvas.height
        )
        across, down = self._scale.size
        spare = canvas.height - 1 - down - _BELOW
        hand = _CARDS if spare >= _CARDS else _HAND
        spare -= hand
        gap = int(spare >= 1)
        body = canvas.column(across + _WIDEST_SIDE).area(0, 1 + spare // 2)
        self._district = body.area(0, 0, across, down)
        self.side = body.area(across + 1, 0, body.width - across - 2, down)
        below = body.area(1, down, body.width - 2)
        self.hand = below.area(0, 0, height=hand)
        self.prompt = below.area(0, hand + gap, height=1)
        self.advice = below.area(0, hand + gap + 1, height=3)
        self.line = below.area(0, hand + gap + 4, height=1)

    def district(self, position: Position, marks: Marks) -> None:
        District(self._district, self._scale, self._perspective, position, marks).draw()

    def crews(self, position: Position) -> Canvas:
        """Draw each player's money and tiles, and return what is left of the side."""
        perspective, canvas, roomy = self._perspective, self.side, self._scale.tall
        for row, son in enumerate(perspective.sons):
            y, who, theirs = roomy + row * (2 + roomy), side(perspective, son), position.sides[son]
            if position.actor == son and position.phase != "over":
                canvas.put(0, y, "▸", "gold strong")
            end = canvas.put(2, y, perspective.names[son], f"{who} strong")
            if position.mover == son and position.overtime:
                canvas.put(end + 1, y, "+1", "gold")
            canvas.right(y, money(theirs.money), "strong")
            x = 2
            for value in theirs.face_up:
                if son == perspective.near and position.phase == "place":
                    canvas.hit_box(Value(value), x, y + 1, 3)
                x = canvas.put(x, y + 1, perspective.owned(son, value), f"{who}-tile") + 1
            if theirs.pile:
                canvas.put(x, y + 1, _("+{n} hidden", n=len(theirs.pile)), "dim")
            canvas.right(y + 1, plural("{n} card", "{n} cards", theirs.hand_size), "dim")
        used = 4 + 3 * roomy
        canvas.rule(used)
        return canvas.area(0, used + 1)

    def piles(self, position: Position) -> None:
        """In place of the crews and the log."""
        canvas = self.side.area(0, int(self._scale.tall), 44)
        room = min(11, (canvas.width - 17) // 2)
        for y, (is_heading, label, *counts) in enumerate(pile_rows(self._perspective, position)):
            canvas.put(0, y, label, "gold strong" if is_heading else "")
            for column, (count, who) in enumerate(zip(counts, ("near", "far"), strict=True)):
                text = abridge(count, room - 1)
                canvas.put(canvas.width - (1 - column) * room - width(text), y, text, who)

    def say(self, label: Span, text: str) -> int:
        """Draw the prompt, and return the column after it."""
        return self.prompt.spans(0, 0, [(label[0], f" {label[1]} "), ("strong", f" {text}")]) + 1

    def advise(self, *advice: Span) -> None:
        """In order of importance. What does not fit is cut short, but a tip is left out instead."""
        canvas, y = self.advice, 0
        for style, text in (piece for piece in advice if piece[1]):
            lines, room = wrap(text, canvas.width), canvas.height - y
            if len(lines) > room:
                if not room or (y and style == LABELLED):
                    continue
                lines = (*lines[: room - 1], shorten(" ".join(lines[room - 1 :]), canvas.width))
            for row, line in enumerate(lines, y):
                canvas.put(0, row, line, "" if style == LABELLED else style)
            if style == LABELLED:
                canvas.put(0, y, text[: text.find(":") + 1], "gold strong")
            y += len(lines)


def sentence_lines(perspective: Perspective, sentences: Sequence[Sentence], room: int) -> list[Span]:
    styles = {"plain": "", "warning": "warning", perspective.near: "near", perspective.far: "far"}
    return [
        (styles[sentence.tone], " " * bool(row) + line)
        for sentence in sentences
        for paragraph in sentence.text.split("\n")
        for row, line in enumerate(wrap(paragraph, room - 1))
    ]


def draw_log(canvas: Canvas, perspective: Perspective, log: Sequence[Sentence], fresh: int) -> None:
    """The last sentences that fit whole. All but the last `fresh` are dimmed."""
    rows: list[list[Span]] = []
    for age, sentence in enumerate(reversed(log)):
        first, *rest = wrap(sentence.text, canvas.width - 1)
        if rows and len(rows) + 1 + len(rest) > canvas.height:
            break
        style = "dim" if age >= fresh else "warning" if sentence.tone == "warning" else ""
        lead = [(style, first)]
        for son in perspective.sons:
            if sentence.tone == son and first.startswith(name := perspective.names[son]):
                lead = [
                    (side(perspective, son) + " strong" * (age < fresh), name),
                    (style, first[len(name) :]),
                ]
        rows[:0] = [lead, *([(style, f" {line}")] for line in rest)]
    for y, row in enumerate(rows):
        canvas.spans(0, y, row)


def recent(history: Sequence[Played], son: Son) -> frozenset[str]:
    """What has changed since `son` last placed a tile; that tile itself, until something has."""
    names: set[str] = set()
    stands = True
    for played in reversed(history):
        if played.by == son and isinstance(played.move, Place | Start):
            return frozenset(names or touched(played.move))
        if stands and not isinstance(played.move, Allow):
            names |= touched(played.move)
        stands = not isinstance(played.move, Raid)
    return frozenset(names)
