"""A journal may be replaced by the opponent's copy. It is taken only if it leads up to the mark."""

import re
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from p2p_chicago.fairplay.transcript import dump
from p2p_chicago.session.match import Match
from p2p_chicago.storage.disk import DamagedJournal
from p2p_chicago.storage.documents import load, save
from p2p_chicago.storage.game_meta import OwnOutcome, ResumeInfo, summarise
from p2p_chicago.storage.history import Index, past_games
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.journal import Journal
from tests.pair import IDENTITIES, Pair, entries
from tests.scenarios import altered, before_last_tile
from tests.stored import store

GOLDEN = Path(__file__).with_name("golden")


def written(home, pair):
    journal = Journal(home, pair.table.game, "host")
    journal.create(pair.entries[0], pair.secrets["host"].raw, ResumeInfo("host", {}))
    for entry in pair.entries[1:]:
        journal.append(entry)
    return Journal(home, pair.table.game, "host")


def lengths_taken(journal):
    """How far a copy may be cut and still be resumed."""
    lines, taken = journal.data().splitlines(keepends=True), []
    for length in range(1, len(lines) + 1):
        journal.path.write_bytes(copy := b"".join(lines[:length]))
        try:
            journal.replay()
            taken.append(length)
        except DamagedJournal:
            assert journal.data() == copy
    return taken


def after_the_guest(count):
    return Pair().play(lambda pair: len(pair.entries) >= count and pair.entries[-1].body.seat == "guest")


def heard(pair):
    """How many entries come before the host's last ones in a row."""
    return len("".join(entry.body.seat[0] for entry in pair.entries).rstrip("g").rstrip("h"))


def test_a_copy_must_hold_all_that_we_answered(tmp_path):
    pair = after_the_guest(10)
    assert lengths_taken(written(Home(tmp_path), pair)) == list(range(heard(pair), len(pair.entries) + 1))


@pytest.mark.parametrize("resigns", [False, True])
def test_an_honest_copy_is_completed_by_what_we_never_sent(tmp_path, resigns):
    pair = Pair().play(lambda pair: [entry.body.seat for entry in pair.entries[5:][-2:]] == ["host"] * 2)
    journal = written(Home(tmp_path), pair)
    if resigns:
        journal.append(pair.signers["host"].resign())
    whole = journal.data()
    journal.path.write_bytes(dump(pair.entries[:-2]))
    Match.resume(journal, IDENTITIES["host"]).close()
    assert journal.data() == whole


def damage_side_file(journal, field):
    side = journal.path.with_suffix(".json")
    side.write_text(re.sub(f'("{field}": .).{{8}}', r"\g<1>00000000", text := side.read_text(), flags=re.S))
    assert side.read_text() != text


@pytest.mark.parametrize("field", ["previous", "signature", "mark"])
def test_a_damaged_mark_does_not_shut_out_a_sound_journal(tmp_path, field):
    journal = written(Home(tmp_path), after_the_guest(10))
    mark = journal.meta().mark
    damage_side_file(journal, field)
    Match.resume(journal, IDENTITIES["host"]).close()
    assert journal.meta().mark == mark


@pytest.mark.parametrize("field", ["previous", "signature"])
def test_a_damaged_mark_still_refuses_a_copy_cut_short(tmp_path, field):
    pair = after_the_guest(10)
    journal = written(Home(tmp_path), pair)
    last = journal.meta().mark.entries[-1].body.number
    damage_side_file(journal, field)
    assert lengths_taken(journal) == list(range(last + 1, len(pair.entries) + 1))


def test_a_void_note_is_not_put_back(tmp_path):
    pair = Pair().play(entries(5))
    journal = written(Home(tmp_path), pair)
    pair.send(note := pair.signers["host"].resign())
    for record in (note, *pair.play().entries[5:]):
        journal.append(record)
    journal.rewrite(pair.entries)
    assert journal.replay().records() == pair.entries


