"""No honest player loses a game or a result. Léa is honest, and keeps copies of her folder."""

import math

import pytest

from p2p_chicago.app.meet import meet
from p2p_chicago.app.requests import MeetRequest, RouteOptions
from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.encoding import encode
from p2p_chicago.fairplay.outcome import outcome_of
from p2p_chicago.fairplay.records import Entry
from p2p_chicago.fairplay.verifier import Audit
from p2p_chicago.session.events import (
    Began,
    Cheated,
    Ended,
    KeptMoveChanged,
    Leave,
    LinkChanged,
    Rematch,
    Resign,
    Updated,
)
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import Head
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.friends import known_friends
from p2p_chicago.storage.game_meta import OwnOutcome
from tests.pair import IDENTITIES, Pair
from tests.session.harness import ScriptedPlayer, notices, settle
from tests.simulation.disk import ForgetfulDisk
from tests.simulation.setbacks import lose_entry
from tests.stored import store


class Wire:
    """The link of a bare `Match`."""

    def __init__(self):
        self.sent = []

    def send(self, message):
        self.sent.append(message)

    def hang_up(self):
        self.sent.append(None)


def leas_move(count=10):
    """She has a card to choose, so that two of her computers can choose differently."""

    def is_due(pair):
        return pair.ledger.turn == ("host", "decide") and pair.ledger.position.phase == "card"

    return Pair().play(lambda pair: len(pair.entries) >= count and is_due(pair))


def folder(harness):
    return harness.homes["host"].disk.contents


def use(harness, contents):
    """Léa goes to that computer."""
    harness.homes["host"] = Home(harness.homes["host"].folder, ForgetfulDisk(contents))


def on_both_disks(harness, pair):
    for who in ("host", "guest"):
        harness.store(pair, who)
    return pair


def journal(harness, who="host"):
    return harness.games(who)[0].journal


async def plays_to_the_end(harness):
    lea, tom = await harness.both(resume=True)
    await settle(30)
    assert not lea.saw(Cheated) and not tom.saw(Cheated)
    assert lea.saw(Ended)[-1].winner == tom.saw(Ended)[-1].winner
    assert journal(harness).data() == journal(harness, "guest").data()
    assert Audit([("", journal(harness).data())]).verdict == "finished"
    return lea, tom


def signs_into_the_void(harness, pair):
    """Léa moves just as Tom drops out. The scripted players would have chosen another move."""
    match = Match.resume(journal(harness), IDENTITIES["host"])
    match.connect(wire := Wire())
    match.receive(Head(match.game, tuple(pair.referees["guest"].hashes)))
    match.move(match.signer.view().legal_moves()[-1])
    match.close()
    (lost,) = (message for message in wire.sent if isinstance(message, Entry))
    return lost


async def test_a_move_left_on_the_laptop_yields_to_the_game_as_it_was_played(harness, autojump_clock):
    pair = on_both_disks(harness, leas_move())
    laptop, desktop = folder(harness), folder(harness).copy()
    lost = signs_into_the_void(harness, pair)
    use(harness, desktop)
    await harness.leave(*await harness.both(5, resume=True))
    played = journal(harness, "guest").data()
    use(harness, laptop)
    await plays_to_the_end(harness)
    assert journal(harness).data().startswith(played) and encode(lost) not in journal(harness).data()
    assert encode(lost) in laptop.data(journal(harness).aside)


async def test_links_that_drop_just_after_the_head_do_not_make_a_backup_forfeit(harness, autojump_clock):
    pair = leas_move()
    harness.store(pair)
    harness.store(pair.play(lambda pair: len(pair.entries) > 30), "guest")
    match, sent = Match.resume(journal(harness), IDENTITIES["host"]), []
    match.move(match.signer.view().legal_moves()[-1])
    for _ in range(5):
        match.connect(wire := Wire())
        match.receive(Head(match.game, tuple(pair.referees["guest"].hashes)))
        match.disconnect()
        sent += wire.sent
    match.close()
    assert all(isinstance(message, Head) for message in sent)
    await plays_to_the_end(harness)
    assert journal(harness).data().startswith(pair.transcript())


