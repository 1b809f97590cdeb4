"""Why a hinted move is good, in one line. Every figure in it comes from the rules engine.

The search picks the move but gives no reason. So each possible reason is checked against the board, and a
move that fits no reason is shown without one.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from p2p_chicago.bots.levels_1_to_5 import hold
from p2p_chicago.rules import (
    CARD_NAMES,
    CORNERS_OF,
    RIVAL,
    Allow,
    Bribe,
    Card,
    Corner,
    Detour,
    Discard,
    Launder,
    Move,
    Overtime,
    Place,
    Position,
    Raid,
    Son,
    Start,
    Street,
    Tile,
    Tipoff,
    Trade,
    Trick,
    View,
    effect,
    play,
)
from p2p_chicago.text import Text, dollars


def reason_for(view: View, move: Move, corner: Corner | None = None) -> Text | None:
    """Why the move is good, or None. `corner` is where the tile is meant to go after a card."""
    position = view.position
    match move:
        case Place() | Start():
            return _for_placing(position, move)
        case Trade() | Tipoff():
            return _gain(position, effect(position, move)) or _for_idle_card(position, move)
        case Launder():
            return _for_launder(effect(position, move), move)
        case Bribe() | Detour():
            assert corner is not None
            return _for_renumbering(position, move, corner)
        case Overtime():
            return Text("You take two turns in a row, and it cannot be raided.")
        case Discard(card):
            assert card is not None
            return _for_discard(view, card)
        case Raid():
            return _for_raid(view)
        case Allow() if "raid" not in view.hand:
            return Text("You hold no Raid, so you cannot stop it.")
    return _for_allowing(position)


def _facts(position: Position, street: Street, son: Son) -> dict[str, object]:
    sums = position.sums(street)
    racket = dollars(position.rackets[street])
    return {"street": street, "racket": racket, "yours": sums[son], "theirs": sums[RIVAL[son]]}


def _lead(position: Position, street: Street, son: Son) -> int:
    sums = position.sums(street)
    return sums[son] - sums[RIVAL[son]]


def _hold(position: Position, street: Street, son: Son) -> float:
    empty = sum(corner not in position.board for corner in CORNERS_OF[street])
    return hold(_lead(position, street, son), empty)


def _most_gained(before: Position, after: Position) -> Street | None:
    """The unsettled street where the growth of the mover's lead is worth the most."""
    son = before.mover
    return max(
        (street for street in after.rackets if _lead(after, street, son) > _lead(before, street, son)),
        key=lambda street: after.rackets[street] * (_hold(after, street, son) - _hold(before, street, son)),
        default=None,
    )


def _gain(before: Position, after: Position) -> Text | None:
    if not (street := _most_gained(before, after)):
        return None
    facts = _facts(after, street, before.mover)
    lead = _lead(after, street, before.mover)
    if _lead(before, street, before.mover) > 0:
        return Text("It widens your lead on street {street} ({racket}): {yours} to {theirs}.", **facts)
    if lead > 0:
        return Text("It puts you ahead on street {street} ({racket}), {yours} to {theirs}.", **facts)
    if lead == 0:
        return Text("It brings you level on street {street} ({racket}), {yours} to {theirs}.", **facts)
    return Text("It narrows the gap on street {street} ({racket}): {yours} to {theirs}.", **facts)


def _for_placing(position: Position, move: Place | Start) -> Text:
    after, played = play(position, move)
    won = [result for result in played.settled if result.winner == position.mover]
    money = dollars(sum(result.racket for result in won))
    if len(won) == 1:
        return Text("It wins you street {street} and its {money}.", street=won[0].street, money=money)
    if won:
        one, other = (result.street for result in won)
        return Text(
            "It wins you {money} at once, on streets {one} and {other}.", one=one, other=other, money=money
        )
    for result in played.settled:
        if not result.winner and _lead(position, result.street, position.mover) < 0:
            racket = dollars(result.racket)
            return Text(
                "It ties street {street}: nobody gets its {racket}.", street=result.street, racket=racket
            )
    highest = max(position.sides[position.mover].face_up)
    saves = isinstance(move, Place) and move.value < highest
    if gain := _gain(position, after):
        return Text("{gain} You keep your {value} for later.", gain=gain, value=highest) if saves else gain
    if saves:
        return Text("A tile does little good here, so keep your {value} for later.", value=highest)
    return Text("No tile gains you much this turn, and {corner} does the least harm.", corner=move.corner)


