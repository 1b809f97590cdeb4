"""A journal is merged from its copies, and never written over with less than it holds."""

import json
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from p2p_chicago.app.files import transcripts_named
from p2p_chicago.fairplay.records import Evidence
from p2p_chicago.fairplay.transcript import dump
from p2p_chicago.session.match import Match
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import DamagedJournal
from p2p_chicago.storage.game_meta import OwnOutcome, summarise
from p2p_chicago.storage.history import Index, past_games
from p2p_chicago.storage.journal import Journal
from p2p_chicago.storage.last_meeting import load_meeting
from p2p_chicago.storage.versioned_json import load, save
from tests.pair import IDENTITIES, Pair, entries
from tests.scenarios import altered, before_last_tile
from tests.stored import store

GOLDEN = Path(__file__).with_name("golden")


def twin(journal):
    return journal.path.with_suffix(".twin")


def with_a_bad_digit(data, line):
    lines = data.splitlines(keepends=True)
    at = lines[line].index(b'"signature":"') + 20
    lines[line] = (
        lines[line][:at] + (b"1" if lines[line][at : at + 1] == b"0" else b"0") + lines[line][at + 1 :]
    )
    return b"".join(lines)


def reopened(journal):
    match = Match.resume(journal, IDENTITIES["host"])
    match.close()
    return match


def guests_move(count=10):
    return Pair().play(lambda pair: len(pair.entries) >= count and pair.ledger.turn == ("guest", "decide"))