@pytest.mark.parametrize("moves", [8, 30])
async def test_after_a_backup_she_sees_the_game_as_it_stands(harness, autojump_clock, moves):
    pair = leas_move()
    harness.store(pair)
    then = len(pair.ledger.history)
    pair.play(lambda pair: len(pair.ledger.history) >= then + moves and pair.ledger.turn[1] == "decide")
    harness.store(pair, "guest")
    lea = harness.seat("host", ScriptedPlayer(1), resume=True)
    await settle()
    assert lea.saw(KeptMoveChanged)
    harness.seat("guest", ScriptedPlayer(0), resume=True)
    await settle()
    assert lea.saw(Updated)[-1].view == pair.signers["host"].view()
    assert journal(harness).data() == pair.transcript()


@pytest.mark.parametrize("then", ["quits", "moves", "resigns"])
async def test_a_desktop_that_slept_loses_nothing_of_the_game_finished_on_the_laptop(
    harness, autojump_clock, then
):
    on_both_disks(harness, leas_move(21))
    desktop, laptop = folder(harness), folder(harness).copy()
    asleep = harness.seat("host", ScriptedPlayer(0), resume=True)
    await settle()
    use(harness, laptop)
    await harness.leave(*await plays_to_the_end(harness))
    whole, summary = journal(harness).data(), harness.games("host")[0].summary
    for path in {*desktop.files, *laptop.files}:
        desktop.plant(path, laptop.data(path))
    use(harness, desktop)
    asleep.moves = then == "moves"
    if then == "resigns":
        asleep.asks(Resign())
    await settle(5)
    await harness.leave(asleep)
    assert journal(harness).data() == whole and journal(harness).secret() is None
    assert harness.games("host")[0].summary == summary and asleep.result.verdict == "finished"
    assert len(asleep.saw(Began)) == 2 and asleep.saw(Ended)


@pytest.mark.parametrize("first_to_close", ["host", "guest"])
async def test_resigning_on_a_backup_does_not_undo_a_win_that_both_closed(
    harness, autojump_clock, first_to_close
):
    def fits(seed):
        referee = Pair(seed).play().referees["host"]
        return outcome_of(referee).seat == "host" and referee.ledger.closed[0] == first_to_close

    pair = Pair(next(filter(fits, range(99)))).play(lambda pair: len(pair.entries) > 20)
    harness.store(pair)
    harness.store(pair.play(), "guest")
    match = Match.resume(journal(harness), IDENTITIES["host"])
    match.resign()
    match.close()
    for arrived in (len(pair.entries) - 1, len(pair.entries)):  # the first link drops before the last close
        match = Match.resume(journal(harness), IDENTITIES["host"])
        match.connect(Wire())
        for message in Head(match.game, tuple(pair.referees["guest"].hashes)), *pair.entries[1:arrived]:
            match.receive(message)
        match.stop_waiting_for_confirmation()
        match.close()
        assert harness.games("host")[0].resumable == (journal(harness).data() != pair.transcript())
    assert harness.games("host")[0].summary.result == "won"


async def test_a_game_with_a_gap_cannot_be_resigned(harness, autojump_clock):
    harness.store(leas_move(20))
    lose_entry(folder(harness), harness.games("host")[0], 7)
    lea = harness.seat("host", resume=True)
    lea.asks(Resign())
    await settle()
    assert not journal(harness).replay().notes and notices(lea).count("the game waits") == 2


def before_toms_winning_tile():
    def at_last_tile(pair):
        position = pair.ledger.position
        return position and (position.phase, len(position.numbers)) == ("place", 1)

    games = (Pair(seed).play(at_last_tile) for seed in range(99))
    return next(
        pair
        for pair in games
        if pair.ledger.turn == ("guest", "decide") and outcome_of(pair.referees["host"]).seat == "guest"
    )


def resigns_and_plays_on(home):
    pair = before_toms_winning_tile()
    match = Match.resume(store(home, pair), IDENTITIES["host"])
    match.connect(wire := Wire())
    match.receive(Head(match.game, tuple(pair.referees["guest"].hashes)))
    note, last_tile = pair.signers["guest"].resign(), pair.next_entry()
    for record in (note, last_tile):
        match.receive(record)
    match.close()
    assert all(isinstance(message, Head) for message in wire.sent)
    pair.send(last_tile)
    return pair


async def test_a_winning_tile_does_not_undo_a_resignation(harness):
    resigns_and_plays_on(harness.homes["host"])
    (game,) = harness.games("host")
    assert (game.summary.result, game.summary.outcome) == ("won", OwnOutcome("you", "resignation"))
    assert not game.resumable and Audit([("", game.journal.data())]).outcome.seat == "host"


