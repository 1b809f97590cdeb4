"""The quick set. `python -m tests.long.simulate` runs 10,000 seeds."""

import pytest

from p2p_chicago.fairplay.refusals import Damaged
from p2p_chicago.session import match, match_states
from p2p_chicago.session.conversation import Conversation
from p2p_chicago.session.match_states import State, Step
from p2p_chicago.session.player_driver import PlayerDriver
from p2p_chicago.storage import game_meta
from tests.simulation import guards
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
    patch.setattr(Conversation, "_on_protocol_error", lambda self, why: self.session.leave(Damaged(why.text)))


def reopens_a_closed_game(patch):
    patch.setattr(match, "SIGNING", match.SIGNING | {State.CLOSED})
    steps = {Step.OFFENCE: State.CHEATED} | match_states.STEPS[State.CLOSED]
    patch.setitem(match_states.STEPS, State.CLOSED, steps)


def scores_nothing_after_an_offence(patch):
    real = game_meta.assured_outcome
    patch.setattr(
        game_meta, "assured_outcome", lambda referee, seat: None if referee.offence else real(referee, seat)
    )


def tells_only_an_ending(patch):
    real = PlayerDriver.tell_result
    patch.setattr(PlayerDriver, "tell_result", lambda self: self.match.table.ended and real(self))


@pytest.mark.parametrize(
    "behaviour, trick, failure",
    [
        (exits_on_nonsense, "junk", "program ended"),
        (reopens_a_closed_game, "fork", "closed game was changed"),
        (scores_nothing_after_an_offence, "false_close", "got worse"),
        (tells_only_an_ending, "resign_and_leave", "not told"),
        (guards.without_mark, "cut_copy resign_and_leave", "blamed"),
        (guards.without_forced_tile, "withhold_last_tile", "got worse"),
        (guards.without_keep_win, "stall", "got worse"),
        (guards.without_open_note, "resign_and_think", "got worse"),
    ],
)
def test_it_fails_on_what_earlier_releases_did(behaviour, trick, failure, monkeypatch):
    behaviour(monkeypatch)
    assert any(failure in what_fails(seed, trick.split()) for seed in range(40))
