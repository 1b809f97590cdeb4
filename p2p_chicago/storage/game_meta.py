"""`games/ID.SEAT.json`: what is known of a game besides its transcript."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Literal

from msgspec import Struct, field

from p2p_chicago.fairplay.outcome import DecidedBy, outcome_of
from p2p_chicago.fairplay.records import OTHER, Entry, Note, Record, Seat
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.refusals import Refusal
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


class Mark(Struct, frozen=True):
    """What we signed last. A transcript that lacks it would have us sign again for a number.

    It holds whole records, because they may never have been sent, and an honest copy then lacks them.
    """

    #: Our latest entries in a row.
    entries: tuple[Entry, ...] = ()
    note: Note | None = None

    def after(self, records: Iterable[Record], seat: Seat) -> "Mark":
        entries, note = self.entries, self.note
        for record in records:
            match record:
                case Entry(body) if body.seat == seat and body.number:
                    in_a_row = entries and entries[-1].body.number + 1 == body.number
                    entries = (*entries, record) if in_a_row else (record,)
                case Note() if record.seat == seat:
                    note = record
        return Mark(entries, note)

    def complete(self, referee: Referee) -> bool:
        """Add what that transcript lacks. False if it stops too soon for that, or goes another way."""
        for entry in self.entries:
            # Either half names the entry, so one damaged digit of the mark shuts out no sound journal.
            if any(held.body == entry.body or held.signature == entry.signature for held in referee.entries):
                continue
            try:
                referee.take(entry)
            except Refusal:
                return False
        if self.note and not referee.table.ended:  # the opponent may hold it, and can claim it
            with suppress(Refusal):
                referee.take(self.note)
        return True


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
    kept_move: KeptMove | None = field(default=None, name="chosen")
    #: Put away by `games --drop`.
    dropped: bool = False
    mark: Mark = Mark()
    #: Whether we took a hint.
    hinted: bool = False

    def is_reached_by(self, referee: Referee) -> bool:
        """Whether that transcript goes as far as the fields of versions 1 and 2, which had no mark, show."""
        table, summary = referee.table, self.summary
        if self.kept_move and not self.mark.entries and self.kept_move.number > len(referee.entries):
            return False
        if summary is None:
            return True
        if summary.result == "cheated":
            return referee.offence is not None
        return table.turn is None if summary.closed else len(table.history) >= summary.moves


def summarise(referee: Referee, seat: Seat) -> Summary:
    table, outcome = referee.table, outcome_of(referee)
    me, them, you = table.offer.party(seat), table.offer.party(OTHER[seat]), table.sons[seat]
    result: Result = "unfinished"
    if referee.offence:
        result = "cheated"
    elif table.ended and outcome:
        result = "drawn" if outcome.winner is None else "won" if outcome.winner == you else "lost"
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
