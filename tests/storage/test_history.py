"""The list of games: its index, its dates, and what it tidies."""

import itertools
import os
import shutil
import time

import pytest

from p2p_chicago.errors import BadInput
from p2p_chicago.session.match import Match
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import LARGEST_FILE, StorageError
from p2p_chicago.storage.history import SHORTEST_ID, find_game, past_games
from p2p_chicago.storage.journal import Journal
from p2p_chicago.storage.transcript_flag import TranscriptCopy
from p2p_chicago.storage.versioned_json import DamagedFile
from tests.pair import IDENTITIES, Pair, entries
from tests.stored import store


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


def test_a_game_is_verified_again_only_once_it_has_changed(home, monkeypatch):
    pairs, replayed, real = [Pair(seed).play(entries(9)) for seed in range(3)], [], Journal.replay
    journal, *_ = (store(home, pair) for pair in pairs)
    first = [game.summary for game in past_games(home)]
    monkeypatch.setattr(Journal, "replay", lambda journal: replayed.append(journal.game) or real(journal))
    assert [game.summary for game in past_games(home)] == first and not replayed
    journal.append(pairs[0].signers["guest"].resign())
    assert past_games(home)[-1].summary.outcome.winner == "you" and replayed == [journal.game]


@pytest.mark.parametrize("index", [b"", b"junk", b'{"rows": {"a": 1}}', b'{"version": 99}'])
def test_nothing_is_lost_with_the_index(home, index):
    store(home, Pair().play(entries(9)))
    (before,) = past_games(home)
    (home.folder / "index.json").write_bytes(index)
    (after,) = past_games(home)
    assert (after.summary, after.when) == (before.summary, before.when)


@pytest.mark.parametrize("stored_with_a_date", [True, False])
def test_copying_the_folder_changes_no_date(home, tmp_path, stored_with_a_date):
    journals = [store(home, Pair(seed).play(entries(9))) for seed in range(3)]
    if not stored_with_a_date:  # as release 1.0.0 left them
        for age, journal in enumerate(journals):
            journal.path.with_suffix(".json").write_text('{"version": 1}')
            os.utime(journal.path, (age + 1, age + 1))
    before = [(game.id, game.when) for game in past_games(home)]
    copy = Home(shutil.copytree(home.folder, tmp_path / "copy", copy_function=shutil.copy))
    tomorrow = time.time() + 86400
    os.utime(copy.games / journals[0].path.name, (tomorrow, tomorrow))
    assert [(game.id, game.when) for game in past_games(copy)] == before and before[0][0] == journals[-1].game


def test_a_secret_left_by_a_crash_after_the_last_entry_is_removed(home):
    closed, open_game = store(home, Pair().play()), store(home, Pair(1).play(entries(9)))
    past_games(home)
    assert closed.secret() is None and open_game.secret()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip().encode(),
        lambda text: f"Here it is:\n```\n{text}```\nTom\n".encode(),
    ],
    ids=["CRLF and a BOM", "UTF-16", "no last newline", "in a message"],
)
def test_what_verify_accepts_can_be_resumed(home, saved):
    journal = store(home, pair := Pair().play(entries(9)))
    journal.path.write_bytes(saved(pair.transcript().decode()))
    assert Match.resume(journal, IDENTITIES["host"]).referee.entries == pair.entries
    assert journal.data() == pair.transcript()


def test_the_copy_of_another_game_is_set_aside(home):
    journal, other = store(home, Pair().play(entries(9))), Pair(1).play(entries(9)).transcript()
    journal.path.write_bytes(other)
    Match.resume(journal, IDENTITIES["host"]).close()
    assert len(journal.replay().entries) >= 9 and journal.data().startswith(Pair().transcript())
    assert other in journal.aside.read_bytes()


def test_a_failure_to_read_is_not_remembered(home, monkeypatch):
    journal = store(home, Pair().play(entries(9)))
    journal.update_meta(dropped=True)
    read = home.disk.read

    def forbidden(path):
        if path == journal.path.with_suffix(".json"):
            raise PermissionError
        return read(path)

    with monkeypatch.context() as patch:
        patch.setattr(home.disk, "read", forbidden)
        assert not past_games(home)[0].dropped
    assert past_games(home)[0].dropped


def test_no_huge_file_is_read_whole(home):
    journal = store(home, Pair().play(entries(9)))
    for path in *map(journal.path.with_suffix, (".jsonl", ".twin", ".json")), home.folder / "index.json":
        path.touch()
        os.truncate(path, 2 * LARGEST_FILE)
    assert len(journal.data()) == LARGEST_FILE + 1
    assert [game.summary.result for game in past_games(home)] == ["damaged"]
    with pytest.raises(DamagedFile, match="far too large"):
        journal.meta()


def test_the_start_of_an_id_that_fits_two_games_names_neither(home):
    by_start = {}
    for pair in map(Pair, itertools.count()):
        start = pair.ledger.game[:SHORTEST_ID]
        if by_start.setdefault(start, pair) is not pair:
            break
    for each in by_start[start], pair:
        store(home, each.play(entries(3)))
    with pytest.raises(BadInput, match="Several games"):
        find_game(home, start)
    assert [game.id for game in find_game(home, pair.ledger.game[:12])] == [pair.ledger.game]


def test_a_game_is_not_resumed_under_another_key(home):
    journal = store(home, Pair().play(entries(9)))
    with pytest.raises(StorageError, match="another key"):
        Match.resume(journal, IDENTITIES["guest"])
    Match.resume(journal, IDENTITIES["host"]).close()


def test_a_copy_that_cannot_be_written_is_told_once_and_catches_up(home, tmp_path):
    folder = tmp_path / "stick"
    folder.mkdir()
    copy = TranscriptCopy(folder / "game.jsonl")
    journal = store(home, Pair().play(entries(9)))
    folder.rmdir()
    assert str(journal.path) in str(copy.update(journal))
    assert copy.update(journal) is None
    folder.mkdir()
    assert copy.update(journal) is None
    assert (folder / "game.jsonl").read_bytes() == journal.data()
