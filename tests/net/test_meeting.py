"""Who is let in, who is asked what, and who is turned away."""

import pytest
import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.net import seat
from p2p_chicago.net.link import Peer
from p2p_chicago.net.meeting import VersionMismatch
from p2p_chicago.net.tasks import background
from tests.net.parts import Person, assert_carries, assert_joined, bare, forwarder, rerouted, until


async def refused(person, address, words):
    with pytest.raises(ChicagoError, match=words):
        await person.join(address)


async def test_with_an_invite_nobody_is_asked_anything():
    lea, tom = Person("Léa"), Person("Tom")
    async with lea.host() as door:
        guest = await tom.join(door.invite)
        host = await assert_joined(door, guest)
    assert (host.peer, guest.peer) == (Peer(tom.key, "Tom"), Peer(lea.key, "Léa"))
    assert str(guest.route) == f"directly to {bare(door)}"
    assert lea.questions == tom.questions == lea.notices == tom.notices == []


async def test_nothing_can_be_read_on_the_wire():
    seen = bytearray()
    async with Person("Leatitia").host() as door, forwarder(door.port, seen) as port:
        await assert_joined(door, await Person("Thomas").join(rerouted(door.invite, port)))
    assert len(seen) > 1000
    assert not any(word in seen for word in (b"Leatitia", b"Thomas", b"ciao", b"chicago"))


@pytest.mark.parametrize("who_remembers", ["nobody", "host", "guest"])
async def test_both_see_one_phrase_unless_each_knows_the_other(who_remembers):
    lea, tom = Person("Léa"), Person("Tom")
    lea = Person("Léa", identity=lea.identity, knows=[tom] * (who_remembers == "host"))
    tom = Person("Tom", identity=tom.identity, knows=[lea] * (who_remembers == "guest"))
    async with lea.host() as door:
        await assert_joined(door, await tom.join(bare(door)))
    [asked_of_host], [asked_of_guest] = lea.questions, tom.questions
    assert asked_of_host.phrase == asked_of_guest.phrase
    assert (asked_of_host.peer.name, asked_of_guest.peer.name) == ("Tom", "Léa")
    assert not asked_of_host.new_key


async def test_old_friends_and_two_terminals_of_one_user_are_asked_nothing():
    tom = Person("Tom")
    lea = Person("Léa", knows=[tom])
    for guest in Person("Tom", identity=tom.identity, knows=[lea]), Person("Léa", identity=lea.identity):
        async with lea.host() as door:
            await assert_joined(door, await guest.join(bare(door)))
        assert lea.questions == guest.questions == lea.notices == []


@pytest.mark.parametrize(
    ("host_says", "guest_says"), [(False, True), (False, None), (True, False), (None, False)]
)
async def test_one_no_is_enough_and_the_host_keeps_waiting(host_says, guest_says):
    lea, tom = Person("Léa", answer=host_says), Person("Tom", answer=guest_says)
    async with lea.host() as door:
        await refused(tom, bare(door), "phrase was not confirmed")
        await lea.hears("check phrase")
        assert lea.open_questions == tom.open_questions == 0
        host = await assert_joined(door, await Person("Zoé").join(door.invite))
    assert host.peer.name == "Zoé"


async def test_a_known_name_with_a_new_key_draws_a_warning():
    lea, tom = Person("Léa", knows=[Person("Tom")]), Person("TOM", knows=[Person("Léa")])
    async with lea.host() as door:
        await assert_joined(door, await tom.join(bare(door)))
    assert lea.questions[0].new_key and tom.questions[0].new_key
    async with lea.host() as door:
        await assert_joined(door, await tom.join(door.invite))
    assert "another key" in lea.warnings[0] and "another key" in tom.warnings[0]


async def test_a_known_player_who_borrows_a_name_draws_a_warning():
    zoe = Person("Zoé")
    lea = Person("Léa", knows=[zoe, Person("Tom")])
    async with lea.host() as door:
        await assert_joined(door, await Person("Tom", identity=zoe.identity).join(door.invite))
    assert "another key" in lea.warnings[0]


async def test_an_old_invite_admits_a_known_key_and_no_other():
    tom = Person("Tom")
    lea = Person("Léa", knows=[tom])
    async with lea.host() as old:
        pass
    async with lea.host(port=old.port) as door:
        await refused(Person("Zoé"), old.invite, "no longer valid")
        await assert_joined(door, await tom.join(old.invite))
    assert lea.questions == []


async def test_hosting_again_with_what_was_stored_gives_the_same_invite():
    lea = Person("Léa")
    async with lea.host() as first:
        await assert_joined(first, await Person("Tom").join(first.invite))
    async with lea.host(port=first.hosting.port, token=first.hosting.token) as second:
        assert second.invite == first.invite


