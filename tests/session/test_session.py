import errno
import math

import pytest

from p2p_chicago.fairplay.verifier import Audit
from p2p_chicago.rules import PRESETS
from p2p_chicago.session import events
from p2p_chicago.session.context import Declined
from p2p_chicago.session.events import Ended, LinkChanged, SessionResult
from p2p_chicago.session.messages import Answer, Head, Proposal
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.game_meta import OwnOutcome, ResumeInfo
from p2p_chicago.storage.history import Score
from tests.session.harness import NO_GAMES, ScriptedPlayer, notices, settle


def transcripts(harness):
    return [harness.games(who)[0].journal.data() for who in ("host", "guest")]


def go_back(journal, entries, secret):
    """To a backup of all the game's files."""
    journal.create(entries[0], secret, ResumeInfo("host", {}))
    journal.rewrite(entries)


async def closed_game(harness, who):
    """That player's journal once both have closed, and the secret that it had."""
    players = await harness.both(0)
    secret = harness.games(who)[0].journal.secret()
    await play_on(*players)
    await harness.leave(*players)
    return harness.games(who)[0].journal, secret


def states(player):
    return [event.state for event in player.saw(LinkChanged)]


async def play_on(*players):
    for player in players:
        player.moves = math.inf
    await settle(5)


async def interrupted(harness, moves=4):
    lea, tom = await harness.both(moves)
    await harness.leave(lea, tom)
    assert lea.result == tom.result == SessionResult("unfinished", harness.games("host")[0].id)


async def test_a_whole_game(harness, autojump_clock):
    lea, tom = await harness.both()
    (ended,) = lea.saw(Ended)
    assert (ended.winner, ended.recap) == (tom.saw(Ended)[0].winner, tom.saw(Ended)[0].recap)
    assert len(set(transcripts(harness))) == 1
    assert lea.questions + tom.questions == []
    assert list(harness.homes["host"].known_players().values()) == ["Tom"]
    await harness.leave(lea, tom)
    assert lea.result == tom.result == SessionResult("finished", ended.game)


async def test_a_guest_who_declines_leaves_the_host_waiting(harness, autojump_clock):
    lea = harness.seat("host", ruleset=PRESETS["short"])
    tom = harness.seat("guest", ScriptedPlayer(says=lambda question: False))
    await settle()
    assert isinstance(tom.result, Declined) and "Tom declined" in notices(lea)
    assert (lea.result, harness.games("host"), harness.connectors["host"].freed) == (None, [], 1)
    harness.seat("guest")
    await settle()
    assert lea.saw(Ended)[0].recap.last.ruleset == PRESETS["short"]


@pytest.mark.parametrize("order", [("host", "guest"), ("guest", "host"), ("both",)])
async def test_a_rematch_is_one_new_game_with_a_running_score(harness, autojump_clock, order):
    lea, tom = await harness.both()
    for who in order:
        for player in {"host": [lea], "guest": [tom], "both": [lea, tom]}[who]:
            player.asks(events.Rematch())
        await settle()
    first, second = lea.saw(Ended)
    assert len(harness.games("host")) == len(harness.games("guest")) == 2 and not tom.questions
    assert Audit([("", transcripts(harness)[0])]).referee.ledger.offer.previous_game == first.game
    assert second.score.won + second.score.lost + second.score.drawn == 2
    assert tom.saw(Ended)[1].score == Score(second.score.lost, second.score.won, second.score.drawn)
    assert not states(lea)


async def test_a_rematch_offered_while_the_link_is_down_is_not_lost(harness, autojump_clock):
    lea, tom = await harness.both()
    harness.network.cable.silent = True
    lea.asks(events.Rematch())
    tom.asks(events.Rematch())
    await settle(60)
    assert len(lea.saw(Ended)) == len(tom.saw(Ended)) == 2


@pytest.mark.parametrize("thinking", [True, False])
async def test_resigning_in_or_out_of_turn(harness, autojump_clock, thinking):
    players = await harness.both(2)
    quitter = next(player for player in players if bool(player.thinking) == thinking)
    quitter.asks(events.Resign())
    await settle(5)
    (ended,) = quitter.saw(Ended)
    assert ended.resigned == ended.you != ended.winner and not notices(quitter)
    assert not any(player.thinking for player in players)
    assert len(set(transcripts(harness))) == 1 and b'"says"' not in transcripts(harness)[0]


@pytest.mark.parametrize(
    "thinking, words", [(True, "only when you two next"), (False, "only when you two next")]
)
async def test_a_resignation_that_gets_no_answer_says_so(harness, autojump_clock, thinking, words):
    quitter = next(player for player in await harness.both(2) if bool(player.thinking) == thinking)
    harness.network.cable.silent = True
    quitter.asks(events.Resign())
    await settle(5)
    assert words in notices(quitter)


async def test_a_resignation_made_alone_ends_the_game_at_the_next_meeting(harness, autojump_clock):
    await interrupted(harness)
    lea = harness.seat("host", ScriptedPlayer(0), resume=True)
    lea.asks(events.Resign())
    await harness.leave(lea)
    assert harness.games("host")[0].summary.outcome == OwnOutcome("opponent", "resignation")
    _, tom = await harness.both(0, resume=True)
    assert tom.saw(Ended)[0].winner == tom.saw(Ended)[0].you


async def test_ten_minutes_of_thought_is_no_disconnect(harness, autojump_clock):
    lea, tom = await harness.both(1)
    await settle(600)
    assert states(lea) == states(tom) == []


