"""Who has won, whatever else is wrong with a transcript: section 8 of the spec, "The outcome"."""

from typing import Literal

from msgspec import Struct

from p2p_chicago import rules
from p2p_chicago.fairplay.records import OTHER, Seat
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.table import Table
from p2p_chicago.rules import RIVAL, Position, Son

DecidedBy = Literal["forfeit", "play", "resignation", "lead"]


class Outcome(Struct, frozen=True):
    #: None for a draw. Until the coin is tossed, the host stands for Tony.
    winner: Son | None
    by: DecidedBy
    #: The winner's, which does not depend on the coin.
    seat: Seat | None


def outcome_of(referee: Referee) -> Outcome | None:
    """What the records that the referee has taken prove. None while the game is open."""
    table = referee.table
    cheat = referee.offence.entry.body.seat if referee.offence else None
    if len(referee.entries) == 1 and cheat != "guest":
        return None  # an offer can name anybody as the guest
    if cheat:
        return _won(table, table.sons[OTHER[cheat]], "forfeit")
    if table.ended:
        return _won(table, table.winner, "resignation" if table.resigned else "play")
    if len(referee.notes) == 1:
        (resigned,) = referee.notes
        return _won(table, table.sons[OTHER[resigned]], "resignation")
    return _on_the_board(table)


def assured_outcome(referee: Referee, seat: Seat) -> Outcome | None:
    """The outcome to show that seat: one that nothing the opponent signs can make worse for it."""
    table, outcome = referee.table, outcome_of(referee)
    if outcome is None or outcome.seat == OTHER[seat] or referee.offence or table.ended:
        return outcome
    if seat in referee.notes:
        return None  # the opponent can claim it
    if outcome.by == "resignation" and _can_finish_alone(table, OTHER[seat]):
        otherwise = _on_the_board(table)
        if otherwise is None or otherwise.seat == OTHER[seat]:
            return None  # nor a loss: if they never play on, the note counts
        return outcome if otherwise.seat == seat else otherwise
    return outcome


def after_forced_placement(position: Position) -> Position | None:
    """How the game ends, when all that is left is to put the last tile on the last corner."""
    if (position.phase, len(position.numbers)) != ("place", 1):
        return None
    (placement,) = rules.legal_moves(position, ())
    return rules.play(position, placement)[0]


def _on_the_board(table: Table) -> Outcome | None:
    if table.position is None:
        return None
    if table.position.out_of_reach:
        return _won(table, table.position.leader, "lead")
    last = after_forced_placement(table.position)
    return _won(table, last.leader, "play") if last else None


def _can_finish_alone(table: Table, seat: Seat) -> bool:
    """Whether the other seat has no tile left to place or open, and no card to cut."""
    position, son = table.position, table.sons[seat]
    if position is None or table.turn != (seat, "decide") or position.sides[RIVAL[son]].tiles_left:
        return False
    side = position.sides[son]
    return not (side.deck_size or side.pile) or after_forced_placement(position) is not None


def _won(table: Table, winner: Son | None, by: DecidedBy) -> Outcome:
    return Outcome(winner, by, table.seat_of(winner) if winner else None)
