"""Browsers, idlers, liars and go-betweens, all of the test's own making."""

import json
from contextlib import AsyncExitStack, suppress

import pytest
import trio
from hypothesis import given, settings
from hypothesis import strategies as st
from nacl import bindings
from trio.testing import memory_stream_pair, wait_all_tasks_blocked

from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.host import admission
from p2p_chicago.net.host.pending_calls import MOST_PENDING, PendingConnections
from p2p_chicago.net.link import handshake, tls
from p2p_chicago.net.link.frames import Frames, Garbled, LinkLost, pack
from p2p_chicago.net.link.handshake import HostHandshake
from p2p_chicago.net.link.handshake_messages import (
    Compare,
    Doubt,
    HostProof,
    Refused,
    Wait,
    Welcome,
    encode,
    parse_message,
)
from p2p_chicago.net.link.pair_secret import pair_secret
from p2p_chicago.net.notice_limit import Notices
from p2p_chicago.net.tasks import background
from p2p_chicago.text import Text
from tests.net.parts import (
    LOOPBACK,
    PATIENCE,
    Person,
    assert_carries,
    assert_joined,
    bare,
    called,
    inside_tls,
    rerouted,
    server,
    splice,
    until,
)


async def is_hung_up_on(stream):
    with trio.fail_after(PATIENCE), suppress(trio.BrokenResourceError):
        async for _ in stream:
            pass


async def test_the_friend_gets_the_seat_and_keeps_it_whatever_else_connects():
    lea = Person("Léa")
    async with lea.host() as connector, AsyncExitStack() as idlers:

        async def pester():
            await (await trio.open_tcp_stream(LOOPBACK, connector.port)).aclose()
            async with await trio.open_tcp_stream(LOOPBACK, connector.port) as browser:
                await browser.send_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
                await is_hung_up_on(browser)
            for _ in range(MOST_PENDING + 20):
                await idlers.enter_async_context(await trio.open_tcp_stream(LOOPBACK, connector.port))

        await pester()
        guest = await Person("Tom").join(connector.invite)
        host = await assert_joined(connector, guest)
        await pester()
        await assert_carries(host, guest)
    assert "not a player" in lea.notices[0]
    assert lea.warnings == []


async def test_idlers_from_everywhere_do_not_push_out_a_friend_who_is_reading_the_phrase():
    lea, links = Person("Léa", answer=None), []
    async with lea.host() as connector, background() as nursery:

        async def join():
            links.append(await Person("Tom").join(bare(connector)))

        nursery.start_soon(join)
        await until(lambda: lea.questions)
        idlers = [memory_stream_pair() for _ in range(MOST_PENDING + 1)]
        for number, (theirs, _) in enumerate(idlers):
            nursery.start_soon(
                connector.switchboard._admission.answer,
                theirs,
                f"source {number}",
                Text("in memory"),
                "direct",
            )
            await wait_all_tasks_blocked()
        await is_hung_up_on(idlers[0][1])
        lea.answer = True
        await until(lambda: links)
        await assert_joined(connector, links[0])


async def test_too_many_pending_connections_drop_the_oldest_of_the_busiest_source(autojump_clock):
    pending, dropped = PendingConnections(), []

    async def wait(source, number):
        try:
            with pending.place(source):
                await trio.sleep_forever()
        except LinkLost:
            dropped.append(number)

    async with background() as nursery:
        for number in range(MOST_PENDING + 2):
            nursery.start_soon(wait, "flood" if number else "friend", number)
            await trio.sleep(1)
    assert dropped == [1, 2]


async def test_a_silent_connection_is_dropped_at_the_deadline(monkeypatch):
    monkeypatch.setattr(admission, "HANDSHAKE_SECONDS", 0.05)
    lea = Person("Léa")
    async with lea.host() as connector, await trio.open_tcp_stream(LOOPBACK, connector.port) as idler:
        await is_hung_up_on(idler)
        await lea.hears("not a player")


@pytest.mark.parametrize(
    "sent",
    [
        b"GET / HTTP/1.1\r\n\r\n",
        (1025).to_bytes(4),
        pack(b"[" * 1000),
        pack(b'{"type":"welcome"}'),
        pack(b'{"type":"chicago","protocol":"1","rules":1}'),
        pack(b'{"type":"\xff"}'),
    ],
)
async def test_nonsense_inside_tls_is_dropped(sent):
    lea = Person("Léa")
    async with lea.host() as connector, inside_tls(connector.port) as (stream, _):
        await stream.send_all(sent)
        await is_hung_up_on(stream)
        await lea.hears("not a player")


