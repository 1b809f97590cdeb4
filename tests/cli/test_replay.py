"""Which game a replay shows, and from whose side."""

import json
from pathlib import Path

import pytest

import p2p_chicago
from p2p_chicago.app.replay import load_replay
from p2p_chicago.fairplay.records import SEATS
from p2p_chicago.storage.data_folder import Home
from tests.launcher import chicago
from tests.pair import Pair, entries
from tests.stored import home_of, store


@pytest.mark.parametrize("seat", SEATS)
@pytest.mark.parametrize("names", [{"host": "Léa", "guest": "Léa"}, {"host": "Tom", "guest": "Léa"}])
def test_you_are_found_by_your_key_whatever_the_names(tmp_path, seat, names):
    pair, home = Pair(names=names).play(), home_of(seat)
    home.change_settings(name="Léa")
    (tmp_path / "game.jsonl").write_bytes(pair.transcript())
    assert load_replay(home, str(tmp_path / "game.jsonl")).you == pair.ledger.sons[seat]


def test_a_stranger_sees_it_from_tonys_side_and_gets_no_identity(tmp_path):
    (tmp_path / "game.jsonl").write_bytes(Pair().play().transcript())
    assert load_replay(Home.find(), str(tmp_path / "game.jsonl")).you == "tony"
    assert not Home.find().folder.exists()


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("resigns", [False, True])
def test_the_latest_game_is_shown_even_if_it_has_no_move(earlier, resigns):
    home = home_of("host")
    if earlier:
        store(home, Pair(1).play())
    pair = Pair().play(lambda pair: pair.ledger.turn[1] == "decide" if pair.entries else False)
    journal = store(home, pair)
    if resigns:
        journal.append(pair.signers["host"].resign())
    assert json.loads(chicago("replay", "--json").stdout)["moves"] == []
    done = chicago("analyse")
    assert done.returncode == 0
    assert done.stdout == "No move was played in this game, so there is nothing to analyse.\n"


@pytest.mark.parametrize("command", ["replay", "analyse"])
def test_a_game_that_stops_before_the_deal_is_a_wrong_call(command):
    done = chicago(command, str(Path(__file__).parents[2] / "protocol" / "vectors" / "offer-alone.jsonl"))
    assert done.returncode == 2 and "stops before the deal" in done.stderr


def test_a_page_is_written_beside_the_json_and_holds_the_game(tmp_path):
    store(home_of("host"), pair := Pair().play(entries(9)))
    done = chicago("replay", "--json", "--html", page := tmp_path / "game.html")
    assert json.loads(done.stdout)["moves"] and "game.html" in done.stderr
    assert p2p_chicago.verify(page.read_bytes())["game"] == pair.ledger.game


def test_a_file_that_is_no_transcript_is_refused_by_name(tmp_path):
    (tmp_path / "notes.txt").write_text("Buy milk.")
    done = chicago("replay", tmp_path / "notes.txt")
    assert done.returncode == 2 and "notes.txt" in done.stderr
