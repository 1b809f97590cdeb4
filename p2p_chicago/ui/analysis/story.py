"""A game's analysis in words: a summary, and the moves that turned the game.

Moves are rated by winning chances.
"""

from collections import Counter

from p2p_chicago.bots.analysis import Analysis, Drew, Judgement, Unseen
from p2p_chicago.language.i18n import _, plural, tr
from p2p_chicago.rules import Allow, Discard, Move, Place, Position, Raid, Son, Start
from p2p_chicago.ui.analysis.turning_points import TurningPoint, percentages, turning_points
from p2p_chicago.ui.wording.moves import Perspective, card_name, tell_effect


def tell_summary(perspective: Perspective, analysis: Analysis) -> str:
    """Sum up each player's mistakes and strokes of luck, starting with the player who is reading."""
    if not analysis.has_moves:
        return _("No move was played in this game, so there is nothing to analyse.")
    points = turning_points(analysis)
    told = []
    for son in perspective.sons:
        if faults := _faults(points, son):
            told.append(_("{name} made {mistakes}.", name=perspective.names[son], mistakes=_all_of(faults)))
        elif not analysis.sealed:
            told.append(_("{name} made no costly mistake.", name=perspective.names[son]))
    lucky = Counter(point.lucky for point in points)
    if strokes := [_strokes(perspective.names[son], lucky[son]) for son in perspective.sons if lucky[son]]:
        told.append(_("Luck helped {players}.", players=_all_of(strokes)))
    elif not analysis.sealed:
        told.append(_("No stroke of luck turned the game."))
    if analysis.sealed:
        told.append(_("Some cards were never shown, so not every swing can be explained."))
    return " ".join(told)


def _faults(points: list[TurningPoint], son: Son) -> list[str]:
    grades = Counter(point.grade for point in points if point.mistake and point.mistake.by == son)
    counts = [
        (grades["blunder"], plural("{n} blunder", "{n} blunders", grades["blunder"])),
        (grades["mistake"], plural("{n} mistake", "{n} mistakes", grades["mistake"])),
        (grades["inaccuracy"], plural("{n} inaccuracy", "{n} inaccuracies", grades["inaccuracy"])),
    ]
    return [told for count, told in counts if count]


def _strokes(name: str, count: int) -> str:
    if count == 1:
        return _("{name} once", name=name)
    if count == 2:
        return _("{name} twice", name=name)
    return _("{name} {count} times", name=name, count=count)


def _all_of(items: list[str]) -> str:
    *first, last = items
    return _("{first} and {last}", first=", ".join(first), last=last) if first else last


def tell_chances(perspective: Perspective, analysis: Analysis, step: int) -> str:
    chance = percentages(analysis, perspective.near)[step]
    return _("Chances for {name}: {chance}%.", name=perspective.names[perspective.near], chance=chance)


def tell_point(perspective: Perspective, analysis: Analysis, point: TurningPoint) -> str:
    """Describe one turning point for the analysis's list, without revealing the better move."""
    number = point.step + 1
    if figures := _figures(perspective, analysis, point):
        heading = _("Move {number}, {name} from {before}% to {after}%.", number=number, **figures)
    else:
        heading = _("Move {number}.", number=number)
    mistake = [tell_mistake(perspective, point)] if point.mistake else []
    return " ".join([heading, *mistake, *tell_cause(perspective, point)])


def tell_point_at_step(perspective: Perspective, analysis: Analysis, point: TurningPoint) -> str:
    """Describe a turning point in a replay, where the move and its number are already shown."""
    told = []
    if figures := _figures(perspective, analysis, point):
        told.append(_("{name}'s chances go from {before}% to {after}%.", **figures))
    if point.mistake and point.grade == "unpunished":
        told.append(
            _("It was a risk, and {name} got away with it.", name=perspective.names[point.mistake.by])
        )
    elif point.mistake:
        told.append(_("The move is {a_mistake}.", a_mistake=_grade(point)))
    return " ".join([*told, *tell_cause(perspective, point)])


