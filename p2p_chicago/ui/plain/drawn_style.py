"""The output of `--plain` mode for sighted players: the board as a grid, with owners shown by brackets."""

from p2p_chicago.bots.analysis import Analysis
from p2p_chicago.language.i18n import _
from p2p_chicago.rules import COLUMNS, CORNERS_OF, ROWS, Move, Position, Recap, Son, Street, View
from p2p_chicago.rules.outlook import about_to_pay, due_tiles, lead_for
from p2p_chicago.ui.analysis.review import analysis_lines
from p2p_chicago.ui.game.typed_line import spelt
from p2p_chicago.ui.terminal.measure import text_width
from p2p_chicago.ui.wording import rules_guide
from p2p_chicago.ui.wording.moves import (
    Perspective,
    card_name,
    money,
    short_money,
    tell_change,
    tell_played,
    tell_settlement,
)
from p2p_chicago.ui.wording.need_to_win import tell_needs
from p2p_chicago.ui.wording.outlook import Outlook, due_sign, lead_sign, paid_word
from p2p_chicago.ui.wording.piles import pile_rows
from p2p_chicago.ui.wording.results import tell_ending


def _grid(perspective: Perspective, position: Position) -> list[str]:
    streets = position.streets
    corners = position.corners
    due = {corner: tile.son for tile in reversed(due_tiles(position)) for corner in tile.corners}

    def corner(name: str) -> str:
        if tile := position.board.get(name):
            return perspective.tile(tile)
        number = position.numbers.get(name) or "."
        if name in due:
            return due_sign(perspective, due[name], number)
        return f"{number:>2} " if name in corners else ""

    def racket(street: Street) -> str:
        result = position.settled.get(street)
        if result is None:
            return short_money(position.rackets[street]) if street in streets else ""
        return perspective.settled(result)

    def lead(street: Street) -> str:
        if street in position.settled:
            return paid_word(position.settled[street])
        if street not in streets:
            return ""
        return lead_sign(perspective, position, street) + "!" * (street in about_to_pay(position))

    rows = [
        ["", *(f" {column}" for column in COLUMNS)],
        *([row, *map(corner, CORNERS_OF[row]), racket(row), lead(row)] for row in ROWS),
        ["", *map(racket, COLUMNS)],
        ["", *map(lead, COLUMNS)],
    ]
    return [
        (first.ljust(3) + "".join(cell.ljust(6) for cell in rest)).rstrip()
        for first, *rest in rows
        if any(rest)
    ]


def _crews(perspective: Perspective, position: Position) -> list[str]:
    def crew(son: Son) -> str:
        side = position.sides[son]
        tiles = " ".join(perspective.owned(son, value) for value in side.face_up) or "-"
        facts = {"name": perspective.names[son], "money": money(side.money), "tiles": tiles}
        facts["led"] = money(lead_for(position)[son])
        if not position.ruleset.deck.cards():
            return _("{name}: {money}, leads for {led}; face up: {tiles}.", **facts)
        return _(
            "{name}: {money}, leads for {led}; face up: {tiles}; cards: {cards}.",
            cards=side.hand_size,
            **facts,
        )

    return [*map(crew, perspective.sons)]


def board(perspective: Perspective, view: View) -> list[str]:
    hand = [
        _(
            "  {card}: {effect}",
            card=card_name(card),
            effect=rules_guide.obstacle(view, card) or rules_guide.CARD_EFFECTS[card],
        )
        for card in view.hand
    ]
    return [
        "",
        *_grid(perspective, view.position),
        *_crews(perspective, view.position),
        *filter(None, [_standing(perspective, view.position)]),
        *([_("Your cards:"), *hand] if hand else []),
    ]


def _standing(perspective: Perspective, position: Position) -> str:
    told = position.rackets and perspective.knows_needs
    ahead = f"{Outlook(perspective, spoken=True).ahead(position)}. " if told else ""
    return (ahead + tell_needs(perspective, position)).strip()


def preview(perspective: Perspective, position: Position, move: Move) -> str:
    return " ".join([tell_change(perspective, position, move), *Outlook(perspective).in_full(position, move)])


