"""An audit as plain data: what `chicago verify --json` writes and `p2p_chicago.verify` returns."""

from collections.abc import Callable
from typing import Any, NotRequired, TypedDict

from msgspec import json, to_builtins

from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.ledger import Ledger
from p2p_chicago.fairplay.outcome import DecidedBy, resigned_son
from p2p_chicago.fairplay.records import SEATS, Seat
from p2p_chicago.fairplay.verifier import Audit, Verdict, signed_by_both
from p2p_chicago.rules import SONS, Son, Street
from p2p_chicago.text import Text


class OutcomeReport(TypedDict):
    winner: Son | None
    by: DecidedBy
    seat: Seat | None
    confirmed: bool


class PlayerReport(TypedDict):
    name: str
    fingerprint: str
    key: str
    seat: Seat


class ProblemReport(TypedDict):
    file: str
    line: int
    text: str


class StreetReport(TypedDict):
    street: Street
    racket: int
    sums: dict[Son, int]
    winner: Son | None


class CheatReport(TypedDict):
    by: Son
    entry: int


class Report(TypedDict):
    """The result of verifying a game. docs/commands.md explains each field.

    The `NotRequired` fields are missing when the transcript has no valid first entry.
    """

    verdict: Verdict
    outcome: OutcomeReport | None
    game: str | None
    entries: int
    winner: Son | None
    money: dict[Son, int]
    players: dict[Son, PlayerReport]
    files: list[str]
    problem: ProblemReport | None
    practice: NotRequired[bool]
    ruleset: NotRequired[dict[str, Any]]
    previous_game: NotRequired[str | None]
    dealt: NotRequired[bool]
    streets: NotRequired[list[StreetReport]]
    resigned: NotRequired[Son | None]
    closed: NotRequired[bool]
    signed_by_both: NotRequired[int]
    next: NotRequired[Son | None]
    notes: NotRequired[list[Son]]
    cheat: NotRequired[CheatReport | None]


def report_of(audit: Audit, render: Callable[[Text], str] = str) -> Report:
    """Build the report. `render` turns the problem's message into a string, in English by default."""
    problem = audit.problem
    referee = audit.referee
    outcome = audit.outcome
    report: Report = {
        "verdict": audit.verdict,
        "outcome": to_builtins(outcome) | {"confirmed": audit.confirmed} if outcome else None,
        "game": None,
        "entries": 0,
        "winner": None,
        "money": dict.fromkeys(SONS, 0),
        "players": {},
        "files": audit.sources,
        "problem": None,
    }
    if problem:
        report["problem"] = {"file": problem.source, "line": problem.line, "text": render(problem.text)}
    if referee is None:
        return report
    ledger = referee.ledger
    offence = referee.offence
    finished = audit.verdict == "finished"
    report |= {
        "game": ledger.game,
        "entries": len(referee.entries),
        "winner": outcome.winner if outcome and finished else None,
        "money": ledger.position.money if ledger.position else report["money"],
        "players": {son: _player(ledger, ledger.seat_of(son)) for son in SONS},
        "practice": ledger.offer.host.key == ledger.offer.guest.key,
        # `to_builtins` would leave the rackets as a tuple, where JSON has a list.
        "ruleset": json.decode(json.encode(ledger.offer.ruleset)),
        "previous_game": ledger.offer.previous_game,
        "dealt": ledger.position is not None,
        "streets": to_builtins(list(ledger.position.settled.values())) if ledger.position else [],
        "resigned": resigned_son(referee) if finished else None,
        "closed": ledger.turn is None,
        "signed_by_both": len(referee.entries) if ledger.turn is None else signed_by_both(referee),
        "next": ledger.sons[ledger.turn[0]] if ledger.turn and audit.verdict == "unfinished" else None,
        "notes": [ledger.sons[seat] for seat in SEATS if seat in referee.notes and seat != ledger.resigned],
        "cheat": {"by": ledger.sons[offence.entry.body.seat], "entry": offence.at} if offence else None,
    }
    return report


def _player(ledger: Ledger, seat: Seat) -> PlayerReport:
    party = ledger.offer.party(seat)
    return {"name": party.name, "fingerprint": fingerprint(party.key), "key": party.key, "seat": seat}
