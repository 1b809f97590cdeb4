"""Each parser that we wrote, with the errors that it may raise and samples to mutate."""

from contextlib import suppress
from functools import cache

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.encoding import decode, encode
from p2p_chicago.fairplay.records import Entry
from p2p_chicago.fairplay.verifier import Audit, game_of
from p2p_chicago.language.ruleset_file import parse_ruleset
from p2p_chicago.language.typed_moves import parse_typed_move
from p2p_chicago.net.direct import messages as control
from p2p_chicago.net.guest.join_target import parse_target
from p2p_chicago.net.invite import Invite, Route
from p2p_chicago.net.link import handshake_messages as messages
from p2p_chicago.net.link.frames import Garbled, lacking, pack
from p2p_chicago.net.link.link import LARGEST_FRAME
from p2p_chicago.net.servers.code import complete_code
from p2p_chicago.net.servers.code_guest import parse_invitation
from p2p_chicago.net.servers.mailbox_connection import Greeted, parse_mailbox, parse_reply, public_address
from p2p_chicago.net.sockets.address import Address, parse_address
from p2p_chicago.net.sockets.proxy import parse_proxy
from p2p_chicago.rules import parse_move
from p2p_chicago.session.messages import Chat, Greeting, Head, HeldGame, read_message
from p2p_chicago.text import decode_text, printable
from p2p_chicago.ui.reports import verdicts
from tests.pair import Pair, entries
from tests.scenarios import ZERO


@cache
def _short_game():
    pair = Pair().play(entries(14))
    pair.send(pair.author.resign())
    return pair.play()


@cache
def _ledger_before(number):
    pair = Pair()
    for entry in _short_game().entries[1:number]:
        pair.send(entry)
    return pair.ledger


def _typed(data):
    return data.decode(errors="surrogateescape")


def _transcript(data):
    game_of(data)
    audit = Audit([("file", data)])
    assert all(line == printable(line) for line in verdicts.in_full(audit))
    verdicts.as_json(audit)


def _signed_actions(data):
    """What lies behind the signature check, which a fuzzer cannot pass by chance."""
    entry = decode(data)
    if isinstance(entry, Entry) and 0 < entry.body.number < len(_short_game().entries):
        _ledger_before(entry.body.number).after(entry.body.actions).recap()


def _move(data):
    move = parse_typed_move(_typed(data))
    assert parse_move(str(move)) == move


def _code(data):
    complete_code(_typed(data))
    parse_target(_typed(data))


def _mailbox_reply(data):
    if isinstance(reply := parse_reply(data, parse_mailbox("ws://localhost")), Greeted):
        public_address(reply.welcome.your_address)


def _records():
    return [*map(encode, _short_game().entries), encode(_short_game().signers["host"].resign())]


_ROUTES = (Route(Address("127.0.0.1", 7420), False), Route(Address("localhost", 4001), True))
_INVITE = Invite(ZERO[:32], bytes(10), _ROUTES).encode().encode()

PARSERS = {
    "frames": (lambda data: lacking(data, LARGEST_FRAME), lambda: [pack(b"{}")]),
    "handshake": (
        messages.parse_message,
        lambda: [messages.encode(messages.Welcome("Léa", ZERO[:32], True)), b'{"type":"call"}'],
    ),
    "control": (
        control.parse_control,
        lambda: [
            control.encode(control.Candidate("2001:db8::1", 50000)),
            control.encode(control.Moved(ZERO)),
        ],
    ),
    "messages": (
        read_message,
        lambda: [
            encode(message)
            for message in (Chat("é"), Head(ZERO, (ZERO,)), Greeting((HeldGame(ZERO, "host"),), True))
        ],
    ),
    "records": (decode, _records),
    "actions": (_signed_actions, _records),
    "transcripts": (_transcript, lambda: [Pair().play(entries(n)).transcript() for n in (1, 3)]),
    "invites": (
        lambda data: parse_target(_typed(data)),
        lambda: [b"chicago join " + _INVITE],
    ),
    "codes": (_code, lambda: [b"74-kiwi-piano-zoo", "Voilà : 7 4 Kiwi piano zoo !".encode()]),
    "invitations": (parse_invitation, lambda: [b'{"invite":"%s"}' % _INVITE]),
    "mailboxes": (lambda data: parse_mailbox(_typed(data)), lambda: [b"wss://[::1]:4000/v1"]),
    "mailbox-replies": (
        _mailbox_reply,
        lambda: [
            b'{"type":"welcome","welcome":{"motd":"hi","your-address":{"ipv4":"127.0.0.1","port":1}}}',
            b'{"type":"allocated","nameplate":"7"}',
            b'{"type":"message","side":"a","phase":"pake","body":"7b7d"}',
        ],
    ),
    "addresses": (
        lambda data: parse_address(_typed(data)),
        lambda: [b"tcp://localhost:5000/", b"[fe80::1%eth0]:1"],
    ),
    "proxies": (lambda data: parse_proxy(_typed(data)), lambda: [b"socks5://me:word@localhost:1080"]),
    "moves": (
        _move,
        lambda: [b"place 2 c4", b"launder c 4", "défausser pot-de-vin".encode(), b"detour a1 b2"],
    ),
    "rulesets": (
        lambda data: parse_ruleset(decode_text(data)),
        lambda: [b'start = "chosen"\n[deck]\ntrade = 4\n', b"rackets = [10000, 2_0000]"],
    ),
}


def feed(name, data):
    """Return whether the parser took the data. Any error but our own comes out."""
    with suppress(Garbled):
        try:
            PARSERS[name][0](data)
        except ChicagoError as error:
            assert str(error.text).replace("\n", " ") == printable(str(error.text))
            return False
        return True
    return False
