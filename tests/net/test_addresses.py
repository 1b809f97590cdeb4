"""What players type and paste. Nothing here is dialled."""

import re
import string
from contextlib import suppress
from ipaddress import ip_address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from p2p_chicago.errors import BadInput
from p2p_chicago.net import invite as invites
from p2p_chicago.net.guest.join_target import parse_target, read_line
from p2p_chicago.net.invite import Invite, Route, parse_invite
from p2p_chicago.net.sockets.address import Address, parse_address
from p2p_chicago.net.sockets.lan_discovery import Announcement, parse_table
from p2p_chicago.net.sockets.own_addresses import Reach, classify, classify_public, worth_offering
from p2p_chicago.net.sockets.proxy import Proxy, parse_proxy

quick = settings(derandomize=True, max_examples=200, deadline=None)

ONION = "chi" + "a" * 53 + ".onion"


def invite_to(*routes):
    return Invite(bytes(range(16)).hex(), bytes(range(16, 26)), routes)


INVITE = invite_to(Route(Address("192.168.1.20", 7420))).encode()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("localhost", "localhost:7420"),
        ("LOCALHOST:5000", "localhost:5000"),
        ("::1", "[::1]:7420"),
        ("[::1]", "[::1]:7420"),
        ("[::1]:5000", "[::1]:5000"),
        ("[fe80::1%eth0]:5000", "[fe80::1%eth0]:5000"),
        ("tcp://localhost:5000/", "localhost:5000"),
        (" 192.168.1.20. ", "192.168.1.20:7420"),
        ("chicago join « example.org:65535 »", "example.org:65535"),
        ("léa.example", "xn--la-bja.example:7420"),
        ("chicago", "chicago:7420"),
        ("localhost\u202f:7420", "localhost:7420"),
        ("[::1]\u00a0: 5000", "[::1]:5000"),
        ("chicago-table.example.org", "chicago-table.example.org:7420"),
        ("x" * 50 + ".org", "x" * 50 + ".org:7420"),
        (ONION, f"{ONION}:7420"),
    ],
)
def test_an_address_is_accepted(typed, meant):
    assert read_line(typed).address == meant


@pytest.mark.parametrize(
    "typed",
    [
        *("localhost:0", "localhost:70000", "localhost:", "localhost:x", "localhost:-1", "localhost:²"),
        *("", "  ", ":7420", "[]", "[::1", "two words", "192.168.1", "192.168.1.256", "0x7f", "a..b"),
        *("http://example.org", "a\0b", "\x1b[2J", "[fe80::1%\x1b]", "\udcff", "a." * 200),
    ],
)
def test_a_wrong_address_gets_one_sentence_and_an_example(typed):
    with pytest.raises(BadInput) as refusal:
        read_line(typed)
    sentence = str(refusal.value.text)
    assert sentence.isprintable()
    assert ":7420" in sentence


@pytest.mark.parametrize(
    "words",
    [
        [INVITE.upper()],
        [f"“{INVITE}”"],
        ["«", INVITE, "»"],
        [f"«\u00a0{INVITE}\u202f»."],
        [f"{INVITE}."],
        [f"`{INVITE}`\r\n"],
        [f"{INVITE[:30]}\n{INVITE[30:]}"],
        [INVITE[:2], INVITE[2:40], INVITE[40:]],
        [f"{INVITE[:30]}\u200b\u00ad{INVITE[30:]}"],
        ["chicago", "join", INVITE],
        [f"Chicago\u00a0join chicago join {INVITE}"],
        [f"“chicago join {INVITE}”"],
        [INVITE, "chicago", "join", INVITE],
        [f"Here it is: {INVITE}"],
        [f"Voilà\u202f:{INVITE}, à tout de suite\u202f!"],
        ["chicago", "join", INVITE, "see", "you", "soon", ":)"],
        [f"in chicago chill {INVITE[:30]}\n> {INVITE[30:]} bye"],
    ],
)
def test_a_pasted_invite_is_accepted(words):
    assert read_line(" ".join(words)).address == INVITE


