"""Two friends over a week: who is asked what, when they come with different games in mind."""

import pytest
from msgspec.structs import replace

from p2p_chicago.app.drop import drop_game
from p2p_chicago.fairplay.records import OTHER, SEATS
from p2p_chicago.rules import PRESETS
from p2p_chicago.session.events import (
    AcceptRules,
    AdmitKnown,
    Began,
    CarryOn,
    Ended,
    KeptMoveChanged,
    LinkChanged,
    NewGame,
    Rematch,
    Resign,
    Said,
    Say,
    TakeBack,
)
from tests.pair import Pair
from tests.session.harness import ScriptedPlayer, notices, settle
from tests.simulation.network import PEERS


def no(question):
    return False


def unfinished(harness, seed=0):
    """A game on both disks, in which it is Léa's move."""
    pair = Pair(seed).play(lambda pair: len(pair.entries) > 9 and pair.table.turn == ("host", "decide"))
    for who in SEATS:
        harness.store(pair, who)
    return pair


def on_the_board(player):
    return player.saw(Began)[-1].game


@pytest.mark.parametrize(("kind", "asked"), [("person", [1, 0, 0]), ("script", [1, 1, 1])])
async def test_a_person_is_asked_only_about_rules_that_are_new_to_them(harness, autojump_clock, kind, asked):
    counts = []
    for preset in ("short", "short", "default"):
        lea = harness.seat("host", ScriptedPlayer(0), ruleset=PRESETS[preset])
        tom = harness.seat("guest", ScriptedPlayer(0), player_kind=kind)
        await settle()
        tom.asks(Resign())
        await settle()
        await harness.leave(lea, tom)
        counts.append(sum(isinstance(question, AcceptRules) for question in tom.questions))
    assert counts == asked


@pytest.mark.parametrize("dropper", SEATS)
async def test_whoever_still_has_a_dropped_game_is_offered_a_new_one(harness, autojump_clock, dropper):
    old = unfinished(harness).table.game
    drop_game(harness.homes[dropper], old)
    players = {who: harness.seat(who, ScriptedPlayer(0), resume=who != dropper) for who in SEATS}
    await settle()
    assert players[OTHER[dropper]].questions == [NewGame(PEERS[dropper].name, instead=True)]
    assert on_the_board(players["host"]) == on_the_board(players["guest"]) != old


async def test_two_who_resume_different_games_agree_on_one(harness, autojump_clock):
    games = [unfinished(harness, seed).table.game for seed in range(2)]
    lea, tom = (
        harness.seat(who, ScriptedPlayer(0), resume=game) for who, game in zip(SEATS, games, strict=True)
    )
    await settle()
    assert on_the_board(lea) == on_the_board(tom) == games[0]
    assert [type(question) for question in lea.questions + tom.questions] == [CarryOn]


@pytest.mark.parametrize("refuser", SEATS)
async def test_nobody_is_accused_for_declining_to_carry_on(harness, autojump_clock, refuser):
    unfinished(harness)
    players = {who: harness.seat(who, ScriptedPlayer(0)) for who in SEATS}
    players[refuser].says = no
    await settle()
    assert [notices(player) for player in players.values()] == ["", ""]
    assert not players["guest"].saw(Began)[0].resumed


async def test_a_refusal_is_called_one_and_the_invite_then_admits(harness, autojump_clock):
    harness.network.by_known_key = True
    lea, tom = harness.seat("host", ScriptedPlayer(0, no)), harness.seat("guest")
    await settle()
    assert "Léa did not let you in" in str(tom.result)
    harness.network.by_known_key = False
    tom = harness.seat("guest", ScriptedPlayer(0))
    await settle()
    assert tom.saw(Began)
    assert [type(question) for question in lea.questions] == [AdmitKnown]


async def test_a_kept_move_can_be_taken_back_and_is_then_never_signed(harness, autojump_clock):
    pair = unfinished(harness)
    lea = harness.seat("host", ScriptedPlayer(1), resume=True)
    await settle()
    lea.asks(TakeBack())
    await settle()
    assert lea.saw(KeptMoveChanged)[-1] == KeptMoveChanged(None)
    assert lea.thinking
    await harness.leave(lea)
    await harness.both(0, resume=True)
    assert harness.games("guest")[0].journal.replay().entries == pair.entries


async def test_a_signed_move_is_not_taken_back(harness, autojump_clock):
    unfinished(harness)
    lea = harness.seat("host", ScriptedPlayer(1), resume=True)
    await settle()
    harness.seat("guest", ScriptedPlayer(0), resume=True)
    await settle()
    lea.asks(TakeBack())
    await settle()
    assert KeptMoveChanged(None) not in lea.saw(KeptMoveChanged)


async def test_a_host_at_the_result_is_asked_before_a_friend_gets_a_new_deal(harness, autojump_clock):
    lea, tom = await harness.both(0)
    lea.asks(Resign())
    await settle()
    lea.asks(Rematch())  # it lapses when he leaves
    await harness.leave(tom)
    lea.says, tom = no, harness.seat("guest")
    await settle()
    assert lea.questions == [NewGame("Tom")]
    assert len(lea.saw(Began)) == 1
    assert "declined" in str(tom.result)
    assert lea.saw(LinkChanged)[-1] == LinkChanged("left")


@pytest.mark.parametrize("resigner", SEATS)
async def test_a_person_is_asked_when_a_friend_brings_a_resignation(harness, autojump_clock, resigner):
    unfinished(harness)
    alone = harness.seat(resigner, ScriptedPlayer(0), resume=True)
    alone.asks(Resign())
    await harness.leave(alone)
    winner = harness.seat(OTHER[resigner], ScriptedPlayer(0, no), resume=True)
    harness.seat(resigner, ScriptedPlayer(0))
    await settle()
    assert winner.saw(Ended)[0].winner == winner.saw(Ended)[0].you
    assert winner.questions == [NewGame(PEERS[resigner].name)]
    assert len(winner.saw(Began)) == 1


async def test_chat_kept_yesterday_is_shown_as_it_is_delivered(harness, autojump_clock):
    unfinished(harness)
    lea = harness.seat("host", ScriptedPlayer(0), resume=True)
    lea.asks(Say("à demain"))
    await harness.leave(lea)
    lea, _ = await harness.both(0, resume=True)
    assert lea.saw(Said) == [Said("Léa", "à demain", mine=True)]


async def test_chat_kept_on_a_quiet_link_to_release_1_goes_when_it_recovers(harness, autojump_clock):
    lea = harness.seat("host", ScriptedPlayer(0), resume=unfinished(harness).table.game)
    tom = harness.seat("guest", ScriptedPlayer(0), resume=True)
    harness.network.peers = {who: replace(peer, features=frozenset()) for who, peer in PEERS.items()}
    await settle()
    harness.network.cable.silent = True
    await settle(13)
    lea.asks(Say("hello?"))
    await settle(1)
    harness.network.cable.silent = False
    await settle(5)
    assert "is kept" in notices(lea)
    assert [said.text for said in tom.saw(Said)] == ["hello?"]
