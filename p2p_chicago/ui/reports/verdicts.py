"""What `chicago verify` says of a game."""

import textwrap
from collections import Counter

from p2p_chicago.fairplay.audit import Audit, Verdict, signed_by_both
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.records import Seat
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.report import report_of
from p2p_chicago.fairplay.table import Table
from p2p_chicago.language.i18n import _, plural, tr
from p2p_chicago.rules import RIVAL, SONS, STANDARD
from p2p_chicago.text import Text, dollars
from p2p_chicago.ui.wording.moves import Perspective, tell_ruleset
from p2p_chicago.ui.wording.results import tell_streets

_VERDICTS: dict[Verdict, Text] = {
    "finished": Text("FINISHED"),
    "unfinished": Text("UNFINISHED"),
    "cheated": Text("CHEATED"),
    "damaged": Text("DAMAGED"),
    "unsupported": Text("UNSUPPORTED"),
}


def as_json(audit: Audit) -> dict[str, object]:
    """The report, with its problem in the reader's language."""
    return dict(report_of(audit, tr))


def headline(audit: Audit) -> str:
    return _(
        "{files}: {verdict}. {result}",
        files=", ".join(audit.sources),
        verdict=_VERDICTS[audit.verdict],
        result=_result(audit),
    )


def in_full(audit: Audit) -> list[str]:
    lines = []
    if problem := audit.problem:
        where = _("Line {line}: {why}", line=problem.line, why=problem.text)
        lines.append(
            where if len(audit.sources) == 1 else _("{file}: {where}", file=problem.source, where=where)
        )
    if referee := audit.referee:
        table = referee.table
        lines += [
            "",
            *(_player(table, table.seat_of(son)) for son in SONS),
            _("Game {game}", game=table.game),
        ]
        if table.offer.ruleset != STANDARD:
            lines += tell_ruleset(table.offer.ruleset)
        if table.position and table.position.settled:
            lines += ["", *tell_streets(Perspective.of("tony", table.names), table.position)]
        lines += ["", _checked(audit, referee), *_caveats(audit, referee)]
    wrapped = (part for line in lines for part in textwrap.wrap(line, 77, break_long_words=False) or [""])
    return [headline(audit), *(f"  {line}".rstrip() for line in wrapped)]


def totals(tally: Counter[Verdict]) -> str:
    counts = ", ".join(
        f"{tr(word)} {tally[verdict]}" for verdict, word in _VERDICTS.items() if tally[verdict]
    )
    return _("{games} games: {counts}", games=tally.total(), counts=counts)


def _name(table: Table, seat: Seat) -> str:
    return Perspective.of("tony", table.names).names[table.sons[seat]]


def _result(audit: Audit) -> str:
    if audit.referee is None or audit.verdict == "damaged":
        return _("This file proves no result, and blames nobody.")
    table, offence = audit.referee.table, audit.referee.offence
    if offence:
        return _(
            "{name} cheated at entry {number}.", name=_name(table, offence.entry.body.seat), number=offence.at
        )
    if table.turn and not table.ended:
        return _(
            "Valid so far, with no winner. It is {name}'s turn to sign.", name=_name(table, table.turn[0])
        )
    money = table.position.money if table.position else dict.fromkeys(SONS, 0)
    if table.winner is None:
        return _("A draw, at {money} each.", money=dollars(money["tony"]))
    name = _name(table, table.seat_of(table.winner))
    if table.resigned:
        return _("{name} won: {loser} resigned.", name=name, loser=_name(table, table.resigned))
    high, low = dollars(money[table.winner]), dollars(money[RIVAL[table.winner]])
    return _("{name} won, {high} to {low}.", name=name, high=high, low=low)


def _player(table: Table, seat: Seat) -> str:
    party = table.offer.party(seat)
    role = _("host") if seat == "host" else _("guest")
    if table.position:
        role = f"{table.sons[seat].title()}, {role}"
    return _("{name} ({role}), fingerprint {key}", name=party.name, role=role, key=fingerprint(party.key))


def _checked(audit: Audit, referee: Referee) -> str:
    table, entries = referee.table, len(referee.entries)
    checks = [plural("{n} signature", "{n} signatures", entries), _("the hash chain")]
    if table.position:
        openings = sum(len(pile.opened) for pile in table.piles.values())
        checks += [
            _("the joint seed"),
            plural("{n} card or tile against its seal", "{n} cards and tiles against their seals", openings),
            plural("{n} move against the rules", "{n} moves against the rules", len(table.history)),
        ]
    if audit.problem:
        return _("Sound up to entry {last}: {checks}.", last=entries - 1, checks=", ".join(checks))
    return _("Checked: {checks}.", checks=", ".join(checks))


def _caveats(audit: Audit, referee: Referee) -> list[str]:
    table, lines = referee.table, []
    if len(referee.entries) == 1:
        lines.append(_("The guest has signed nothing: this is only an offer."))
    if audit.verdict == "finished" and table.turn:
        lines.append(
            _(
                "A closing entry is missing: from entry {number} on, only {name} has signed.",
                number=signed_by_both(referee),
                name=_name(table, referee.entries[-1].body.seat),
            )
        )
    if audit.verdict == "unfinished":
        lines += [
            _("{name} signed a resignation that no entry has taken up yet.", name=_name(table, seat))
            for seat in referee.notes
        ]
        lines.append(
            _("Anybody can cut a file short: ask the other player for their copy, and verify both together.")
        )
    if audit.verdict == "damaged":
        if len(audit.sources) > 1:
            lines.append(_("Another of these copies may be sound: verify each one alone."))
        lines.append(_("Ask either player for a fresh copy."))
    if table.offer.host.key == table.offer.guest.key:
        lines.append(_("A practice game: one key held both seats."))
    lines.append(_("Anybody can choose any name: compare the fingerprints with `chicago whoami`."))
    return lines