def test_every_wrong_missing_or_swapped_character_is_a_typo():
    damaged = set()
    for at in range(len(INVITE)):
        before, after = INVITE[:at], INVITE[at + 1 :]
        damaged |= {before + wrong + after for wrong in string.ascii_lowercase + string.digits + "-_.:/é"}
        damaged |= {before + after, before + after[:1] + INVITE[at] + after[1:], INVITE[: max(at, 20)]}
    for word in damaged - {INVITE}:
        with pytest.raises(BadInput, match="typo"):
            read_line(word)


@pytest.mark.parametrize(
    "typed",
    [
        *("chiaaaa!", "chia", INVITE[:8], f"{INVITE[:12]}…", f"{INVITE[:12]}-{INVITE[12:30]}", INVITE[30:]),
        *(f"{INVITE[:25]}.{INVITE[25:35]}", f"{INVITE[:-1]}:7420", f"Here it is: {INVITE[:-1]}, bye"),
    ],
)
def test_a_mangled_invite_is_never_taken_for_a_name(typed):
    with pytest.raises(BadInput, match="typo"):
        read_line(typed)


def test_an_invite_from_a_newer_version_says_so():
    word = invites._spell(b"\3 laid out in some other way")
    with pytest.raises(BadInput, match="upgrade"):
        read_line(f"try {word} now")


def test_the_line_for_two_addresses_fits_80_columns():
    invite = invite_to(Route(Address("192.168.1.20", 7420)), Route(Address("100.101.102.103", 7420)))
    assert len(f"chicago join {invite.encode()}") < 80


def test_secrets_stay_out_of_reprs_and_errors():
    assert repr(parse_invite(INVITE).token) not in repr(parse_invite(INVITE))
    assert "hunter2" not in repr(parse_proxy("socks5://lea:hunter2@localhost"))
    with pytest.raises(BadInput) as refusal:
        parse_proxy("socks5://lea:hunter2@localhost:0")
    assert "hunter2" not in str(refusal.value.text)


hosts = st.ip_addresses().map(str) | st.from_regex(r"[a-z]{1,9}(\.[a-z]{1,9}){0,2}", fullmatch=True)
addresses = st.builds(Address, hosts, st.just(7420) | st.integers(1, 65535))
routes = st.lists(st.builds(Route, addresses, st.booleans()), min_size=1, max_size=8).map(tuple)


@quick
@given(
    st.builds(
        Invite,
        st.binary(min_size=16, max_size=16).map(bytes.hex),
        st.binary(min_size=10, max_size=10),
        routes,
    )
)
def test_any_invite_reads_back_and_needs_no_quoting(invite):
    assert re.fullmatch("[a-z2-7]+", invite.encode())
    assert parse_target(invite.encode()) == invite


@quick
@given(addresses)
def test_any_address_reads_back(address):
    assert parse_target(str(address)) == address


@quick
@given(st.binary(max_size=30))
def test_any_routes_under_a_good_checksum_give_an_invite_or_our_error(tail):
    word = invites._spell(b"\1" + bytes(26) + tail)
    with suppress(BadInput):
        assert parse_invite(word).encode() == word


@quick
@given(st.text() | st.text("[]:%./@0179afxé- ").map("socks5://".__add__) | st.text("[]:%./0179afxé- "))
def test_any_text_gives_a_target_or_our_error(text):
    with suppress(BadInput):
        cleaned = read_line(text).address
        assert read_line(cleaned).address == cleaned
    with suppress(BadInput):
        parse_proxy(text)


@pytest.mark.parametrize(
    ("typed", "proxy"),
    [
        ("socks5://localhost:9050", Proxy(Address("localhost", 9050))),
        ("SOCKS5H://[::1]/", Proxy(Address("::1", 1080))),
        ("socks5://lea:a%20b@c@127.0.0.1:1", Proxy(Address("127.0.0.1", 1), b"lea", b"a b@c")),
    ],
)
def test_a_proxy_is_accepted(typed, proxy):
    assert parse_proxy(typed) == proxy


