"""The quick set. `python -m tests.long.simulate` runs 10,000 seeds."""

import re

import pytest

from p2p_chicago.fairplay import outcome, signer
from p2p_chicago.fairplay.records import Entry
from p2p_chicago.fairplay.refusals import Damaged
from p2p_chicago.session import match
from p2p_chicago.session.conversation import Conversation
from p2p_chicago.session.match import Match
from p2p_chicago.session.player_driver import PlayerDriver
from p2p_chicago.storage import game_meta
from p2p_chicago.storage.journal import Journal
from tests.simulation.dishonest import simulate_cheat


def test_the_honest_player_never_crashes_is_never_blamed_and_keeps_each_outcome():
    games = [summary for seed in range(40) for summary in simulate_cheat(seed)]
    assert {game.outcome and game.outcome.by for game in games} >= {None, "forfeit", "play", "resignation"}


def what_fails(seed, tricks):
    try:
        simulate_cheat(seed, only=tricks)
    except (AssertionError, BaseExceptionGroup) as error:
        return repr(error)
    return ""


def exits_on_nonsense(patch):
    patch.setattr(
        Conversation, "_on_protocol_error", lambda self, why: self._session.leave(Damaged(why.text))
    )


def reopens_a_closed_game(patch):
    real = Match.receive

    def receive(match, message):
        if isinstance(message, Entry) and match.ledger.turn is None:
            match._take(message)
        return real(match, message)

    patch.setattr(Match, "receive", receive)


def scores_nothing_after_an_offence(patch):
    real = game_meta.outcome_of
    patch.setattr(game_meta, "outcome_of", lambda referee: None if referee.offence else real(referee))


def has_no_twin(patch):
    patch.setattr(Journal, "_copies", property(lambda journal: (journal.path, journal.path)))
    patch.setattr(
        Journal, "append", lambda journal, record: journal.rewrite([*journal.replay().records(), record])
    )


def signs_in_a_gap(patch):
    patch.setattr(Journal, "has_gap", property(lambda _: False, lambda *_: None), raising=False)


def counts_no_forced_tile(patch):
    patch.setattr(outcome, "after_forced_placement", lambda position: None)


def resigns_a_won_game(patch):
    patch.setattr(Match, "won", False)


def closes_over_a_note(patch):
    patch.setattr(signer, "is_complete", lambda referee: False)
    patch.setattr(match, "is_complete", lambda referee: referee.ledger.turn is None)


def tells_only_an_ending(patch):
    real = PlayerDriver.tell_result
    patch.setattr(PlayerDriver, "tell_result", lambda self: self.match.ledger.ended and real(self))


@pytest.mark.parametrize(
    "behaviour, trick, failure",
    [
        (exits_on_nonsense, "junk", "program ended"),
        (reopens_a_closed_game, "fork", "closed game was changed"),
        (scores_nothing_after_an_offence, "false_close", "got worse"),
        (tells_only_an_ending, "resign_and_leave", "not told"),
        (has_no_twin, "cut_copy resign_and_leave", "blamed|signed twice|got worse"),
        (signs_in_a_gap, "gap walk_out", "blamed|signed twice"),
        (counts_no_forced_tile, "withhold_last_tile", "got worse"),
        (resigns_a_won_game, "stall", "got worse"),
        (closes_over_a_note, "resign_and_think", "got worse"),
    ],
)
def test_it_finds_a_planted_fault(behaviour, trick, failure, monkeypatch):
    behaviour(monkeypatch)
    assert any(re.search(failure, what_fails(seed, trick.split())) for seed in range(60))
