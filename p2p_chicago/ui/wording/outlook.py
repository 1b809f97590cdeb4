"""Sentences on who is ahead in money and what a move would change, shared by every display."""

from collections.abc import Callable, Sequence

from p2p_chicago.language.i18n import _, in_context
from p2p_chicago.rules import Discard, Launder, Move, Overtime, Place, Position, Settlement, Son, Street
from p2p_chicago.rules.outlook import (
    Due,
    about_to_pay,
    advantage,
    benefit,
    due_tiles,
    lead_for,
    renumbered,
    scores,
    shifts,
)
from p2p_chicago.rules.position import ahead
from p2p_chicago.ui.wording.moves import Perspective, all_of, foresee, money, one_of, short_money, tell_change


def due_sign(perspective: Perspective, son: Son, thing: object) -> str:
    """Mark the corner where `son`'s next tile must go: <5> for the reader's tile, {5} for the opponent's."""
    return f"<{thing}>" if son == perspective.near else f"{{{thing}}}"


def lead_sign(perspective: Perspective, position: Position, street: Street) -> str:
    """The lead on an unfinished street: [+2] for the reader, (+2) for the opponent, or = for a tie."""
    sums = position.sums(street)
    leader = ahead(sums)
    if leader is None:
        return " = "
    lead = max(sums.values()) - min(sums.values())
    return perspective.owned(leader, f"+{lead}" if lead < 10 else lead)


def paid_word(result: Settlement) -> str:
    if result.winner:
        return in_context("a settled street, in four letters", "paid")
    return in_context("a settled street, in four letters", "tied")


