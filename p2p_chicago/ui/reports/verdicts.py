"""What `chicago verify` says of a game."""

from collections import Counter

from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.ledger import Ledger
from p2p_chicago.fairplay.outcome import Outcome, after_forced_placement, has_standing_note
from p2p_chicago.fairplay.records import OTHER, Seat
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.report import report_of
from p2p_chicago.fairplay.verifier import Audit, Problem, Verdict, signed_by_both
from p2p_chicago.language.i18n import _, plural, tr
from p2p_chicago.rules import RIVAL, SONS, STANDARD, Son
from p2p_chicago.text import Text, dollars
from p2p_chicago.ui.terminal.measure import wrap
from p2p_chicago.ui.wording.moves import Perspective, tell_ruleset, tell_streets
from p2p_chicago.ui.wording.names import in_quotes, outline, quoted

_VERDICTS: dict[Verdict, Text] = {
    "finished": Text("FINISHED"),
    "unfinished": Text("UNFINISHED"),
    "cheated": Text("CHEATED"),
    "damaged": Text("DAMAGED"),
    "unsupported": Text("UNSUPPORTED"),
}


def as_json(audit: Audit) -> dict[str, object]:
    """The verification report as JSON, with the description of any problem in the player's language."""
    return dict(report_of(audit, tr))


def headline(audit: Audit) -> str:
    return _(
        "{files}: {verdict}. {result}",
        files=", ".join(audit.bad_copies if audit.verdict == "damaged" and audit.outcome else audit.sources),
        verdict=_VERDICTS[audit.verdict],
        result=_result(audit),
    )


def in_full(audit: Audit, own_key: str | None = None) -> list[str]:
    """The full report.

    `own_key` is the user's public key, so that it can say whether the user is the cheat.
    """
    heads = [headline(audit)]
    if audit.problem and (outcome := _outcome(audit)):
        heads.insert(0, outcome)
    lines = [*how_to_confirm(audit), *_accusation(audit, own_key), *_problems(audit)]
    lines += tell_passed_over(audit)
    if referee := audit.referee:
        ledger = referee.ledger
        lines += [
            "",
            *(_player(ledger, ledger.seat_of(son)) for son in SONS),
            _("Game {game}", game=ledger.game),
        ]
        if ledger.offer.ruleset != STANDARD:
            lines += tell_ruleset(ledger.offer.ruleset)
        if ledger.position and ledger.position.settled:
            lines += ["", *tell_streets(Perspective.of("tony", _names(ledger)), ledger.position)]
        lines += ["", _checked(audit, referee), *_caveats(audit, referee)]
    wrapped = (part for line in lines for part in wrap(line, 77, whole_words=True))
    return [*heads, *(f"  {line}".rstrip() for line in wrapped)]


def after_showing(audit: Audit, own_key: str | None) -> list[str]:
    """The lines to print after a replay or an analysis: any flaw in the transcript, and the result.

    The result is left out if the game is finished and its ending is beyond doubt.
    """
    sure = audit.confirmed or _signed_last(audit, own_key)
    outcome = _outcome(audit, sure=sure)
    lines = [outcome] if outcome and not (audit.verdict == "finished" and sure) else []
    lines += [] if sure else how_to_confirm(audit)
    if audit.problem:
        lines += [headline(audit), *_accusation(audit, own_key), *_problems(audit)]
        lines.append(_("Only the valid part of the game was shown."))
    return lines + tell_passed_over(audit)


def _signed_last(audit: Audit, own_key: str | None) -> bool:
    """Whether the user signed the last entry of the game.

    The moves that the opponent has not answered are then the user's own, so the user can trust the result.
    """
    referee = audit.referee
    return referee is not None and referee.ledger.offer.party(referee.entries[-1].body.seat).key == own_key


def tell_unproved(audit: Audit) -> list[str]:
    """The result, then any flaw in the transcript, for the web page: no file name, and no claim of proof."""
    lines = [_outcome(audit) or _("The game stops here, unfinished.")]
    if audit.referee and (offence := audit.referee.offence):
        cheat = _with_seat(audit.referee.ledger, offence.entry.body.seat)
        lines.append(
            _("According to the transcript, {name} cheated. Only the valid moves are shown.", name=cheat)
        )
    elif audit.problem:
        lines.append(_("The sender's copy was damaged, which blames nobody. This page holds its valid part."))
    return lines


