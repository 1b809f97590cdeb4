"""The lists of features in the handshake."""

import json
import re

import msgspec
import pytest
from msgspec import structs
from trio.testing import memory_stream_pair

from p2p_chicago.net.features import FEATURES, LONGEST_FEATURE, MOST_FEATURES
from p2p_chicago.net.frames import Garbled
from p2p_chicago.net.handshake import GuestHandshake, HostHandshake, Unproved
from p2p_chicago.net.handshake_messages import LARGEST_MESSAGE, GuestHello, HostHello, parse_message
from p2p_chicago.net.tasks import background
from p2p_chicago.text import LONGEST_NAME
from tests.net.parts import Person
from tests.net.test_spec import PAGE

KEY = "ab" * 32


async def shake_hands(host_lists, guest_lists, on_the_way=bytes):
    """The features in force as the host sees them, and as the guest does."""
    ends = memory_stream_pair()
    for end in ends:
        end.send_all = lambda data, send=end.send_all: send(on_the_way(data))
    host = HostHandshake(ends[0], b"", structs.replace(Person("Léa").local, features=frozenset(host_lists)))
    guest = GuestHandshake(
        ends[1], b"", structs.replace(Person("Tom").local, features=frozenset(guest_lists))
    )

    async def join():
        await guest.greet()
        await guest.challenge("invite")
        await guest.prove(None, "0" * 32)

    async with background() as nursery:
        nursery.start_soon(join)
        await host.prove((await host.greet()).key)
    return host.peer.features, guest.peer.features


@pytest.mark.parametrize(
    ("host", "guest", "both"),
    [
        (FEATURES, FEATURES, FEATURES),
        (FEATURES, (), set()),
        ((), FEATURES, set()),
        ({"direct", "later"}, {"direct", "other"}, {"direct"}),
    ],
)
async def test_a_feature_is_in_force_if_both_listed_it(host, guest, both):
    assert await shake_hands(host, guest) == (both, both)


@pytest.mark.parametrize(("host", "guest"), [({"direct"}, ()), ((), {"direct"})])
async def test_nobody_on_the_path_can_change_a_list(host, guest):
    with pytest.raises(Unproved):
        await shake_hands(host, guest, lambda data: data.replace(b'"direct"', b'"tcerid"'))


def test_the_longest_list_fits_beside_the_longest_name_however_it_is_escaped():
    name, features = "🎩" * LONGEST_NAME, ("x" * LONGEST_FEATURE,) * MOST_FEATURES
    for hello in HostHello(KEY, name, KEY, features), GuestHello(KEY, name, KEY, "invite", features):
        frame = json.dumps(msgspec.to_builtins(hello)).encode()
        assert len(frame) <= LARGEST_MESSAGE
        assert parse_message(frame) == hello


@pytest.mark.parametrize(
    "features", [["x"] * (MOST_FEATURES + 1), ["x" * (LONGEST_FEATURE + 1)], [""], [1], "direct", None]
)
def test_a_list_out_of_bounds_is_malformed(features):
    with pytest.raises(Garbled):
        parse_message(msgspec.json.encode(HostHello(KEY, "Léa", KEY, features)))


def test_our_features_keep_to_the_limits_and_are_those_of_the_specification():
    assert len(FEATURES) <= MOST_FEATURES
    assert all(re.fullmatch(f"[a-z0-9-]{{1,{LONGEST_FEATURE}}}", feature) for feature in FEATURES)
    section = PAGE.partition("### Features")[2].partition("###")[0]
    assert set(re.findall(r"^\| `(.+?)` \|", section, re.MULTILINE)) == FEATURES
    assert f"at most {MOST_FEATURES} names, of 1 to {LONGEST_FEATURE} " in section
