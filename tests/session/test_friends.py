"""Two friends over a week: who is asked what, when they come with different games in mind."""

import pytest

from p2p_chicago.fairplay.records import OTHER, SEATS
from p2p_chicago.rules import PRESETS
from p2p_chicago.session.events import (
    AcceptRules,
    Began,
    Ended,
    KeptMoveChanged,
    Rematch,
    RematchOffered,
    Resign,
    Said,
    Say,
    TakeBack,
)
from tests.session.harness import ScriptedPlayer, no, notices, settle, unfinished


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


async def test_a_host_at_the_result_is_offered_a_rematch_and_dealt_nothing_unasked(harness, autojump_clock):
    lea, tom = await harness.both(0)
    lea.asks(Resign())
    await settle()
    lea.asks(Rematch())  # it lapses when he leaves
    await harness.leave(tom)
    harness.seat("guest")
    await settle()
    assert lea.saw(RematchOffered)[-1] == RematchOffered(mine=False)
    assert len(lea.saw(Began)) == 1
    lea.asks(Rematch())
    await settle()
    assert len(lea.saw(Began)) == 2


@pytest.mark.parametrize("resigner", SEATS)
async def test_a_person_sees_the_result_when_a_friend_brings_a_resignation(harness, autojump_clock, resigner):
    unfinished(harness)
    alone = harness.seat(resigner, ScriptedPlayer(0), resume=True)
    alone.asks(Resign())
    await harness.leave(alone)
    winner = harness.seat(OTHER[resigner], ScriptedPlayer(0, no), resume=True)
    harness.seat(resigner, ScriptedPlayer(0))
    await settle()
    assert winner.saw(Ended)[0].winner == winner.saw(Ended)[0].you
    assert winner.saw(RematchOffered) == [RematchOffered(mine=False)]
    assert len(winner.saw(Began)) == 1


async def test_chat_kept_yesterday_is_shown_as_it_is_delivered(harness, autojump_clock):
    unfinished(harness)
    lea = harness.seat("host", ScriptedPlayer(0), resume=True)
    lea.asks(Say("à demain"))
    await harness.leave(lea)
    lea, _ = await harness.both(0, resume=True)
    assert lea.saw(Said) == [Said("Léa", "à demain", mine=True)]


async def test_chat_kept_on_a_quiet_link_goes_when_it_recovers(harness, autojump_clock):
    lea = harness.seat("host", ScriptedPlayer(0), resume=unfinished(harness).ledger.game)
    tom = harness.seat("guest", ScriptedPlayer(0), resume=True)
    await settle()
    harness.network.cable.silent = True
    await settle(13)
    lea.asks(Say("hello?"))
    await settle(1)
    harness.network.cable.silent = False
    await settle(5)
    assert "is kept" in notices(lea)
    assert [said.text for said in tom.saw(Said)] == ["hello?"]
