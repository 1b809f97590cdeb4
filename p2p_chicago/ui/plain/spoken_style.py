"""The output of `--spoken` mode, for screen readers: sentences with no grid or symbols, and no repeats."""

from itertools import pairwise

from p2p_chicago.bots.analysis import Analysis
from p2p_chicago.language.i18n import _
from p2p_chicago.rules import CARDS, COLUMNS, ROWS, Move, Position, Recap, Street, View
from p2p_chicago.rules.outlook import about_to_pay
from p2p_chicago.ui.analysis.review import analysis_in_words
from p2p_chicago.ui.game.typed_line import spelt
from p2p_chicago.ui.plain import answers
from p2p_chicago.ui.wording import rules_guide
from p2p_chicago.ui.wording.moves import Perspective, all_of, one_of
from p2p_chicago.ui.wording.outlook import Outlook
from p2p_chicago.ui.wording.results import tell_ending
from p2p_chicago.ui.wording.spoken_pieces import Narrator, card_name

_FEW_CORNERS = 5


def decision(perspective: Perspective, view: View, turns_played: int) -> list[str]:
    tip = rules_guide.tip(rules_guide.topic(view), turns_played, spoken=True)
    return [*([tip] if tip else []), _question(perspective, view)]


def _question(perspective: Perspective, view: View) -> str:
    position = view.position
    tiles = position.sides[view.you].face_up
    outlook = Outlook(perspective, spoken=True)
    match position.phase:
        case "start":
            return _("Your turn: post a henchman on {corners}.", corners=one_of(position.start_corners()))
        case "card":
            return _(
                "Your turn. {ahead}. Cards: {cards}. Tiles: {tiles}. {due}",
                ahead=outlook.ahead(position),
                cards=", ".join(map(card_name, view.hand)),
                tiles=all_of(tiles),
                due=outlook.due_sentence(position),
            )
        case "reaction":
            return _("Your answer: {moves}", moves=one_of(map(spelt, view.legal_moves())) + ".")
    return _("Your turn: place {tiles}. {due}", tiles=one_of(tiles), due=outlook.due_sentence(position))


def board(perspective: Perspective, view: View) -> list[str]:
    return [
        *_district(Narrator(perspective), view.position),
        *answers.score(perspective, view),
        *answers.tiles(perspective, view),
        answers.hand(perspective, view)[0],
    ]


def posed(perspective: Perspective, view: View) -> list[str]:
    """Describe a position: every open street if few corners are free, else the streets one tile from full."""
    position = view.position
    narrator = Narrator(perspective)
    if len(position.numbers) <= _FEW_CORNERS:
        lines = [*answers.score(perspective, view), *answers.open_streets(perspective, view)]
    else:
        lines = [narrator.street(position, street) for street in about_to_pay(position)]
    lines.append(_("To hear more, type streets, score or board."))
    if position.pending:
        told = [narrator.played(view.history[-1:]), *narrator.consequences(position, position.pending)]
        lines.append(" ".join(told))
    return lines


def _district(narrator: Narrator, position: Position) -> list[str]:
    """Describe every street: the rows with their corners, then the columns.

    Columns list their corners too only if some rows are missing, as in a lesson.
    """
    rows = [street for street in position.streets if street in ROWS]
    tell_column = narrator.street if len(rows) == len(ROWS) else narrator.street_with_corners
    return [
        *(narrator.street_with_corners(position, row) for row in rows),
        *(tell_column(position, column) for column in position.streets if column in COLUMNS),
    ]


def street(perspective: Perspective, position: Position, name: Street) -> str:
    return Narrator(perspective).street_with_corners(position, name)


def piles(perspective: Perspective, position: Position) -> list[str]:
    near, far = (position.sides[son] for son in perspective.sons)
    deck = position.ruleset.deck
    return [
        _("Your pile, highest first: {tiles}.", tiles=all_of(near.pile)),
        _("Their pile, highest first: {tiles}.", tiles=all_of(far.pile)),
        *(
            _(
                "{card}, {copies} each: you have played {ours}, they have played {theirs}.",
                card=card_name(card),
                copies=copies,
                ours=near.shown.count(card),
                theirs=far.shown.count(card),
            )
            for card in CARDS
            if (copies := deck.count(card))
        ),
        _(
            "Cards left to draw: {ours} for you, {theirs} for them.",
            ours=near.deck_size,
            theirs=far.deck_size,
        ),
    ]


def preview(perspective: Perspective, position: Position, move: Move) -> str:
    narrator = Narrator(perspective)
    told = [narrator.own_move(position, move), *narrator.consequences(position, move)]
    return _("Not played yet. {preview}", preview=" ".join(told))


def whole_game(perspective: Perspective, recap: Recap) -> list[str]:
    """The starting board, then a line for each turn, with the move numbers that the analysis uses."""
    narrator = Narrator(perspective, onlooker=True)
    history = recap.history
    starts = [
        step
        for step, played in enumerate(history)
        if step == 0 or played.before.board.keys() != history[step - 1].before.board.keys()
    ]
    lines = _district(narrator, recap.position(0))
    for start, end in pairwise([*starts, len(history)]):
        son = history[start].by
        lines.append(
            _(
                "Move {number}. {name} holds {cards}. {moves}",
                number=start + 1,
                name=perspective.names[son],
                cards=all_of(map(card_name, recap.hand(son, start))),
                moves=narrator.played(history[start:end]),
            )
        )
    return [*lines, tell_ending(perspective, recap)]


def review(perspective: Perspective, analysis: Analysis, *, ascii: bool, with_better: bool) -> list[str]:
    return analysis_in_words(analysis, perspective, with_better=with_better)


def rules() -> list[str]:
    return rules_guide.in_full(spoken=True)


printed = rules_guide.said
