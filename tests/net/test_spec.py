"""protocol/CONNECTION.md against the code, and against its own formulas worked without the code."""

import base64
import hashlib
import hmac
import re
import secrets
from pathlib import Path

import trio
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec import structs
from trio.testing import memory_stream_pair

from p2p_chicago.fairplay.keys import Identity, fingerprint
from p2p_chicago.net import admission, handshake, link, pending, retry
from p2p_chicago.net import handshake_messages as messages
from p2p_chicago.net.address import Address
from p2p_chicago.net.direct import candidates, handover, punch
from p2p_chicago.net.handshake import GuestHandshake, HostHandshake
from p2p_chicago.net.handshake_messages import Compare, Confirm, Refuse, Welcome
from p2p_chicago.net.invite import Invite, Route, parse_invite
from p2p_chicago.net.phrase import WORDS
from p2p_chicago.net.routes import code, code_guest, code_host, lan, mailbox, operators, relay, wormhole
from tests.net.parts import Person

PAGE = (Path(__file__).parents[2] / "protocol" / "CONNECTION.md").read_text(encoding="utf-8")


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


def test_the_example_follows_from_the_formulas():
    host, guest = (Ed25519PrivateKey.from_private_bytes(raw(f"{role} seed")) for role in ("host", "guest"))
    binding = hashed("connection/binding", framed(raw("certificate"), *MESSAGES[:4]) + raw("host nonce"))
    assert binding == raw("binding")
    assert hashed("connection/commitment", raw("host nonce")).hex().encode() in MESSAGES[2]
    assert host.sign(label("connection/host") + binding).hex().encode() in MESSAGES[4]
    assert guest.sign(label("connection/guest") + binding).hex().encode() in MESSAGES[5]
    assert (
        hmac.digest(raw("token"), label("connection/token") + binding, "sha256").hex().encode() in MESSAGES[5]
    )
    words = block("words").split()
    assert [words[byte % 128] for byte in hashed("connection/phrase", binding)[:6]] == SAID["phrase"].split()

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
    nonces = iter([raw("host nonce"), raw("guest nonce")])
    monkeypatch.setattr(secrets, "token_bytes", lambda _: next(nonces))
    lea = Person("Léa", identity=Identity(raw("host seed")))
    tom = Person("Tom", identity=Identity(raw("guest seed")))
    host_end, guest_end = memory_stream_pair()
    channel = bytearray()
    for end in host_end, guest_end:

        async def tap(data, send=end.send_stream.send_all):
            channel.extend(data)
            await send(data)

        monkeypatch.setattr(end.send_stream, "send_all", tap)

    async def host():
        shake = HostHandshake(host_end, raw("certificate"), structs.replace(lea.local, features=frozenset()))
        await shake.prove((await shake.greet()).key)
        await shake.send(Welcome())

    async with trio.open_nursery() as nursery:
        nursery.start_soon(host)
        guest = GuestHandshake(
            guest_end, raw("certificate"), structs.replace(tom.local, features=frozenset())
        )
        await guest.greet()
        await guest.challenge("invite")
        await guest.prove(raw("token"), SAID["terminal"])
    assert channel == framed(*MESSAGES)
    assert guest.binding.phrase() == SAID["phrase"]
    for message in Compare, Confirm, Refuse:
        assert f"| `{message.__struct_config__.tag}` |" in PAGE


def test_the_code_writes_the_invite_and_the_relay_lines_of_the_example():
    invite = Invite(fingerprint(Identity(raw("host seed")).key), raw("token"), ROUTES)
    assert invite.encode() == SAID["invite"]
    assert parse_invite(SAID["invite"]) == invite
    for role, digit in ("host", "0"), ("guest", "1"):
        assert (
            relay.request(invite, role).decode()
            == f"please relay {SAID['relay token']} for side {digit * 16}\n"
        )


def test_the_words_are_the_codes_and_all_different():
    assert tuple(block("words").split()) == WORDS
    assert len(set(WORDS)) == 128


def test_the_limits_on_going_direct_are_the_codes():
    section = PAGE.partition("## Going direct")[2].partition("##")[0]
    assert [int(number) for number in re.findall(r"\| (\d+)[a-z ]* \|$", section, re.MULTILINE)] == [
        handover.ATTEMPT_SECONDS,
        candidates.MAILBOX_SECONDS,
        punch.MOST_CALLS,
        handover.MOST_ATTEMPTS,
    ]


def test_the_section_on_codes_agrees_with_the_program():
    section = PAGE.partition("## The code")[2].partition("\n## ")[0]
    assert [int(number) for number in re.findall(r"\| (\d+)[a-z ]* \|$", section, re.MULTILINE)] == [
        mailbox.LARGEST_REPLY,
        wormhole.OPENING_SECONDS,
        code_guest.EMPTY_SECONDS,
        code_guest.HOST_SECONDS,
        code_host.PROOF_SECONDS,
        code_host.ARRIVAL_SECONDS,
        wormhole.PING_SECONDS,
        wormhole.RECLAIM_SECONDS,
        wormhole.OUTAGE_SECONDS,
        wormhole.OWN_OUTAGE_SECONDS,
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
    assert said in section and f"`{wormhole.APP_ID}`" in section


def test_the_limits_are_the_codes():
    table = PAGE.partition("## Limits")[2].partition("##")[0]
    assert [int(number) for number in re.findall(r"\| (\d+)[a-z ]* \|$", table, re.MULTILINE)] == [
        messages.LARGEST_MESSAGE,
        link.LARGEST_FRAME,
        handshake.HANDSHAKE_SECONDS,
        handshake.PHRASE_SECONDS,
        pending.MOST_PENDING,
        admission.FIRST_CONTACTS_A_MINUTE,
        admission.PROBE_SECONDS,
        relay.WAIT_SECONDS,
        link.SILENT_SECONDS,
        retry.LONGEST_PAUSE,
        lan.MOST_TABLES,
    ]
    assert f"`{lan.SERVICE}`" in PAGE
    assert all(f"| `{reason}` |" in PAGE for reason in messages.Reason.__args__)
