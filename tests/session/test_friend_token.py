"""The token that two friends share."""

import pytest
from msgspec.structs import replace

from p2p_chicago.session.events import AdmitKnown, Began
from p2p_chicago.session.messages import FriendToken, Greeting, Proposal
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.last_meeting import LastMeeting, forget_meeting, load_meeting, save_meeting
from tests.session.harness import ScriptedPlayer, notices, settle
from tests.simulation.network import PEERS

KEY_KNOWN_TO = {"host": PEERS["guest"].key, "guest": PEERS["host"].key}


def meetings(harness):
    return [load_meeting(harness.homes[who], key) for who, key in KEY_KNOWN_TO.items()]


async def link_once(harness):
    await harness.leave(*await harness.both(0))
    return meetings(harness)


async def test_both_keep_one_token_and_the_latest_role(harness, autojump_clock):
    lea, tom = await link_once(harness)
    assert lea.token == tom.token and (lea.resume_info.command, tom.resume_info.command) == ("host", "join")
    harness.seat("guest", ScriptedPlayer(0), hosting=True)
    harness.seat("host", ScriptedPlayer(0), hosting=False)
    await settle()
    assert meetings(harness) == [tom, lea]


@pytest.mark.parametrize("mishap", ["lost", "another"])
@pytest.mark.parametrize("who", KEY_KNOWN_TO)
async def test_one_link_mends_either_side(harness, autojump_clock, who, mishap):
    await link_once(harness)
    home, key = harness.homes[who], KEY_KNOWN_TO[who]
    forget_meeting(home, key)
    if mishap == "another":
        save_meeting(home, key, LastMeeting(token="ab" * 32, resume_info=ResumeInfo("host", {})))
    lea, tom = await link_once(harness)
    assert lea.token == tom.token


async def test_a_key_that_is_turned_away_gets_none(harness, autojump_clock):
    harness.network.by_known_key = True
    lea = harness.seat("host", ScriptedPlayer(says=lambda question: False))
    harness.seat("guest")
    await settle()
    assert isinstance(lea.questions[0], AdmitKnown) and meetings(harness) == [None, None]


async def test_a_peer_without_the_feature_gets_none(harness, autojump_clock):
    harness.seat("host")
    harness.network.peers["guest"] = replace(PEERS["guest"], features=frozenset())
    tom = harness.by_hand()
    await tom.send(Greeting(None, ()))
    assert isinstance(await tom.receive(), Proposal) and meetings(harness) == [None, None]


async def test_a_guest_cannot_choose_it(harness, autojump_clock):
    harness.seat("host")
    tom = harness.by_hand()
    await tom.send(FriendToken("ab" * 32), Greeting(None, ()))
    assert isinstance(await tom.receive(), Proposal) and meetings(harness)[0].token != "ab" * 32


async def test_a_practice_game_has_none(harness, autojump_clock):
    lea = harness.seat("host", ScriptedPlayer(0))
    harness.seat("host", ScriptedPlayer(0), hosting=False)
    await settle()
    assert lea.saw(Began) and load_meeting(harness.homes["host"], PEERS["host"].key) is None


@pytest.mark.parametrize("who", KEY_KNOWN_TO)
async def test_a_damaged_file_is_named_not_quoted_and_stops_no_game(harness, autojump_clock, who):
    home = harness.homes[who]
    path = home.folder / "friends" / f"{KEY_KNOWN_TO[who]}.json"
    home.disk.put(path, damaged := b'{"hush-hush": 1}')
    player = dict(zip(KEY_KNOWN_TO, await harness.both(0), strict=True))[who]
    assert player.saw(Began) and "damaged" in notices(player) and "hush" not in notices(player)
    assert home.disk.read(path) == damaged
