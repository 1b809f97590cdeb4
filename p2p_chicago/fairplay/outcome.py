"""Who has won, whatever else is wrong with a transcript: section 8 of the spec, "The outcome"."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from p2p_chicago import rules
from p2p_chicago.fairplay.ledger import Ledger
from p2p_chicago.fairplay.records import OTHER, SEATS, Seat
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.rules import RIVAL, Position, Recap, Son

DecidedBy = Literal["forfeit", "play", "resignation", "lead"]


class Outcome(Struct, frozen=True):
    #: None for a draw. Until the joint seed decides who is Tony, the host counts as Tony.
    winner: Son | None
    by: DecidedBy
    #: The winner's seat, host or guest, which is known even before it is decided who is Tony.
    seat: Seat | None


def outcome_of(referee: Referee) -> Outcome | None:
    """The outcome, or None while undecided. Cheating decides first, then a resignation, then the board."""
    ledger = referee.ledger
    cheat = referee.offence.entry.body.seat if referee.offence else None
    if len(referee.entries) == 1 and cheat != "guest":
        return None  # Only the host has signed, and a host can name anybody as the guest.
    if cheat:
        return _won(ledger, ledger.sons[OTHER[cheat]], "forfeit")
    match resigned_seats(referee):
        case [seat]:
            return _won(ledger, ledger.sons[OTHER[seat]], "resignation")
        case [_, _]:
            return _won(ledger, None, "resignation")
    return on_the_board(ledger)


def is_confirmed(referee: Referee) -> bool:
    """Whether what the loser signed is enough to prove the outcome. For a draw, this must hold for both."""
    outcome = outcome_of(referee)
    if outcome is None:
        return False
    if outcome.by in ("forfeit", "resignation"):
        return True
    doubters = [seat for seat in SEATS if seat != outcome.seat and seat not in referee.ledger.closed]
    earlier = (on_the_board(_as_last_signed(referee, seat)) for seat in doubters)
    return all(then is not None and then.seat == outcome.seat for then in earlier)


def _as_last_signed(referee: Referee, seat: Seat) -> Ledger:
    last = max(entry.body.number for entry in referee.entries if entry.body.seat == seat)
    ledger = Ledger.offered(referee.ledger.game, referee.ledger.offer)
    for entry in referee.entries[1 : last + 1]:
        ledger = ledger.after(entry.body.actions)
    return ledger


def with_result(recap: Recap, referee: Referee) -> Recap:
    """`recap` with any result that its moves do not show, such as a resignation or a forfeit."""
    outcome = outcome_of(referee)
    if outcome is None or (outcome.by == "play" and referee.ledger.ended):
        return recap
    if outcome.by == "resignation":
        return replace(recap, resigned=resigned_son(referee), both_resigned=outcome.winner is None)
    return replace(
        recap, resigned=resigned_son(referee), awarded=outcome.winner, drawn=outcome.winner is None
    )


def resigned_son(referee: Referee) -> Son | None:
    """The loser, if they have resigned. After two resignations there is no loser."""
    outcome = outcome_of(referee)
    if outcome and outcome.winner and outcome.seat and OTHER[outcome.seat] in resigned_seats(referee):
        return RIVAL[outcome.winner]
    return None


def resigned_seats(referee: Referee) -> list[Seat]:
    return [seat for seat in SEATS if seat == referee.ledger.resigned or has_standing_note(referee, seat)]


def has_standing_note(referee: Referee, seat: Seat) -> bool:
    """Whether `seat` has a signed resignation (a "note") that counts but that no entry has recorded.

    A note stops counting once the opponent has written their closing entry.
    """
    ledger = referee.ledger
    return seat in referee.notes and seat != ledger.resigned and OTHER[seat] not in ledger.closed


def is_complete(referee: Referee) -> bool:
    """Whether the game gets no more entries.

    Either both players have written their closing entry, or the next closing entry would cancel the
    opponent's signed resignation.
    """
    turn = referee.ledger.turn
    return turn is None or (turn[1] == "close" and has_standing_note(referee, OTHER[turn[0]]))


def on_the_board(ledger: Ledger) -> Outcome | None:
    position = ledger.position
    if position is None:
        return None
    if position.phase == "over":
        return _won(ledger, position.leader, "play")
    if position.out_of_reach:
        return _won(ledger, position.leader, "lead")
    last = after_forced_placement(position)
    return _won(ledger, last.leader, "play") if last else None


def after_forced_placement(position: Position) -> Position | None:
    """How the game ends, when all that is left is to put the last tile on the last corner."""
    if (position.phase, len(position.numbers)) != ("place", 1):
        return None
    (placement,) = rules.legal_moves(position, ())
    return rules.play(position, placement)[0]


def _won(ledger: Ledger, winner: Son | None, by: DecidedBy) -> Outcome:
    return Outcome(winner, by, ledger.seat_of(winner) if winner else None)
