"""The quick set. `python -m tests.long.simulate` runs every crash of a whole game, and 10,000 seeds."""

import sys

import pytest

from p2p_chicago.storage.disk import DamagedJournal
from tests.simulation import guards
from tests.simulation.disk import ForgetfulDisk
from tests.simulation.world import Plan, every_crash, simulate

SHORT_GAME = {"resignations": {"guest": 3}}


@pytest.mark.parametrize("power_cuts", [0, 1])
def test_a_crash_at_every_step_of_a_short_game(power_cuts):
    plans = every_crash(power_cuts=power_cuts, **SHORT_GAME)
    assert len(plans) > 100
    for plan in plans:
        simulate(plan)


def test_an_honest_copy_repairs_a_journal_that_a_crash_ruined(monkeypatch):
    plans = every_crash(stride=7, copies=True, **SHORT_GAME)
    for plan in plans:
        simulate(plan)
    guards.without_mark_entries(monkeypatch)
    with pytest.raises(BaseExceptionGroup) as caught:
        for plan in plans:
            simulate(plan)
    assert caught.group_contains(DamagedJournal)


def test_crashes_all_through_a_whole_game():
    for plan in every_crash(stride=43):
        simulate(plan)


@pytest.mark.parametrize("first", range(0, 60, 20))
def test_seeded_crashes_drops_stalls_and_resignations(first):
    for seed in range(first, first + 20):
        simulate(Plan.from_seed(seed))


def test_a_host_who_leaves_just_as_the_guest_joins_again():
    machines = simulate(Plan.from_seed(3174))
    assert [how for how, _ in machines["guest"].sessions] == ["host or join"] * 3


def test_a_secret_stays_removed_after_a_power_cut():
    for seed in range(12):
        machines = simulate(Plan(seed, **SHORT_GAME))
        for back in (2, 7, 8):  # while the game's summary is saved, and just before
            crashes = {seat: {machine.steps - back} for seat, machine in machines.items()}
            simulate(Plan(seed, crashes=crashes, power_cuts=1, **SHORT_GAME))


def sessions(machine):
    return [(how, player.met) for how, player in machine.sessions]


def test_a_resignation_that_outwaits_a_bot_arrives_at_the_next_meeting():
    # The guest resigns in turn. The host dies before storing that, and is back after the guest has left.
    steps = simulate(Plan(**SHORT_GAME))["host"].steps
    crashes = ({"host": {step}} for step in reversed(range(steps)))
    runs = (simulate(Plan(crashes=crash, downtime=(120, 120), **SHORT_GAME)) for crash in crashes)
    assert any(
        [met for _, met in sessions(run["host"])] == [True, False, True]
        and run["host"].games()[0].summary.resigned
        for run in runs
    )


@pytest.mark.parametrize("seat", ["host", "guest"])
def test_a_secret_is_removed_when_a_closed_game_is_resumed_alone(seat):
    # The machine dies between the last entry and the removal, and is back after the other has left.
    run = simulate(Plan(crashes={seat: {"remove .secret"}}, downtime=(120, 120), **SHORT_GAME))
    assert sessions(run[seat])[:2] == [("host or join", True), ("resume", False)]


def test_a_seed_gives_the_same_run_each_time():
    first, second = (simulate(Plan.from_seed(7)) for _ in range(2))
    assert all(
        (first[seat].steps, first[seat].sent) == (second[seat].steps, second[seat].sent) for seat in first
    )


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
