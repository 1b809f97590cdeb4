"""Each guard of protocol/model, taken out of the real program."""

from msgspec.structs import replace

from p2p_chicago import rules
from p2p_chicago.fairplay import outcome
from p2p_chicago.fairplay.keys import PublicKey
from p2p_chicago.session import match
from p2p_chicago.session.match import Match
from p2p_chicago.session.match_states import Step
from p2p_chicago.storage import game_meta
from p2p_chicago.storage.game_meta import GameMeta, Mark
from p2p_chicago.storage.journal import Journal


def without_mark(patch):
    patch.setattr(Mark, "complete", lambda *_: True)
    patch.setattr(GameMeta, "is_reached_by", lambda *_: True)


def without_mark_chain(patch):
    real = Mark.complete

    def is_long_enough(mark, referee):
        return real(mark, referee) or mark.entries[-1].body.number < len(referee.entries)

    patch.setattr(Mark, "complete", is_long_enough)


def without_mark_entries(patch):
    real = Mark.complete

    def holds_them_already(mark, referee):
        return all(entry in referee.entries for entry in mark.entries) and real(mark, referee)

    patch.setattr(Mark, "complete", holds_them_already)


def without_mark_note(patch):
    real = Mark.complete
    patch.setattr(Mark, "complete", lambda mark, referee: real(replace(mark, note=None), referee))


def without_mark_before_send(patch):
    mark, write = Journal._mark, Match._write
    patch.setattr(Journal, "_mark", lambda *_: None)
    patch.setattr(Match, "_write", lambda self, record: (write(self, record), mark(self.journal, [record])))


def without_catch_up(patch):
    real = Match._is_due
    patch.setattr(Match, "_is_due", lambda self, step: step is Step.CAUGHT_UP or real(self, step))


def without_signed_claim(patch):
    real = PublicKey.signed
    patch.setattr(PublicKey, "signed", lambda key, what, *rest: what == "sign-note" or real(key, what, *rest))


def without_strict_lead(patch):
    def level_or_more(position):
        return abs(position.money["tony"] - position.money["tino"]) >= sum(position.rackets.values())

    patch.setattr(rules.Position, "out_of_reach", property(level_or_more))


def without_reply_first(patch):
    real = outcome.after_forced_placement

    def allowed(position):
        return real(rules.play(position, rules.Allow())[0] if position.phase == "reaction" else position)

    patch.setattr(outcome, "after_forced_placement", allowed)


def without_forced_tile(patch):
    patch.setattr(outcome, "after_forced_placement", lambda position: None)


def without_keep_win(patch):
    patch.setattr(Match, "won", False)


def without_open_note(patch):
    patch.setattr(outcome, "_can_finish_alone", lambda table, seat: False)


def without_own_note(patch):
    def shown(referee, seat):
        return (
            outcome.outcome_of(referee) if seat in referee.notes else outcome.assured_outcome(referee, seat)
        )

    for module in (match, game_meta):
        patch.setattr(module, "assured_outcome", shown)
