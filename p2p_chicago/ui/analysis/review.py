"""A game's analysis, as lines of text or as JSON."""

from string import ascii_uppercase

from p2p_chicago.bots.advice import Analysis, Judgement
from p2p_chicago.language.i18n import _, plural, tr
from p2p_chicago.rules import SONS, Recap, Son
from p2p_chicago.ui.analysis.chart import chart
from p2p_chicago.ui.measure import wrap
from p2p_chicago.ui.typed_line import spelt
from p2p_chicago.ui.wording.moves import Perspective

_LISTED = 3
_NOTICEABLE = 0.03  # a smaller cost is within the error of the estimate


def analysis_lines(
    analysis: Analysis, recap: Recap, names: dict[Son, str], width: int, ascii: bool
) -> list[str]:
    names = Perspective.of("tony", names).names
    costliest = {son: _costliest(analysis, son) for son in SONS}
    letters = {judged.step: letter for letter, judged in lettered_moves(analysis).items()}
    title = plural("Winning chances over {n} move", "Winning chances over {n} moves", len(recap.history))
    lines = [
        *wrap(title, width),
        *chart(analysis.chances, (names["tony"], names["tino"]), letters, width, ascii),
    ]
    for son in SONS:
        lines += ["", *wrap(_heading(names[son], costliest[son]), width)]
        for judged in costliest[son]:
            first, *rest = wrap(_tell(judged), width - 4)
            lines += [f" {letters[judged.step]}  {first}", *(f"    {line}" for line in rest)]
    return lines


def lettered_moves(analysis: Analysis) -> dict[str, Judgement]:
    """The costliest moves, in the order listed. Their letters follow the order of play."""
    listed = [judged for son in SONS for judged in _costliest(analysis, son)]
    steps = sorted(judged.step for judged in listed)
    return {ascii_uppercase[steps.index(judged.step)]: judged for judged in listed}


def tell_better(perspective: Perspective, judged: Judgement) -> tuple[str, str]:
    """The better move, and why."""
    name = perspective.names[judged.by]
    return (
        _(
            'Move {number}: {name} chose "{move}". Better by {cost}%: "{better}".',
            number=judged.step + 1,
            name=name,
            move=spelt(judged.move),
            cost=round(100 * judged.cost),
            better=spelt(judged.better),
        ),
        tr(judged.reason)
        if judged.by == perspective.near
        else _("Advice to {name}: {reason}", name=name, reason=judged.reason),
    )


def analysis_in_words(analysis: Analysis, perspective: Perspective) -> list[str]:
    """For the ear: a few points of the chart, then the costliest moves."""
    last = len(analysis.chances) - 1

    def point(step: int) -> str:
        tony = round(100 * analysis.chances[step])
        chance = tony if perspective.near == "tony" else 100 - tony
        if step == 0:
            return _("{chance}% at the deal", chance=chance)
        return _("{chance}% after move {number}", chance=chance, number=step)

    points = ", ".join(map(point, sorted({last * quarter // 4 for quarter in range(5)})))
    lines = [_("Chances for {name}: {points}.", name=perspective.names[perspective.near], points=points)]
    for son in perspective.sons:
        costliest = _costliest(analysis, son)
        lines += [_heading(perspective.names[son], costliest), *map(_tell, costliest)]
    return lines


def analysis_json(analysis: Analysis) -> dict[str, object]:
    return {
        "chances": [round(chance, 3) for chance in analysis.chances],
        "moves": [
            {
                "step": judged.step,
                "by": judged.by,
                "move": str(judged.move),
                "better": str(judged.better),
                "cost": round(judged.cost, 3),
                "reason": tr(judged.reason),
            }
            for judged in analysis.judgements
        ],
    }


def _costliest(analysis: Analysis, son: Son) -> list[Judgement]:
    costly = (judged for judged in analysis.judgements if judged.by == son and judged.cost >= _NOTICEABLE)
    return sorted(costly, key=lambda judged: -judged.cost)[:_LISTED]


def _heading(name: str, costliest: list[Judgement]) -> str:
    if costliest:
        return _("Costliest moves by {name}, on what they could know:", name=name)
    return _("No costly move by {name}.", name=name)


def _tell(judged: Judgement) -> str:
    return _(
        "Move {number}: {move} cost {cost}%. Better: {better}",
        number=judged.step + 1,
        move=spelt(judged.move),
        cost=round(100 * judged.cost),
        better=spelt(judged.better),
    )