async def test_a_future_protocol_learns_our_version():
    lea = Person("Léa")
    async with lea.host() as connector, inside_tls(connector.port) as (stream, _):
        frames = Frames(stream, 1024)
        await frames.send(b'{"type":"chicago","protocol":7,"rules":1,"more":[]}')
        assert json.loads(await frames.receive()) == {"type": "chicago", "protocol": 2, "rules": 1}
        await lea.hears("protocol 7 and rules 1. You must upgrade")


async def test_a_flood_of_notices_thins_out(autojump_clock):
    shown = []
    notices = Notices(lambda text, warning: shown.append(text))
    for number in range(3600):
        notices(Text("Stranger {number}", number=number))
        await trio.sleep(1)
    notices(Text("Something else"), warning=True)
    assert [text.blanks.get("number") for text in shown] == [0, 1, 2, 32, 92, 212, 452, 932, 1892, None]


async def test_first_contacts_broken_off_are_shown_and_limited_but_lock_no_friend_out():
    zoe = Person("Zoé")
    lea = Person("Léa", knows=[zoe])
    async with lea.host() as connector:
        for _ in range(admission.FIRST_CONTACTS_A_MINUTE):
            async with called(Person("Max"), connector.port) as shake:
                await shake.prove()
                await shake.receive(Compare)
        await lea.hears("Max broke off")
        async with called(Person("Max"), connector.port) as shake:
            await shake.prove()
            with pytest.raises(Refused, match="limit"):
                await shake.receive(Compare)
        for friend, address in (Person("Tom"), connector.invite), (zoe, bare(connector)):
            host = await assert_joined(connector, await friend.join(address))
            await host.aclose()
            connector.free_seat()


async def test_claiming_an_invite_never_leads_to_a_phrase():
    lea = Person("Léa")
    async with lea.host() as connector:
        with pytest.raises(Refused, match="secret"):
            async with called(Person("Max"), connector.port, token=bytes(10)):
                pass
    assert lea.questions == []


@pytest.mark.parametrize("via", ["direct", "relay"])
@pytest.mark.parametrize("claim", ["nothing", "an invite", "a pair secret", "a key", "a declined key"])
async def test_a_caller_who_is_not_let_in_learns_neither_the_hosts_name_nor_their_key(via, claim):
    mal = Person("Mal")
    lea = Person("Leatitia", knows=[mal] * (claim == "a declined key"), answer=False)
    ours, theirs = memory_stream_pair()
    async with lea.host() as connector, background() as nursery:
        nursery.start_soon(connector.switchboard._admission.answer, theirs, "here", Text("in memory"), via)
        shake = handshake.GuestHandshake(*await tls.connect(ours), mal.local)
        with pytest.raises(Refused) as refusal:
            await shake.call(
                token=bytes(10) if claim == "an invite" else None,
                pair=pair_secret(mal.identity, lea.key) if claim == "a pair secret" else None,
            )
            await shake.prove()
            for _ in range(3):
                await shake.receive(Compare, Wait, HostProof, Welcome)
    heard = b"".join(shake._received)
    assert b"Leatitia" not in heard and lea.key.encode() not in heard and b"signature" not in heard
    assert via == "direct" or (refusal.value.reason, lea.questions) == ("secret", [])


async def test_a_thief_of_the_hosts_key_cannot_pose_as_their_friend():
    tom = Person("Tom")
    lea = Person("Léa", expects=tom)
    secret = pair_secret(lea.identity, tom.key)
    async with lea.host() as connector, called(lea, connector.port, pair=secret) as shake:
        await shake.prove()
        await lea.hears("could not prove its key")


async def test_a_call_that_is_turned_back_to_our_own_port_makes_no_link():
    lea = Person("Léa", expects=Person("Tom"))
    async with lea.host() as connector, lea.calling(bare(connector)):
        await lea.hears("not the player you are looking for")
        assert connector.switchboard._seat.link is None


def test_a_key_of_mixed_order_agrees_no_secret_and_is_refused_though_its_signature_fits(monkeypatch):
    lea, mal = Person("Léa"), Person("Mal")
    order_two = (2**255 - 20).to_bytes(32, "little")
    mixed = bindings.crypto_core_ed25519_add(bytes.fromhex(mal.key), order_two).hex()
    assert pair_secret(lea.identity, mixed) is None
    assert pair_secret(lea.identity, mal.key) == pair_secret(mal.identity, lea.key) is not None
    monkeypatch.setattr(handshake.PublicKey, "signed", lambda *_: True)
    shake = handshake.GuestHandshake(None, b"", lea.local)
    shake.binding = b""
    with pytest.raises(handshake.Unproved, match="mixed order"):
        shake.check_host(HostProof(mixed, "00" * 64))


