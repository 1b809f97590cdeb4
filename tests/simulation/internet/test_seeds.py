"""A quick set of seeds, and proof that they can fail."""

from contextlib import nullcontext
from functools import cache

import pytest
import trio

from p2p_chicago.app.requests import ResumeRequest
from p2p_chicago.errors import first_error
from p2p_chicago.net import tasks
from p2p_chicago.net.direct import leave_relay
from p2p_chicago.net.link.frames import LinkLost
from p2p_chicago.net.link.silence import Silence
from p2p_chicago.net.servers import code_host, relay
from p2p_chicago.session.events import Ended, Leave, Resign
from tests.simulation.internet.seeds import CRASH_POINTS, MISHAPS, OPENINGS, simulate_internet
from tests.simulation.internet.world import run_in_world, start_game, two_people

SEEDS = 40


@cache
def what_happens(seed):
    return simulate_internet(seed).happened


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_games_finish(seed):
    what_happens(seed)


def test_those_seeds_reach_every_kind_of_mishap():
    crashes = (f"crash at {point}" for point in CRASH_POINTS)
    wanted = {*OPENINGS, *MISHAPS, *crashes, "restored folder", "call-off"}
    assert wanted - set().union(*map(what_happens, range(SEEDS))) == set()


def test_a_player_who_resigns_while_cut_off_and_leaves_hands_over_the_result_at_the_next_meeting():
    async def scenario(world):
        host, guest = two_people(world)
        await start_game(world, host, guest)
        await guest.laptop.black_hole(0)
        guest.asks(Resign())
        guest.asks(Leave())
        await trio.sleep(60)
        assert not host.times(Ended)
        world.nursery.start_soon(guest.run, ResumeRequest(player=guest.options))
        with trio.fail_after(10):
            await host.until(lambda: host.times(Ended))

    run_in_world(0, scenario)


def run_the_seeds():
    for seed in range(SEEDS):
        simulate_internet(seed)


def test_the_seeds_find_a_crash_that_is_planted_in_going_direct(monkeypatch):
    monkeypatch.setattr(leave_relay, "punch", lambda *_: {}["a bug"])
    monkeypatch.setattr(leave_relay, "contained", lambda _: nullcontext())
    with pytest.raises(ExceptionGroup) as crash:
        run_the_seeds()
    assert crash.group_contains(KeyError)


def test_the_seeds_find_a_silence_that_nobody_notices(monkeypatch):
    async def never(*_):
        await trio.sleep_forever()

    monkeypatch.setattr(Silence, "lasts", never)
    with pytest.raises((AssertionError, ExceptionGroup)) as crash:
        run_the_seeds()
    assert isinstance(first_error(crash.value), AssertionError)


def _at_the_first_operator(real, address_of):
    async def faulty(self, *arguments):
        if "one.invalid" in str(address_of(self, *arguments)):
            raise ExceptionGroup("two at once", [KeyError(), LinkLost()])
        return await real(self, *arguments)

    return faulty


@pytest.mark.parametrize(
    ("owner", "name", "fault"),
    [
        (leave_relay, "punch", lambda *_: {}["a bug"]),
        (relay.Relay, "dial", _at_the_first_operator(relay.Relay.dial, lambda self: self.address)),
        (
            code_host.CodeOffer,
            "_ask",
            _at_the_first_operator(code_host.CodeOffer._ask, lambda _, server: server),
        ),
    ],
    ids=["going direct", "one relay", "one mailbox"],
)
def test_a_bug_in_an_extra_does_not_end_the_game(monkeypatch, owner, name, fault):
    async def scenario(world):
        patch.setattr(tasks, "_log_fault", lambda what, _: faults.append(what))
        host, guest = two_people(world)
        guest.resigns_after = 8
        await start_game(world, host, guest)
        await host.until(lambda: host.times(Ended))
        patch.undo()

    faults, patch = [], pytest.MonkeyPatch()
    monkeypatch.setattr(owner, name, fault)
    run_in_world(0, scenario)
    assert faults
