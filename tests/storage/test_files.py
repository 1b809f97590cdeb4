import json
import shutil
import stat
import sys
from pathlib import Path

import msgspec
import pytest

from p2p_chicago.app.routes import from_store
from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.verifier import Audit
from p2p_chicago.session.match import Match
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.game_meta import GameMeta, KeptMove, OwnOutcome, ResumeInfo
from p2p_chicago.storage.history import Index, find_game, past_games
from p2p_chicago.storage.journal import Journal, SeatTaken
from p2p_chicago.storage.kept_chat import KeptChat
from p2p_chicago.storage.settings import Settings
from p2p_chicago.storage.transcript_flag import TranscriptCopy
from p2p_chicago.storage.versioned_json import load
from tests.pair import Pair, entries

#: A whole data folder as format 1 wrote it. Its keys and secrets are test values. Never regenerate it.
GOLDEN = Path(__file__).with_name("golden") / "1"
READERS = {"identity.json": Home.identity, "settings.json": Home.settings, "players.json": Home.known_players}


@pytest.fixture
def golden(tmp_path):
    return Home(shutil.copytree(GOLDEN, tmp_path / "home"))


def begun(home, seed=0):
    pair = Pair(seed).play(entries(6))
    journal = Journal(home, pair.ledger.game, "host")
    journal.create(pair.entries[0], pair.secrets["host"].raw, ResumeInfo("host", {}))
    for entry in pair.entries[1:]:
        journal.append(entry)
    return journal


def test_format_1_opens_whole(golden):
    assert golden.identity().key == Pair().identities["host"].key
    assert golden.settings() == Settings(
        name="Léa",
        language="fr",
        bell=False,
        turns_played=2,
        rules="short",
        port=7421,
        relay="localhost:4001",
    )
    assert golden.known_players() == {Pair().identities["guest"].key: "Tom"}
    games = {
        game.journal.meta().resume_info and game.journal.meta().resume_info.command: game
        for game in past_games(golden)
    }
    finished = games.pop(None)
    assert (finished.summary.result, finished.resumable) == ("won", False)
    assert finished.summary.outcome == OwnOutcome("you", "play")
    assert Audit([("", finished.journal.data())]).verdict == "finished"
    for game in games.values():
        match = Match.resume(game.journal, golden.identity())
        assert game.resumable and not match.secret_lost and len(match.signer.view().hand) == 3
    stored = {command: game.journal.meta().resume_info for command, game in games.items()}
    host = from_store(stored["host"])
    assert (host.bind, host.last_port) == ("127.0.0.1", 7421)
    assert from_store(stored["join"]).address == "localhost:7421"
    assert stored["play"].options == {"level": "easy"}


def test_version_3_of_the_settings_opens_whole(tmp_path):
    shutil.copy(GOLDEN.with_name("3") / "settings.json", tmp_path)
    assert Home(tmp_path).settings() == Settings(name="Léa", confirm=False)


def test_the_files_that_came_after_release_1_open_whole(tmp_path):
    """Version 2 of the settings and of a game's meta, and version 1 of kept chat and of the index."""
    home = Home(shutil.copytree(GOLDEN.with_name("2"), tmp_path / "home"))
    assert home.settings() == Settings(
        name="Léa", language="fr", spoken=True, internet=True, mailbox="ws://localhost:4000/v1"
    )
    assert len(load(home.disk, home.folder / "index.json", Index).rows) == 3
    waiting, won, dropped = sorted(past_games(home), key=lambda game: (game.dropped, not game.resumable))
    assert {game.when for game in (waiting, won, dropped)} == {1798200000} and dropped.dropped
    assert won.summary.outcome == OwnOutcome("you", "resignation")
    match = Match.resume(waiting.journal, Pair().identities["host"])
    assert match.kept_move() == match.signer.view().legal_moves()[0]
    chat = KeptChat(home, match.opponent.key).read()
    assert (chat.unsent, chat.shown) == ((("ab" * 16, "à demain"),), ("cd" * 16,))


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize(
    "damage", [b"", b"{", b"\xff\xfe\x00", b"[]", b'{"nmae": 1}', b"[" * 10_000], ids=range(6)
)
def test_a_damaged_file_is_named_and_left_alone(golden, name, damage):
    path = golden.folder / name
    path.write_bytes(damage)
    with pytest.raises(StorageError, match=f"damaged, and was left as it is: .*{name}"):
        READERS[name](golden)
    if name != "identity.json":
        with pytest.raises(StorageError):
            golden.change_settings(name="Zoé") if name == "settings.json" else golden.remember(
                "00" * 32, "Zoé"
            )
    assert path.read_bytes() == damage