def _for_launder(after: Position, move: Launder) -> Text | None:
    son = after.mover
    if after.rackets[move.first] == after.rackets[move.second]:
        return None
    poor, rich = sorted((move.first, move.second), key=after.rackets.__getitem__)
    facts = _facts(after, rich, son)
    if _hold(after, rich, son) <= _hold(after, poor, son):
        return None
    if _lead(after, rich, son) > 0:
        return Text("It moves {racket} to street {street}, where you lead {yours} to {theirs}.", **facts)
    facts = _facts(after, poor, son) | {"racket": facts["racket"]}
    return Text("It takes {racket} off street {street}, where you trail {yours} to {theirs}.", **facts)


def _for_idle_card(position: Position, trick: Trick) -> Text:
    if play(position, trick)[0].pending and position.unshown(RIVAL[position.mover])["raid"]:
        return Text("It gains nothing now, but may draw out a Raid and spares your other cards.")
    return Text(
        "It gains nothing now, but {card} is the card you will miss least.", card=CARD_NAMES[trick.plays]
    )


def _for_renumbering(before: Position, trick: Bribe | Detour, corner: Corner) -> Text:
    son = before.mover
    after = effect(before, trick)
    if corner not in before.lowest_corners():
        won = _won_by(son, after, son, corner)
        facts = {"corner": corner, **_facts(before, _richest(before, won or corner), son)}
        if won:
            return Text(
                "It lets you place on {corner} this turn and win street {street} ({racket}).", **facts
            )
        return Text("It lets you place on {corner} this turn, in street {street} ({racket}).", **facts)
    if before.sides[RIVAL[son]].tiles_left and not before.overtime:
        placed = {**before.board, corner: Tile(son, max(before.sides[son].face_up))}
        old = _following(before, corner)
        new = _following(after, corner)
        if old != new and (reason := _for_steering(before, replace(before, board=placed), old, new)):
            return reason
    return _for_reordering(before, after) or _for_idle_card(before, trick)


def _for_steering(position: Position, placed: Position, old: list[Corner], new: list[Corner]) -> Text | None:
    """Why it helps that a card changes the opponent's next corners from `old` to `new`, or None.

    `placed` is the position with this turn's tile on the board.
    """
    son = position.mover
    rival = RIVAL[position.mover]

    def facts(corner: Corner, streets: Iterable[Street]) -> dict[str, object]:
        return {"corner": corner, **_facts(position, _richest(position, streets), son)}

    closed = [corner for corner in old if corner not in new]
    for corner in closed:
        if won := _won_by(rival, placed, rival, corner):
            return Text(
                "It keeps your opponent off {corner}, where they could win street {street} ({racket}).",
                **facts(corner, won),
            )
    if len(new) == 1 and (won := _won_by(son, placed, rival, new[0])):
        return Text(
            "Your opponent must then fill {corner}, which can hand you street {street} ({racket}).",
            **facts(new[0], won),
        )
    if closed:
        corner = max(closed, key=lambda corner: position.rackets[_richest(position, corner)])
        return Text(
            "It keeps your opponent's next tile off {corner}, in street {street} ({racket}).",
            **facts(corner, corner),
        )
    return None


def _for_reordering(before: Position, after: Position) -> Text | None:
    """A hint's reason that names the corner which the card moves furthest in the order of filling."""

    def place_in_order(position: Position, corner: Corner) -> int:
        own = position.numbers[corner]
        return sum((other < own) - (other > own) for other in position.numbers.values())

    renumbered = (corner for corner, number in before.numbers.items() if after.numbers[corner] != number)
    delays = {corner: place_in_order(after, corner) - place_in_order(before, corner) for corner in renumbered}
    corner = max(delays, key=lambda corner: (abs(delays[corner]), before.rackets[_richest(before, corner)]))
    facts = {"corner": corner, **_facts(before, _richest(before, corner), before.mover)}
    if delays[corner] < 0:
        return Text(
            "It brings {corner} forward, in street {street} ({racket}), where you have {yours} to {theirs}.",
            **facts,
        )
    if delays[corner] > 0:
        return Text(
            "It delays {corner}, in street {street} ({racket}), where you have {yours} to {theirs}.",
            **facts,
        )
    return None


