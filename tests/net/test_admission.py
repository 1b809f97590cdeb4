"""Who is let in, who is asked what, and who is turned away."""

from contextlib import AsyncExitStack

import pytest
import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.link import silence
from p2p_chicago.net.link.link import LinkLost, Peer
from p2p_chicago.net.local_peer import VersionMismatch
from p2p_chicago.net.tasks import background
from tests.net.parts import (
    LOOPBACK,
    PATIENCE,
    Person,
    assert_carries,
    assert_joined,
    bare,
    closed_port,
    forwarder,
    rerouted,
    until,
)


async def refused(person, address, words):
    with pytest.raises(ChicagoError, match=words):
        await person.join(address)


async def test_with_an_invite_nobody_is_asked_anything():
    lea, tom = Person("Léa"), Person("Tom")
    async with lea.host() as connector:
        guest = await tom.join(connector.invite)
        host = await assert_joined(connector, guest)
    assert (host.peer, guest.peer) == (Peer(tom.key, "Tom", direct=True), Peer(lea.key, "Léa", direct=True))
    assert str(guest.route_text) == f"directly to {bare(connector)}"
    assert lea.questions == tom.questions == lea.notices == tom.notices == []


async def test_nothing_can_be_read_on_the_wire():
    seen = bytearray()
    async with Person("Leatitia").host() as connector, forwarder(connector.port, seen) as port:
        await assert_joined(connector, await Person("Thomas").join(rerouted(connector.invite, port)))
    assert len(seen) > 1000
    assert not any(word in seen for word in (b"Leatitia", b"Thomas", b"ciao", b"chicago"))


@pytest.mark.parametrize("who_remembers", ["nobody", "host", "guest"])
async def test_both_see_one_phrase_unless_each_knows_the_other(who_remembers):
    lea, tom = Person("Léa"), Person("Tom")
    lea = Person("Léa", identity=lea.identity, knows=[tom] * (who_remembers == "host"))
    tom = Person("Tom", identity=tom.identity, knows=[lea] * (who_remembers == "guest"))
    async with lea.host() as connector:
        await assert_joined(connector, await tom.join(bare(connector)))
    *admitting, asked_of_host = lea.questions
    [asked_of_guest] = tom.questions
    assert [peer.key for peer in admitting] == [tom.key] * (who_remembers == "host")
    assert asked_of_host.phrase == asked_of_guest.phrase
    assert (asked_of_host.peer.name, asked_of_guest.peer) == ("Tom", None)
    assert not asked_of_host.new_key


async def test_old_friends_compare_no_phrase_and_two_terminals_of_one_user_are_asked_nothing():
    tom = Person("Tom")
    lea = Person("Léa", knows=[tom])
    for guest in Person("Tom", identity=tom.identity, knows=[lea]), Person("Léa", identity=lea.identity):
        async with lea.host() as connector:
            await assert_joined(connector, await guest.join(bare(connector)))
        assert guest.questions == lea.notices == []
    assert [peer.key for peer in lea.questions] == [tom.key]


@pytest.mark.parametrize("way", ["an address", "an old invite"])
async def test_a_past_opponent_who_is_turned_away_and_keeps_calling_holds_no_seat(way):
    mal = Person("Mal")
    lea = Person("Léa", knows=[mal], answer=None)
    mal = Person("Queen Mal", identity=mal.identity, knows=[lea])
    async with lea.host() as old:
        pass
    async with lea.host(port=old.port) as connector, background() as nursery:
        address = bare(connector) if way == "an address" else old.invite
        lea.answer = False
        await refused(mal, address, "did not let you in")

        async def keep_calling():
            for _ in range(200):
                await refused(mal, address, "did not let you in|taken")

        nursery.start_soon(keep_calling)
        host = await assert_joined(connector, await Person("Tom").join(connector.invite))
    assert host.peer.name == "Tom"
    assert len(lea.questions) == 1


