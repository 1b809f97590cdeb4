"""Showing a past game's analysis, or one of its moves, in `--plain` mode."""

from p2p_chicago.bots.analysis import Analysis
from p2p_chicago.errors import BadInput
from p2p_chicago.language.i18n import _
from p2p_chicago.practice.play_on import is_over
from p2p_chicago.rules import Recap
from p2p_chicago.text import Text
from p2p_chicago.ui.analysis.story import tell_mistake
from p2p_chicago.ui.analysis.turning_points import point_at
from p2p_chicago.ui.plain.style import style_for
from p2p_chicago.ui.reports.event_lines import Printer
from p2p_chicago.ui.wording.moves import Perspective


def how_to_practise() -> str:
    return _("To see a move on the board and play on from it, give its number, as in: practise 12")


def tell_analysis(
    printer: Printer, perspective: Perspective, recap: Recap, analysis: Analysis, *, can_pick: bool
) -> list[str]:
    """The analysis as lines. Better moves are left out if the player can practise to find them."""
    with_better = not (can_pick and is_over(recap))
    return style_for(printer).review(perspective, analysis, ascii=printer.ascii, with_better=with_better)


def read_step(recap: Recap, typed: str) -> int:
    """Turn a typed move number, counted from 1, into an index in the game's history, or raise `BadInput`."""
    steps = {str(step + 1): step for step in range(len(recap.history))}
    if typed.strip() not in steps:
        raise BadInput(Text("Give the number of a move, from 1 to {last}.", last=len(steps)))
    return steps[typed.strip()]


def tell_step(
    printer: Printer, perspective: Perspective, recap: Recap, step: int, analysis: Analysis | None
) -> list[str]:
    """Show the position before a past move, as its player saw it, and say if the move was a mistake.

    The better move is not shown: the player can ask for it with `hint`.
    """
    style = style_for(printer)
    view = recap.view(recap.history[step].by, step)
    swapped = view.you != perspective.near
    perspective = Perspective(view.you, perspective.names)
    lines = style.posed(perspective, view)
    if swapped:
        lines.insert(0, _("You take the side of {name}.", name=perspective.names[view.you]))
    if analysis and (point := point_at(analysis, step)) and point.mistake:
        lines.append(tell_mistake(perspective, point))
        if is_over(recap):
            lines.append(_("Look for a better move, or type hint to be shown it."))
    return lines
