"""Listing, resuming and dropping games whose opponent is away."""

import errno
import json
import os
import signal

import pytest
import trio

from p2p_chicago.app.host import host
from p2p_chicago.app.replay import load_replay
from p2p_chicago.app.requests import HostRequest
from p2p_chicago.fairplay.records import SEATS
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import Disk, StorageError
from p2p_chicago.storage.game_meta import KeptMove
from tests.launcher import chicago, python
from tests.pair import Pair, entries
from tests.session.harness import ScriptedPlayer
from tests.stored import home_of, store
from tests.ui.terminal import Terminal


def waiting_for(seat, seed=0):
    return Pair(seed).play(lambda pair: len(pair.entries) > 20 and pair.ledger.turn == (seat, "decide"))


def listed():
    return {game["game"]: game for game in map(json.loads, chicago("games", "--json").stdout.splitlines())}


@pytest.mark.parametrize(("language", "told"), [("en", "a move is kept"), ("fr", "un coup est gardé")])
@pytest.mark.parametrize("lapsed", [False, True])
def test_games_tells_of_a_kept_move_until_the_game_moves_on(language, told, lapsed):
    home, pair = home_of("host"), waiting_for("host")
    move = str(pair.signers["host"].view().legal_moves()[0])
    store(home, pair).update_meta(kept_move=KeptMove(len(pair.entries) - lapsed, move))
    game = listed()[pair.ledger.game]
    assert (game["turn"], game["kept_move"]) == ("you", None if lapsed else move)
    assert (told in chicago("games", "--lang", language).stdout) != lapsed


def test_games_says_whose_turn_it_is_and_who_has_won():
    home, pairs = home_of("host"), [waiting_for("host"), waiting_for("guest", 1), waiting_for("guest", 2)]
    *_, resigned = (store(home, pair) for pair in pairs)
    resigned.append(pairs[2].signers["guest"].resign())
    games = [listed()[pair.ledger.game] for pair in pairs]
    assert [(game["turn"], game["outcome"], game["result"]) for game in games] == [
        ("you", None, "unfinished"),
        ("opponent", None, "unfinished"),
        (None, {"winner": "you", "by": "resignation"}, "unfinished"),
    ]
    text = chicago("games").stdout
    assert all(told in text for told in ("your turn", "Tom's turn", "won by resignation", "won 1, lost 0"))


def test_resume_shows_the_hand_and_takes_a_resignation_with_nobody_there():
    store(home_of("host"), pair := waiting_for("host"))
    done = chicago("resume", "--plain", input=b"say farewell\nresign\nyes\nquit\n")
    assert done.returncode == 0 and "Your cards" in done.stdout and "that you resigned" in done.stdout
    assert listed()[pair.ledger.game]["outcome"] == {"winner": "opponent", "by": "resignation"}


def test_a_damaged_journal_does_not_block_a_bare_resume():
    home = home_of("host")
    store(home, pair := waiting_for("host"))
    damaged = store(home, waiting_for("host", 1))
    for path in damaged.path, damaged.path.with_suffix(".twin"):
        path.write_bytes(path.read_bytes().replace(b'"number":0', b'"number":4'))
    assert f"chicago resume {pair.ledger.game[:8]}" in chicago("resume", "--plain").stdout
    done = chicago("resume", damaged.game[:8], "--plain")
    assert done.returncode == 5 and "left as it is" in done.stderr


def test_dropping_is_an_offer_and_keeps_the_transcript_and_the_secret():
    journal = store(home_of("host"), waiting_for("host"))
    transcript, game = journal.data(), journal.game[:8]
    refused = chicago("games", "--drop", game)
    assert refused.returncode == 2 and "--yes" in refused.stderr and journal.secret()
    assert "Tom is asked to call it off" in chicago("games", "--drop", game, "--yes").stdout
    assert journal.data() == transcript and journal.secret()
    dropped = listed()[journal.game]
    assert (dropped["dropped"], dropped["resumable"], dropped["turn"]) == (True, False, None)
    assert (
        chicago("resume", "--plain").returncode == chicago("games", "--drop", game, "--yes").returncode == 2
    )


