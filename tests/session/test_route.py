"""The player is told what carries the link, whenever that changes."""

from trio.testing import memory_stream_pair

from p2p_chicago.net.link.link import Link
from p2p_chicago.session.events import LinkChanged, Met, RouteChanged
from p2p_chicago.text import Text
from tests.session.harness import settle
from tests.simulation import network


async def test_a_move_and_the_return_to_a_relay_are_told_once_each(harness, autojump_clock, monkeypatch):
    links = []

    def relayed(stream, peer, route):
        links.append(Link(stream, peer, route, "relay"))
        links[-1]._streams.insert(0, memory_stream_pair()[0])  # Something for the move to let go of.
        return links[-1]

    monkeypatch.setattr(network, "Link", relayed)
    players = await harness.both(4)
    for link in links:
        await link.finish_move(Text("directly"))
    await settle()
    for player in players:
        assert [met.via for met in player.saw(Met)] == ["relay"]
        assert player.saw(RouteChanged) == [RouteChanged(Text("directly"), "direct")]
        assert not player.saw(LinkChanged)

    for _ in range(2):
        await links[-1].aclose()
        await settle(5)
    for player in players:
        assert player.saw(LinkChanged).count(LinkChanged("online")) == 2
        assert [changed.via for changed in player.saw(RouteChanged)] == ["direct", "relay"]
