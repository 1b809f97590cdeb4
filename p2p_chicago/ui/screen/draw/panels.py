"""How a game is laid out in the window: the board, the side panel, the hand, the prompt and the advice."""

from collections.abc import Sequence

from p2p_chicago.rules import Allow, Place, Played, Position, Raid, Son, Start
from p2p_chicago.ui.game.session_view import Sentence
from p2p_chicago.ui.screen.draw.board import SCALES, District, Marks, colour_of
from p2p_chicago.ui.screen.draw.standing import draw_due, draw_standing
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Span
from p2p_chicago.ui.terminal.measure import fitted, width, wrap
from p2p_chicago.ui.wording.moves import Perspective, touched
from p2p_chicago.ui.wording.piles import pile_rows

_NARROWEST_SIDE = 30
_WIDEST_SIDE = 58
#: The height of the player's hand in rows: `_HAND` when drawn as a list, `_CARDS` as framed cards.
_HAND = 4
_CARDS = 7
#: `_ADVICE` rows under the prompt hold tips and warnings. From `_WIDE` columns up, one row fewer is enough,
#: which leaves room for tall tiles at 120 by 30, the size of a new terminal on Windows.
_ADVICE = 3
_WIDE = 119
#: The three rows that are always there: the top bar, the prompt, and the line being typed.
_FRAME = 3
#: The style for advice such as "Tip: ...", in which the label up to the colon is highlighted.
LABELLED = "labelled"
#: The style and symbol for a previewed move that helps the player (1), changes nothing (0) or costs (-1). In
#: text with one of these styles, only the part before the first double space is highlighted.
VERDICTS = {1: ("helps", "▲"), 0: ("even", "="), -1: ("costs", "▼")}
_VERDICT_STYLES = {"helps": "good strong", "even": "strong", "costs": "warning"}


class Panels:
    """Divides the window: the largest board that fits, with the other panels beside and under it."""

    def __init__(self, canvas: Canvas, perspective: Perspective) -> None:
        self._perspective = perspective
        rows = canvas.height - _FRAME - _HAND
        self._scale = next(
            scale
            for scale in SCALES
            if scale.size[0] + _NARROWEST_SIDE <= canvas.width
            and scale.size[1] + _ADVICE - (canvas.width >= _WIDE) <= rows
        )
        across, down = self._scale.size
        advice = min(_ADVICE, rows - down)
        spare = canvas.height - _FRAME - down - advice
        hand = _CARDS if spare >= _CARDS else _HAND
        spare -= hand
        gap = int(spare >= 1)
        body = canvas.column(across + _WIDEST_SIDE).area(0, 1 + spare // 2)
        self._district = body.area(0, 0, across, down)
        left = across + (2 if body.width - across > _NARROWEST_SIDE else 1)
        self.side = body.area(left, 0, body.width - left - 1, down)
        self._log = self.side
        below = body.area(1, down, body.width - 2)
        self.hand = below.area(0, 0, height=hand)
        self.prompt = below.area(0, hand + gap, height=1)
        self.advice = below.area(0, hand + gap + 1, height=advice)
        self.line = below.area(0, hand + gap + 1 + advice, height=1)

    def district(self, position: Position, marks: Marks) -> None:
        District(self._district, self._scale, self._perspective, position, marks).draw()

    def players(self, position: Position) -> Canvas:
        """Draw each player's money and tiles in the side panel, and return the space left below them."""
        roomy = self._scale.tall
        rows = draw_standing(self.side.area(0, roomy), self._perspective, position, spaced=roomy)
        self._log = self.side.area(0, roomy + rows)
        return self._log

    def due(self, position: Position, before: Position | None = None) -> None:
        """Say where the next tiles go. This has its own row above the cards, so it is never left out."""
        draw_due(self.hand.area(0, 0, height=1), self._perspective, position, before)

    def piles(self, position: Position) -> None:
        """Draw the counts of hidden tiles and of cards shown, in place of the side panel's scores and log."""
        canvas = self.side.area(0, int(self._scale.tall), 44)
        perspective = self._perspective
        room = min(11, (canvas.width - 17) // 2)
        for y, (is_heading, label, *counts) in enumerate(pile_rows(perspective, position)):
            canvas.put(0, y, label, "gold strong" if is_heading else "")
            # A player's name is too wide, so head the columns with their tiles' brackets.
            if max(map(width, counts)) >= room:
                counts = [perspective.owned(son, " ") for son in perspective.sons]
            for column, (text, who) in enumerate(zip(counts, ("near", "far"), strict=True)):
                canvas.put(canvas.width - (1 - column) * room - width(text), y, text, who)

    def chat_holds(self, message: str) -> bool:
        """Whether the chat area under the log can show the whole of `message`."""
        return len(wrap(message, self._log.width - 1)) <= chat_rows(self._log)

    def headline(self, label: Span, text: str) -> int:
        """Draw the prompt, and return the column after it."""
        return self.prompt.spans(0, 0, [(label[0], f" {label[1]} "), ("strong", f" {text}")]) + 1

    def advise(self, *advice: Span, optional: Sequence[Span] = ()) -> None:
        """Draw tips and warnings under the prompt. `advice` comes most important first.

        Advice that does not fit is drawn over the side panel, but `optional` advice is dropped instead.
        """
        rest = _draw_whole(self.advice, [*advice, *optional])
        if rest := [piece for piece in rest if piece in advice]:
            rows = sum(len(wrap(text, self._log.width)) for _style, text in rest)
            spill = self._log if rows <= self._log.height else self.side
            spill.fill("")
            if _draw_whole(spill, rest) == rest:
                style, text = rest[0]
                _draw_advice(spill, style, fitted(text, spill.width, spill.height))


def chat_rows(log: Canvas) -> int:
    return log.height // 4


def _draw_whole(canvas: Canvas, advice: Sequence[Span]) -> list[Span]:
    """Draw each piece of advice that fits whole in `canvas`, and return the pieces that did not fit."""
    rest = []
    for style, text in (piece for piece in advice if piece[1]):
        if len(lines := wrap(text, canvas.width)) > canvas.height:
            rest.append((style, text))
        else:
            _draw_advice(canvas, style, lines)
            canvas = canvas.area(0, len(lines))
    return rest


def _draw_advice(canvas: Canvas, style: str, lines: Sequence[str]) -> None:
    plain = style == LABELLED or style in _VERDICT_STYLES
    for y, line in enumerate(lines):
        canvas.put(0, y, line, "" if plain else style)
    if style == LABELLED:
        canvas.put(0, 0, lines[0][: lines[0].find(":") + 1], "gold strong")
    elif plain:
        canvas.put(0, 0, lines[0].partition("  ")[0], _VERDICT_STYLES[style])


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
    """The screen rows for the newest sentences of `log` that fit.

    All but the newest `fresh` sentences are dimmed. A sentence too long for the canvas is cut short.
    """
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
    """The corners and streets changed since the player `son` last placed a tile.

    If there are none, return that tile's corner.
    """
    names: set[str] = set()
    stands = True
    for played in reversed(history):
        if played.by == son and isinstance(played.move, Place | Start):
            return frozenset(names or touched(played.move))
        if stands and not isinstance(played.move, Allow):
            names |= touched(played.move)
        stands = not isinstance(played.move, Raid)
    return frozenset(names)
