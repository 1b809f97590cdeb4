"""A quick set of seeds, and proof that they can fail."""

from contextlib import asynccontextmanager, nullcontext

import pytest
import trio

from p2p_chicago.net import tasks
from p2p_chicago.net.direct import candidates, handover
from p2p_chicago.net.frames import LinkLost
from p2p_chicago.net.routes import code_host, mailbox, relay
from p2p_chicago.session.events import Ended
from tests.simulation.internet.seeds import simulate_internet
from tests.simulation.internet.world import run_in_world, start_game, two_people

RARE_SEEDS = {
    758: "a bot leaves before the game is closed",
    9238: "a bot resigns while cut off, and leaves",
    9725: "the mailbox server raises at a close",
}


@pytest.mark.parametrize("seed", [*range(24), *RARE_SEEDS])
def test_the_game_finishes(seed):
    simulate_internet(seed)


@asynccontextmanager
async def background_of_1_1_0():
    """It left an error in its group if a cancellation came with it."""
    try:
        async with trio.open_nursery() as nursery:
            yield nursery
            nursery.cancel_scope.cancel()
    except BaseExceptionGroup as group:
        if len(group.exceptions) > 1:
            raise
        [error] = group.exceptions
    else:
        return
    raise error


@asynccontextmanager
async def outside_address_of_1_1_0(server, stream):
    """It waited for the server's goodbye, which gave the cancellation time to come."""
    try:
        async with mailbox.outside_address(server, stream) as outside:
            yield outside
    finally:
        with trio.CancelScope(shield=True):
            await trio.sleep(0.04)


def test_the_seeds_find_the_crash_of_release_1_1_0(monkeypatch):
    monkeypatch.setattr(candidates, "outside_address", outside_address_of_1_1_0)
    monkeypatch.setattr(candidates, "background", background_of_1_1_0)
    monkeypatch.setattr(handover, "contained", lambda _: nullcontext())
    with pytest.raises(ExceptionGroup) as crash:
        for seed in range(30, 230):  # About one in twenty does.
            simulate_internet(seed)
    assert crash.group_contains((LinkLost, ConnectionError))


def _at_the_first_operator(real, address_of):
    async def faulty(self, *arguments):
        if "one.invalid" in str(address_of(self, *arguments)):
            raise ExceptionGroup("two at once", [KeyError(), LinkLost()])
        return await real(self, *arguments)

    return faulty


@pytest.mark.parametrize(
    ("owner", "name", "fault"),
    [
        (handover, "punch", lambda *_: {}["a bug"]),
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
