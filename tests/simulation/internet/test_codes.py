"""A code on the screen works, or is soon replaced with a word. The mailbox's logic is the real server's."""

from contextlib import suppress

import pytest
import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.link.check_phrase import WORDS
from p2p_chicago.net.servers import code_guest
from p2p_chicago.session.events import Began
from tests.simulation.internet.world import Person, run_in_world, two_people


async def table(world):
    host, guest = two_people(world)
    world.nursery.start_soon(host.host)
    return host, guest, await host.code_on_screen()


async def try_to_join(person, code):
    with suppress(ChicagoError):
        await person.join(code)


@pytest.mark.parametrize("seed", range(4))
def test_of_two_who_join_at_once_one_is_seated(seed):
    async def scenario(world):
        host, guest, code = await table(world)
        guests = [guest, Person(world, "Max")]
        for each in guests:
            world.nursery.start_soon(try_to_join, each, code)
        await trio.sleep(10)
        assert sorted(len(each.times(Began)) for each in guests) == [0, 1]
        assert not any("wrong code" in notice for notice in host.notices)

    run_in_world(seed, scenario)


@pytest.mark.parametrize("killed", [True, False], ids=["killed", "interrupted"])
@pytest.mark.parametrize("milliseconds", range(120, 420, 30))
def test_a_guest_who_stops_at_any_step_leaves_a_code_that_works(milliseconds, killed):
    async def scenario(world):
        host, guest, code = await table(world)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(guest.join, code)
            await trio.sleep(milliseconds / 1000)
            if killed:
                await guest.laptop.reset(0)
            nursery.cancel_scope.cancel()
        await trio.sleep(12)
        assert host.codes[-1] == code or "no longer works" in host.notices[-1]
        world.nursery.start_soon(guest.join, host.codes[-1])
        with trio.fail_after(5):
            await guest.began()

    run_in_world(0, scenario)


@pytest.mark.parametrize("after", [0, 5, 60])
def test_a_guest_who_failed_after_fetching_the_invite_tries_again_from_a_hotspot(after):
    async def scenario(world):
        host, guest, code = await table(world)
        world.relays[1].stop()
        guest.laptop.outlet = "443, rejecting the rest"
        with pytest.raises(ChicagoError, match="Could not reach the host"):
            await guest.join(code)
        await guest.laptop.move(after)
        guest.laptop.outlet = "anything"
        world.nursery.start_soon(guest.join, code)
        with trio.fail_after(10):
            await guest.began()
        assert host.codes == [code]

    run_in_world(0, scenario)


@pytest.mark.parametrize("seed", range(8))
def test_a_code_that_replaces_a_wrong_guess_has_another_number(seed):
    async def scenario(world):
        host, guest, code = await table(world)
        number, *_, word = code.split("-")
        with pytest.raises(ChicagoError, match="not the host's"):
            await guest.join(code.removesuffix(word) + WORDS[WORDS.index(word) - 1])
        with pytest.raises(ChicagoError, match="No table has this code"):
            await guest.join(code)
        assert len(host.codes) == 2
        assert host.codes[1].split("-")[0] != number

    with pytest.MonkeyPatch.context() as patch:  # So few numbers that the same would often come again.
        patch.setattr("wormhole_mailbox_server.server.range", lambda *ends: range(1, 3), raising=False)
        run_in_world(seed, scenario)


def test_a_guest_who_finds_the_mailbox_empty_just_as_the_host_comes_back_does_not_spoil_it():
    async def scenario(world):
        _, guest, code = await table(world)
        world.mailboxes[0].stop()
        await trio.sleep(0.01)
        world.mailboxes[0].forget()
        world.mailboxes[0].start()
        world.nursery.start_soon(try_to_join, guest, code)
        await trio.sleep(0.3)
        await guest.laptop.stall(3)
        await trio.sleep(1)
        assert not guest.times(Began)
        world.nursery.start_soon(guest.join, code)
        with trio.fail_after(5):
            await guest.began()

    run_in_world(0, scenario)


def test_a_host_whose_relay_connections_died_in_silence_is_reached():
    async def scenario(world):
        host, guest, code = await table(world)
        await trio.sleep(2)
        await host.laptop.black_hole(0)
        await trio.sleep(20)
        world.nursery.start_soon(guest.join, code)
        with trio.fail_after(10):
            await guest.began()

    run_in_world(0, scenario)


def test_a_mailbox_that_strangers_have_crowded_is_replaced(monkeypatch):
    async def scenario(world):
        host, guest, code = await table(world)
        with monkeypatch.context() as patch:
            patch.setattr(code_guest, "guest_side", lambda _: None)
            with trio.move_on_after(1):
                async with trio.open_nursery() as nursery:
                    for each in guest, Person(world, "Max"):
                        nursery.start_soon(try_to_join, each, code)
        await trio.sleep(62)
        assert "no longer works" in host.notices[-1]
        world.nursery.start_soon(guest.join, host.codes[-1])
        await guest.began()

    run_in_world(0, scenario)