@pytest.mark.parametrize("small_order", [False, True])
async def test_a_guest_cannot_claim_a_key_that_it_does_not_hold(small_order):
    tom, liar = Person("Tom"), Person("Tom")
    liar.identity.key = tom.key
    if small_order:
        liar.identity.key = "01" + "00" * 31
        liar.identity.sign = lambda purpose, message: "01" + "00" * 63
    lea = Person("Léa", knows=[tom])
    async with lea.host() as connector:
        with pytest.raises(ChicagoError, match="hung up"):
            await liar.join(connector.invite)
        await lea.hears("could not prove its key")


def false_host(script):
    certificate = tls.Server()

    async def answer(stream):
        shake = HostHandshake(await certificate.accept(stream), certificate.certificate, Person("Léa").local)
        with suppress(LinkLost):
            await shake.hear_call()
            await shake.challenge(prove=False)
            await script(shake)
        await trio.sleep_forever()

    return server(answer)


@pytest.mark.parametrize("phrase_first", [False, True])
async def test_a_host_cannot_spare_the_guest_the_phrase(phrase_first):
    async def hurry(shake):
        if phrase_first:
            await shake.reveal()
            await shake.send(shake.proof())
        else:
            await shake.send(shake.proof())
            await shake.receive(Doubt)
            await shake.reveal()
        await shake.send(Welcome("Léa", "00" * 16))

    async with false_host(hurry) as port:
        with pytest.raises(ChicagoError, match="could not prove"):
            await Person("Tom", answer=None).join(f"{LOOPBACK}:{port}")


async def test_a_host_cannot_choose_its_nonce_after_seeing_the_guests():
    attempts = []

    async def choose_late(shake):
        attempts.append(shake)
        shake._nonce = bytes(handshake.NONCE_BYTES)
        await shake.reveal()

    async with false_host(choose_late) as port:
        with pytest.raises(ChicagoError, match="could not prove"):
            await Person("Tom").join(f"{LOOPBACK}:{port}")
    assert len(attempts) == 1


@pytest.mark.parametrize("with_invite", [True, False])
async def test_a_go_between_that_passes_the_handshake_on_is_found_out(with_invite):
    lea, tom, own = Person("Léa"), Person("Tom"), tls.Server()

    async def pass_on(stream):
        onward, _ = await tls.connect(await trio.open_tcp_stream(LOOPBACK, connector.port))
        await splice(await own.accept(stream), onward)

    async with lea.host() as connector, server(pass_on) as port:
        with pytest.raises(ChicagoError, match="no longer valid" if with_invite else "hung up"):
            await tom.join(rerouted(connector.invite, port) if with_invite else f"{LOOPBACK}:{port}")
    assert lea.questions == tom.questions == []
    assert "Turned away" in lea.notices[0]


async def test_a_go_between_with_its_own_keys_is_refused_under_an_invite():
    async with Person("Léa").host() as connector, Person("Léa").host() as between:
        with pytest.raises(ChicagoError, match="another table is there"):
            await Person("Tom").join(rerouted(connector.invite, between.port))


async def test_a_go_between_with_its_own_keys_yields_two_phrases_without_an_invite():
    lea, tom = Person("Léa"), Person("Tom")
    async with lea.host() as connector, Person("Léa").host() as between:
        await assert_joined(between, await tom.join(bare(between)))
        await assert_joined(connector, await Person("Tom").join(bare(connector)))
    assert lea.questions[0].phrase != tom.questions[0].phrase


values = (
    st.none()
    | st.integers()
    | st.text(max_size=40)
    | st.sampled_from(["ab" * 16, "ab" * 32, "ab" * 64, "none"])
)
fields = st.sampled_from(
    [
        "protocol",
        "rules",
        "key",
        "name",
        "commitment",
        "nonce",
        "invite",
        "signature",
        "pair",
        "program_nonce",
        "reason",
    ]
)
kinds = st.sampled_from(
    [
        "chicago",
        "host",
        "guest",
        "call",
        "challenge",
        "wait",
        "doubt",
        "compare",
        "confirm",
        "welcome",
        "refuse",
    ]
)
plausible = st.builds(
    lambda kind, rest: json.dumps({"type": kind} | rest).encode(), kinds, st.dictionaries(fields, values)
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.binary() | plausible)
def test_any_frame_is_a_message_or_garbled(frame):
    with suppress(Garbled):
        message = parse_message(frame)
        assert parse_message(encode(message)) == message