class Outlook:
    """Says who is ahead and what a move would change, addressing the player `perspective.near` as "you".

    With `spoken`, for screen readers, it uses no symbols, and puts a pause after each street's name.
    """

    def __init__(self, perspective: Perspective, *, spoken: bool = False) -> None:
        self._perspective = perspective
        self._you = perspective.near
        self._rival = perspective.names[perspective.far]
        self._spoken = spoken

    def _money(self, amount: int) -> str:
        return money(amount) if self._spoken or not amount else short_money(amount)

    def _streets(self, position: Position, streets: Sequence[Street]) -> str:
        def named(street: Street) -> str:
            racket = self._money(position.rackets[street])
            if self._spoken:
                return _("street {street}, worth {racket}", street=street, racket=racket)
            return _("street {street} ({racket})", street=street, racket=racket)

        return all_of(map(named, streets))

    def ahead(self, position: Position) -> str:
        """Say who is ahead, with no full stop."""
        gap = advantage(position, self._you)
        if gap > 0:
            return _("Counting leads, you are ahead by {money}", money=self._money(gap))
        if gap < 0:
            return _("Counting leads, you are behind by {money}", money=self._money(-gap))
        return _("Counting leads, neither is ahead")

    def standing(self, position: Position) -> list[str]:
        """Say what each player's led streets are worth, who is ahead, and which streets lack one tile."""
        ours, theirs = (self._money(lead_for(position)[son]) for son in self._perspective.sons)
        leads = _("You lead streets for {ours}, and they for {theirs}.", ours=ours, theirs=theirs)
        told = [f"{leads} {self.ahead(position)}."]
        if streets := about_to_pay(position):
            told.append(_("One tile from paying: {streets}.", streets=self._streets(position, streets)))
        return told

    def due(self, tiles: Sequence[Due], *, signs: bool = False, named: bool = True) -> list[str]:
        """Say where each of the next `tiles` must go, as clauses that join into one sentence.

        With `signs`, corners are written as on the board: <c4> for the reader, {c4} for the opponent.
        """
        twice = len(tiles) > 1 and tiles[0].son == tiles[1].son
        clauses: list[str] = []
        for due in tiles:
            where = self._where(due, signs=signs)
            if not clauses and twice:
                both = len(due.corners) == 2
                clauses.append(self._two_due(due.son, self._where(due, signs=signs, both=both), named=named))
            elif not clauses:
                clauses.append(self._one_due(due.son, where, named=named))
            # The same player places both tiles. If they compete for the same corners, the first clause has
            # named those.
            elif due.son == tiles[0].son:
                clauses.append("" if due.taken else " " + _("and {where}", where=where))
            elif due.son == self._you:
                clauses.append(_(", then yours {where}", where=where))
            elif named:
                clauses.append(_(", then {name}'s {where}", name=self._rival, where=where))
            else:
                clauses.append(_(", then theirs {where}", where=where))
        return clauses

    def _one_due(self, son: Son, where: str, *, named: bool) -> str:
        if son == self._you:
            return _("Your tile is due {where}", where=where)
        if named:
            return _("{name}'s tile is due {where}", name=self._rival, where=where)
        return _("Their tile is due {where}", where=where)

    def _two_due(self, son: Son, where: str, *, named: bool) -> str:
        if son == self._you:
            return _("Your two tiles are due {where}", where=where)
        if named:
            return _("{name}'s two tiles are due {where}", name=self._rival, where=where)
        return _("Their two tiles are due {where}", where=where)

    def _where(self, due: Due, *, signs: bool = False, both: bool = False) -> str:
        if due.taken:
            return _("on the other") if len(due.corners) - due.taken == 1 else _("on one of the others")
        corners = (due_sign(self._perspective, due.son, at) if signs else at for at in due.corners)
        return _("on {corners}", corners=all_of(corners) if both else one_of(corners))

    def due_sentence(self, position: Position, *, signs: bool = False) -> str:
        clauses = self.due(due_tiles(position), signs=signs)
        return "".join(clauses) + "." if clauses else ""

    def verdict(self, position: Position, move: Move) -> tuple[int, str]:
        """Whether `move` helps (1) or costs (-1) the reader, or neither (0), and the same in words.

        A discard or an Overtime gives (0, "").
        """
        if isinstance(move, Discard | Overtime):
            return 0, ""
        sign = benefit(position, foresee(position, move), self._you)
        return sign, {1: _("Helps you"), -1: _("Costs you"), 0: _("No gain or loss")}[sign]

    def preview(self, position: Position, move: Move) -> str:
        """Say what `move` changes on the board, then what that does to the money."""
        return " ".join([tell_change(self._perspective, position, move), *self.consequences(position, move)])

    def in_full(self, position: Position, move: Move) -> list[str]:
        """Say whether `move` helps, what it does to the money and, after a tile, where the next must go."""
        verdict = self.verdict(position, move)[1]
        told = [f"{verdict}." if verdict else "", *self.consequences(position, move)]
        if isinstance(move, Place):
            told += (self._then_due(due) + "." for due in due_tiles(position, move.corner)[1:])
        return [*filter(None, told)]

    def consequences(self, position: Position, move: Move) -> list[str]:
        """Say what `move` would do to the money, if the opponent does not cancel it with a Raid."""
        after = foresee(position, move)
        if renumbered(position, after):
            return self._new_corners(position, after)
        paid = (result for name, result in after.settled.items() if name not in position.settled)
        helps = advantage(after, self._you) > advantage(position, self._you)
        return [
            *(self._paid(result, helps=helps) for result in paid),
            *self._new_leads(position, after),
            *(self._laundered(position, after) if isinstance(move, Launder) else ()),
            *self._new_standing(advantage(position, self._you), advantage(after, self._you)),
        ]

    def _paid(self, result: Settlement, *, helps: bool) -> str:
        """Say who wins the money of a street that a move fills.

        If the move `helps` the reader overall yet pays the opponent, add that the opponent led that street
        anyway.
        """
        blanks = {"street": result.street, "racket": self._money(result.racket)}
        if result.winner is None:
            return _("Nobody gets street {street}, {racket}: it is a tie.", **blanks)
        if result.winner != self._you and helps:
            return _(
                "{name}, who led it anyway, takes street {street}, {racket}.", name=self._rival, **blanks
            )
        if result.winner != self._you:
            return _("{name} takes street {street}, {racket}.", name=self._rival, **blanks)
        if self._spoken:
            return _("You take street {street}, {racket}.", **blanks)
        return _("You take street {street}, +{racket}.", **blanks)

    def _new_leads(self, before: Position, after: Position) -> list[str]:
        you, rival = self._perspective.sons
        changed = shifts(before, after)
        kinds: list[tuple[list[Street], Callable[[str], str]]] = [
            (
                [shift.street for shift in changed if shift.after == you],
                lambda streets: _("You take the lead on {streets}.", streets=streets),
            ),
            (
                [shift.street for shift in changed if (shift.before, shift.after) == (rival, None)],
                lambda streets: _("You draw level on {streets}.", streets=streets),
            ),
            (
                [shift.street for shift in changed if shift.before == you],
                lambda streets: _("You lose the lead on {streets}.", streets=streets),
            ),
            (
                [shift.street for shift in changed if (shift.before, shift.after) == (None, rival)],
                lambda streets: _("{name} takes the lead on {streets}.", name=self._rival, streets=streets),
            ),
        ]
        return [tell(self._streets(after, streets)) for streets, tell in kinds if streets]

    def _laundered(self, before: Position, after: Position) -> list[str]:
        told = []
        for son in self._perspective.sons:
            old, new = (self._money(lead_for(position)[son]) for position in (before, after))
            if old != new and son == self._you:
                told.append(_("You lead for {new}, not {old}.", new=new, old=old))
            elif old != new:
                told.append(_("{name} leads for {new}, not {old}.", name=self._rival, new=new, old=old))
        return told

    def gap(self, amount: int) -> str:
        if amount > 0:
            return _("{money} ahead", money=self._money(amount))
        return _("{money} behind", money=self._money(-amount)) if amount else _("level")

    def _new_standing(self, old: int, new: int) -> list[str]:
        if old == new or not self._perspective.knows_needs:
            return []
        return [_("In all: from {old} to {new}.", old=self.gap(old), new=self.gap(new))]

    def _then_due(self, due: Due) -> str:
        where = self._where(due)
        if due.son == self._you:
            return _("Your tile is then due {where}", where=where)
        return _("{name}'s tile is then due {where}", name=self._rival, where=where)

    def _new_corners(self, before: Position, after: Position) -> list[str]:
        pairs = zip(due_tiles(before), due_tiles(after), strict=True)
        told = [f"{self._then_due(due)}." for was, due in pairs if was != due and not due.taken]
        old, new = scores(before, after, self._you)
        paid = self._money(abs(new.richer_by - old.richer_by))
        if new.ahead_by != old.ahead_by:
            gaps = {"new": self.gap(new.ahead_by), "old": self.gap(old.ahead_by)}
            told.append(_("After two well-placed tiles, you are {new}, not {old}.", **gaps))
        elif new > old:
            told.append(_("After two well-placed tiles, the payouts are {money} better for you.", money=paid))
        elif new < old:
            told.append(_("After two well-placed tiles, the payouts are {money} worse for you.", money=paid))
        return told or [_("The next two tiles are due where they were.")]
