import errno
import math

import pytest

from p2p_chicago.fairplay.audit import Audit
from p2p_chicago.rules import PRESETS
from p2p_chicago.session import events
from p2p_chicago.session.events import AcceptRules, CarryOn, Ended, LinkChanged, Notice, Outcome, Score
from p2p_chicago.session.lobby import Declined
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.journal import Label
from tests.session.parlour import Puppet, settle


def transcripts(parlour):
    return [parlour.games(who)[0].journal.data() for who in ("host", "guest")]


def notices(puppet):
    return " ".join(str(notice.text) for notice in puppet.saw(Notice))


def states(puppet):
    return [event.state for event in puppet.saw(LinkChanged)]


async def play_on(*puppets):
    for puppet in puppets:
        puppet.moves = math.inf
    await settle(5)


async def interrupted(parlour, moves=4):
    lea, tom = await parlour.both(moves)
    await parlour.leave(lea, tom)
    assert lea.result == tom.result == Outcome("unfinished", parlour.games("host")[0].id)


async def test_a_whole_game(parlour, autojump_clock):
    lea, tom = await parlour.both()
    (ended,) = lea.saw(Ended)
    assert (ended.winner, ended.recap) == (tom.saw(Ended)[0].winner, tom.saw(Ended)[0].recap)
    assert len(set(transcripts(parlour))) == 1
    assert tom.questions == [AcceptRules("Léa", PRESETS["default"])] and not lea.questions
    assert list(parlour.homes["host"].known_players().values()) == ["Tom"]
    await parlour.leave(lea, tom)
    assert lea.result == tom.result == Outcome("finished", ended.game)


async def test_a_guest_who_declines_leaves_the_host_waiting(parlour, autojump_clock):
    lea = parlour.seat("host", ruleset=PRESETS["short"])
    tom = parlour.seat("guest", Puppet(says=lambda question: False))
    await settle()
    assert isinstance(tom.result, Declined) and "Tom declined" in notices(lea)
    assert (lea.result, parlour.games("host"), parlour.doors["host"].freed) == (None, [], 1)
    parlour.seat("guest")
    await settle()
    assert lea.saw(Ended)[0].recap.last.ruleset == PRESETS["short"]


@pytest.mark.parametrize("order", [("host", "guest"), ("guest", "host"), ("both",)])
async def test_a_rematch_is_one_new_game_with_a_running_score(parlour, autojump_clock, order):
    lea, tom = await parlour.both()
    for who in order:
        for puppet in {"host": [lea], "guest": [tom], "both": [lea, tom]}[who]:
            puppet.asks(events.Rematch())
        await settle()
    first, second = lea.saw(Ended)
    assert len(parlour.games("host")) == len(parlour.games("guest")) == 2 and len(tom.questions) == 1
    assert Audit([("", transcripts(parlour)[0])]).referee.table.offer.previous_game == first.game
    assert second.score.won + second.score.lost + second.score.drawn == 2
    assert tom.saw(Ended)[1].score == Score(second.score.lost, second.score.won, second.score.drawn)
    assert states(lea) == ["online"]


async def test_a_rematch_offered_while_the_link_is_down_is_not_lost(parlour, autojump_clock):
    lea, tom = await parlour.both()
    parlour.network.cable.silent = True
    lea.asks(events.Rematch())
    tom.asks(events.Rematch())
    await settle(60)
    assert len(lea.saw(Ended)) == len(tom.saw(Ended)) == 2


@pytest.mark.parametrize("thinking", [True, False])
async def test_resigning_in_or_out_of_turn(parlour, autojump_clock, thinking):
    puppets = await parlour.both(2)
    quitter = next(puppet for puppet in puppets if bool(puppet.thinking) == thinking)
    quitter.asks(events.Resign())
    await settle(5)
    (ended,) = quitter.saw(Ended)
    assert ended.resigned == ended.you != ended.winner and not notices(quitter)
    assert not any(puppet.thinking for puppet in puppets)
    assert len(set(transcripts(parlour))) == 1 and b'"says"' not in transcripts(parlour)[0]


