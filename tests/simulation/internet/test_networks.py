"""The default path in each network that players have. Time is virtual, so the seconds are exact."""

import pytest
import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.sockets import tcp_options
from p2p_chicago.session.events import Began, Ended, LinkChanged, Met, Notice, RouteChanged, Updated
from tests.simulation.internet.computers import OUTLETS
from tests.simulation.internet.world import Person, run_in_world, start_game, two_people


def scenario(function):
    """Run it in a world, with the test's parameters."""

    def test(case):
        run_in_world(0, function, *case)

    test.__name__ = function.__name__
    return test


def cases(*values):
    return pytest.mark.parametrize("case", values or [()], ids=lambda case: "-".join(map(str, case)))


@cases()
@scenario
async def test_with_both_ip_versions_the_game_goes_direct_and_leaves_the_servers(world):
    host, guest = two_people(world)
    assert await start_game(world, host, guest) < 3
    await guest.until(lambda: guest.times(RouteChanged, via="direct"))
    await trio.sleep(2)
    assert [
        each.remote[0] in guest.laptop.public for each in host.laptop.connections() if not each.closed
    ] == [True]
    await guest.until(lambda: guest.times(Ended))
    assert host.notices == []


@cases()
@scenario
async def test_a_code_leads_to_the_deal_in_twenty_two_round_trips_with_the_look_up(world):
    far = {"lag": 0.295}
    host, guest = two_people(world, far, far)
    assert await start_game(world, host, guest, wait=5) < 22 * 0.6


@cases(*((outlet, who) for outlet in OUTLETS[1:] for who in ("host", "guest", "both")))
@scenario
async def test_only_the_web_goes_out(world, outlet, who):
    limited = {"outlet": outlet}
    host, guest = two_people(world, {} if who == "guest" else limited, {} if who == "host" else limited)
    assert await start_game(world, host, guest) < 10
    [met] = (host if who == "host" else guest).saw(Met)
    assert "relay.two.invalid:443" in str(met.route_text)
    assert host.notices == []


@cases(("forgetful",), ("narrow",))
@scenario
async def test_a_forgetful_router_or_a_narrow_line_makes_no_difference(world, fault):
    host, guest = two_people(world, {fault: True}, {fault: True})
    assert await start_game(world, host, guest, wait=40) < 3


@pytest.mark.parametrize("fault", ["forgetful", "narrow"])
def test_those_two_do_harm_without_the_socket_options(monkeypatch, fault):
    async def start(world):
        with trio.move_on_after(60):
            return await start_game(world, *two_people(world, {fault: True}, {fault: True}), wait=40)
        return 60

    monkeypatch.setattr(tcp_options, "_TCP_OPTIONS", {})
    assert run_in_world(0, start) > 3


@cases(*((mishap, outlet, late) for mishap in ("sleep", "move") for outlet in OUTLETS[:2] for late in (0, 5)))
@scenario
async def test_the_host_sleeps_or_changes_network_while_showing_a_code(world, mishap, outlet, late):
    host, guest = two_people(world, {"outlet": outlet})
    world.nursery.start_soon(host.host)
    code = await host.code_on_screen()
    await trio.sleep(2)
    world.nursery.start_soon(getattr(host.laptop, mishap), 5)
    await trio.sleep(late)
    with trio.fail_after(15):
        world.nursery.start_soon(guest.join, code)
        await guest.began()
    assert late or any("Waiting for your friend's computer" in notice for notice in guest.notices)


@cases(
    *(
        (mishap, who, network)
        for mishap, who in [("move", "host"), ("move", "guest"), ("sleep", "both"), ("sleep", "host")]
        for network in ({}, {"punchable": ()}, {"outlet": OUTLETS[1]})
    )
)
@scenario
async def test_play_is_back_within_four_seconds(world, mishap, who, network):
    host, guest = two_people(world, network, network)
    await start_game(world, host, guest)
    await trio.sleep(5)
    async with trio.open_nursery() as nursery:
        for person in {"host": [host], "guest": [guest], "both": [host, guest]}[who]:
            nursery.start_soon(getattr(person.laptop, mishap), 0.5)
    with trio.fail_after(4):
        for person in host, guest:
            await person.until(lambda person=person: person.times(LinkChanged, state="offline"))
            await person.until(
                lambda person=person: (
                    person.times(LinkChanged)[-1:] == person.times(LinkChanged, state="online")[-1:]
                )
            )
    moves = len(guest.times(Updated))
    await trio.sleep(5)
    assert len(guest.times(Updated)) > moves


@cases(("host",), ("guest",), ("both",))
@scenario
async def test_a_firewall_that_takes_any_call_is_not_mistaken_for_the_relay_for_ever(world, who):
    ignoring = {"outlet": "443, ignoring the rest"}
    host, guest = two_people(world, {} if who == "guest" else ignoring, {} if who == "host" else ignoring)
    await start_game(world, host, guest)
    world.relays[1].stop()
    await trio.sleep(5)
    world.relays[1].start()
    assert guest.times(LinkChanged, state="offline")
    with trio.fail_after(200):
        await guest.until(lambda: guest.times(Ended))