@pytest.mark.parametrize("marked", [False, True])
def test_a_copy_is_advised_without_a_warning_only_when_there_is_a_mark(tmp_path, marked):
    pair = after_the_guest(10)
    journal = (written if marked else store)(Home(tmp_path), pair)
    journal.path.write_bytes(b"")
    with pytest.raises(DamagedJournal, match=f"chicago games --drop {journal.game[:8]}$") as caught:
        journal.replay()
    assert ("only if you trust them" in str(caught.value)) != marked


def test_a_copy_as_long_as_ours_on_another_branch_is_refused(tmp_path):
    pair = Pair().play(entries(3))
    journal = written(Home(tmp_path), pair)
    other = Pair()
    other.send(altered(pair.entries[1], ext={}))
    journal.path.write_bytes(other.play(entries(6)).transcript())
    with pytest.raises(DamagedJournal, match="stops before the last move"):
        Match.resume(journal, IDENTITIES["host"])


def test_a_copy_cut_short_is_listed_as_damaged_until_a_whole_one_comes(tmp_path):
    home, pair = Home(tmp_path), after_the_guest(10)
    journal = written(home, pair)
    journal.path.write_bytes(dump(pair.entries[:5]))
    assert past_games(home)[0].summary.result == "damaged"
    journal.path.write_bytes(pair.transcript())
    assert past_games(home)[0].resumable


def test_an_open_game_of_an_earlier_release_is_protected_once_resumed(tmp_path):
    home = Home(shutil.copytree(GOLDEN / "1", tmp_path / "home"))
    for game in filter(lambda game: game.resumable, past_games(home)):
        Match.resume(game.journal, home.identity()).close()
        assert game.journal.meta().mark.entries
        assert lengths_taken(game.journal)[0] == game.journal.meta().mark.entries[0].body.number


@pytest.mark.parametrize("version", ["1", "2"])
def test_a_closed_game_of_an_earlier_release_takes_only_a_closed_copy(tmp_path, version):
    home = Home(shutil.copytree(GOLDEN / version, tmp_path / "home"))
    (closed,) = (game.journal for game in past_games(home) if game.summary.closed)
    whole = closed.data().count(b"\n")
    assert lengths_taken(closed) == [whole]


def test_a_chosen_move_of_version_2_shows_how_far_the_game_went(tmp_path):
    home = Home(shutil.copytree(GOLDEN / "2", tmp_path / "home"))
    (waiting,) = (game.journal for game in past_games(home) if game.resumable)
    assert lengths_taken(waiting) == [waiting.meta().kept_move.number]


def test_version_3_opens_whole(tmp_path):
    home = Home(shutil.copytree(GOLDEN / "3", tmp_path / "home"))
    journal = Journal(home, Pair().table.game, "host")
    assert len(load(home.disk, home.folder / "index.json", Index).rows) == 1
    assert lengths_taken(journal) == [4, 5, 6, 7]


def test_with_no_other_file_only_a_closed_copy_is_taken(tmp_path):
    pair = Pair().play(entries(5))
    pair.send(pair.author.resign())
    journal = written(Home(tmp_path), pair.play())
    journal.forget_secret()
    journal.path.with_suffix(".json").unlink()
    assert lengths_taken(journal) == [len(pair.entries)]


@pytest.mark.parametrize("dropped", [False, True])
def test_a_withheld_tile_counts_in_a_game_that_an_earlier_release_listed(tmp_path, dropped):
    home, pair = Home(tmp_path), before_last_tile(-1)
    seat = "host" if pair.author.seat == "guest" else "guest"
    journal, path = store(home, pair, seat), tmp_path / "index.json"
    open_game = replace(summarise(pair.referees[seat], seat), outcome=None)
    if dropped:
        journal.finish(open_game, dropped=True)
    past_games(home)
    rows = load(home.disk, path, Index).rows
    save(home.disk, path, Index(rows={name: replace(row, summary=open_game) for name, row in rows.items()}))
    path.write_text(path.read_text().replace('"version": 2', '"version": 1'))
    assert past_games(home)[0].summary.outcome == OwnOutcome("you", "play")
