"""One move of a past game, looked at again line by line."""

from p2p_chicago.bots.advice import Analysis
from p2p_chicago.errors import BadInput
from p2p_chicago.language.i18n import _
from p2p_chicago.rules import Recap
from p2p_chicago.text import Text
from p2p_chicago.ui.analysis.review import tell_better
from p2p_chicago.ui.plain.style import style_for
from p2p_chicago.ui.printer import Printer
from p2p_chicago.ui.wording.moves import Perspective


def how_to_practise() -> str:
    return _("To see a move on the board and play on from it, give its number, as in: practise 12")


def read_step(recap: Recap, typed: str) -> int:
    """Moves are numbered from 1."""
    steps = {str(step + 1): step for step in range(len(recap.history))}
    if typed.strip() not in steps:
        raise BadInput(Text("Give the number of a move, from 1 to {last}.", last=len(steps)))
    return steps[typed.strip()]


def tell_step(
    printer: Printer, perspective: Perspective, recap: Recap, step: int, analysis: Analysis | None
) -> list[str]:
    """As its player saw it, with the better move if the analysis found one."""
    style, view = style_for(printer), recap.view(recap.history[step].by, step)
    swapped = view.you != perspective.near
    perspective = Perspective(view.you, perspective.names)
    lines = style.posed(perspective, view)
    if swapped:
        lines.insert(0, _("You take the side of {name}.", name=perspective.names[view.you]))
    for judged in analysis.judgements if analysis else ():
        if judged.step == step and judged.better != judged.move:
            lines += [
                *tell_better(perspective, judged),
                style.preview(perspective, view.position, judged.better),
            ]
    return lines