async def test_the_list_follows_a_note_that_comes_after_the_end(harness):
    pair = resigns_and_plays_on(harness.homes["host"])
    match = Match.resume(journal(harness), IDENTITIES["host"])
    match.connect(Wire())
    match.receive(Head(match.game, tuple(pair.referees["guest"].hashes)))
    match.receive(pair.signers["host"].resign())  # she had resigned too, on an old copy
    match.close()
    assert harness.games("host")[0].summary.result == "drawn"


@pytest.mark.parametrize("fate", ["one digit goes bad", "the cheat's copy takes its place"])
async def test_a_win_by_resignation_outlives_its_transcript(harness, fate):
    pair = resigns_and_plays_on(harness.homes["host"])
    path, whole = journal(harness).path, journal(harness).data()
    signature = pair.signers["guest"].resign().signature.encode()
    spoilt = whole.replace(signature, signature[:-1] + (b"1" if signature.endswith(b"0") else b"0"))
    folder(harness).plant(path, spoilt if "digit" in fate else pair.transcript())
    folder(harness).plant(path.with_suffix(".json"), None)
    assert harness.games("host")[0].summary.outcome == OwnOutcome("you", "resignation")
    Match.resume(journal(harness), IDENTITIES["host"]).close()
    assert journal(harness).data() == whole


async def test_two_resignations_that_cross_are_a_draw_and_a_rematch_can_follow(harness, autojump_clock):
    players = await harness.both(3)
    harness.network.cable.silent = True
    for player in players:
        player.asks(Resign())
    await settle(60)
    assert [player.saw(Ended)[-1].winner for player in players] == [None, None]
    assert journal(harness).data() == journal(harness, "guest").data()
    for player in players:
        player.asks(Rematch())
    await settle()
    assert [len(player.saw(Began)) for player in players] == [2, 2]


@pytest.mark.parametrize("lost", [1, 2, 5, 6, 7, 8])
async def test_an_entry_that_both_files_lost_comes_back_from_the_opponent(harness, autojump_clock, lost):
    pair = on_both_disks(harness, leas_move(20))
    lose_entry(folder(harness), harness.games("host")[0], lost)
    lea, _ = await plays_to_the_end(harness)
    assert journal(harness).data().startswith(pair.transcript())
    assert "offline" not in [event.state for event in lea.saw(LinkChanged)]
    assert f"{journal(harness).path} is damaged. It mends itself" in notices(lea)


async def test_two_entries_of_ours_that_nobody_got_do_not_block_the_game(harness, autojump_clock):
    pair = Pair().play(lambda pair: [entry.body.seat for entry in pair.entries[5:][-2:]] == ["host"] * 2)
    harness.store(pair)
    lose_entry(folder(harness), harness.games("host")[0], len(pair.entries) - 2)
    harness.store(Pair().play(lambda earlier: len(earlier.entries) == len(pair.entries) - 2), "guest")
    await plays_to_the_end(harness)
    assert journal(harness).data().startswith(pair.transcript())


async def test_a_move_made_while_the_friend_is_away_is_always_kept(harness, autojump_clock):
    pair = on_both_disks(harness, leas_move())
    lea, tom = await harness.both(0, resume=True)
    await harness.leave(tom)
    lea.moves = math.inf
    await settle()
    assert len(lea.saw(KeptMoveChanged)) == 1 and journal(harness).data() == pair.transcript()


@pytest.mark.parametrize("lost", ["identity.json", "first line"])
async def test_picking_a_friend_names_the_file_that_is_at_fault(tmp_path, lost):
    home, lea = Home(tmp_path), ScriptedPlayer()
    pair = Pair(identities=IDENTITIES | {"host": home.identity()}).play(lambda pair: len(pair.entries) > 9)
    path = store(home, pair).path
    home.remember(IDENTITIES["guest"].key, "Tom")
    if lost == "first line":
        for copy in (path, path.with_suffix(".twin")):
            copy.write_bytes(pair.transcript()[9:])
    else:
        (path := tmp_path / lost).unlink()
    lea.asks(Leave())
    told = ""
    try:
        await meet(
            MeetRequest(friend=known_friends(home)[0], routes=RouteOptions(bind="127.0.0.1", port=0)),
            home,
            lea,
        )
    except BadInput as error:
        told = str(error)
    assert str(path) in f"{told} {notices(lea)}"
