"""Two friends who each listen and dial, on virtual time."""

import pytest
import trio

from p2p_chicago.app.either_way import EitherWay, Way
from p2p_chicago.fairplay.records import SEATS
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.events import Ended, LinkChanged
from p2p_chicago.session.match import Match
from p2p_chicago.session.session import run_session
from p2p_chicago.storage.game_meta import ResumeInfo
from tests.pair import IDENTITIES, NAMES, Pair, entries
from tests.session.harness import ScriptedPlayer, notices, settle
from tests.simulation.network import PEERS, Dialer, Listener, Network

HOST, JOIN = ResumeInfo("host", {}), ResumeInfo("join", {})


@pytest.mark.parametrize("again", range(3))  # trio's order of tasks differs from run to run
async def test_links_that_cross_leave_one(harness, nursery, autojump_clock, again):
    to_lea, to_tom = Network(), Network({"host": PEERS["guest"], "guest": PEERS["host"]})
    ways = {
        "host": [Way(Listener(to_lea), HOST), Way(Dialer(to_tom), JOIN)],
        "guest": [Way(Dialer(to_lea), JOIN), Way(Listener(to_tom), HOST)],
    }
    pair, players = Pair().play(entries(80)), [ScriptedPlayer(0), ScriptedPlayer(0)]
    for who, player in zip(SEATS, players, strict=True):
        harness.store(pair, who)
        connector, match = (
            EitherWay(ways[who], nursery),
            Match.resume(harness.games(who)[0].journal, IDENTITIES[who]),
        )
        config = SessionConfig(
            harness.homes[who], IDENTITIES[who], NAMES[who], HOST, True, latest_way=connector.latest_way
        )
        nursery.start_soon(run_session, config, connector, player, match)
    await settle(3)
    changes = [len(player.saw(LinkChanged)) for player in players]
    await trio.sleep(60)
    assert [len(player.saw(LinkChanged)) for player in players] == changes
    for player in players:
        player.moves = 99
    await settle()
    assert all(player.saw(Ended) for player in players)
    assert [notices(player) for player in players] == ["", ""]