@pytest.mark.parametrize("typed", ["", "localhost:1080", "ftp://localhost", "socks5://"])
def test_anything_but_socks5_or_http_is_refused(typed):
    with pytest.raises(BadInput, match="socks5://"):
        parse_proxy(typed)


@pytest.mark.parametrize(
    ("ip", "interface", "reach"),
    [
        ("127.0.0.1", "lo", Reach.MACHINE),
        ("192.168.1.20", "wlan0", Reach.NETWORK),
        ("fd00::2", "eth0", Reach.NETWORK),
        ("100.101.102.103", "tailscale0", Reach.VPN),
        ("100.101.102.103", "utun4", Reach.VPN),
        ("fd7a:115c:a1e0::1", "", Reach.VPN),
        ("10.8.0.2", "wg0", Reach.VPN),
        ("100.101.102.103", "wwan0", Reach.CARRIER),
        ("11.0.0.2", "eth0", Reach.INTERNET),
        ("2a01::2", "eth0", Reach.INTERNET_IPV6),
    ],
)
def test_an_address_is_labelled_by_who_can_reach_it(ip, interface, reach):
    assert classify(ip_address(ip), interface) == reach


@pytest.mark.parametrize(
    ("typed", "reach"),
    [
        ("localhost", Reach.MACHINE),
        ("nas.local", Reach.NETWORK),
        ("10.0.0.1", Reach.NETWORK),
        ("laptop.tail1234.ts.net", Reach.VPN),
        ("example.org", Reach.INTERNET),
    ],
)
def test_an_advertised_address_is_labelled_too(typed, reach):
    assert classify_public(parse_address(typed)) == reach


def test_the_invite_holds_only_addresses_that_add_something(monkeypatch):
    monkeypatch.setattr("p2p_chicago.net.sockets.own_addresses.outgoing_ipv6", lambda: ip_address("2a01::3"))
    own = [
        *[("127.0.0.1", "lo"), ("::1", "lo"), ("172.17.0.1", "docker0"), ("fe80::1", "eth0")],
        *[("2a01::2", "eth0"), ("2a01::3", "eth0"), ("fd00::2", "eth0"), ("192.168.1.20", "eth0")],
        *[("100.101.102.103", "tailscale0"), ("fd7a:115c:a1e0::1", "tailscale0")],
    ]
    own = [(ip_address(ip), interface) for ip, interface in own]
    everywhere = [Address("0.0.0.0", 7420), Address("::", 7420)]
    assert [a.host for a in worth_offering(everywhere, own)] == ["192.168.1.20", "100.101.102.103", "2a01::3"]
    assert [a.host for a in worth_offering(everywhere, own[:4])] == ["127.0.0.1"]


def test_the_home_address_that_a_vpn_hides_is_not_offered(monkeypatch):
    own = [(ip_address("2a01::2"), "eth0"), (ip_address("2a02::7"), "wg0")]
    monkeypatch.setattr("p2p_chicago.net.sockets.own_addresses.outgoing_ipv6", lambda: own[1][0])
    assert [a.host for a in worth_offering([Address("::", 7420)], own)] == ["2a02::7"]


def test_an_announcement_stays_text():
    table = parse_table({b"v": b"1", b"name": "Léa\x1b[2J".encode()}, ["fe80::1", "192.168.1.20"], 7420)
    assert table == Announcement("Léa?[2J", "192.168.1.20:7420")


@pytest.mark.parametrize(
    ("properties", "hosts", "port"),
    [
        ({b"v": b"2", b"name": b"Tom"}, ["192.168.1.20"], 7420),
        ({b"v": b"1", b"name": None}, ["192.168.1.20"], 7420),
        ({b"v": b"1", b"name": b"T" * 33}, ["192.168.1.20"], 7420),
        ({b"v": b"1", b"name": b"Tom"}, ["example.org"], 7420),
        ({b"v": b"1", b"name": b"Tom"}, ["192.168.1.20"], 0),
    ],
)
def test_a_strange_announcement_is_ignored(properties, hosts, port):
    assert parse_table(properties, hosts, port) is None