async def test_vanished_packets_warn_within_30_seconds_and_heal_in_mid_reaction(harness, autojump_clock):
    lea, tom = await harness.both(0)
    while not any(player.thinking and player.thinking.position.phase == "reaction" for player in (lea, tom)):
        (lea if lea.thinking else tom).moves = 1
        await settle()
    harness.network.cable.silent = True
    (lea if lea.thinking else tom).moves = 1
    await settle(29)
    assert all("quiet" in states(player) and states(player)[-1] == "online" for player in (lea, tom))
    await play_on(lea, tom)
    assert lea.saw(Ended) and len(set(transcripts(harness))) == 1


async def test_an_old_backup_gets_its_own_entries_back_before_it_signs(harness, autojump_clock):
    await interrupted(harness, 6)
    journal = harness.games("guest")[0].journal
    go_back(journal, journal.replay().entries[:6], journal.secret())
    lea, tom = await harness.both(resume=True)
    assert lea.saw(Ended) and tom.saw(Ended) and len(set(transcripts(harness))) == 1


@pytest.mark.parametrize("fate", ["lost", "another game's"])
async def test_without_its_secret_a_seat_can_only_resign(harness, autojump_clock, fate):
    await interrupted(harness)
    journal, disk = harness.games("guest")[0].journal, harness.homes["guest"].disk
    journal.forget_secret()
    if fate != "lost":
        disk.put(journal.path.with_suffix(".secret"), b'{"value": "%s"}' % (b"ab" * 32))
    before = [entry for entry in journal.replay().entries if entry.body.seat == "guest"]
    lea, tom = await harness.both(resume=True)
    assert "only resign" in notices(tom)
    assert [entry for entry in journal.replay().entries if entry.body.seat == "guest"] == before
    tom.asks(events.Resign())
    await settle()
    assert lea.saw(Ended)[0].winner == lea.saw(Ended)[0].you


async def test_a_full_disk_sends_nothing_unsaved_and_the_game_resumes(harness, autojump_clock):
    lea, tom = await harness.both(3)

    def full(name):
        raise OSError(errno.ENOSPC, "No space left on device")

    harness.homes["host"].disk.step = full
    await play_on(lea, tom)
    assert isinstance(lea.result, StorageError) and "disk is full" in str(lea.result)
    mine, theirs = (harness.games(who)[0].journal.replay().entries for who in ("host", "guest"))
    assert all(entry in mine for entry in theirs if entry.body.seat == "host")
    harness.homes["host"].disk.step = lambda name: None
    lea = harness.seat("host", resume=True)
    await settle(60)
    assert lea.saw(Ended) and len(set(transcripts(harness))) == 1


async def test_chat_stays_text_and_has_limits(harness, autojump_clock):
    lea, tom = await harness.both(0)
    for text in ["<3 Tom & Léa\x1b[2J\r\n\u202e", "x" * 5000, *["again"] * 12]:
        lea.asks(events.Say(text))
    await settle()
    assert [said.text for said in tom.saw(events.Said)] == ["<3 Tom & Léa?[2J  ?", *["again"] * 9]
    assert "at most 300" in notices(lea) and "wait a few seconds" in notices(lea)
    assert b"again" not in transcripts(harness)[0]


@pytest.mark.parametrize("lacking", ["host", "guest"])
@pytest.mark.parametrize("missing", [0, 1, 2])
async def test_meeting_again_closes_an_ended_game_quietly(harness, autojump_clock, lacking, missing):
    journal, secret = await closed_game(harness, lacking)
    whole = journal.data()
    go_back(journal, journal.replay().entries[: whole.count(b"\n") - missing], secret)
    players = await harness.both()
    assert [[ended.game == journal.game for ended in player.saw(Ended)] for player in players] == [
        [False]
    ] * 2
    assert journal.data() == whole and not any(game.resumable for game in harness.games(lacking))


@pytest.mark.parametrize("lacking", ["host", "guest"])
async def test_whoever_lacks_the_ending_is_told_it_and_a_new_game_follows(harness, autojump_clock, lacking):
    journal, secret = await closed_game(harness, lacking)
    go_back(journal, journal.replay().entries[:-3], secret)
    players = dict(zip(("host", "guest"), await harness.both(), strict=True))
    players[lacking].asks(events.Rematch())
    await settle()
    assert [len(player.saw(Ended)) for player in (players.pop(lacking), *players.values())] == [2, 1]


async def test_joining_a_host_who_is_still_at_the_result_starts_a_game(harness, autojump_clock):
    lea, tom = await harness.both()
    await harness.leave(tom)
    harness.seat("guest")
    await settle()
    lea.asks(events.Rematch())
    await settle()
    assert len(lea.saw(Ended)) == 2


@pytest.mark.parametrize("again", range(10))  # The order of trio's tasks differs from run to run.
async def test_leaving_while_the_opponent_resigns(harness, autojump_clock, again):
    thinker, other = sorted(await harness.both(1), key=lambda player: not player.thinking)
    other.asks(events.Resign())
    thinker.moves = 1
    await harness.leave(thinker)
    await harness.leave(other)
    assert isinstance(thinker.result, SessionResult) and isinstance(other.result, SessionResult)


async def test_a_rematch_that_is_declined_leaves_the_result_on_the_board(harness, autojump_clock):
    lea, tom = await harness.both()
    await harness.leave(tom)
    by_hand = harness.by_hand()
    (game,) = harness.games("guest")
    await by_hand.send(NO_GAMES, Head(game.id, tuple(game.journal.replay().hashes)))
    await settle()
    lea.asks(events.Rematch())
    await settle()
    (proposal,) = (each for each in await by_hand.all_received() if isinstance(each, Proposal))
    await by_hand.send(Answer(proposal.nonce, False, "00" * 32, None))
    await settle()
    assert "Tom declined" in notices(lea) and lea.result is None and len(harness.games("host")) == 1