async def test_a_past_opponent_who_was_turned_away_is_let_in_with_the_invite():
    tom = Person("Tom")
    async with Person("Léa", knows=[tom], answer=False).host() as connector:
        await refused(tom, bare(connector), "did not let you in")
        await assert_joined(connector, await tom.join(connector.invite))


async def test_the_invited_friend_is_seated_while_the_host_is_asked_about_a_past_opponent():
    mal = Person("Mal")
    lea = Person("Léa", knows=[mal], answer=None)
    async with lea.host() as connector, trio.open_nursery() as nursery:
        nursery.start_soon(refused, mal, bare(connector), "taken")
        await until(lambda: lea.questions)
        await assert_joined(connector, await Person("Tom").join(connector.invite))
    assert lea.open_questions == 0


@pytest.mark.parametrize(
    ("host_says", "guest_says"), [(False, True), (False, None), (True, False), (None, False)]
)
async def test_one_no_is_enough_and_the_host_keeps_waiting(host_says, guest_says):
    lea, tom = Person("Léa", answer=host_says), Person("Tom", answer=guest_says)
    async with lea.host() as connector:
        await refused(tom, bare(connector), "phrase was not confirmed")
        await lea.hears("check phrase")
        assert lea.open_questions == tom.open_questions == 0
        host = await assert_joined(connector, await Person("Zoé").join(connector.invite))
    assert host.peer.name == "Zoé"


async def test_a_known_name_with_a_new_key_draws_a_warning():
    lea, tom = Person("Léa", knows=[Person("Tom")]), Person("TOM", knows=[Person("Léa")])
    async with lea.host() as connector:
        await assert_joined(connector, await tom.join(bare(connector)))
    assert lea.questions[0].new_key


async def test_with_an_old_invite_a_friend_is_asked_about_and_anybody_else_refused():
    tom = Person("Tom")
    lea = Person("Léa", knows=[tom])
    async with lea.host() as old:
        pass
    async with lea.host(port=old.port) as connector:
        await refused(Person("Zoé", knows=[lea]), old.invite, "no longer valid")
        tom = Person("Tom", identity=tom.identity, knows=[lea])
        await assert_joined(connector, await tom.join(old.invite))
    assert [peer.key for peer in lea.questions] == [tom.key]


async def test_the_seat_is_kept_for_the_first_key_until_it_is_freed():
    async with Person("Léa").host() as connector:
        guest = await Person("Tom").join(connector.invite)
        host = await assert_joined(connector, guest)
        await refused(Person("Zoé"), connector.invite, "taken")
        connector.free_seat()
        await refused(Person("Zoé"), bare(connector), "taken")
        await assert_carries(host, guest)
        await host.aclose()
        await refused(Person("Zoé"), connector.invite, "taken")
        connector.free_seat()
        await assert_joined(connector, await Person("Zoé").join(connector.invite))


async def test_a_resumed_game_admits_its_own_key_alone():
    tom, zoe = Person("Tom"), Person("Zoé")
    lea = Person("Léa", knows=[zoe], expects=tom)
    async with lea.host() as connector:
        connector.free_seat()
        await refused(zoe, connector.invite, "resuming a game with somebody else")
        await assert_joined(
            connector, await Person("Tom", identity=tom.identity, expects=lea).join(bare(connector))
        )
    assert lea.questions == []


async def test_a_resuming_host_is_shown_the_phrase_that_a_forgetful_guest_is_asked():
    tom = Person("Tom")
    lea = Person("Léa", expects=tom)
    async with lea.host() as connector:
        await assert_joined(connector, await tom.join(bare(connector)))
    assert lea.questions == []
    assert tom.questions[0].phrase in lea.notices[0]


async def test_a_pair_secret_from_a_key_that_the_host_does_not_know_opens_nothing():
    lea = Person("Léa")
    tom = Person("Tom", expects=lea)
    async with lea.host() as connector, tom.calling(bare(connector)):
        await tom.hears("does not know you")
    assert lea.questions == lea.notices == []


