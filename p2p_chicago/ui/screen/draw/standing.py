"""Drawn around the board: each player's money and tiles, who is ahead, and where the next tiles go."""

import re
from functools import partial

from p2p_chicago.language.i18n import _
from p2p_chicago.rules import Position, Son
from p2p_chicago.rules.outlook import about_to_pay, advantage, lead_for
from p2p_chicago.ui.screen.draw.board import colour_of, due_style, due_with
from p2p_chicago.ui.screen.move_picker import ValuePick
from p2p_chicago.ui.screen.toolkit.canvas import Canvas
from p2p_chicago.ui.terminal.measure import shorten, width
from p2p_chicago.ui.wording.moves import Perspective, money, short_money
from p2p_chicago.ui.wording.need_to_win import short_needs
from p2p_chicago.ui.wording.outlook import Outlook

_CORNER = re.compile(r"([<{]?\b[a-f][1-6]\b[>}]?)")


def draw_standing(canvas: Canvas, perspective: Perspective, position: Position, *, spaced: bool) -> int:
    """Draw both players' money and tiles and who is ahead, and return the number of rows used."""
    y = 0
    for son in perspective.sons:
        _draw_player(canvas.area(0, y), perspective, position, son)
        y += 2 + spaced
    if not perspective.knows_needs:
        canvas.rule(y)
        return y + 1 + spaced
    if position.phase != "over":
        _draw_ahead(canvas.area(0, y), perspective, position)
        y += 1
    if needs := short_needs(perspective, position):
        canvas.centre(y, needs)
        y += 1
    _draw_bar(canvas.area(0, y), perspective, position)
    return y + 1 + spaced


def _draw_player(canvas: Canvas, perspective: Perspective, position: Position, son: Son) -> None:
    colour = colour_of(perspective, son)
    side = position.sides[son]
    playing = position.phase != "over"
    if playing and position.actor == son:
        canvas.put(0, 0, "►", "gold strong")
    end = canvas.put(2, 0, perspective.names[son], f"{colour} strong")
    if position.mover == son and position.overtime:
        canvas.put(end + 1, 0, "+1", "gold")
    canvas.right(0, money(side.money), "strong")
    x = 2
    for value in side.face_up:
        if son == perspective.near and position.phase == "place":
            canvas.hit_box(ValuePick(value), x, 1, 3)
        x = canvas.put(x, 1, perspective.owned(son, value), f"{colour}-tile") + 1
    if playing and perspective.knows_needs and (led := lead_for(position)[son]):
        canvas.right(1, _("+ leads for {money}", money=short_money(led)), "dim")


def _draw_ahead(canvas: Canvas, perspective: Perspective, position: Position) -> None:
    """Say who is ahead. Use a name and not "you" if it fits, since a replay may be of other people's game."""
    gap = advantage(position, perspective.near)
    son = perspective.near if gap > 0 else perspective.far
    text = _("In all, {name} is {money} ahead", name=perspective.names[son], money=short_money(abs(gap)))
    if not gap:
        text = _("In all, neither is ahead")
    elif width(text) > canvas.width:
        text = _("In all, you are {gap}", gap=Outlook(perspective).gap(gap))
    canvas.centre(0, text, f"{colour_of(perspective, son)} strong" if gap else "strong")


def _draw_bar(canvas: Canvas, perspective: Perspective, position: Position) -> None:
    """Draw the score as a bar that each player fills from one end.

    A player's part is the money they have won, then the prizes of the streets they lead. Without colour, the
    bar is a plain line.
    """
    led = lead_for(position)
    total = sum(position.money.values()) + sum(position.rackets.values())
    sign = "▀" if canvas.look.painted else "─"
    canvas.put(0, 0, sign * canvas.width, "road")
    for son in perspective.sons if total else ():
        colour = colour_of(perspective, son)
        for amount, style in (
            (position.money[son] + led[son], f"{colour}-edge"),
            (position.money[son], colour),
        ):
            cells = round(amount * canvas.width / total)
            canvas.put(0 if son == perspective.near else canvas.width - cells, 0, sign * cells, style)


def draw_due(canvas: Canvas, perspective: Perspective, position: Position, before: Position | None) -> None:
    """Say where the next tiles go.

    Each corner's name is coloured as on the board, to explain those colours.
    """
    tiles = due_with(position, before)
    # The first lessons use a board whose corners have no numbers.
    if not tiles or not any((before or position).numbers.values()):
        return
    x = canvas.put(1, 0, " ")
    tell = partial(Outlook(perspective).due, tiles, signs=not canvas.look.colour)
    clauses = tell()
    if x + width("".join(clauses)) > canvas.width:
        clauses = tell(named=False)
    for order, (due, clause) in enumerate(zip(tiles, clauses, strict=True)):
        parts = _CORNER.split(shorten(clause, max(2, canvas.width - x)))
        for index, part in enumerate(parts):
            x = canvas.put(x, 0, part, due_style(perspective, due, order) if index % 2 else "")
    if x < canvas.width:
        x = canvas.put(x, 0, " ")
    legend = " " + _("! about to pay") + " "
    if about_to_pay(position) and (left := canvas.width - width(legend) - 1) > x:
        canvas.put(left, 0, legend, "quiet")
        canvas.put(left + 1, 0, "!", "mark")