def posed(perspective: Perspective, view: View) -> list[str]:
    position = view.position
    pending = [preview(perspective, position, position.pending)] if position.pending else []
    return [*board(perspective, view), *pending]


def street(perspective: Perspective, position: Position, name: Street) -> str:
    """Describe one street: its money, who leads or won it, and each of its corners."""

    def tell(corner: str) -> str:
        if tile := position.board.get(corner):
            return _(
                "{corner} {name}'s {value}",
                corner=corner,
                name=perspective.names[tile.owner],
                value=tile.value,
            )
        if position.numbers.get(corner):
            return _("{corner} free, number {number}", corner=corner, number=position.numbers[corner])
        return _("{corner} free", corner=corner)

    if result := position.settled.get(name):
        state = tell_settlement(perspective, result)
    else:
        sums = ", ".join(f"{perspective.names[son]} {position.sums(name)[son]}" for son in perspective.sons)
        state = _(
            "Street {street}, {racket}: {sums}.", street=name, racket=money(position.rackets[name]), sums=sums
        )
    return f"{state} {_('; ').join(map(tell, CORNERS_OF[name]))}."


def piles(perspective: Perspective, position: Position) -> list[str]:
    near, far = (perspective.names[son] for son in perspective.sons)
    lines = []
    for is_heading, label, ours, theirs in pile_rows(perspective, position):
        counts = f"{near} {ours}, {far} {theirs}"
        lines.append(label if is_heading else _("  {what}: {counts}", what=label, counts=counts))
    return lines


def decision(perspective: Perspective, view: View, turns_played: int) -> list[str]:
    position = view.position
    outlook = Outlook(perspective)
    lines = []
    if position.pending:  # The opponent's card was just announced, so add only its consequences.
        lines.append(" ".join(outlook.in_full(position, position.pending)))
    if position.phase == "card":
        lines.append(outlook.due_sentence(position, signs=True))
    lines += [rules_guide.tip(rules_guide.topic(view), turns_played), _question(view)]
    first_of_the_turn = not position.pending and (position.phase != "place" or not view.hand)
    # Print the legend below the board: above it, the legend would scroll out of sight.
    if first_of_the_turn and not turns_played:
        lines[:0] = printed([rules_guide.passage(" ".join([rules_guide.goal(), *rules_guide.legend()]))])
    return [*(board(perspective, view) if first_of_the_turn else []), *filter(None, lines)]


def _question(view: View) -> str:
    position = view.position
    moves = view.legal_moves()
    if position.phase == "card":
        return _("Your turn: play a card or discard one, as in: {move}", move=spelt(moves[-1]))
    listed = ", ".join(map(spelt, moves))
    if position.phase == "reaction":
        return _("Your answer: {moves}", moves=listed)
    return _("Your turn: {moves}", moves=listed)


def whole_game(perspective: Perspective, recap: Recap) -> list[str]:
    """A game as text: the first board, each move (with both hands before a card), and the last board."""
    first = recap.position(0)
    lines = [
        *_grid(perspective, first),
        *_crews(perspective, first),
        *(tell_settlement(perspective, result) for result in first.settled.values()),
    ]
    for step, played in enumerate(recap.history):
        if played.before.phase == "card":
            hands = {son: ", ".join(map(card_name, recap.hand(son, step))) or "-" for son in perspective.sons}
            lines += [
                "",
                _("Move {number}", number=step + 1),
                *(
                    _("  {name} holds: {cards}", name=perspective.names[son], cards=hands[son])
                    for son in perspective.sons
                ),
            ]
        lines += (text for _son, text in tell_played(perspective, played))
    return [*lines, "", *_grid(perspective, recap.last), tell_ending(perspective, recap)]


def review(perspective: Perspective, analysis: Analysis, *, ascii: bool, with_better: bool) -> list[str]:
    return analysis_lines(analysis, perspective, text_width(), ascii=ascii, with_better=with_better)


def rules() -> list[str]:
    return rules_guide.in_full()


printed = rules_guide.printed