async def test_a_strangers_question_does_not_keep_out_the_invite():
    lea = Person("Léa", answer=None)
    async with lea.host() as connector, trio.open_nursery() as nursery:
        strangers = [Person("Zoé"), Person("Max")]
        for stranger in strangers:
            nursery.start_soon(refused, stranger, bare(connector), "taken")
        await until(lambda: lea.questions and all(stranger.questions for stranger in strangers))
        assert lea.open_questions == 1
        await assert_joined(connector, await Person("Tom").join(connector.invite))
    assert lea.open_questions == 0


async def test_a_third_terminal_with_the_same_key_does_not_throw_out_a_live_guest():
    lea = Person("Léa")
    async with lea.host() as connector, background() as nursery:
        guest = await lea.join(bare(connector))
        host = await assert_joined(connector, guest)

        async def heartbeat():
            while True:
                await assert_carries(host, guest)
                await trio.sleep(0.02)

        nursery.start_soon(heartbeat)
        await refused(lea, bare(connector), "taken")
    assert lea.notices == []


async def test_a_restarted_guest_replaces_a_link_that_has_gone_silent(monkeypatch):
    monkeypatch.setattr(silence, "MOST_SILENT_SECONDS", 0.05)
    tom = Person("Tom")
    async with Person("Léa").host() as connector, trio.open_nursery() as nursery:
        old = await assert_joined(connector, await tom.join(connector.invite))

        async def read():
            with pytest.raises(LinkLost):
                await old.receive()

        nursery.start_soon(read)
        await assert_joined(connector, await tom.join(connector.invite))


async def test_a_guest_who_calls_back_replaces_a_half_open_link_unasked():
    lea, tom = Person("Léa"), Person("Tom")
    async with lea.host() as connector, tom.calling(bare(connector)) as calling:
        guest = await calling.next_link()
        await assert_joined(connector, guest)
        await guest.aclose()
        await assert_joined(connector, await calling.next_link())
    assert len(lea.questions) == len(tom.questions) == 1


async def test_a_guest_calls_back_until_the_same_key_answers(monkeypatch):
    monkeypatch.setattr("p2p_chicago.net.guest.dialer.UNTOLD_SECONDS", 0)
    lea, tom = Person("Léa"), Person("Tom")
    impostor = Person("Léa")
    with closed_port() as port:
        pass
    async with AsyncExitStack() as stack:
        stack.enter_context(trio.fail_after(PATIENCE))
        hosting = await stack.enter_async_context(background())

        async def host_once(task_status):
            async with lea.host(port=port) as first:
                task_status.started()
                await first.next_link()
            gone.set()

        gone = trio.Event()
        await hosting.start(host_once)
        calling = await stack.enter_async_context(tom.calling(f"{LOOPBACK}:{port}"))
        guest = await calling.next_link()
        await gone.wait()
        async with impostor.host(port=port):
            await guest.aclose()
            await tom.hears("not the player you are looking for")
        async with Person("Léa", identity=lea.identity, expects=tom).host(port=port) as connector:
            await assert_joined(connector, await calling.next_link())
    assert impostor.questions == []
    assert len(tom.questions) == 1
    assert len(tom.notices) == len(set(tom.notices))


@pytest.mark.parametrize(("rules", "guest_reads", "host_reads"), [(2, "They", "You"), (0, "You", "They")])
async def test_another_version_tells_both_who_must_upgrade(rules, guest_reads, host_reads):
    lea = Person("Léa")
    async with lea.host() as connector:
        with pytest.raises(VersionMismatch, match=f"rules {rules};.* rules 1. {guest_reads} must upgrade"):
            await Person("Tom", rules=rules).join(connector.invite)
        await lea.hears(f"rules {rules}. {host_reads} must upgrade")
        await assert_joined(connector, await Person("Tom").join(connector.invite))


async def test_names_are_counted_in_code_points():
    async with Person("Léa").host() as connector:
        for name in "", "x" * 33:
            await refused(Person(name), connector.invite, "hung up")
        host = await assert_joined(connector, await Person("🎩\x1b" * 16).join(connector.invite))
    assert host.peer.name == "🎩\x1b" * 16
