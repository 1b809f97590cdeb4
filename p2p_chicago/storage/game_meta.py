"""`games/ID.SEAT.json`: what is known of a game besides its transcript."""

from typing import Any, Literal

from msgspec import Struct, field

from p2p_chicago.fairplay.outcome import DecidedBy, outcome_of, resigned_seats
from p2p_chicago.fairplay.records import OTHER, Entry, ResignationNote, Seat
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.rules import RIVAL
from p2p_chicago.storage.versioned_json import Document, Fields, only_adds_fields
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

    #: The opponent chose this name, so it is not safe to print as it is.
    opponent: str
    opponent_key: str
    #: Whether both seats hold one key. Files and screens call that a practice game.
    against_self: bool = field(name="practice")
    result: Result
    #: Our money, then theirs.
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
    """A move that waits until it can be sent as entry `number`."""

    number: int
    move: str


def _name_the_outcome(fields: Fields) -> Fields:
    fields["resume_info"] = fields.pop("way", None)
    match fields.get("summary"):
        case {"result": "won" | "lost" | "drawn" as result, "resigned": resigned}:
            winner = {"won": "you", "lost": "opponent", "drawn": None}[result]
            fields["summary"]["outcome"] = {"winner": winner, "by": "resignation" if resigned else "play"}
    return fields


def _mark_becomes_records(fields: Fields) -> Fields:
    """Version 3 kept a seat's latest entries and its note here, and its transcript may lack them."""
    match fields.pop("mark", None):
        case {"entries": list(entries), **rest}:
            fields["records"] = [*entries, *filter(None, [rest.get("note")])]
    return fields


def _dropped_stays_open(fields: Fields) -> Fields:
    """Version 3 gave a dropped game a summary, which would keep it from being played on after a no."""
    match fields:
        case {"dropped": True, "summary": {"result": "unfinished"}}:
            del fields["summary"]
    return fields


class GameMeta(Document, frozen=True):
    """It holds `resume_info` while the game has something left to do, and then `summary` for good."""

    remedy = Text("Delete it: the game is kept, and is offered when you next host or join each other.")
    secret = True
    migrations = (
        _name_the_outcome,
        only_adds_fields,
        lambda fields: _dropped_stays_open(_mark_becomes_records(fields)),
    )
    resume_info: ResumeInfo | None = None
    summary: Summary | None = None
    #: The transcript's SHA-256 when the summary was written, so that later damage is cheap to notice.
    digest: str | None = None
    #: Seconds since 1970. Version 1 had only the transcript's own date, which copying changes.
    last_played: float | None = None
    kept_move: KeptMove | None = field(default=None, name="chosen")
    #: Whether we are willing to call it off. It is called off once the opponent is too.
    dropped: bool = False
    #: What the migration found of the game. It is merged into the journal when that is next opened.
    records: tuple[Entry | ResignationNote, ...] = ()
    #: Whether we took a hint.
    hinted: bool = False


def summarise(referee: Referee, seat: Seat) -> Summary:
    ledger = referee.ledger
    outcome = outcome_of(referee)
    me = ledger.offer.party(seat)
    them = ledger.offer.party(OTHER[seat])
    you = ledger.sons[seat]
    result: Result = "unfinished"
    if referee.offence:
        result = "cheated"
    elif ledger.ended and outcome:
        result = "drawn" if outcome.seat is None else "won" if outcome.seat == seat else "lost"
    own = turn = None
    if outcome:
        own = OwnOutcome(outcome.winner and _who(outcome.winner == you), outcome.by)
    if ledger.turn and result == "unfinished" and not referee.notes:
        turn = _who(ledger.turn[0] == seat)
    return Summary(
        opponent=them.name,
        opponent_key=them.key,
        against_self=me.key == them.key,
        result=result,
        money=(ledger.position.money[you], ledger.position.money[RIVAL[you]]) if ledger.position else (0, 0),
        resigned=ledger.ended and bool(resigned_seats(referee)),
        moves=len(ledger.history),
        outcome=own,
        turn=turn,
        accepted=len(referee.entries) > 1,
        closed=ledger.turn is None,
    )


def _who(ours: bool) -> Who:
    return "you" if ours else "opponent"