@pytest.mark.parametrize("name", READERS)
def test_a_file_from_a_later_release_asks_for_an_upgrade(golden, name):
    (golden.folder / name).write_text('{"version": 99, "new": true}')
    with pytest.raises(StorageError, match="Upgrade"):
        READERS[name](golden)


def test_one_wrong_digit_in_a_key_is_noticed_and_never_quoted(golden):
    path = golden.folder / "identity.json"
    stored = json.loads(path.read_text())
    path.write_text(
        json.dumps(stored | {"private": stored["private"][:-1] + "0f"[stored["private"][-1] == "0"]})
    )
    with pytest.raises(StorageError) as error:
        golden.identity()
    assert stored["private"][:16] not in str(error.value)


def test_an_identity_lasts(tmp_path):
    assert (
        Home(tmp_path / "a").identity().key
        == Home(tmp_path / "a").identity().key
        != Home(tmp_path).identity().key
    )


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_files_are_for_their_owner_alone(tmp_path):
    home = Home(tmp_path / "home")
    home.identity()
    begun(home)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")}
    assert modes == {0o600, 0o700}


def test_one_process_to_a_seat(tmp_path):
    first, second, other = (Journal(Home(tmp_path), "ab" * 32, seat) for seat in ("host", "host", "guest"))
    first.lock()
    other.lock()
    with pytest.raises(SeatTaken):
        second.lock()
    first.unlock()
    second.lock()


def test_one_damaged_game_hides_no_other(golden):
    journal = begun(golden, 99)
    journal.path.write_bytes(b"x\n")
    journal.path.with_suffix(".twin").unlink()
    assert sorted(game.summary.result for game in past_games(golden)) == [
        "damaged",
        *["unfinished"] * 3,
        "won",
    ]


def test_a_game_is_found_by_the_start_of_its_id(golden):
    game = past_games(golden)[0]
    assert [found.id for found in find_game(golden, game.id[:6].upper())] == [game.id]
    assert find_game(golden, game.id[:2]) == find_game(golden, "../games") == []


def test_a_copy_follows_its_journal_and_a_rematch_gets_its_own(tmp_path):
    copy, first, second = (
        TranscriptCopy(tmp_path / "out.jsonl"),
        begun(Home(tmp_path)),
        begun(Home(tmp_path), 1),
    )
    copy.update(first)
    first.append(Pair().play(entries(7)).entries[-1])
    copy.update(first)
    copy.update(second)
    assert [(tmp_path / name).read_bytes() for name in ("out.jsonl", "out-2.jsonl")] == [
        first.data(),
        second.data(),
    ]
    with pytest.raises(BadInput, match="another file"):
        TranscriptCopy(tmp_path / "missing" / "out.jsonl")


def test_two_terminals_can_name_one_copy(tmp_path):
    copies, journal = [TranscriptCopy(tmp_path / "out.jsonl") for _ in range(2)], begun(Home(tmp_path))
    for entry in Pair().play(entries(9)).entries[6:]:
        journal.append(entry)
        for copy in copies:
            copy.update(journal)
    assert (tmp_path / "out.jsonl").read_bytes() == journal.data()


def test_a_copy_is_not_cut_back_to_an_old_backup(tmp_path):
    path, journal = tmp_path / "out.jsonl", begun(Home(tmp_path))
    path.write_bytes(further := Pair().play(entries(9)).transcript())
    copy = TranscriptCopy(path)
    copy.update(journal)
    assert path.read_bytes() == further
    journal.rewrite(Pair().play(entries(12)).entries)
    copy.update(journal)
    assert path.read_bytes() == journal.data()


def test_a_copy_replaces_no_other_file(tmp_path):
    (tmp_path / "thesis.txt").write_text("Chapter 1")
    for name in ("thesis.txt", "x" * 300):
        with pytest.raises(BadInput, match="another file"):
            TranscriptCopy(tmp_path / name)
    assert (tmp_path / "thesis.txt").read_text() == "Chapter 1"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_may_be_saved_in_any_unicode(tmp_path, encoding):
    (tmp_path / "settings.json").write_text('{"name": "Léa"}', encoding=encoding)
    assert Home(tmp_path).settings().name == "Léa"


@pytest.mark.parametrize("name", ["settings.json", "players.json"])
def test_a_file_saved_as_windows_1252_is_refused_and_not_guessed_at(tmp_path, name):
    (tmp_path / name).write_text('{"name": "Léa"}', encoding="cp1252")
    with pytest.raises(StorageError, match="Save it as UTF-8"):
        READERS[name](Home(tmp_path))


def test_the_kept_move_has_the_name_on_the_disk_that_release_1_1_gave_it():
    assert msgspec.to_builtins(GameMeta(kept_move=KeptMove(7, "allow")))["chosen"] == {
        "number": 7,
        "move": "allow",
    }
