"""Writing a player's signed entries, from their moves and their secret for the game."""

from collections.abc import Iterable

from msgspec.structs import replace

from p2p_chicago import rules
from p2p_chicago.fairplay.dice_and_coin import commit_to_seed
from p2p_chicago.fairplay.encoding import sign_entry, sign_note
from p2p_chicago.fairplay.keys import Identity
from p2p_chicago.fairplay.outcome import is_complete
from p2p_chicago.fairplay.piles import DECK, KEPT_BY, TILES, seal
from p2p_chicago.fairplay.records import (
    OTHER,
    VERSION,
    Accept,
    Action,
    Body,
    Claim,
    Close,
    Cut,
    DiscardAction,
    Entry,
    MoveAction,
    Offer,
    Party,
    Play,
    ResignAction,
    ResignationNote,
    Reveal,
    Seal,
    Seat,
)
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.secret_shuffle import Secret
from p2p_chicago.fairplay.versions import rules_versions_for
from p2p_chicago.rules import Card, Recap, Ruleset, View


def offer_entry(
    identity: Identity,
    secret: Secret,
    ruleset: Ruleset,
    host: Party,
    guest: Party,
    previous_game: str | None = None,
) -> Entry:
    # The lowest rules version that allows these house rules is the one that most verifiers can read.
    rules_version = min(rules_versions_for(ruleset))
    offer = Offer(
        VERSION, rules_version, (), previous_game, ruleset, host, guest, commit_to_seed(secret.seed())
    )
    return sign_entry(identity, Body(0, None, None, "host", (offer,)))


class Signer:
    """Writes one player's signed entries, which the caller then passes to the referee.

    Without the game's secret, a signer can only resign and write the closing entry.
    """

    def __init__(self, identity: Identity, seat: Seat, secret: Secret | None, referee: Referee) -> None:
        self.seat = seat
        self._identity = identity
        self._secret = secret
        self._referee = referee
        size = referee.ledger.size
        self._openings = {pile: secret.openings(pile, size(pile)) for pile in KEPT_BY[seat]} if secret else {}
        self._cuts = {pile: secret.cuts(pile, size(pile)) for pile in KEPT_BY[OTHER[seat]]} if secret else {}

    def has_secret(self) -> bool:
        """Whether our secret matches the seed and the shuffles that we committed to in this game."""
        ledger = self._referee.ledger
        if self._secret is None:
            return False
        if self.seat == "host" and commit_to_seed(self._secret.seed()) != ledger.offer.seed_commitment:
            return False
        return all(
            ledger.piles[mine.pile].seal == mine for mine in self._seals() if mine.pile in ledger.piles
        )

    def must_decide(self) -> bool:
        return self._referee.ledger.turn == (self.seat, "decide") and not self._referee.notes

    def view(self) -> View:
        ledger = self._referee.ledger
        assert ledger.position is not None
        you = ledger.sons[self.seat]
        history = list(ledger.history)
        for step, slot in ledger.discards.items():
            if history[step].by == you:
                history[step] = replace(history[step], move=rules.Discard(self._card(slot)))
        hand = tuple(filter(None, map(self._card, ledger.piles[DECK[self.seat]].held)))
        return View(you, ledger.position, hand, tuple(history))

    def recap(self) -> Recap | None:
        """The game so far, with our own cards shown as well."""
        ledger = self._referee.ledger.draft()
        deck = DECK[self.seat]
        if deck in ledger.piles and deck in self._openings:
            opened = {opening.slot: opening.item for opening in self._openings[deck]}
            ledger.piles = {**ledger.piles, deck: replace(ledger.piles[deck], opened=opened)}
        return ledger.recap()

    def decide(self, move: rules.Move) -> Entry:
        """The signed entry for `move`, which the caller has checked with `view().check`."""
        card = rules.card_spent(move)
        if card is None:
            return self._with_dealing(MoveAction(str(move)))
        assert self._secret is not None
        deck = DECK[self.seat]
        copies = [slot for slot in self._referee.ledger.piles[deck].held if self._card(slot) == card]
        opening = self._openings[deck][self._secret.pick(copies, len(self._referee.entries))]
        if isinstance(move, rules.Discard):
            return self._with_dealing(DiscardAction(opening.slot))
        return self._with_dealing(Play(str(move), opening.slot, opening.item, opening.salt))

    def routine(self) -> Entry | None:
        """The entry that we must write now with no choice by the player, such as dealing; or None."""
        turn = self._referee.ledger.turn
        notes = self._referee.notes
        if turn is None or turn[0] != self.seat:
            return None
        task = turn[1]
        if task == "close":
            return None if is_complete(self._referee) else self._close()
        if task != "accept" and notes:
            theirs = notes.get(OTHER[self.seat])
            return self.sign([Claim(theirs.signature) if theirs else ResignAction()])
        if task == "decide" or self._secret is None:
            return None
        if task == "deal":
            return self._with_dealing(None)
        seed = self._secret.seed()
        return self._with_dealing(Accept(seed) if task == "accept" else Reveal(seed), self._seals())

    def resign(self) -> ResignationNote:
        """Sign a resignation.

        Once the referee holds it, `routine` writes it into the next entry, whichever player's turn that is.
        """
        return sign_note(self._identity, self._referee.ledger.game, self.seat)

    def sign(self, actions: Iterable[Action]) -> Entry:
        hashes = self._referee.hashes
        return sign_entry(self._identity, Body(len(hashes), hashes[-1], hashes[0], self.seat, tuple(actions)))

    def _card(self, slot: int) -> Card | None:
        deck = self._openings.get(DECK[self.seat])
        return self._referee.ledger.cards[deck[slot].item] if deck else None

    def _seals(self) -> list[Seal]:
        return [seal(self._referee.ledger.game, pile, openings) for pile, openings in self._openings.items()]

    def _with_dealing(self, lead: Action | None, seals: Iterable[Seal] = ()) -> Entry:
        ledger = self._referee.ledger.draft()
        actions: list[Action] = []
        if lead is not None:
            ledger.lead(lead)
            actions += [lead, *seals]
        due = ledger.cuts_due(self.seat)
        for pile in dict.fromkeys(due):
            done = len(ledger.piles[pile].drawn)
            actions += [Cut(pile, slot) for slot in self._cuts[pile][done : done + due.count(pile)]]
        actions += [self._openings[TILES[OTHER[self.seat]]][slot] for slot in ledger.openings_due(self.seat)]
        return self.sign(actions)

    def _close(self) -> Entry:
        piles = self._referee.ledger.piles
        rest = [
            opening
            for pile, openings in self._openings.items()
            for opening in openings
            if pile in piles and opening.slot not in piles[pile].opened
        ]
        return self.sign([Close(), *rest])