def _richest(position: Position, streets: Iterable[Street]) -> Street:
    return max(streets, key=position.rackets.__getitem__)


def _won_by(son: Son, position: Position, placer: Son, corner: Corner) -> list[Street]:
    """The streets that `son` takes if `placer` puts their highest face-up tile on `corner`."""
    tile = Tile(placer, max(position.sides[placer].face_up, default=0))
    after = replace(position, board={**position.board, corner: tile})
    full = (street for street in corner if after.board.keys() >= set(CORNERS_OF[street]))
    return [street for street in full if _lead(after, street, son) > 0]


def _following(position: Position, corner: Corner) -> list[Corner]:
    rest = {other: number for other, number in position.numbers.items() if other != corner}
    return [other for other, number in rest.items() if number == min(rest.values())]


def _for_discard(view: View, card: Card) -> Text:
    if all(isinstance(move, Discard) for move in view.legal_moves()):
        return Text("None of your cards can be played now, so one must be discarded.")
    if view.position.sides[view.you].tiles_left == 1:
        return Text("No card would improve your last turn.")
    return Text("No play is worth it now, and {card} is the card you will miss least.", card=CARD_NAMES[card])


def _for_allowing(position: Position) -> Text | None:
    trick = position.pending
    assert trick is not None
    you = position.actor
    after = effect(position, trick)
    if not position.sides[you].tiles_left:  # We have no turn left, so "keep your Raid" would be poor advice.
        return None
    if isinstance(trick, Bribe | Detour):
        due = position.lowest_corners()
        if after.lowest_corners() == due and all(
            _following(after, c) == _following(position, c) for c in due
        ):
            return Text("It does not change where the next two tiles go, so keep your Raid.")
    elif _stake(after, you) >= _stake(position, you) and _led_for(after, you) >= _led_for(position, you):
        return Text("It leaves you no worse off on the streets, so keep your Raid.")
    return None


def _stake(position: Position, son: Son) -> float:
    """The money that `son` can expect from the unsettled streets, less the opponent's."""
    return sum(racket * _hold(position, street, son) for street, racket in position.rackets.items())


def _led_for(position: Position, son: Son) -> int:
    """The rackets of the streets where `son` leads, less those where the opponent does."""
    leads = {street: _lead(position, street, son) for street in position.rackets}
    return sum(position.rackets[street] * ((lead > 0) - (lead < 0)) for street, lead in leads.items())


def _for_raid(view: View) -> Text | None:
    position = view.position
    trick = view.position.pending
    assert trick is not None
    after = effect(position, trick)
    if street := _most_gained(position, after):
        facts = _facts(after, street, view.you)
        return Text(
            "Otherwise street {street} ({racket}) drops to {yours} for you, {theirs} against.", **facts
        )
    if isinstance(trick, Launder) and _stake(after, view.you) < _stake(position, view.you):
        facts = _facts(after, _richest(after, (trick.first, trick.second)), view.you)
        return Text("Otherwise {racket} goes to street {street}: {yours} for you, {theirs} against.", **facts)
    if opened := [corner for corner in after.lowest_corners() if corner not in position.lowest_corners()]:
        for corner in opened:
            if won := _won_by(position.mover, after, position.mover, corner):
                return Text(
                    "Otherwise your opponent can place on {corner} and win street {street} ({racket}).",
                    corner=corner,
                    **_facts(after, _richest(after, won), view.you),
                )
        return Text("Otherwise your opponent gets to place on {corners}.", corners=", ".join(opened))
    if renumbered := [
        corner for corner, number in after.numbers.items() if position.numbers[corner] != number
    ]:
        corner = max(renumbered, key=lambda corner: position.rackets[_richest(position, corner)])
        return Text(
            "Otherwise they change when {corner} is filled, in street {street} ({racket}).",
            corner=corner,
            **_facts(position, _richest(position, corner), view.you),
        )
    return None
