"""`games/ID.SEAT.json`: what is known of a game besides its transcript."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from p2p_chicago.fairplay.outcome import DecidedBy, assured_outcome
from p2p_chicago.fairplay.records import OTHER, Bytes32, Seat
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.rules import RIVAL
from p2p_chicago.storage.documents import Document, Fields, only_adds_fields
from p2p_chicago.text import Text

Result = Literal["won", "lost", "drawn", "cheated", "unfinished", "damaged"]
Who = Literal["you", "opponent"]


class ResumeInfo(Struct, frozen=True):
    """How this seat last reached its opponent. `options` belong to the command."""

    command: Literal["host", "join", "play"]
    options: dict[str, Any]


class OwnOutcome(Struct, frozen=True):
    """An outcome, from our side."""

    winner: Who | None
    by: DecidedBy


class Summary(Struct, frozen=True):
    """A game, from our side."""

    #: A peer's text.
    opponent: str
    opponent_key: str
    #: Whether both seats hold one key.
    practice: bool
    result: Result
    #: Ours, then theirs.
    money: tuple[int, int]
    resigned: bool
    moves: int
    outcome: OwnOutcome | None = None
    #: Who must sign next, while the game is open.
    turn: Who | None = None
    #: Whether the guest has signed, after which the host can see the board.
    accepted: bool = True
    #: Whether both have closed.
    closed: bool = True


class KeptMove(Struct, frozen=True):
    """A move that waits until it is safe to sign it as entry `number`."""

    number: int
    move: str


class LastSigned(Struct, frozen=True):
    """Our latest entry. A transcript that lacks it would have us sign again for a number."""

    number: Annotated[int, Meta(ge=0)]
    hash: Bytes32


def _name_the_outcome(fields: Fields) -> Fields:
    fields["resume_info"] = fields.pop("way", None)
    match fields.get("summary"):
        case {"result": "won" | "lost" | "drawn" as result, "resigned": resigned}:
            winner = {"won": "you", "lost": "opponent", "drawn": None}[result]
            fields["summary"]["outcome"] = {"winner": winner, "by": "resignation" if resigned else "play"}
    return fields


class GameMeta(Document, frozen=True):
    """`resume_info` while there is something left to do; then `summary`, for good."""

    remedy = Text("Delete it: the game is kept, and is offered when you next host or join each other.")
    secret = True
    migrations = (_name_the_outcome, only_adds_fields)
    resume_info: ResumeInfo | None = None
    summary: Summary | None = None
    #: Seconds since 1970. Version 1 had only the transcript's own date, which copying changes.
    last_played: float | None = None
    chosen: KeptMove | None = None
    #: Put away by `games --drop`.
    dropped: bool = False
    last_signed: LastSigned | None = None
    #: Whether we have signed a note, which the opponent can claim even if our transcript has lost it.
    resigned: bool = False
    #: Whether we took a hint.
    hinted: bool = False

    def is_reached_by(self, referee: Referee, seat: Seat) -> bool:
        """Whether that transcript goes as far as this game is known to have gone.

        Versions 1 and 2 have no `last_signed`, so the summary and the chosen move are asked as well.
        """
        table, signed, summary = referee.table, self.last_signed, self.summary
        if signed and signed.hash not in referee.hashes[signed.number : signed.number + 1]:
            return False
        if self.resigned and not (table.ended or seat in referee.notes):
            return False
        if not signed and self.chosen and self.chosen.number > len(referee.entries):
            return False
        if summary is None:
            return True
        if summary.result == "cheated":
            return referee.offence is not None
        return table.turn is None if summary.closed else len(table.history) >= summary.moves


def summarise(referee: Referee, seat: Seat) -> Summary:
    table, outcome = referee.table, assured_outcome(referee, seat)
    me, them, you = table.offer.party(seat), table.offer.party(OTHER[seat]), table.sons[seat]
    result: Result = "unfinished"
    if referee.offence:
        result = "cheated"
    elif table.ended:
        result = "drawn" if table.winner is None else "won" if table.winner == you else "lost"
    own, turn = None, None
    if outcome:
        own = OwnOutcome(outcome.winner and _who(outcome.winner == you), outcome.by)
    if table.turn and result == "unfinished" and not referee.notes:
        turn = _who(table.turn[0] == seat)
    return Summary(
        opponent=them.name,
        opponent_key=them.key,
        practice=me.key == them.key,
        result=result,
        money=(table.position.money[you], table.position.money[RIVAL[you]]) if table.position else (0, 0),
        resigned=bool(table.resigned),
        moves=len(table.history),
        outcome=own,
        turn=turn,
        accepted=len(referee.entries) > 1,
        closed=table.turn is None,
    )


def _who(ours: bool) -> Who:
    return "you" if ours else "opponent"
