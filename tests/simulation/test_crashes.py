"""The quick set. `python -m tests.long.simulate` runs every crash of a whole game, and 10,000 seeds."""

import random
import sys

import pytest

from p2p_chicago.fairplay.records import SEATS
from p2p_chicago.session.match import Match
from p2p_chicago.storage.journal import Journal
from tests.simulation import setbacks
from tests.simulation.disk import ForgetfulDisk
from tests.simulation.world import Plan, every_crash, simulate

SHORT_GAME = {"resignations": {"guest": 3}}


@pytest.mark.parametrize("power_cuts", [0, 1])
def test_a_crash_at_every_step_of_a_short_game(power_cuts):
    plans = every_crash(power_cuts=power_cuts, **SHORT_GAME)
    assert len(plans) > 100
    for plan in plans:
        simulate(plan)


def test_a_file_that_a_crash_ruined_mends_itself():
    for plan in every_crash(stride=5, damage=1, **SHORT_GAME):
        simulate(plan)


def never_yields(patch):
    patch.setattr(Match, "_is_our_other_line", lambda *_: False)


def sends_any_entry(patch):
    patch.setattr(Match, "_may_send", lambda *_: True)


def writes_over_other_lines(patch):
    patch.setattr(Journal, "_set_aside", lambda *_, **__: None)


def resigning_on_a_backup(seed):
    """A player who goes back to a backup and resigns there may sign a second entry for one number."""
    dice = random.Random(seed)
    traveller = SEATS[seed % 2]
    return Plan(
        seed,
        crashes={traveller: set(dice.sample(range(50, 130), 6))},
        resignations={traveller: 4},
        traveller=traveller,
        backups=set(dice.sample(range(30, 70), 2)),
    )


@pytest.mark.parametrize(
    "fault, failure",
    [(never_yields, "blamed"), (sends_any_entry, "blamed"), (writes_over_other_lines, "record was lost")],
)
def test_the_seeds_find_a_fault_in_the_handling_of_copies(fault, failure, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises((AssertionError, BaseExceptionGroup)) as caught:
        fault(patch)
        for plan in map(resigning_on_a_backup, range(200)):  # About one in fifteen finds it.
            simulate(plan)
    assert failure in repr(caught.value)
    simulate(plan)  # The fault is to blame, and not the plan.


def test_crashes_all_through_a_whole_game():
    for plan in every_crash(stride=43):
        simulate(plan)


def test_seeded_mishaps_of_every_kind():
    runs = [simulate(Plan.from_seed(seed)) for seed in range(60)]
    suffered = {name for run in runs for machine in run.values() for name in machine.suffered}
    assert suffered == {
        "sync",
        "restore_backup",
        "change_computers",
        *(each.__name__ for each in setbacks.DAMAGE),
    }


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
    "sync, within", [("sync", "append"), ("sync", "put"), ("sync_folder", "put"), ("sync", "sync")]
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
