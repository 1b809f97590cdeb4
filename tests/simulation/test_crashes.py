"""The quick set. `python -m scripts.simulate` runs every crash of a whole game, and 10,000 seeds."""

import sys

import pytest

from tests.simulation.disk import ForgetfulDisk
from tests.simulation.world import Plan, every_crash, simulate

SHORT_GAME = {"resignations": {"guest": 3}}


@pytest.mark.parametrize("power_cuts", [0, 1])
def test_a_crash_at_every_step_of_a_short_game(power_cuts):
    plans = every_crash(power_cuts=power_cuts, **SHORT_GAME)
    assert len(plans) > 100
    for plan in plans:
        simulate(plan)


def test_crashes_all_through_a_whole_game():
    for plan in every_crash(stride=17):
        simulate(plan)


@pytest.mark.parametrize("first", range(0, 60, 20))
def test_seeded_crashes_drops_stalls_and_resignations(first):
    for seed in range(first, first + 20):
        simulate(Plan.from_seed(seed))


def test_a_secret_stays_removed_after_a_power_cut():
    for seed in range(12):
        steps = simulate(Plan(seed, **SHORT_GAME))
        simulate(
            Plan(seed, crashes={seat: {last - 2} for seat, last in steps.items()}, power_cuts=1, **SHORT_GAME)
        )


def test_a_resignation_that_outwaits_a_bot_arrives_at_the_next_meeting():
    simulate(Plan.from_seed(3561))


def test_a_secret_is_removed_when_a_closed_game_is_resumed_alone():
    simulate(Plan.from_seed(8306))


def test_a_seed_gives_the_same_run_each_time():
    assert simulate(Plan.from_seed(7)) == simulate(Plan.from_seed(7))


@pytest.mark.parametrize(
    "sync, within", [("sync", "append"), ("sync", "put"), ("sync_folder", "put"), ("sync", "recover")]
)
def test_the_simulation_fails_when_a_sync_is_taken_out(sync, within, monkeypatch):
    real = getattr(ForgetfulDisk, sync)
    plans = every_crash(power_cuts=0, **SHORT_GAME)
    monkeypatch.setattr(
        ForgetfulDisk,
        sync,
        lambda disk, path: sys._getframe(1).f_code.co_name == within or real(disk, path),
    )
    with pytest.raises(BaseExceptionGroup) as caught:
        for plan in plans:
            simulate(plan)
    assert caught.group_contains(AssertionError, match="safe")