@pytest.mark.parametrize("answer, dropped", [("no", False), ("oui", True)])
def test_a_person_is_asked_before_a_game_is_dropped(answer, dropped):
    journal = store(home := home_of("host"), waiting_for("host"))
    with Terminal("games", "--drop", journal.game[:8], home=home.folder) as terminal:
        terminal.expect("Drop this game")
        terminal.type(f"{answer}\r")
        terminal.expect("is dropped|is kept")
        assert terminal.wait() == (0 if dropped else 1)
    assert journal.meta().dropped == dropped


def test_a_replay_of_an_unfinished_game_shows_your_hand_to_you_alone():
    journal = store(home := home_of("host"), pair := waiting_for("host"))
    replay, view = load_replay(home, journal.game), pair.signers["host"].view()
    assert replay.private_recap.hand(view.you, len(view.history)) == view.hand
    assert set(replay.private_recap.hand(pair.ledger.sons["guest"], len(view.history))) == {None}
    assert json.loads(chicago("replay", "--json", journal.game).stdout)["cards"][view.you][-1] is None
    assert "unknown card" not in next(
        line for line in chicago("replay", journal.game).stdout.splitlines() if "Léa holds" in line
    )


def test_a_host_on_a_read_only_folder_fails_before_any_invite():
    class ReadOnly(Disk):
        def append(self, path, data):
            raise OSError(errno.EROFS, "Read-only file system")

    player, request = ScriptedPlayer(), HostRequest(routes=RouteOptions(port=0, bind="127.0.0.1"))
    with pytest.raises(StorageError, match="read-only"):
        trio.run(host, request, Home(home_of("host").folder, ReadOnly()), player)
    assert not player.events


def test_with_no_game_named_the_latest_is_replayed():
    assert "No games yet" in chicago("replay").stderr and chicago("analyse").returncode == 2
    home = home_of("host")
    *_, latest = [store(home, waiting_for("host", seed)) for seed in range(3)]
    assert chicago("replay", "--json").stdout == chicago("replay", "--json", latest.game).stdout != ""


def test_a_game_against_the_computer_outlives_ctrl_z(tmp_path):
    """The limits are cut to fractions of a second, so that a short stop outlasts them."""
    hasty = (
        "from p2p_chicago.session import channel_and_ping as channel;"
        "channel.BEAT_SECONDS = channel.QUIET_SECONDS = channel.DEAD_SECONDS = 0.1;"
        "from p2p_chicago.__main__ import launch; launch()"
    )
    with Terminal(
        "play", "random", "--plain", "--name", "Léa", home=tmp_path, program=python("-c", hasty)
    ) as terminal:
        terminal.expect("Your turn|Your answer")
        os.killpg(terminal.process.pid, signal.SIGSTOP)
        terminal.read(0.5)
        os.killpg(terminal.process.pid, signal.SIGCONT)
        terminal.type("resign\r")
        terminal.expect("Resign this game")
        terminal.type("yes\r")
        terminal.expect("Transcript verified")


def test_dropping_does_not_keep_a_resignation_from_the_friend():
    home, pair = home_of("host"), waiting_for("host")
    home.remember(pair.ledger.offer.guest.key, "Tom")
    store(home, pair).append(pair.signers["host"].resign())
    assert "Tom is told when you next meet" in chicago("games", "--drop", pair.ledger.game, "--yes").stdout
    assert listed()[pair.ledger.game]["resumable"]


def test_a_dropped_game_is_described_in_json():
    journal = store(home_of("host"), waiting_for("host"))
    game = json.loads(chicago("games", "--drop", journal.game[:8], "--yes", "--json").stdout)
    assert game == listed()[journal.game] and game["dropped"]


def test_dropping_a_practice_game_forgets_both_secrets():
    home = home_of("host")
    pair = Pair(identities=dict.fromkeys(SEATS, home.identity())).play(entries(9))
    journals = [store(home, pair, seat) for seat in SEATS]
    assert chicago("games", "--drop", pair.ledger.game[:8], "--yes").returncode == 0
    assert [journal.secret() for journal in journals] == [None, None]
