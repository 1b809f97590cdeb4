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
    """How we last reached this game's opponent: the command, and its options, such as an address."""

    command: Literal["host", "join", "play"]
    options: dict[str, Any]


class OwnOutcome(Struct, frozen=True):
    """Who won a game, as "you" or "opponent" (None for a draw), and what decided it."""

    winner: Who | None
    by: DecidedBy


class Summary(Struct, frozen=True):
    """What the list of games shows of one game, from our player's point of view."""

    #: The opponent chose this name, so it must go through `printable` before it is shown.
    opponent: str
    opponent_key: str
    #: Whether the player played both sides, with one key. Files and screens call that a practice game.
    against_self: bool = field(name="practice")
    result: Result
    #: Our money, then theirs.
    money: tuple[int, int]
    resigned: bool
    moves: int
    outcome: OwnOutcome | None = None
    #: Who must sign the next entry. None if the game has ended or somebody has resigned.
    turn: Who | None = None
    #: Whether the guest has accepted the host's offer of the game.
    accepted: bool = True
    #: Whether both players have written their closing entry, which follows the end of play.
    closed: bool = True


class KeptMove(Struct, frozen=True):
    """A move that we chose but could not send yet, to be signed as entry `number` once it can be sent."""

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
    """Migrate version 3's "mark", which held our latest entries and resignation, to `records`.

    The transcript may lack those records.
    """
    match fields.pop("mark", None):
        case {"entries": list(entries), **rest}:
            fields["records"] = [*entries, *filter(None, [rest.get("note")])]
    return fields


def _dropped_stays_open(fields: Fields) -> Fields:
    """Remove the summary that version 3 gave a dropped, unfinished game.

    With a summary, the game could not go on if the opponent refused to call it off.
    """
    match fields:
        case {"dropped": True, "summary": {"result": "unfinished"}}:
            del fields["summary"]
    return fields


class GameMeta(Document, frozen=True):
    """The ".json" side file of a game. It holds `resume_info` until the game is over, then `summary`."""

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
    #: When the game was last played, in seconds since 1970. None in a file of version 1, for which the
    #: transcript's file date is used.
    last_played: float | None = None
    kept_move: KeptMove | None = field(default=None, name="chosen")
    #: Whether we have offered to call the game off. It is called off once the opponent agrees.
    dropped: bool = False
    #: Signed records found in a version 3 file. `Journal.open` moves them into the transcript.
    records: tuple[Entry | ResignationNote, ...] = ()
    #: Whether the player asked for a hint in this game.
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