@pytest.mark.parametrize("thinking, words", [(True, "only when you two next"), (False, "is saved")])
async def test_a_resignation_that_gets_no_answer_says_so(parlour, autojump_clock, thinking, words):
    quitter = next(puppet for puppet in await parlour.both(2) if bool(puppet.thinking) == thinking)
    parlour.network.cable.silent = True
    quitter.asks(events.Resign())
    await settle(5)
    assert words in notices(quitter)


async def test_a_resignation_made_alone_ends_the_game_at_the_next_meeting(parlour, autojump_clock):
    await interrupted(parlour)
    lea = parlour.seat("host", Puppet(0), resume=True)
    lea.asks(events.Resign())
    await parlour.leave(lea)
    assert "resignation is saved" in notices(lea)
    _, tom = await parlour.both(0, resume=True)
    assert tom.saw(Ended)[0].winner == tom.saw(Ended)[0].you


async def test_ten_minutes_of_thought_is_no_disconnect(parlour, autojump_clock):
    lea, tom = await parlour.both(1)
    await settle(600)
    assert states(lea) == states(tom) == ["online"]


async def test_vanished_packets_warn_within_30_seconds_and_heal_in_mid_reaction(parlour, autojump_clock):
    lea, tom = await parlour.both(0)
    while not any(puppet.thinking and puppet.thinking.position.phase == "reaction" for puppet in (lea, tom)):
        (lea if lea.thinking else tom).moves = 1
        await settle()
    parlour.network.cable.silent = True
    (lea if lea.thinking else tom).moves = 1
    await settle(29)
    assert all("quiet" in states(puppet) and states(puppet)[-1] == "online" for puppet in (lea, tom))
    await play_on(lea, tom)
    assert lea.saw(Ended) and len(set(transcripts(parlour))) == 1


@pytest.mark.parametrize("swapped", [False, True])
async def test_an_unfinished_game_is_offered_first_whoever_hosts(parlour, autojump_clock, swapped):
    await interrupted(parlour)
    lea, tom = parlour.seat("host", hosting=not swapped), parlour.seat("guest", hosting=swapped)
    await settle(5)
    assert [type(question) for question in lea.questions + tom.questions] == [CarryOn, CarryOn]
    assert lea.saw(events.Began)[0].resumed and lea.saw(Ended) and len(parlour.games("host")) == 1


@pytest.mark.parametrize("refuser", ["host", "guest"])
async def test_either_can_prefer_a_new_game_and_the_old_one_is_kept(parlour, autojump_clock, refuser):
    await interrupted(parlour)
    for who in ("host", "guest"):
        parlour.seat(
            who, Puppet(says=lambda asked, who=who: who != refuser or not isinstance(asked, CarryOn))
        )
    await settle()
    assert [game.resumable for game in parlour.games("host") + parlour.games("guest")] == [False, True] * 2


async def test_resuming_against_somebody_who_wants_a_new_game_says_so(parlour, autojump_clock):
    await interrupted(parlour)
    lea = parlour.seat("host", Puppet(says=lambda question: False))
    tom = parlour.seat("guest", resume=True)
    await settle()
    assert "resuming an older game" in notices(lea)
    assert "hosting a new game" in str(tom.result) and parlour.games("guest")[0].resumable


async def test_an_old_backup_gets_its_own_entries_back_before_it_signs(parlour, autojump_clock):
    await interrupted(parlour, 6)
    journal = parlour.games("guest")[0].journal
    journal.rewrite(journal.replay().entries[:6])
    lea, tom = await parlour.both(resume=True)
    assert lea.saw(Ended) and tom.saw(Ended) and len(set(transcripts(parlour))) == 1


