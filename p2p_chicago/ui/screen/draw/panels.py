"""How a game is laid out in a window, and the panels beside the district."""

from collections.abc import Sequence

from p2p_chicago.language.i18n import _, plural
from p2p_chicago.rules import Allow, Place, Played, Position, Raid, Son, Start
from p2p_chicago.ui.measure import fitted, width, wrap
from p2p_chicago.ui.screen.composer import ValuePick
from p2p_chicago.ui.screen.draw.board import SCALES, District, Marks, colour_of
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Span
from p2p_chicago.ui.session_view import Sentence
from p2p_chicago.ui.wording.moves import Perspective, money, touched
from p2p_chicago.ui.wording.needs import short_needs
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
        self._log = self.side.area(0, 5 + 3 * self._scale.tall)
        below = body.area(1, down, body.width - 2)
        self.hand = below.area(0, 0, height=hand)
        self.prompt = below.area(0, hand + gap, height=1)
        self.advice = below.area(0, hand + gap + 1, height=3)
        self.line = below.area(0, hand + gap + 4, height=1)

    def district(self, position: Position, marks: Marks) -> None:
        District(self._district, self._scale, self._perspective, position, marks).draw()

    def players(self, position: Position) -> Canvas:
        """Draw each player's money and tiles, and return what is left of the side."""
        perspective, canvas, roomy = self._perspective, self.side, self._scale.tall
        for row, son in enumerate(perspective.sons):
            y, who, theirs = roomy + row * (2 + roomy), colour_of(perspective, son), position.sides[son]
            if position.actor == son and position.phase != "over":
                canvas.put(0, y, "▸", "gold strong")
            end = canvas.put(2, y, perspective.names[son], f"{who} strong")
            if position.mover == son and position.overtime:
                canvas.put(end + 1, y, "+1", "gold")
            canvas.right(y, money(theirs.money), "strong")
            x = 2
            for value in theirs.face_up:
                if son == perspective.near and position.phase == "place":
                    canvas.hit_box(ValuePick(value), x, y + 1, 3)
                x = canvas.put(x, y + 1, perspective.owned(son, value), f"{who}-tile") + 1
            if theirs.pile:
                canvas.put(x, y + 1, _("+{n} hidden", n=len(theirs.pile)), "dim")
            if position.ruleset.deck.cards():
                canvas.right(y + 1, plural("{n} card", "{n} cards", theirs.hand_size), "dim")
        canvas.rule(canvas.height - self._log.height - 1, short_needs(perspective, position))
        return self._log

    def piles(self, position: Position) -> None:
        """In place of the players and the log."""
        canvas, perspective = self.side.area(0, int(self._scale.tall), 44), self._perspective
        room = min(11, (canvas.width - 17) // 2)
        for y, (is_heading, label, *counts) in enumerate(pile_rows(perspective, position)):
            canvas.put(0, y, label, "gold strong" if is_heading else "")
            if max(map(width, counts)) >= room:  # the players' brackets, rather than part of a name
                counts = [perspective.owned(son, " ") for son in perspective.sons]
            for column, (text, who) in enumerate(zip(counts, ("near", "far"), strict=True)):
                canvas.put(canvas.width - (1 - column) * room - width(text), y, text, who)

    def headline(self, label: Span, text: str) -> int:
        """Draw the prompt, and return the column after it."""
        return self.prompt.spans(0, 0, [(label[0], f" {label[1]} "), ("strong", f" {text}")]) + 1

    def advise(self, *advice: Span, optional: Sequence[Span] = ()) -> None:
        """In order of importance. What does not fit takes the log's place, unless it is `optional`."""
        rest = _draw_whole(self.advice, [*advice, *optional])
        if rest := [piece for piece in rest if piece in advice]:
            self._log.fill("")
            if _draw_whole(self._log, rest) == rest:
                style, text = rest[0]
                _draw_advice(self._log, style, fitted(text, self._log.width, self._log.height))


def _draw_whole(canvas: Canvas, advice: Sequence[Span]) -> list[Span]:
    """Draw the pieces that fit, and return the others."""
    rest = []
    for style, text in (piece for piece in advice if piece[1]):
        if len(lines := wrap(text, canvas.width)) > canvas.height:
            rest.append((style, text))
        else:
            _draw_advice(canvas, style, lines)
            canvas = canvas.area(0, len(lines))
    return rest


def _draw_advice(canvas: Canvas, style: str, lines: Sequence[str]) -> None:
    for y, line in enumerate(lines):
        canvas.put(0, y, line, "" if style == LABELLED else style)
    if style == LABELLED:
        canvas.put(0, 0, lines[0][: lines[0].find(":") + 1], "gold strong")


def sentence_lines(perspective: Perspective, sentences: Sequence[Sentence], room: int) -> list[Span]:
    styles = {"plain": "", "warning": "warning", perspective.near: "near", perspective.far: "far"}
    return [
        (styles[sentence.tone], " " * bool(row) + line)
        for sentence in sentences
        for paragraph in sentence.text.split("\n")
        for row, line in enumerate(wrap(paragraph, room - 1))
    ]


def draw_log(canvas: Canvas, perspective: Perspective, log: Sequence[Sentence], fresh: int) -> None:
    for y, row in enumerate(log_rows(canvas, perspective, log, fresh)):
        canvas.spans(0, y, row)


def log_rows(
    canvas: Canvas, perspective: Perspective, log: Sequence[Sentence], fresh: int
) -> list[list[Span]]:
    """The last sentences that fit whole, or the start of one. All but the last `fresh` are dimmed."""
    rows: list[list[Span]] = []
    for age, sentence in enumerate(reversed(log)):
        first, *rest = fitted(sentence.text, canvas.width - 1, canvas.height)
        if rows and len(rows) + 1 + len(rest) > canvas.height:
            break
        style = "dim" if age >= fresh else "warning" if sentence.tone == "warning" else ""
        lead = [(style, first)]
        for son in perspective.sons:
            if sentence.tone == son and first.startswith(name := perspective.names[son]):
                lead = [
                    (colour_of(perspective, son) + " strong" * (age < fresh), name),
                    (style, first[len(name) :]),
                ]
        rows[:0] = [lead, *([(style, f" {line}")] for line in rest)]
    return rows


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
