"""The referee, which checks each signed record, in live play, on resuming and in `chicago verify`."""

from copy import copy

from p2p_chicago.fairplay.encoding import encode, entry_hash, note_message
from p2p_chicago.fairplay.keys import PublicKey, is_sound
from p2p_chicago.fairplay.ledger import Ledger
from p2p_chicago.fairplay.records import SEATS, Entry, Evidence, Offer, Record, ResignationNote, Seat
from p2p_chicago.fairplay.refusals import Cheating, Damaged, Foul, Repeated
from p2p_chicago.fairplay.versions import check_needs, rules_versions_for
from p2p_chicago.text import Text

_NO_OFFER = Text("The transcript does not begin with the host's offer.")
_OTHER_GAME = Text("The entry belongs to another game, or was altered.")


class Referee:
    """Checks a game's records one at a time. A refused record changes neither `entries` nor `ledger`."""

    def __init__(self, first: Record) -> None:
        match first:
            case Entry(body) if len(body.actions) == 1 and isinstance(offer := body.actions[0], Offer):
                check_needs(offer.version, offer.rules_version, offer.requires)
            case _:
                raise Damaged(_NO_OFFER)
        if (body.number, body.previous, body.game, body.seat) != (0, None, None, "host"):
            raise Damaged(_NO_OFFER)
        if offer.rules_version not in rules_versions_for(offer.ruleset):
            raise Damaged(Text("The house rules hold a setting that the game's version of the rules lacks."))
        if not all(is_sound(offer.party(seat).key) for seat in SEATS):
            raise Damaged(Text("A player's key is one for which anybody can sign."))
        self._keys = {seat: PublicKey(offer.party(seat).key) for seat in SEATS}
        game = self._signed_hash(first)
        self.ledger = Ledger.offered(game, offer)
        self.entries = [first]
        self.hashes = [game]
        self.notes: dict[Seat, ResignationNote] = {}
        #: Of the cheating entries seen, the one that comes earliest in the game.
        self.offence: Cheating | None = None
        self._numbers = {game: 0}

    def take(self, record: Record) -> None:
        """Judge a record and keep it, or raise `Damaged` or `Cheating`.

        An `Evidence` record that does prove cheating sets `offence` and raises nothing.
        """
        if isinstance(record, Entry):
            self.ledger, hashed = self._judge(record)
            self._numbers[hashed] = len(self.entries)
            self.entries.append(record)
            self.hashes.append(hashed)
        elif isinstance(record, ResignationNote):
            self._take_note(record)
        else:
            self._weigh(record)

    def records(self) -> list[Record]:
        """The accepted entries, resignations and proof of cheating: a transcript with the same outcome."""
        evidence = [Evidence(self.offence.entry)] if self.offence else []
        return [*self.entries, *(self.notes[seat] for seat in SEATS if seat in self.notes), *evidence]

    def draft(self) -> "Referee":
        """A referee that can take records without changing this one."""
        draft = copy(self)
        draft.entries = self.entries.copy()
        draft.hashes = self.hashes.copy()
        draft.notes = self.notes.copy()
        draft._numbers = self._numbers.copy()
        return draft

    def up_to(self, count: int) -> "Referee":
        """A new referee that holds only the first `count` entries, and any signed resignations."""
        referee = Referee(self.entries[0])
        for entry in self.entries[1:count]:
            referee.take(entry)
        referee.notes = self.notes.copy()
        return referee

    def is_genuine(self, entry: Entry) -> bool:
        """Whether the entry's author signed it for this game, wherever it belongs in the chain."""
        body = entry.body
        return body.game == self.ledger.game and self._keys[body.seat].signed(
            "sign-entry", entry_hash(body), entry.signature
        )

    def _judge(self, entry: Entry) -> tuple[Ledger, str]:
        body = entry.body
        if body.game not in (self.ledger.game, None):
            raise Damaged(_OTHER_GAME)
        hashed = self._signed_hash(entry)
        if hashed in self._numbers:
            raise Repeated(Text("The entry is there twice."))
        if body.game is None:
            raise Damaged(_OTHER_GAME)
        if body.previous not in self._numbers:
            raise Damaged(
                Text("The entry does not follow the last sound one: something is missing or out of order.")
            )
        at = self._numbers[body.previous] + 1
        try:
            self._check_author(entry, at)
            return self.ledger.after(body.actions), hashed
        except Foul as foul:
            offence = Cheating(foul.text, entry, at)
            if self.offence is None or at < self.offence.at:
                self.offence = offence
            raise offence from None

    def _signed_hash(self, entry: Entry) -> str:
        hashed = entry_hash(entry.body)
        if not self._keys[entry.body.seat].signed("sign-entry", hashed, entry.signature):
            if "\N{REPLACEMENT CHARACTER}".encode() in encode(entry.body):
                raise Damaged(Text("The signature does not fit: an accent was lost. Save the file as UTF-8."))
            raise Damaged(Text("The signature of the entry does not fit: it was altered."))
        return hashed.hex()

    def _check_author(self, entry: Entry, at: int) -> None:
        taken = at < len(self.entries)
        if taken and self.entries[at].body.seat == entry.body.seat:
            raise Foul(Text("It is a second, different entry signed for the same point of the game."))
        if taken or self.ledger.turn is None or self.ledger.turn[0] != entry.body.seat:
            raise Foul(Text("It was written out of turn."))
        if entry.body.number != at:
            raise Foul(Text("It bears the wrong number."))

    def _take_note(self, note: ResignationNote) -> None:
        if note.game != self.ledger.game:
            raise Damaged(Text("The resignation note belongs to another game, or was altered."))
        if not self._keys[note.seat].signed("sign-note", note_message(note.game, note.seat), note.signature):
            raise Damaged(Text("The signature of the resignation note does not fit: it was altered."))
        if note.seat in self.notes:
            raise Repeated(Text("The resignation note is there twice."))
        self.notes[note.seat] = note

    def _weigh(self, evidence: Evidence) -> None:
        try:
            self._judge(evidence.entry)
        except Cheating:
            return
        except Repeated:
            pass
        raise Damaged(Text("The entry kept as evidence shows no offence."))