@pytest.mark.parametrize("fate", ["lost", "another game's"])
async def test_without_its_secret_a_seat_can_only_resign(parlour, autojump_clock, fate):
    await interrupted(parlour)
    journal, disk = parlour.games("guest")[0].journal, parlour.homes["guest"].disk
    journal.forget_secret()
    if fate != "lost":
        disk.put(journal.path.with_suffix(".secret"), b'{"value": "%s"}' % (b"ab" * 32))
    before = [entry for entry in journal.replay().entries if entry.body.seat == "guest"]
    lea, tom = await parlour.both(resume=True)
    assert "only resign" in notices(tom)
    assert [entry for entry in journal.replay().entries if entry.body.seat == "guest"] == before
    tom.asks(events.Resign())
    await settle()
    assert lea.saw(Ended)[0].winner == lea.saw(Ended)[0].you


async def test_a_full_disk_sends_nothing_unsaved_and_the_game_resumes(parlour, autojump_clock):
    lea, tom = await parlour.both(3)

    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    parlour.homes["host"].disk.step = full
    await play_on(lea, tom)
    assert isinstance(lea.result, StorageError) and "disk is full" in str(lea.result)
    mine, theirs = (parlour.games(who)[0].journal.replay().entries for who in ("host", "guest"))
    assert all(entry in mine for entry in theirs if entry.body.seat == "host")
    parlour.homes["host"].disk.step = lambda: None
    lea = parlour.seat("host", resume=True)
    await settle(60)
    assert lea.saw(Ended) and len(set(transcripts(parlour))) == 1


async def test_chat_stays_text_and_has_limits(parlour, autojump_clock):
    lea, tom = await parlour.both(0)
    for text in ["<3 Tom & Léa\x1b[2J\r\n\u202e", "x" * 5000, *["again"] * 12]:
        lea.asks(events.Say(text))
    await settle()
    assert [said.text for said in tom.saw(events.Said)] == ["<3 Tom & Léa?[2J  ?", *["again"] * 9]
    assert "at most 300" in notices(lea) and "wait a few seconds" in notices(lea)
    assert b"again" not in transcripts(parlour)[0]


@pytest.mark.parametrize("lacking", ["host", "guest"])
@pytest.mark.parametrize("missing", [0, 1, 2])
async def test_meeting_again_closes_an_ended_game_quietly(parlour, autojump_clock, lacking, missing):
    await parlour.leave(*await parlour.both())
    journal = parlour.games(lacking)[0].journal
    whole = journal.data()
    journal.rewrite(journal.replay().entries[: whole.count(b"\n") - missing])
    journal.relabel(Label())
    puppets = await parlour.both()
    assert [[ended.game == journal.game for ended in puppet.saw(Ended)] for puppet in puppets] == [
        [False]
    ] * 2
    assert journal.data() == whole and not any(game.resumable for game in parlour.games(lacking))


@pytest.mark.parametrize("lacking", ["host", "guest"])
async def test_whoever_lacks_the_ending_is_told_it_and_a_new_game_follows(parlour, autojump_clock, lacking):
    await parlour.leave(*await parlour.both())
    journal = parlour.games(lacking)[0].journal
    journal.rewrite(journal.replay().entries[:-3])
    journal.relabel(Label())
    puppets = dict(zip(("host", "guest"), await parlour.both(), strict=True))
    assert [len(puppet.saw(Ended)) for puppet in (puppets.pop(lacking), *puppets.values())] == [2, 1]


async def test_joining_a_host_who_is_still_at_the_result_starts_a_game(parlour, autojump_clock):
    lea, tom = await parlour.both()
    await parlour.leave(tom)
    parlour.seat("guest")
    await settle()
    assert len(lea.saw(Ended)) == 2


async def test_leaving_while_the_opponent_resigns(parlour, autojump_clock):
    for _ in range(10):
        thinker, other = sorted(await parlour.both(1), key=lambda puppet: not puppet.thinking)
        other.asks(events.Resign())
        thinker.moves = 1
        await parlour.leave(thinker)
        await parlour.leave(other)
        assert isinstance(thinker.result, Outcome) and isinstance(other.result, Outcome)