DAMAGE = {
    "deleted": lambda data: None,
    "emptied": lambda data: b"",
    "zeroed": lambda data: bytes(len(data)),
    "cut short": lambda data: data[:3000],
    "torn": lambda data: data + b'{"body":{"act',
    "a bad digit": lambda data: with_a_bad_digit(data, 4),
    "a bad first line": lambda data: with_a_bad_digit(data, 0),
    "saved by Notepad": lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("suffix", [".jsonl", ".twin"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_either_file_is_mended_from_the_other(tmp_path, damage, suffix):
    home, pair = Home(tmp_path), guests_move()
    journal = store(home, pair)
    path = journal.path.with_suffix(suffix)
    data = DAMAGE[damage](path.read_bytes())
    path.unlink() if data is None else path.write_bytes(data)
    (listed,) = past_games(home)
    assert listed.summary == summarise(pair.referees["host"], "host")
    reopened(journal)
    assert journal.data() == twin(journal).read_bytes() == pair.transcript()


def test_the_list_sees_an_entry_that_reached_only_the_twin(tmp_path):
    home, pair = Home(tmp_path), Pair()
    journal = store(home, pair, "guest")
    assert not past_games(home)[0].summary.accepted
    twin(journal).write_bytes(pair.play(entries(2)).transcript())
    assert past_games(home)[0].summary.accepted


def test_two_damaged_files_make_one_whole_and_the_bad_lines_are_kept(tmp_path):
    pair = guests_move()
    journal = store(Home(tmp_path), pair)
    files = with_a_bad_digit(pair.transcript(), 7), with_a_bad_digit(pair.transcript(), 3)
    journal.path.write_bytes(files[0])
    twin(journal).write_bytes(files[1])
    reopened(journal)
    assert journal.data() == pair.transcript()
    assert set(journal.aside.read_bytes().split(b"\n")) == {
        b"",
        files[0].split(b"\n")[7],
        files[1].split(b"\n")[3],
    }


@pytest.mark.parametrize("lost", range(5, 9))
def test_nothing_is_signed_across_a_gap_and_nothing_beyond_it_is_dropped(tmp_path, lost):
    pair = guests_move(14)
    journal = store(Home(tmp_path), pair)
    for path in (journal.path, twin(journal)):
        path.write_bytes(with_a_bad_digit(pair.transcript(), lost))
    match = Match.resume(journal, IDENTITIES["host"])
    assert not match.must_decide() and match.referee.entries == pair.entries[:lost]
    assert journal.data() == dump(pair.entries[:lost] + pair.entries[lost + 1 :])


def test_with_no_first_line_the_file_is_named_and_the_opponents_one_mends_it(tmp_path):
    home, pair = Home(tmp_path), guests_move()
    journal = store(home, pair)
    for path in (journal.path, twin(journal)):
        path.write_bytes(damaged := with_a_bad_digit(pair.transcript(), 0))
    with pytest.raises(DamagedJournal, match=journal.path.name):
        reopened(journal)
    assert journal.data() == damaged and past_games(home)[0].summary.result == "damaged"
    Match.resume(journal, IDENTITIES["host"], pair.entries[0]).close()
    assert journal.data() == pair.transcript()


@pytest.mark.parametrize("answered_in", [".jsonl", ".twin"])
def test_of_two_lines_of_our_own_the_answered_one_is_kept(tmp_path, answered_in):
    played = guests_move(14)
    fork = next(entry for entry in played.entries[6:] if entry.body.seat == "host")
    unsent = altered(fork, ext={})
    journal = store(Home(tmp_path), played)
    for path in (journal.path, twin(journal)):
        if path.suffix != answered_in:
            path.write_bytes(dump([*played.entries[: fork.body.number], unsent]))
    assert reopened(journal).referee.offence is None
    assert journal.data() == played.transcript()
    assert journal.aside.read_bytes().strip() == dump([unsent]).strip()


def test_the_proof_of_an_offence_outlives_a_copy_that_took_the_other_line(tmp_path):
    pair = guests_move()
    second = altered(pair.entries[1], ext={})
    other = Pair()
    other.send(second)
    journal = store(Home(tmp_path), other.play(entries(8)))
    journal.path.write_bytes(dump([*pair.entries[:2], Evidence(second)]))
    assert reopened(journal).outcome.seat == "host"


def test_a_finished_game_is_mended_when_its_file_is_asked_for(tmp_path):
    home, pair = Home(tmp_path), Pair().play()
    journal = store(home, pair)
    journal.finish(summarise(pair.referees["host"], "host"))
    journal.path.write_bytes(with_a_bad_digit(pair.transcript(), 50))
    assert not past_games(home)[0].resumable
    (path,) = transcripts_named(home, journal.game[:8])
    assert Path(path).read_bytes() == pair.transcript()


def test_a_finished_game_that_both_files_lost_a_line_of_waits_for_the_opponent(tmp_path):
    home, pair = Home(tmp_path), Pair().play()
    journal = store(home, pair)
    journal.finish(summarise(pair.referees["host"], "host"))
    for path in (journal.path, twin(journal)):
        path.write_bytes(with_a_bad_digit(pair.transcript(), 50))
    assert past_games(home)[0].resumable


@pytest.mark.parametrize("mark", [" (conflicted copy)", ".sync-conflict-20270102-ABC", " 2", "-LAPTOP"])
def test_a_sync_tools_conflicting_copy_is_merged(tmp_path, mark):
    home, pair = Home(tmp_path), guests_move()
    path = store(home, pair).path
    assert past_games(home)[0].unfinished
    path.with_stem(path.stem + mark).write_bytes(pair.play().transcript())
    (game,) = past_games(home)
    assert game.summary == summarise(pair.referees["host"], "host")
    assert transcripts_named(home, game.id) == [str(path)] and path.read_bytes() == pair.transcript()


@pytest.mark.parametrize("version", ["1", "2"])
def test_a_closed_game_with_no_twin_that_is_cut_short_waits_for_the_opponent(tmp_path, version):
    home = Home(shutil.copytree(GOLDEN / version, tmp_path / "home"))
    (closed,) = (game for game in past_games(home) if game.summary.closed)
    assert not closed.resumable
    short = b"".join(closed.journal.data().splitlines(keepends=True)[:-2])
    closed.journal.path.write_bytes(short)
    (listed,) = (game for game in past_games(home) if game.id == closed.id)
    assert listed.resumable and listed.summary == closed.summary
    reopened(listed.journal)
    assert closed.journal.data() == short


@pytest.mark.parametrize("length", range(1, 8))
def test_the_mark_of_version_3_is_merged_into_the_journal(tmp_path, length):
    home = Home(shutil.copytree(GOLDEN / "3", tmp_path / "home"))
    journal = Journal(home, Pair().ledger.game, "host")
    assert len(load(home.disk, home.folder / "index.json", Index).rows) == 1
    lines, marked = journal.data().splitlines(keepends=True), journal.meta().records
    assert [entry.body.number for entry in marked] == [4, 5]
    journal.path.write_bytes(b"".join(lines[:length]))
    reopened(journal)
    assert dump(marked) in twin(journal).read_bytes() and journal.meta().records == ()
    if length >= 4:
        assert journal.data().startswith(b"".join(lines[: max(length, 6)]))


def test_a_note_that_only_the_mark_of_version_3_holds_still_counts(tmp_path):
    home = Home(shutil.copytree(GOLDEN / "3", tmp_path / "home"))
    (side_file,) = home.games.glob("*.json")
    fields = json.loads(side_file.read_text())
    fields["mark"]["note"] = json.loads(dump([Pair().signers["host"].resign()]))
    side_file.write_text(json.dumps(fields))
    assert past_games(home)[0].summary.outcome == OwnOutcome("opponent", "resignation")


@pytest.mark.parametrize("lost", [".jsonl", ".twin", None])
def test_version_4_opens_whole(tmp_path, lost):
    """With it came the twin, version 3 of the index and version 2 of a friend's file."""
    home = Home(shutil.copytree(GOLDEN / "4", tmp_path / "home"))
    for path in list(home.games.glob(f"*{lost}")):
        path.unlink()
    assert len(load(home.disk, home.folder / "index.json", Index).rows) == 2
    won, waiting = sorted(past_games(home), key=lambda game: game.resumable)
    assert (won.summary.outcome, won.resumable) == (OwnOutcome("you", "resignation"), False)
    match = Match.resume(waiting.journal, IDENTITIES["host"])
    assert match.kept_move() == match.signer.view().legal_moves()[0]
    match.close()
    assert [way.command for way in load_meeting(home, match.opponent.key).ways] == ["host", "join"]


@pytest.mark.parametrize("dropped", [False, True])
def test_a_withheld_tile_counts_in_a_game_that_an_earlier_release_listed(tmp_path, dropped):
    home, pair = Home(tmp_path), before_last_tile(-1)
    seat = "host" if pair.author.seat == "guest" else "guest"
    journal, path = store(home, pair, seat), tmp_path / "index.json"
    open_game = replace(summarise(pair.referees[seat], seat), outcome=None)
    if dropped:
        journal.finish(open_game, dropped=True)
        meta = journal.path.with_suffix(".json")
        meta.write_text(meta.read_text().replace('"version": 4', '"version": 3'))
    past_games(home)
    rows = load(home.disk, path, Index).rows
    save(home.disk, path, Index(rows={name: replace(row, summary=open_game) for name, row in rows.items()}))
    path.write_text(path.read_text().replace(f'"version": {Index.version()}', '"version": 1'))
    assert past_games(home)[0].summary.outcome == OwnOutcome("you", "play")
