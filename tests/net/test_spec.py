"""protocol/CONNECTION.md against the code, and against its own formulas worked without the code."""

import base64
import hashlib
import hmac
import re
import secrets

import trio
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from msgspec import structs
from trio.testing import memory_stream_pair

from p2p_chicago.fairplay.keys import Identity, fingerprint
from p2p_chicago.net import retry
from p2p_chicago.net.direct import candidates, leave_relay, simultaneous_open
from p2p_chicago.net.host import admission, pending_calls
from p2p_chicago.net.invite import Invite, Route, parse_invite
from p2p_chicago.net.link import handshake, link, silence
from p2p_chicago.net.link import handshake_messages as messages
from p2p_chicago.net.link.check_phrase import WORDS
from p2p_chicago.net.link.handshake import GuestHandshake, HostHandshake
from p2p_chicago.net.link.handshake_messages import Welcome
from p2p_chicago.net.link.pair_secret import pair_secret
from p2p_chicago.net.servers import code, code_guest, code_host, mailbox, mailbox_connection, operators, relay
from p2p_chicago.net.sockets import lan_discovery
from p2p_chicago.net.sockets.address import Address
from tests.net.parts import CONNECTION_PAGE as PAGE
from tests.net.parts import Person


def block(name):
    return re.search(f"```{name}\n(.*?)\n```", PAGE, re.DOTALL)[1]


SAID = {name.strip(): value for name, value in (line.split(" = ") for line in block("example").splitlines())}
MESSAGES = [line.encode() for line in block("messages").splitlines()]
ROUTES = (
    Route(Address("192.168.1.20", 7420)),
    Route(Address("2001:db8::1", 7420)),
    Route(Address("relay.example", 4001), relayed=True),
)


def raw(name):
    return bytes.fromhex(SAID[name])


def label(purpose):
    return f"p2p-chicago/1/{purpose}\0".encode()


def hashed(purpose, data):
    return hashlib.sha256(label(purpose) + data).digest()


def framed(*bodies):
    return b"".join(len(body).to_bytes(4, "big") + body for body in bodies)


def crc16(data):
    crc = 0xFFFF
    for byte in data:
        crc ^= byte << 8
        for _ in range(8):
            crc = (crc << 1 ^ (0x1021 if crc & 0x8000 else 0)) & 0xFFFF
    return crc


def pair_secret_by_the_formulas(seed, our_key, their_key):
    field = 2**255 - 19
    y = int.from_bytes(their_key, "little") % 2**255
    u = (1 + y) * pow(1 - y, -1, field) % field
    ours = X25519PrivateKey.from_private_bytes(hashlib.sha512(seed).digest()[:32])
    shared = ours.exchange(X25519PublicKey.from_public_bytes(u.to_bytes(32, "little")))
    info = label("connection/pair") + b"".join(sorted([our_key, their_key]))
    return hmac.digest(hmac.digest(bytes(32), shared, "sha256"), info + b"\1", "sha256")


def test_the_example_follows_from_the_formulas():
    host, guest = (Ed25519PrivateKey.from_private_bytes(raw(f"{role} seed")) for role in ("host", "guest"))
    keys = [each.public_key().public_bytes_raw() for each in (host, guest)]
    assert pair_secret_by_the_formulas(raw("host seed"), *keys) == raw("pair secret")
    assert hashed("connection/relay", raw("pair secret")) == raw("pair token")
    called = label("connection/call") + framed(raw("certificate")) + raw("call nonce")
    for field, secret in ("invite", "token"), ("pair", "pair secret"):
        mac = hmac.digest(raw(secret), called, "sha256").hex()
        assert f'"{field}":"{mac}"'.encode() in MESSAGES[1]
    binding = hashed("connection/binding", framed(raw("certificate"), *MESSAGES[:4]))
    assert binding == raw("binding")
    assert hashed("connection/commitment", raw("host nonce")).hex().encode() in MESSAGES[3]
    assert host.sign(label("connection/host") + binding).hex().encode() in MESSAGES[4]
    assert guest.sign(label("connection/guest") + binding).hex().encode() in MESSAGES[5]
    words = block("words").split()
    phrase = hashed("connection/phrase", binding + raw("guest nonce") + raw("host nonce"))
    assert [words[byte % 128] for byte in phrase[:6]] == SAID["phrase"].split()

    assert hashed("fingerprint", host.public_key().public_bytes_raw())[:16] == raw("fingerprint")
    assert hashed("connection/relay", raw("fingerprint") + raw("token")) == raw("relay token")
    assert (
        raw("routes")
        == b"\1\xc0\xa8\1\x14" + b"\2\x20\1\x0d\xb8" + bytes(11) + b"\1" + b"\x0f\x0drelay.example\x0f\xa1"
    )
    body = b"\1" + raw("token") + raw("fingerprint") + raw("routes")
    letters = base64.b32encode(body + crc16(body).to_bytes(2, "big")).decode().rstrip("=").lower()
    assert SAID["invite"] == "chi" + letters