def totals(tally: Counter[Verdict]) -> str:
    counts = ", ".join(
        f"{tr(word)} {tally[verdict]}" for verdict, word in _VERDICTS.items() if tally[verdict]
    )
    return _("{games} games: {counts}", games=tally.total(), counts=counts)


def _outcome(audit: Audit, *, sure: bool = False) -> str | None:
    if audit.referee is None or (outcome := audit.outcome) is None:
        return None
    referee = audit.referee
    told = (
        _tell_outcome(referee.ledger, outcome) if sure or audit.confirmed else _tell_claim(referee, outcome)
    )
    if outcome.by == "play" and not referee.ledger.ended:
        return " ".join([told, _("That counts the last tile, which has one place to go.")])
    return told


def _tell_claim(referee: Referee, outcome: Outcome) -> str:
    other = _yet_to_answer(referee)
    if outcome.seat is None:
        return _("This copy claims a draw, by moves that {other} has not answered.", other=other)
    return _(
        "This copy claims a win for {name}, by moves that {other} has not answered.",
        name=_name(referee.ledger, outcome.seat),
        other=other,
    )


def how_to_confirm(audit: Audit) -> list[str]:
    if audit.referee is None or audit.outcome is None or audit.confirmed:
        return []
    return [
        _(
            "Ask {other} for their copy, and give both files to `chicago verify`:"
            " it will show any move that was signed twice.",
            other=_yet_to_answer(audit.referee),
        )
    ]


def _yet_to_answer(referee: Referee) -> str:
    return _name(referee.ledger, OTHER[referee.entries[-1].body.seat])


def _tell_outcome(ledger: Ledger, outcome: Outcome) -> str:
    position = ledger.position
    if position and outcome.by == "play":
        position = after_forced_placement(position) or position
    money = position.money if position else dict.fromkeys(SONS, 0)
    if outcome.winner is None and outcome.by == "resignation":
        return _("A draw: both players resigned.")
    if outcome.winner is None:
        return _("A draw, at {money} each.", money=dollars(money["tony"]))
    seat = ledger.seat_of(outcome.winner)
    high = dollars(money[outcome.winner])
    low = dollars(money[RIVAL[outcome.winner]])
    name = _name(ledger, seat)
    match outcome.by:
        case "forfeit":
            return _("{name} won by forfeit.", name=_with_seat(ledger, seat))
        case "resignation":
            return _("{name} won: {loser} resigned.", name=name, loser=_name(ledger, OTHER[seat]))
        case "lead":
            return _(
                "{name} won, {high} to {low}: the rackets left cannot close the gap.",
                name=name,
                high=high,
                low=low,
            )
        case "play":
            return _("{name} won, {high} to {low}.", name=name, high=high, low=low)


def tell_passed_over(audit: Audit) -> list[str]:
    return [
        _("{file}: the text around the game was passed over. Nobody has signed it.", file=source)
        for source in audit.sources
        if source in audit.passed_over
    ] + [
        _("{file}: the transcript inside this page was checked, not what the page shows.", file=source)
        for source in audit.sources
        if source in audit.pages
    ]


def _names(ledger: Ledger) -> dict[Son, str]:
    return {son: _name(ledger, ledger.seat_of(son)) for son in SONS}


def _name(ledger: Ledger, seat: Seat) -> str:
    """A player's name, followed by "(host)" or "(guest)" if the two players' names could be confused."""
    tony, tino = map(outline, ledger.names.values())
    differ = tony and tino and tony not in tino and tino not in tony
    return quoted(ledger.offer.party(seat).name) if differ else _with_seat(ledger, seat)


def _with_seat(ledger: Ledger, seat: Seat) -> str:
    return f"{quoted(ledger.offer.party(seat).name)} ({_seat(seat)})"


def _seat(seat: Seat) -> str:
    return _("host") if seat == "host" else _("guest")


