import trio

from p2p_chicago.net.link.link import Link
from p2p_chicago.session.events import Rematch, Resign, StateChanged
from p2p_chicago.session.states import AWAY, LEAVING, NEGOTIATING, PLAYING, RESULT, WAITING
from p2p_chicago.text import Text
from tests.session.harness import ScriptedPlayer, settle
from tests.simulation.network import PEERS, Cable, End


def states(player):
    return [event.state for event in player.saw(StateChanged)]


def links(player):
    return [event.link for event in player.saw(StateChanged)]


async def test_a_game_that_is_cut_off_and_then_played_again(harness, autojump_clock):
    lea, tom = await harness.both(2)
    harness.network.cable.cut()
    await settle()
    lea.asks(Resign())
    await settle()
    for player in (lea, tom):
        player.asks(Rematch())
    await settle()
    await harness.leave(lea)
    assert states(lea) == [NEGOTIATING, PLAYING, AWAY, PLAYING, RESULT, PLAYING, LEAVING]
    assert links(lea) == ["online", "online", "offline", "online", "online", "online", "online"]


async def test_a_guest_who_declines_leaves_the_host_waiting(harness, autojump_clock):
    lea = harness.seat("host")
    harness.seat("guest", ScriptedPlayer(says=lambda question: False), player_kind="script")
    await settle()
    assert states(lea) == [NEGOTIATING, WAITING]


async def test_resigning_alone_is_a_result(harness, autojump_clock):
    await harness.leave(*await harness.both(2))
    lea = harness.seat("host", ScriptedPlayer(0), resume=True)
    lea.asks(Resign())
    await settle()
    assert states(lea) == [AWAY, RESULT]
    assert links(lea) == ["away", "away"]


async def test_the_link_is_told_after_the_game_too(harness, autojump_clock):
    lea, tom = await harness.both()
    await harness.leave(tom)
    assert lea.saw(StateChanged)[-2:] == [StateChanged(RESULT, "online"), StateChanged(RESULT, "left")]


async def test_leaving_while_one_link_replaces_another_closes_both(harness, autojump_clock):
    lea = harness.seat("host")
    await settle()
    first = Link(End(Cable(), 0, lambda data: None), PEERS["guest"], Text("memory"))
    second = Link(End(Cable(), 0, lambda data: None), PEERS["guest"], Text("memory"))
    close = first.aclose

    async def close_slowly():
        await trio.sleep(0.5)
        await close()

    first.aclose = close_slowly
    for link in (first, second):
        harness.connectors["host"]._arrivals.send_nowait(link)
        await settle(0.1)
    await harness.leave(lea)
    assert first.closed
    assert second.closed
