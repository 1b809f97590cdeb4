"""Two keys have one open game. Calling it off takes both."""

import pytest
import trio

from p2p_chicago.app.drop import drop_game
from p2p_chicago.fairplay.records import OTHER, SEATS
from p2p_chicago.rules import PRESETS, STANDARD
from p2p_chicago.session.context import Declined
from p2p_chicago.session.events import (
    AgreeToCallOff,
    Began,
    BoardCleared,
    CallOff,
    Ended,
    Met,
    NewGame,
    Notice,
    Rematch,
    RematchOffered,
    Resign,
    Said,
    Say,
)
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import Answer, Greeting, Head, HeldGame, Keep, Off, Proposal
from p2p_chicago.storage.history import Score, score
from tests.pair import IDENTITIES, NAMES, Pair, entries
from tests.scenarios import ZERO
from tests.session.harness import NO_GAMES, ScriptedPlayer, no, notices, on_the_board, settle, unfinished


def lose_everything(harness, who):
    files = harness.homes[who].disk.contents.files
    for path in [path for path in files if path.parent.name == "games"]:
        del files[path]


@pytest.mark.parametrize("mal", SEATS)
async def test_whoever_sees_a_deal_and_throws_it_away_gets_the_same_one_back(harness, autojump_clock, mal):
    dealt = []
    for _ in range(5):
        players = await harness.both(0)
        dealt += map(on_the_board, players)
        await harness.leave(*players)
        lose_everything(harness, mal)
    assert len(set(dealt)) == len(harness.games(OTHER[mal])) == 1
    assert "You can only resign" in notices(players[SEATS.index(mal)])


@pytest.mark.parametrize(
    "lie", [Proposal(STANDARD, ZERO, True), Answer(ZERO, True, ZERO, None)], ids=range(2)
)
async def test_a_program_that_ignores_the_open_game_is_dealt_no_other(harness, autojump_clock, lie):
    pair = unfinished(harness)
    harness.seat("host", ScriptedPlayer(0))
    mal = harness.by_hand()
    await mal.send(NO_GAMES, lie, Head(pair.ledger.game, ()), lie)
    await settle()
    heard = await mal.all_received()
    assert not [message for message in heard if isinstance(message, Proposal | Answer)]
    assert heard[2:] == pair.entries and len(harness.games("host")) == 1


@pytest.mark.parametrize("swapped", [False, True])
async def test_they_are_back_in_it_with_no_question_whoever_hosts(harness, autojump_clock, swapped):
    game = unfinished(harness).ledger.game
    players = harness.seat("host", hosting=not swapped), harness.seat("guest", hosting=swapped)
    await settle(5)
    for player in players:
        assert [(began.game, began.resumed) for began in player.saw(Began)] == [(game, True)]
        assert player.saw(Ended) and not (player.questions or notices(player) or player.saw(RematchOffered))


@pytest.mark.parametrize("namer", SEATS)
async def test_of_several_games_the_one_named_comes_first_and_a_rematch_takes_the_next(
    harness, autojump_clock, namer
):
    older, newer = (unfinished(harness, seed).ledger.game for seed in range(2))
    players = [
        harness.seat(who, ScriptedPlayer(0), resume=older if who == namer else newer, named=who == namer)
        for who in SEATS
    ]
    await settle()
    assert [on_the_board(player) for player in players] == [older] * 2
    players[0].asks(Resign())
    await settle()
    for player in players:
        assert "another unfinished game" in notices(player)
        player.asks(Rematch())
    await settle()
    assert [on_the_board(player) for player in players] == [newer] * 2
    assert len(harness.games("host")) == 2


async def test_two_who_name_different_games_agree_on_one(harness, autojump_clock):
    games = [unfinished(harness, seed).ledger.game for seed in range(2)]
    lea, tom = (harness.seat(who, resume=game) for who, game in zip(SEATS, games, strict=True))
    await settle(5)
    assert lea.saw(Ended)[0].game == tom.saw(Ended)[0].game


async def test_a_game_is_never_taken_up_by_its_id_alone_or_from_other_players(harness, autojump_clock):
    strangers = Pair(identities=dict.fromkeys(SEATS, IDENTITIES["guest"])).play(entries(5))
    game = strangers.ledger.game
    lea = harness.seat("host", ScriptedPlayer(0))
    mal = harness.by_hand()
    await mal.send(
        Greeting((HeldGame(game, "guest"),), True), Head(game, tuple(strangers.referees["host"].hashes))
    )
    lea.asks(Resign())
    await settle()
    await mal.send(*strangers.entries)
    await settle()
    assert "not between the two of you" in notices(lea) and harness.games("host") == []