async def test_the_code_shakes_hands_as_in_the_example(monkeypatch):
    lea = structs.replace(Person("Léa", identity=Identity(raw("host seed"))).local, program_nonce="55" * 16)
    tom = structs.replace(Person("Tom", identity=Identity(raw("guest seed"))).local, program_nonce="66" * 16)
    nonces = iter([raw("call nonce"), raw("host nonce"), raw("guest nonce")])
    monkeypatch.setattr(secrets, "token_bytes", lambda _: next(nonces))
    host_end, guest_end = memory_stream_pair()
    channel = bytearray()
    for end in host_end, guest_end:

        async def tap(data, send=end.send_stream.send_all):
            channel.extend(data)
            await send(data)

        monkeypatch.setattr(end.send_stream, "send_all", tap)

    async def host():
        shake = HostHandshake(host_end, raw("certificate"), lea)
        await shake.hear_call()
        await shake.challenge(prove=True)
        await shake.send(Welcome(lea.name, lea.program_nonce, lea.direct))

    async with trio.open_nursery() as nursery:
        nursery.start_soon(host)
        guest = GuestHandshake(guest_end, raw("certificate"), tom)
        await guest.call(raw("token"), pair_secret(tom.identity, lea.identity.key))
        await guest.prove()
    assert channel == framed(*MESSAGES)
    assert guest.phrase(messages.Compare(SAID["host nonce"])) == SAID["phrase"]
    for message in messages.HandshakeMessage.__subclasses__():
        [row] = re.findall(
            rf"^\| `{message.__struct_config__.tag}` \| (?:each|either|host|guest) .*", PAGE, re.M
        )
        assert all(f"`{field}`" in row for field in message.__struct_fields__)


def test_the_code_writes_the_invite_and_the_relay_lines_of_the_example():
    invite = Invite(fingerprint(Identity(raw("host seed")).key), raw("token"), ROUTES)
    assert invite.encode() == SAID["invite"]
    assert parse_invite(SAID["invite"]) == invite
    for role, digit in ("host", "0"), ("guest", "1"):
        lines = {
            "relay token": relay.invite_request(invite, role),
            "pair token": relay.pair_request(raw("pair secret"), role),
        }
        for token, line in lines.items():
            assert line.decode() == f"please relay {SAID[token]} for side {digit * 16}\n"


def test_the_times_of_silence_are_the_codes():
    section = " ".join(PAGE.partition("### Silence")[2].partition("##")[0].split())
    assert silence.BEAT_SECONDS == 1 and "at least once a second" in section
    assert [int(number) for number in re.findall(r"\d+", section)] == [
        silence.GAPS_KEPT,
        silence.LEAST_SILENT_SECONDS,
        silence.MOST_SILENT_SECONDS,
        silence.DEAD_SECONDS,
    ]


def test_the_words_are_the_codes_and_all_different():
    assert tuple(block("words").split()) == WORDS
    assert len(set(WORDS)) == 128


def test_the_limits_on_going_direct_are_the_codes():
    section = PAGE.partition("## Going direct")[2].partition("##")[0]
    assert [int(number) for number in re.findall(r"\| (\d+)[a-z ]* \|$", section, re.MULTILINE)] == [
        leave_relay.ATTEMPT_SECONDS,
        candidates.MAILBOX_SECONDS,
        simultaneous_open.MOST_CALLS,
        leave_relay.MOST_ATTEMPTS,
    ]


def test_the_section_on_codes_agrees_with_the_program():
    section = PAGE.partition("## The code")[2].partition("\n## ")[0]
    assert [int(number) for number in re.findall(r"\| (\d+)[a-z ]* \|$", section, re.MULTILINE)] == [
        mailbox_connection.LARGEST_REPLY,
        mailbox.OPENING_SECONDS,
        code_guest.EMPTY_SECONDS,
        code_guest.HOST_SECONDS,
        code_host.PROOF_SECONDS,
        code_host.ARRIVAL_SECONDS,
        mailbox.PING_SECONDS,
        mailbox.RECLAIM_SECONDS,
        mailbox.OUTAGE_SECONDS,
        mailbox.OWN_OUTAGE_SECONDS,
        code_host.MOST_GUESSES,
        retry.LONGEST_SERVER_PAUSE,
        operators.PATIENCE_MINUTES,
    ]
    for number, operator in enumerate(operators.OPERATORS):
        assert f"| {number} | `{operator.mailbox}` | `{operator.relay}` |" in section
    example = code.find_code(code.EXAMPLE)
    said = (
        f"is nameplate {example.nameplate} at server {example.server}, with the password `{example.password}`"
    )
    assert said in section and f"`{mailbox.APP_ID}`" in section


def test_the_limits_are_the_codes():
    table = PAGE.partition("## Limits")[2].partition("##")[0]
    assert [int(number) for number in re.findall(r"\| (\d+)[a-z ]* \|$", table, re.MULTILINE)] == [
        messages.LARGEST_MESSAGE,
        link.LARGEST_FRAME,
        handshake.HANDSHAKE_SECONDS,
        handshake.QUESTION_SECONDS,
        pending_calls.MOST_PENDING,
        admission.FIRST_CONTACTS_A_MINUTE,
        relay.WAIT_SECONDS,
        retry.LONGEST_PAUSE,
        lan_discovery.MOST_TABLES,
    ]
    assert f"`{lan_discovery.SERVICE}`" in PAGE
    assert all(f"| `{reason}` |" in PAGE for reason in messages.Reason.__args__)