def _result(audit: Audit) -> str:
    if audit.referee and (offence := audit.referee.offence):
        return _("The host cheated.") if offence.entry.body.seat == "host" else _("The guest cheated.")
    if audit.referee is None or (audit.problem and audit.outcome is None):
        return _("This file proves no result, and blames nobody.")
    if audit.problem:
        return (
            _("That blames nobody, and the result stands.") if audit.confirmed else _("That blames nobody.")
        )
    if outcome := _outcome(audit):
        return outcome
    ledger = audit.referee.ledger
    assert ledger.turn is not None
    return _("Valid so far, with no winner. It is {name}'s turn to sign.", name=_name(ledger, ledger.turn[0]))


def _accusation(audit: Audit, own_key: str | None) -> list[str]:
    """Say who cheated.

    The name comes last and in quotes, since a cheat could pick one that reads as our text.
    """
    if audit.referee is None or audit.referee.offence is None:
        return []
    offer = audit.referee.ledger.offer
    seat = audit.referee.offence.entry.body.seat
    cheat = offer.party(seat)
    lines = [
        _(
            "The cheat has the fingerprint {key}, and goes by the name {name}.",
            key=fingerprint(cheat.key),
            name=in_quotes(cheat.name),
        )
    ]
    if own_key == cheat.key:
        lines.append(_("That is your own key."))
    elif own_key == offer.party(OTHER[seat]).key:
        lines.append(_("That is your opponent, not you."))
    elif own_key:
        lines.append(_("That is not you: neither key is yours."))
    return lines


def _problems(audit: Audit) -> list[str]:
    """A line for the problem that decided the verdict, then one for each other faulty transcript file."""

    def tell(problem: Problem) -> str:
        where = _("Line {line}: {why}", line=problem.line, why=problem.text)
        return where if len(audit.sources) == 1 else _("{file}: {where}", file=problem.source, where=where)

    return list(map(tell, dict.fromkeys(filter(None, [audit.problem, *audit.bad_copies.values()]))))


def _player(ledger: Ledger, seat: Seat) -> str:
    party = ledger.offer.party(seat)
    role = _seat(seat)
    if ledger.position:
        role = f"{ledger.sons[seat].title()}, {role}"
    return _(
        "{name} ({role}), fingerprint {key}", name=quoted(party.name), role=role, key=fingerprint(party.key)
    )


def _checked(audit: Audit, referee: Referee) -> str:
    ledger = referee.ledger
    entries = len(referee.entries)
    checks = [plural("{n} signature", "{n} signatures", entries), _("the hash chain")]
    if ledger.position:
        openings = sum(len(pile.opened) for pile in ledger.piles.values())
        checks += [
            _("the joint seed"),
            plural("{n} card or tile against its seal", "{n} cards and tiles against their seals", openings),
            plural("{n} move against the rules", "{n} moves against the rules", len(ledger.history)),
        ]
    if audit.problem:
        return _("The valid part: {checks}.", checks=", ".join(checks))
    return _("Checked: {checks}.", checks=", ".join(checks))


def _caveats(audit: Audit, referee: Referee) -> list[str]:
    ledger = referee.ledger
    lines = []
    if len(referee.entries) == 1:
        lines.append(_("The guest has signed nothing: this is only an offer."))
    if audit.verdict == "finished" and ledger.turn:
        lines.append(
            plural(
                "A closing entry is missing: only {name} has signed the last entry.",
                "A closing entry is missing: only {name} has signed the last {n} entries.",
                len(referee.entries) - signed_by_both(referee),
                name=_name(ledger, referee.entries[-1].body.seat),
            )
        )
    lines += [
        _("{name} signed a resignation, which counts though no entry holds it.", name=_name(ledger, seat))
        if has_standing_note(referee, seat)
        else _(
            "{name} also signed a resignation. It is void: the other has closed.", name=_name(ledger, seat)
        )
        for seat in referee.notes
        if seat != ledger.resigned
    ]
    if audit.verdict == "unfinished" and not how_to_confirm(audit):
        lines.append(
            _("Anybody can cut a file short: ask the other player for their copy, and verify both together.")
        )
    if audit.verdict == "damaged" and len(audit.bad_copies) == len(audit.sources):
        lines.append(
            _("Ask either player for a fresh copy. Your own games mend themselves when you two next meet.")
        )
    if ledger.offer.host.key == ledger.offer.guest.key:
        lines.append(_("A practice game: one key held both seats."))
    lines.append(_("Anybody can choose any name: compare the fingerprints with `chicago whoami`."))
    return lines