async def test_a_game_whose_two_files_have_lost_their_first_line_mends_at_the_next_meeting(
    harness, autojump_clock
):
    pair = unfinished(harness)
    path = harness.games("host")[0].journal.path
    for copy in (path, path.with_suffix(".twin")):
        harness.homes["host"].disk.contents.plant(copy, pair.transcript()[9:])
    assert harness.games("host")[0].summary.result == "damaged"
    for player in await harness.both():
        assert [ended.game for ended in player.saw(Ended)] == [pair.ledger.game]


async def test_proposals_that_cross_make_one_game_which_the_lower_key_hosts(harness, autojump_clock):
    players = await harness.both(0, table=False, ruleset=PRESETS["short"])
    lower = min(SEATS, key=lambda who: IDENTITIES[who].key)
    assert [game.journal.seat for game in harness.games(lower)] == ["host"]
    assert len({on_the_board(player) for player in players}) == 1 and not any(
        each.questions for each in players
    )


@pytest.mark.parametrize("asker", SEATS)
async def test_a_game_that_both_call_off_counts_in_no_score_and_another_follows(
    harness, autojump_clock, asker
):
    players = dict(zip(SEATS, await harness.both(1), strict=True))
    first = on_the_board(players[asker])
    players[asker].asks(CallOff())
    await settle()
    assert [type(question) for question in players[OTHER[asker]].questions] == [AgreeToCallOff, NewGame]
    assert players[asker].questions == [NewGame(NAMES[OTHER[asker]], called_off=True)]
    for who, player in players.items():
        assert player.saw(BoardCleared) and on_the_board(player) != first
        assert [game.dropped for game in harness.games(who)] == [False, True]
        assert score(harness.games(who)) == Score()


async def test_after_a_no_the_game_goes_on_and_nobody_is_asked_twice(harness, autojump_clock):
    lea, tom = await harness.both(1)
    tom.says = no
    for _ in range(3):
        lea.asks(CallOff())
        await settle()
        harness.network.cable.cut()
        await settle(3)
    assert len(tom.questions) == 1 and notices(lea).count("You can carry on, or resign") == 3
    lea.moves = tom.moves = 99
    await settle(5)
    assert lea.saw(Ended) and len(harness.games("host")) == 1


async def test_an_offer_cannot_be_taken_up_once_the_game_has_moved_on(harness, autojump_clock):
    pair = unfinished(harness)
    lea = harness.seat("host", ScriptedPlayer(0, no), resume=True)
    mal = harness.by_hand()
    await mal.send(NO_GAMES, Head(pair.ledger.game, tuple(pair.referees["host"].hashes)))
    lea.asks(CallOff())
    await settle()
    lea.moves = 1
    await settle()
    await mal.send(Off(pair.ledger.game))
    await settle()
    assert [type(question) for question in lea.questions] == [AgreeToCallOff]
    assert harness.games("host")[0].unfinished


async def test_an_offer_that_lapses_takes_its_question_away(harness, autojump_clock):
    async def slowly(question):
        await trio.sleep(20)
        return True

    unfinished(harness)
    lea = harness.seat("host", ScriptedPlayer(0), resume=True)
    tom = ScriptedPlayer(0)
    tom.confirm = slowly
    harness.seat("guest", tom, resume=True)
    await settle()
    lea.asks(CallOff())
    await settle()
    lea.moves = 1
    await settle(30)
    assert "has lapsed" in notices(lea) and "has lapsed" in notices(tom)
    assert not lea.questions and not tom.saw(BoardCleared)


async def test_a_yes_that_crosses_the_end_of_an_offer_is_taken_back(harness, autojump_clock):
    pair = unfinished(harness)
    game = pair.ledger.game
    lea = harness.seat("host", ScriptedPlayer(0), resume=True)
    tom = harness.by_hand()
    await tom.send(NO_GAMES, Head(game, tuple(pair.referees["host"].hashes)), Off(game))
    await settle()
    await tom.send(Keep(game))
    await settle()
    assert harness.games("host")[0].unfinished and len(lea.saw(Began)) == 2