async def test_the_seat_is_kept_for_the_first_key_until_it_is_freed():
    async with Person("Léa").host() as door:
        guest = await Person("Tom").join(door.invite)
        host = await assert_joined(door, guest)
        await refused(Person("Zoé"), door.invite, "taken")
        door.free_seat()
        await refused(Person("Zoé"), bare(door), "taken")
        await assert_carries(host, guest)
        await host.aclose()
        await refused(Person("Zoé"), door.invite, "taken")
        door.free_seat()
        await assert_joined(door, await Person("Zoé").join(door.invite))


async def test_a_resumed_game_admits_its_own_key_alone():
    tom, zoe = Person("Tom"), Person("Zoé")
    lea = Person("Léa", knows=[zoe], expects=tom)
    async with lea.host() as door:
        door.free_seat()
        await refused(zoe, door.invite, "resuming a game with somebody else")
        await assert_joined(door, await Person("Tom", identity=tom.identity, expects=lea).join(bare(door)))
    assert lea.questions == []


async def test_a_resuming_guest_is_shown_the_phrase_that_a_forgetful_host_is_asked():
    lea = Person("Léa")
    tom = Person("Tom", expects=lea)
    async with lea.host() as door:
        await assert_joined(door, await tom.join(bare(door)))
    assert tom.questions == []
    assert lea.questions[0].phrase in tom.notices[0]


async def test_a_strangers_question_does_not_keep_out_the_invite():
    lea = Person("Léa", answer=None)
    async with lea.host() as door, trio.open_nursery() as nursery:
        strangers = [Person("Zoé"), Person("Max")]
        for stranger in strangers:
            nursery.start_soon(refused, stranger, bare(door), "taken")
        await until(lambda: lea.questions and all(stranger.questions for stranger in strangers))
        assert lea.open_questions == 1
        await assert_joined(door, await Person("Tom").join(door.invite))
    assert lea.open_questions == 0


async def test_a_third_terminal_with_the_same_key_does_not_throw_out_a_live_guest():
    lea = Person("Léa")
    async with lea.host() as door, background() as nursery:
        guest = await lea.join(bare(door))
        host = await assert_joined(door, guest)

        async def heartbeat():
            while True:
                await assert_carries(host, guest)
                await trio.sleep(0.02)

        nursery.start_soon(heartbeat)
        await refused(lea, bare(door), "taken")


async def test_a_restarted_guest_replaces_a_link_that_has_gone_silent(monkeypatch):
    monkeypatch.setattr(seat, "PROBE_SECONDS", 0.05)
    tom = Person("Tom")
    async with Person("Léa").host() as door:
        await assert_joined(door, await tom.join(door.invite))
        await assert_joined(door, await tom.join(door.invite))


async def test_a_guest_who_calls_back_replaces_a_half_open_link_unasked(monkeypatch):
    monkeypatch.setattr(seat, "PROBE_SECONDS", 1000)
    lea, tom = Person("Léa"), Person("Tom")
    async with lea.host() as door:
        calling = tom.door(bare(door))
        guest = await calling.next_link()
        await assert_joined(door, guest)
        await guest.aclose()
        await assert_joined(door, await calling.next_link())
    assert len(lea.questions) == len(tom.questions) == 1


async def test_a_guest_calls_back_until_the_same_key_answers(monkeypatch):
    monkeypatch.setattr("p2p_chicago.net.guest.QUIET_SECONDS", 0)
    lea, tom = Person("Léa"), Person("Tom")
    async with lea.host() as first:
        calling = tom.door(bare(first))
        guest = await calling.next_link()
        await assert_joined(first, guest)
    links = []

    async def call_back():
        links.append(await calling.next_link())

    async with trio.open_nursery() as nursery:
        nursery.start_soon(call_back)
        impostor = Person("Léa")
        async with impostor.host(port=first.port):
            await guest.aclose()
            await tom.hears("not the player you are looking for")
        async with Person("Léa", identity=lea.identity, expects=tom).host(port=first.port) as door:
            await until(lambda: links)
            await assert_joined(door, links[0])
    assert impostor.questions == []
    assert len(tom.questions) == 1
    assert len(tom.notices) == len(set(tom.notices))


@pytest.mark.parametrize(("rules", "guest_reads", "host_reads"), [(2, "They", "You"), (0, "You", "They")])
async def test_another_version_tells_both_who_must_upgrade(rules, guest_reads, host_reads):
    lea = Person("Léa")
    async with lea.host() as door:
        with pytest.raises(VersionMismatch, match=f"rules {rules};.* rules 1. {guest_reads} must upgrade"):
            await Person("Tom", rules=rules).join(door.invite)
        await lea.hears(f"rules {rules}. {host_reads} must upgrade")
        await assert_joined(door, await Person("Tom").join(door.invite))


async def test_names_are_counted_in_code_points():
    async with Person("Léa").host() as door:
        for name in "", "x" * 33:
            await refused(Person(name), door.invite, "hung up")
        host = await assert_joined(door, await Person("🎩\x1b" * 16).join(door.invite))
    assert host.peer.name == "🎩\x1b" * 16
