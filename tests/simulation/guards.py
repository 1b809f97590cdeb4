"""Each guard of protocol/model, taken out of the real program."""

from itertools import takewhile

from p2p_chicago import rules
from p2p_chicago.fairplay import merge_own_copies, outcome, signer, verifier
from p2p_chicago.fairplay.keys import PublicKey
from p2p_chicago.fairplay.records import Entry, Evidence, ResignationNote
from p2p_chicago.fairplay.refusals import Refusal
from p2p_chicago.session import match
from p2p_chicago.session.match import Match
from p2p_chicago.storage import journal
from p2p_chicago.storage.journal import Journal


def around(owner, name):
    """Make a guard's removal out of a function that is given the real one, and stands in for it."""

    def removal(stand_in):
        def remove(patch):
            real = getattr(owner, name)
            patch.setattr(owner, name, lambda *arguments: stand_in(real, *arguments))

        return remove

    return removal


# The outcome


def without_strict_lead(patch):
    def level_or_more(position):
        return abs(position.money["tony"] - position.money["tino"]) >= sum(position.rackets.values())

    patch.setattr(rules.Position, "out_of_reach", property(level_or_more))


@around(outcome, "after_forced_placement")
def without_reply_first(real, position):
    return real(rules.play(position, rules.Allow())[0] if position.phase == "reaction" else position)


@around(outcome, "after_forced_placement")
def without_forced_tile(real, position):
    return None


@around(PublicKey, "signed")
def without_signed_claim(real, key, purpose, *rest):
    return purpose == "sign-note" or real(key, purpose, *rest)


@around(verifier, "is_confirmed")
def without_loser_signed(real, referee):
    return True


@around(outcome, "resigned_seats")
def without_resignation_first(real, referee):
    return [] if referee.ledger.position.phase == "over" else real(referee)


@around(outcome, "has_standing_note")
def without_void_note(real, referee, seat):
    return seat in referee.notes and seat != referee.ledger.resigned


# Notes


def without_keep_win(patch):
    patch.setattr(Match, "won", False)


def without_stay_open(patch):
    for module in (signer, match):
        patch.setattr(module, "is_complete", lambda referee: referee.ledger.turn is None)


@around(Match, "_take")
def without_late_note(real, self, record):
    if not (isinstance(record, ResignationNote) and self.ledger.ended):
        real(self, record)


@around(Match, "_compare")
def without_notes_first(real, self, head):
    if not self.connected:
        self._theirs = list(head.hashes)
        self._send_what_they_lack()
        for note in self.referee.notes.values():
            self._send(note)
    real(self, head)


# The link


@around(Match, "_compare")
def without_compare_lists(real, self, head):
    real(self, head)
    del self._theirs[match._shared_length(self.referee.hashes, self._theirs) :]


@around(Match, "_store")
def without_compare_later(real, self, record):
    real(self, record)
    if isinstance(record, Entry) and record.body.seat == self.seat:
        self._send(record)


@around(Match, "_take")
def without_keep_list(real, self, record):
    real(self, record)
    self._theirs = self.referee.hashes.copy()


@around(Match, "_send_what_they_lack")
def without_hand_back(real, self):
    if self.connected and self.referee.hashes[: len(self._theirs)] == self._theirs:
        real(self)


@around(Match, "_is_our_other_line")
def without_yield(real, self, entry):
    return False


@around(Match, "receive")
def without_stay_closed(real, self, message):
    if isinstance(message, Entry):
        self._take(message)
    return real(self, message)


@around(Match, "_refresh")
def without_start_again(real, self):
    carrier, self._carrier = self._carrier, None
    theirs = self._theirs
    changed = real(self)
    self._carrier = carrier
    self._theirs = theirs
    return changed


# The files


@around(Match, "_append")
def without_write_first(real, self, record):
    self._send_what_they_lack()
    real(self, record)


def without_twice(patch):
    patch.setattr(Journal, "_copies", property(lambda self: (self.path,)))


def without_twin_first(patch):
    real = Journal._copies.func
    patch.setattr(Journal, "_copies", property(lambda self: real(self)[::-1]))


@around(Journal, "open")
def without_mend(real, self, held=()):
    return self.replay(held)


@around(journal, "read")
def without_step_over(real, data):
    return takewhile(lambda found: not isinstance(found[1], Refusal), real(data))


@around(Journal, "refresh")
def without_merge_files(real, self, referee):
    self.keep(referee)
    return referee


@around(merge_own_copies._Walk, "_branches")
def without_no_blame(real, self, referee):
    branches = real(self, referee)
    self._beside_chain += [Evidence(branch.entries[-1]) for branch in branches[1:]]
    return branches


def without_weight(place):
    @around(merge_own_copies, "_weight")
    def remove(real, line, fork):
        weight = real(line, fork)
        return weight[:place] + weight[place + 1 :]

    return remove


without_prefer_evidence = without_weight(0)
without_prefer_closed = without_weight(1)
without_prefer_answered = without_weight(2)


@around(Journal, "replay")
def without_gap(real, self, held=()):
    referee = real(self, held)
    self.has_gap = False
    return referee


@around(Journal, "replay")
def without_own_gap(real, self, held=()):
    referee = real(self, held)
    self.has_gap = bool(self.beyond_gap)
    return referee


@around(Journal, "replay")
def without_rejoin(real, self, held=()):
    referee = real(self, held)
    self.beyond_gap = ()
    return referee