@pytest.mark.parametrize("dropper", SEATS)
@pytest.mark.parametrize(
    ("kind", "yes", "granted"),
    [("person", True, True), ("person", False, False), ("bot", True, True), ("bot", False, False)],
)
async def test_a_dropped_game_is_an_offer_at_the_next_meeting(
    harness, autojump_clock, dropper, kind, yes, granted
):
    old = unfinished(harness).ledger.game
    drop_game(harness.homes[dropper], old)
    asked = ScriptedPlayer(0, lambda question: yes or kind == "bot")
    players = [
        harness.seat(who, ScriptedPlayer(0))
        if who == dropper
        else harness.seat(who, asked, player_kind=kind, yes=yes)
        for who in SEATS
    ]
    await settle(60)
    assert [[began.game != old for began in player.saw(Began)] for player in players] == [[granted]] * 2
    assert [len(player.saw(Met)) for player in players] == [1, 1]
    if not granted:
        for player in players:
            player.moves = 99
        await settle(5)
        assert all(player.saw(Ended) for player in players) and not harness.games(dropper)[0].dropped


async def test_a_game_that_both_have_dropped_is_not_mentioned_again(harness, autojump_clock):
    old = unfinished(harness).ledger.game
    for who in SEATS:
        drop_game(harness.homes[who], old)
    for player in await harness.both(0):
        assert on_the_board(player) != old and not player.questions and not notices(player)


async def test_a_resignation_made_offline_reaches_a_friend_who_has_dropped_the_game(harness, autojump_clock):
    pair = unfinished(harness)
    harness.games("guest")[0].journal.append(pair.signers["guest"].resign())
    drop_game(harness.homes["host"], pair.ledger.game)
    await harness.both(0)
    assert score(harness.games("host")) == Score(won=1)


@pytest.mark.parametrize("yes", [(True, True), (True, False), (False, True), (False, False)], ids=str)
async def test_a_game_that_is_open_in_another_terminal_stops_a_new_one_unless_both_say_yes(
    harness, autojump_clock, yes
):
    unfinished(harness)
    elsewhere = Match.resume(harness.games("guest")[0].journal, IDENTITIES["guest"])
    lea, tom = (harness.seat(who, ScriptedPlayer(0), yes=each) for who, each in zip(SEATS, yes, strict=True))
    await settle()
    elsewhere.close()
    assert len(harness.games("host")) == 1 + all(yes) and bool(lea.saw(Began)) == all(yes)
    if not yes[1]:
        assert isinstance(tom.result, Declined) and "open in another terminal" in str(tom.result)
    if not yes[0]:
        assert "open in another of their terminals" in notices(lea) and lea.result is None


async def test_two_who_both_resigned_offline_are_told_of_the_draw_before_a_new_game(harness, autojump_clock):
    pair = unfinished(harness)
    for who in SEATS:
        harness.games(who)[0].journal.append(pair.signers[who].resign())
    for player in await harness.both(0):
        told, began = (event for event in player.events if isinstance(event, Notice | Began))
        assert "now counts as a draw" in str(told.text) and began.game != pair.ledger.game


async def test_a_changed_name_is_told_once_and_the_game_keeps_one(harness, autojump_clock):
    await harness.leave(*await harness.both(0))
    for told in (1, 0):
        lea = harness.seat("host", ScriptedPlayer(0))
        tom = harness.seat("guest", ScriptedPlayer(0), name="Thomas")
        await settle()
        tom.asks(Say("hello"))
        await harness.leave(tom)
        await harness.leave(lea)
        assert notices(lea).count('They are now "Thomas"') == told
        shown = {
            lea.saw(Met)[0].name,
            lea.saw(Said)[0].name,
            tom.saw(Said)[0].name,
            *lea.saw(Began)[0].names.values(),
        }
        assert shown == {"Léa", "Tom"}


@pytest.mark.parametrize("warned", SEATS)
async def test_a_known_name_with_another_key_draws_a_warning_that_stays(harness, autojump_clock, warned):
    harness.homes[warned].remember("ab" * 32, NAMES[OTHER[warned]].upper())
    players = dict(zip(SEATS, await harness.both(0), strict=True))
    [warning] = [notice for notice in players[warned].saw(Notice) if "another key" in str(notice.text)]
    assert warning.warning and not warning.until_linked
    assert "another key" not in notices(players[OTHER[warned]])


async def test_a_proposal_that_waits_is_said_to(harness, autojump_clock):
    lea = harness.seat("host", ScriptedPlayer(0))
    await harness.by_hand().send(NO_GAMES)
    await settle(3)
    assert "Waiting for Tom to accept a new game" in notices(lea)


async def test_a_friend_who_leaves_before_the_deal_is_said_to_have_left(harness, autojump_clock):
    lea = harness.seat("host", ruleset=PRESETS["short"])
    tom = harness.seat("guest", ScriptedPlayer(says=lambda question: None))
    await settle()
    await harness.leave(lea)
    assert str(tom.result) == "Léa left before the game began."