@cases(("host",), ("guest",))
@scenario
async def test_a_slow_line_does_not_hand_the_race_to_a_firewall_that_takes_any_call(world, who):
    host, guest = two_people(world, {"punchable": ()})
    host.thinks = guest.thinks = 60
    await start_game(world, host, guest)
    laptop = {"host": host, "guest": guest}[who].laptop
    laptop.outlet = "443, ignoring the rest"
    laptop.lag = 0.3
    world.relays[0].stop()  # Only the relay that has a WebSocket is left.
    await laptop.move(0.5)
    await trio.sleep(40)
    assert guest.times(LinkChanged, state="online")[-1] >= guest.times(LinkChanged, state="offline")[0]


@cases(("host",), ("guest",))
@scenario
async def test_play_is_as_soon_back_behind_a_firewall_that_takes_any_call(world, who):
    host, guest = two_people(world, {"punchable": ()})
    await start_game(world, host, guest)
    laptop = {"host": host, "guest": guest}[who].laptop
    laptop.outlet = "443, ignoring the rest"
    await laptop.move(0.5)
    await trio.sleep(10)
    assert guest.times(LinkChanged, state="online")[-1] >= guest.times(LinkChanged, state="offline")[0]


@cases(({"lag": 0.15},), ({"loss": 0.2},))
@scenario
async def test_a_slow_or_lossy_link_is_not_dropped(world, network):
    host, guest = two_people(world, {"punchable": ()}, network)
    host.thinks = guest.thinks = 10
    await start_game(world, host, guest)
    await trio.sleep(60)
    await guest.laptop.stall(15)
    await trio.sleep(60)
    assert not guest.times(LinkChanged, state="offline")


@cases()
@scenario
async def test_nobody_calls_a_server_during_a_game_that_goes_well(world):
    host, guest = two_people(world, {"punchable": ()})
    host.thinks = guest.thinks = 60
    await start_game(world, host, guest)
    await trio.sleep(30)
    calls = len(world.internet.calls)
    await trio.sleep(300)
    assert len(world.internet.calls) == calls


@cases(("host",), ("guest",))
@scenario
async def test_a_captive_portal_is_named_and_outlasted(world, who):
    host, guest = two_people(world)
    person = {"host": host, "guest": guest}[who]
    person.laptop.portal = world.portal
    world.nursery.start_soon(start_game, world, host, guest)
    await trio.sleep(75)
    assert sum("Sign in to the Wi-Fi in a browser" in notice for notice in person.notices) == 1
    person.laptop.portal = None
    with trio.fail_after(10):
        await guest.until(lambda: guest.times(Began))


@cases(("dead_dns", True), ("public", []))
@scenario
async def test_dead_dns_or_no_connection_is_called_this_computers(world, name, value):
    host, guest, healthy = *two_people(world), Person(world, "Max")
    working = getattr(host.laptop, name)
    for person in host, guest:
        setattr(person.laptop, name, value)
    for person in host, healthy:
        world.nursery.start_soon(person.host)
    with pytest.raises(ChicagoError, match=r"(?s)This computer has no working connection.*doctor") as error:
        await guest.join(await healthy.code_on_screen())
    for person in host, guest:
        assert "This computer has no working connection" in person.notices[-1]
        assert person.times(Notice)[-1] < 15
    assert "invite" not in " ".join([*host.notices, str(error.value.text)])
    setattr(host.laptop, name, working)
    with trio.fail_after(15):
        await host.code_on_screen()


@cases(("host", "Your friend is not at the relay"), ("guest", "Your network blocks the public relays"))
@scenario
async def test_a_failure_says_whose_network_it_is(world, who, words):
    limited = {"outlet": OUTLETS[1]}
    host, guest = two_people(world, *((limited, {}) if who == "host" else ({}, limited)))
    world.relays[1].stop()
    world.nursery.start_soon(host.host)
    code, began = await host.code_on_screen(), trio.current_time()
    with pytest.raises(ChicagoError, match=rf"(?s){words}.*chicago doctor"):
        await guest.join(code)
    assert trio.current_time() - began < 15
    await trio.sleep(3)
    assert any("Your network blocks" in notice for notice in host.notices) == (who == "host")


@cases(("proxy", "Your proxy at"), ("mailbox", "The code's server cannot be used"))
@scenario
async def test_a_silent_proxy_is_told_from_a_silent_server_behind_it(world, silent, words):
    host, guest = two_people(world)
    world.nursery.start_soon(host.host)
    code = await host.code_on_screen()
    {"proxy": world.proxy, "mailbox": world.mailboxes[0]}[silent].awake = False
    with pytest.raises(ChicagoError, match=words):
        await guest.join(code, proxy=f"http://{world.proxy.public[1]}:3128")
