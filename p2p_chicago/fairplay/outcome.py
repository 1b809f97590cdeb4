"""Who has won, whatever else is wrong with a transcript: section 8 of the spec, "The outcome"."""

from typing import Literal

from msgspec import Struct

from p2p_chicago.fairplay.records import OTHER
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.rules import Son

DecidedBy = Literal["forfeit", "play", "resignation", "lead"]


class Outcome(Struct, frozen=True):
    #: None for a draw. Until the coin is tossed, the host stands for Tony.
    winner: Son | None
    by: DecidedBy


def outcome_of(referee: Referee) -> Outcome | None:
    """What the records that the referee has taken prove. None while the game is open."""
    table = referee.table
    cheat = referee.offence.entry.body.seat if referee.offence else None
    if len(referee.entries) == 1 and cheat != "guest":
        return None  # an offer can name anybody as the guest
    if cheat:
        return Outcome(table.sons[OTHER[cheat]], "forfeit")
    if table.ended:
        return Outcome(table.winner, "resignation" if table.resigned else "play")
    if len(referee.notes) == 1:
        (resigned,) = referee.notes
        return Outcome(table.sons[OTHER[resigned]], "resignation")
    if table.position and table.position.out_of_reach:
        return Outcome(table.position.leader, "lead")
    return None
