"""Whose side a replay shows."""

import pytest

from p2p_chicago.app.replay import load_replay
from p2p_chicago.fairplay.records import SEATS
from p2p_chicago.storage.home import Home
from tests.cli.command import home_of
from tests.pair import Pair


@pytest.mark.parametrize("seat", SEATS)
@pytest.mark.parametrize("names", [{"host": "Léa", "guest": "Léa"}, {"host": "Tom", "guest": "Léa"}])
def test_you_are_found_by_your_key_whatever_the_names(tmp_path, seat, names):
    pair, home = Pair(names=names).play(), home_of(seat)
    home.change_settings(name="Léa")
    (tmp_path / "game.jsonl").write_bytes(pair.transcript())
    assert load_replay(home, str(tmp_path / "game.jsonl")).you == pair.table.sons[seat]


def test_a_stranger_sees_it_from_tonys_side_and_gets_no_identity(tmp_path):
    (tmp_path / "game.jsonl").write_bytes(Pair().play().transcript())
    assert load_replay(Home.find(), str(tmp_path / "game.jsonl")).you == "tony"
    assert not Home.find().folder.exists()
