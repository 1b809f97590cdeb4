"""While the friend is away, and faults of our own machine."""

import pytest
import trio

from p2p_chicago.fairplay.verifier import Audit
from p2p_chicago.net.link.silence import DEAD_SECONDS
from p2p_chicago.session.chat import MOST_KEPT
from p2p_chicago.session.events import (
    Began,
    Ended,
    KeptMoveChanged,
    Resign,
    Said,
    Say,
    StateChanged,
    Updated,
)
from p2p_chicago.session.messages import KeptLine, Receipt
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.game_meta import OwnOutcome, ResumeInfo
from p2p_chicago.storage.kept_chat import KeptChat
from p2p_chicago.text import Text
from tests.pair import Pair
from tests.session.harness import NO_GAMES, ScriptedPlayer, notices, settle, unfinished


@pytest.fixture
def pair(harness):
    """A game on both disks, in which it is Léa's move."""
    pair = Pair().play(lambda pair: len(pair.entries) > 9 and pair.ledger.turn == ("host", "decide"))
    for who in ("host", "guest"):
        harness.store(pair, who)
    return pair


def chain(harness, who="host"):
    return harness.games(who)[0].journal.replay().entries


async def alone(harness, *intents, moves=0):
    lea = harness.seat("host", ScriptedPlayer(moves), resume=True)
    for intent in intents:
        lea.asks(intent)
    await settle()
    await harness.leave(lea)
    return lea


async def test_the_board_and_the_hand_are_shown_with_no_link(harness, pair, autojump_clock):
    lea = await alone(harness)
    assert lea.saw(Began)[0].resumed and lea.saw(Updated)[0].view == pair.signers["host"].view()
    assert [game.summary.turn for who in ("host", "guest") for game in harness.games(who)] == [
        "you",
        "opponent",
    ]


async def test_a_move_chosen_alone_is_kept_and_signed_when_they_are_back(harness, pair, autojump_clock):
    (kept,) = (await alone(harness, moves=1)).saw(KeptMoveChanged)
    assert chain(harness) == pair.entries
    lea, _ = await harness.both(0, resume=True)
    assert lea.saw(KeptMoveChanged) == [kept]
    assert chain(harness, "guest")[len(pair.entries)] == pair.signers["host"].decide(kept.move)


async def test_a_move_chosen_on_an_old_backup_is_never_signed(harness, pair, autojump_clock):
    later = pair.signers["host"].decide(pair.signers["host"].view().legal_moves()[-1])
    harness.games("guest")[0].journal.append(later)
    assert (await alone(harness, moves=1)).saw(KeptMoveChanged)
    lea, tom = await harness.both(resume=True)
    assert lea.saw(Ended) and tom.saw(Ended) and chain(harness)[len(pair.entries)] == later


async def test_resigning_alone_is_a_loss_at_once_and_reaches_them_at_any_meeting(
    harness, pair, autojump_clock
):
    lea = await alone(harness, Resign())
    assert lea.saw(Ended) and harness.games("host")[0].summary.outcome == OwnOutcome(
        "opponent", "resignation"
    )
    lea, tom = await harness.both(0)
    assert tom.saw(Ended)[0].winner == tom.saw(Ended)[0].you and not lea.questions


async def test_chat_is_kept_and_delivered_once(harness, pair, autojump_clock):
    lea = await alone(harness, Say("à demain"), Say("bises"))
    assert "is kept" in notices(lea)
    heard = []
    for _ in range(2):
        lea, tom = await harness.both(0, resume=True)
        await harness.leave(lea, tom)
        heard += [said.text for said in tom.saw(Said)]
    assert heard == ["à demain", "bises"]


async def test_a_kept_line_whose_receipt_was_lost_is_not_shown_again(harness, pair, autojump_clock):
    for shown in (1, 0):
        lea, tom = harness.seat("host", ScriptedPlayer(0), resume=True), harness.by_hand()
        await tom.send(KeptLine("ab" * 16, "hello"))
        assert Receipt("ab" * 16) in await tom.all_received()
        await harness.leave(lea)
        assert len(lea.saw(Said)) == shown


async def test_only_so_many_lines_are_kept(harness, pair, autojump_clock):
    lea = await alone(harness, *[Say("hello")] * (MOST_KEPT + 1))
    assert len(lea.saw(Said)) == MOST_KEPT and "Not kept" in notices(lea)


@pytest.mark.parametrize("fate", [".jsonl", ".secret", "everything", "cut short"])
async def test_files_deleted_in_mid_game_are_written_again_whole(harness, autojump_clock, fate):
    lea, tom = await harness.both(3)
    files = harness.homes["host"].disk.contents.files
    for path in [path for path in files if path.parent.name == "games"]:
        if fate in (path.suffix, "everything"):
            del files[path]
        elif (fate, path.suffix) == ("cut short", ".jsonl"):
            files[path].data = files[path].data[:500]
    lea.moves = tom.moves = 2
    await settle(5)
    await harness.leave(lea, tom)
    lea, tom = await harness.both(resume=True)
    assert lea.saw(Ended) and Audit([("", harness.games("host")[0].journal.data())]).verdict == "finished"
    assert not notices(lea) and not notices(tom)


async def test_a_damaged_secret_is_our_fault_and_both_are_told(harness, pair, autojump_clock):
    journal = harness.games("host")[0].journal
    harness.homes["host"].disk.put(journal.path.with_suffix(".secret"), b"junk")
    lea, tom = await harness.both()
    assert "This file is damaged" in notices(lea) and "makes no sense" not in notices(lea)
    assert "one of their files is damaged" in str(tom.result)


async def test_time_asleep_is_not_the_opponents_silence(harness, autojump_clock):
    lea, tom = await harness.both(1)
    autojump_clock.jump(10 * DEAD_SECONDS)
    await settle(10)
    assert {event.link for player in (lea, tom) for event in player.saw(StateChanged)} == {"online"}


async def test_the_computer_is_never_given_up_for_dead(harness, autojump_clock):
    lea = harness.seat("host", resume_info=ResumeInfo("play", {}))
    await harness.by_hand().send(NO_GAMES)
    await trio.sleep(10 * DEAD_SECONDS)
    assert [event.link for event in lea.saw(StateChanged)] == ["online"]


async def test_a_line_that_cannot_be_kept_is_told_and_stops_no_game(harness, autojump_clock, monkeypatch):
    def full(*_):
        raise StorageError(Text("The disk is full."))

    monkeypatch.setattr(KeptChat, "keep", full)
    unfinished(harness)
    lea = harness.seat("host", ScriptedPlayer(0), resume=True)
    await settle()
    lea.asks(Say("see you"))
    await settle()
    assert "The disk is full" in notices(lea) and "is kept" not in notices(lea) and lea.result is None
