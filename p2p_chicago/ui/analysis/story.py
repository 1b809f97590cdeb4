"""What an analysis says: the sum of the game, and its turning points. Every client takes its words here."""

from string import ascii_letters

from msgspec import Struct

from p2p_chicago.bots.analysis import MISTAKE, SIGNS, Analysis, Cause, Drew, Held, Judgement, Swing
from p2p_chicago.language.i18n import _, plural, tr
from p2p_chicago.rules import RIVAL, SONS, Son
from p2p_chicago.ui.typed_line import spelt
from p2p_chicago.ui.wording.moves import Perspective, card_name

_COSTLIEST = 3  # of each player's mistakes are told, even if they made no swing


class TurningPoint(Struct, frozen=True):
    """A swing, one of the costliest mistakes, or both."""

    letter: str
    step: int
    mistake: Judgement | None
    swing: Swing | None


def turning_points(analysis: Analysis) -> list[TurningPoint]:
    """In the order of play."""
    mistakes = {judged.step: judged for judged in analysis.judgements if judged.cost >= MISTAKE}
    worst_first = sorted(mistakes.values(), key=lambda judged: -judged.cost)
    found = [
        (swing.step, None if swing.other_cause == "conceded" else mistakes.get(swing.step), swing)
        for swing in analysis.swings
    ]
    told = [mistake for _step, mistake, _swing in found]
    costliest = (judged for son in SONS for judged in [j for j in worst_first if j.by == son][:_COSTLIEST])
    points = [*((judged.step, judged, None) for judged in costliest if judged not in told), *found]
    points.sort(key=lambda point: point[0])
    letters = ascii_letters.swapcase()
    return [TurningPoint(letters[index % len(letters)], *point) for index, point in enumerate(points)]


def chances_of(analysis: Analysis, son: Son) -> list[float]:
    return [tony if son == "tony" else 1 - tony for tony in analysis.chances]


def tell_summary(perspective: Perspective, analysis: Analysis) -> str:
    """What each gave away, the reader first, and whom luck favoured."""
    if analysis.sealed:
        return _("Some cards were never shown, so mistakes cannot be told from luck.")
    near, far = perspective.sons
    names, luck = perspective.names, _points(analysis.luck_of(near))
    given = plural(
        "{near} gave away {n} point of winning chances, and {far} {theirs}",
        "{near} gave away {n} points of winning chances, and {far} {theirs}",
        _points(analysis.given_away(near)),
        near=names[near],
        far=names[far],
        theirs=_points(analysis.given_away(far)),
    )
    if conceded := abs(_points(analysis.conceded)):
        name = names["tino" if analysis.conceded > 0 else "tony"]
        given = _("{given} ({name} {points} by not finishing)", given=given, name=name, points=conceded)
    if not luck:
        return _("{given}; luck was even.", given=given)
    name = names[near if luck > 0 else far]
    return _("{given}; luck favoured {name} by {points}.", given=given, name=name, points=abs(luck))


def tell_point(perspective: Perspective, analysis: Analysis, point: TurningPoint, mistake: str = "") -> str:
    """It does not give the better move away. `mistake` tells it in other words than the move's notation."""
    before, after = chances_around(analysis, point, perspective.near)
    blanks = {"number": point.step + 1, "name": perspective.names[perspective.near], "after": after}
    if before == after:
        told = [_("Move {number}, {name} still at {after}%.", **blanks)]
    else:
        told = [_("Move {number}, {name} from {before}% to {after}%.", before=before, **blanks)]
    if point.mistake:
        told.append(mistake or tell_mistake(perspective, point.mistake))
    return " ".join([*told, *tell_luck(perspective, analysis, point)])


def chances_around(analysis: Analysis, point: TurningPoint, son: Son) -> tuple[int, int]:
    """In points, before and after."""
    before, change = analysis.chances[point.step], analysis.change(point.step)
    if point.swing and point.swing.other_cause == "conceded":
        before, change = before + change, analysis.conceded
    before = before if son == "tony" else 1 - before
    return _points(before), _points(before + SIGNS[son] * change)


def tell_mistake(perspective: Perspective, judged: Judgement) -> str:
    return _(
        '{name} chose "{move}", a mistake of {cost} points.',
        name=perspective.names[judged.by],
        move=spelt(judged.move),
        cost=_points(judged.cost),
    )


def tell_luck(perspective: Perspective, analysis: Analysis, point: TurningPoint) -> list[str]:
    """What follows the mistake, if there was one: whether it went unpunished, and the swing's other cause."""
    told = [_("It went unpunished.")] if point.mistake and analysis.unpunished(point.mistake) else []
    if point.swing and (cause := point.swing.other_cause):
        told.append(_tell_cause(perspective, cause, point.swing.change))
        match cause:  # a card or a tile sounds like good luck for its owner
            case Drew(son) if SIGNS[son] * point.swing.change < 0:
                told.append(_("It was a poor draw just then."))
            case Held(son, str(), True) if SIGNS[son] * point.swing.change < 0:
                told.append(_("Just then, that suited {name}.", name=perspective.names[RIVAL[son]]))
    return told


def tell_better(perspective: Perspective, judged: Judgement) -> tuple[str, str]:
    """The better move, and why."""
    name = perspective.names[judged.by]
    return (
        _('Better: "{move}".', move=spelt(judged.better)),
        tr(judged.reason)
        if judged.by == perspective.near
        else _("Advice to {name}: {reason}", name=name, reason=judged.reason),
    )


def _tell_cause(perspective: Perspective, cause: Cause, change: float) -> str:
    names = perspective.names
    match cause:
        case Drew(son, int(value)):
            return _("{name} turned up a {value}.", name=names[son], value=value)
        case Drew(son, str(card)):
            return _("{name} drew {card}.", name=names[son], card=card_name(card))
        case Held(son, None):
            return _("It came down to the cards that {name} happened to hold.", name=names[son])
        case Held(son, card, True):
            return _("{name} happened to hold {card}.", name=names[son], card=card_name(card))
        case Held(son, card):
            return _("{name} happened to hold no {card}.", name=names[son], card=card_name(card))
        case "deal":
            return _("The henchmen are posted, and the first cards count.")
        case "sealed":
            return _("The cause lies in cards that were never shown.")
        case "conceded":
            return _("The game stops here, and goes to {name}.", name=names["tony" if change > 0 else "tino"])
    return _("No card or tile explains the change: this analysis had misjudged the position.")


def _points(share: float) -> int:
    return round(100 * share)