def _figures(perspective: Perspective, analysis: Analysis, point: TurningPoint) -> dict[str, object]:
    """The reader's name and winning chances before and after the move, to fill a sentence.

    Empty for a risky move that cost nothing ("unpunished"), unless something else, such as luck, moved the
    chances.
    """
    if point.grade == "unpunished" and not point.cause:
        return {}
    before, after = percentages(analysis, perspective.near)[point.step : point.step + 2]
    return {"name": perspective.names[perspective.near], "before": before, "after": after}


def _grade(point: TurningPoint) -> str:
    if point.grade == "blunder":
        return _("a blunder")
    return _("a mistake") if point.grade == "mistake" else _("an inaccuracy")


def tell_mistake(perspective: Perspective, point: TurningPoint) -> str:
    judged = point.mistake
    assert judged is not None
    blanks = {"name": perspective.names[judged.by], "move": _choice(perspective, judged.before, judged.move)}
    if point.grade == "unpunished":
        return _("{name} chose to {move}, and got away with it.", **blanks)
    return _("{name} chose to {move}: {a_mistake}.", a_mistake=_grade(point), **blanks)


def tell_better(perspective: Perspective, judged: Judgement) -> str:
    return _("It was better to {move}.", move=_choice(perspective, judged.before, judged.better))


def tell_reason(perspective: Perspective, judged: Judgement, reader: Son | None) -> str:
    """Explain why the suggested move beats the one played, or return "" if no reason is known.

    The reason addresses the mover as "you", so any other `reader` gets it after "Advice to NAME:".
    """
    if judged.reason is None:
        return ""
    if judged.by == reader:
        return tr(judged.reason)
    return _("Advice to {name}: {reason}", name=perspective.names[judged.by], reason=judged.reason)


def _choice(perspective: Perspective, position: Position, move: Move) -> str:
    """The move as an infinitive, such as "place 2 on c4", so that it does not read as if it happened."""
    match move:
        case Place(value, corner):
            return _("place {tile} on {corner}", tile=perspective.owned(position.mover, value), corner=corner)
        case Start(corner):
            return _("post a henchman on {corner}", corner=corner)
        case Discard(card):
            return _("discard {card}", card=card_name(card))
        case Allow() | Raid():
            assert position.pending is not None
            blanks = {
                "card": card_name(position.pending.plays),
                "effect": tell_effect(position.pending, position),
            }
            return _("raid {card}", **blanks) if move.plays else _("allow {card} ({effect})", **blanks)
    return _("play {card} ({effect})", card=card_name(move.plays), effect=tell_effect(move, position))


def tell_cause(perspective: Perspective, point: TurningPoint) -> list[str]:
    """Say what besides a mistake, such as luck or a resignation, changed the winning chances at this move.

    A change due to cards that were never revealed gets no sentence here: `tell_summary` mentions those.
    """
    gainer = perspective.names[point.gainer]
    match point.cause:
        case Drew() | Unseen() as luck:
            return [
                _("Luck for {name}: {what}", name=gainer, what=_tell_luck(perspective, luck, point.gainer))
            ]
        case "deal":
            return [_("Luck for {name}: {what}", name=gainer, what=_("the first cards suit the henchmen."))]
        case "conceded":
            return [_("The game stops here, and goes to {name}.", name=gainer)]
        case "both resigned":
            return [_("The game stops here, drawn: both players resigned.")]
        case "misjudged":
            return [_("No card or tile explains the change: this analysis had misjudged the position.")]
    return []


def _tell_luck(perspective: Perspective, luck: Drew | Unseen, gainer: Son) -> str:
    name = perspective.names[luck.son]
    match luck:
        case Unseen(_son, None):
            return _("it came down to the cards that {name} held.", name=name)
        case Unseen(_son, card, False):
            return _("{name} held no {card}.", name=name, card=card_name(card))
        case Unseen(_son, card):
            got = _("{name} held {card}", name=name, card=card_name(card))
        case Drew(_son, int(value)):
            got = _("{name} turned up a {value}", name=name, value=value)
        case Drew(_son, str(card)):
            got = _("{name} drew {card}", name=name, card=card_name(card))
    # When the luck went to the other player, add "of little use": "Tom drew Raid" alone would sound like good
    # luck for Tom.
    return f"{got}." if luck.son == gainer else _("{got}, of little use just then.", got=got)
