"""`chicago friends` and `chicago meet`, on a folder that release 1.0.0 wrote."""

import json
import shutil
from pathlib import Path

import pytest

from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.keys import Identity, fingerprint
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.friends import Friend, find_friend
from tests.launcher import chicago

GOLDEN = Path(__file__).parents[1] / "storage" / "golden" / "1"
FRIENDS = [Friend(f"{n:064x}", name, ()) for n, name in enumerate(["Léa", "Léandre", "Tom", "tom"])]


@pytest.fixture
def home():
    home = Home.find()
    shutil.copytree(GOLDEN, home.folder, dirs_exist_ok=True)
    return home


def test_a_friend_from_the_first_release_is_listed_and_a_player_never_played_is_not(home):
    (key,) = home.known_players()
    home.remember("ab" * 32, "Zoé")
    (tom,) = map(json.loads, chicago("friends", "--json").stdout.splitlines())
    assert (tom["name"], tom["fingerprint"]) == ("Tom", fingerprint(key))
    assert tom["score"] == {"won": 1, "lost": 1, "drawn": 0}
    assert tom["waiting"]["resumable"]
    assert f"chicago resume {tom['waiting']['game'][:8]}" in chicago("friends").stdout


def test_forgetting_makes_one_stranger_and_keeps_the_games(home):
    home.remember("ab" * 32, "Zoé")
    transcripts = set(home.games.glob("*.jsonl"))
    assert chicago("friends", "--forget", "TOM").returncode == 0
    assert home.known_players() == {"ab" * 32: "Zoé"}
    assert set(home.games.glob("*.jsonl")) == transcripts
    assert chicago("friends", "--json").stdout == ""


@pytest.mark.parametrize(("typed", "index"), [(" LEA ", 0), ("léan", 1), (FRIENDS[3].fingerprint[:6], 3)])
def test_a_name_is_read_as_people_type_it(typed, index):
    assert find_friend(FRIENDS, typed) == FRIENDS[index]


@pytest.mark.parametrize(("typed", "why"), [("", "no friend"), ("Zoé", "no friend"), ("Tom", "could be")])
def test_a_name_that_is_not_one_friend_is_refused(typed, why):
    with pytest.raises(BadInput) as refused:
        find_friend(FRIENDS, typed)
    assert why in refused.value.text.template


def test_a_name_cannot_take_over_a_fingerprint():
    start = FRIENDS[0].fingerprint[:8]
    with pytest.raises(BadInput):
        find_friend([*FRIENDS, Friend("ab" * 32, start, ())], start)


def test_meeting_with_no_stored_way_waits_and_says_what_to_do(home):
    home.remember(Identity.generate().key, "Zoé Martin")
    done = chicago(
        "meet",
        "zoe",
        "martin",
        "--plain",
        "--lang",
        "en",
        "--bind",
        "127.0.0.1",
        "--port",
        0,
        input=b"quit\n",
    )
    assert (
        done.returncode == 3
        and "No way to Zoé Martin is stored" in done.stdout
        and "--internet" in done.stdout
    )


def test_a_pipe_gets_the_same_menu_as_a_person(home):
    shown = chicago("--plain", "--lang", "en", input=b"play a friend\n").stdout
    assert "2. Play a friend" in shown and "1. Tom - games" in shown


def test_a_forgotten_friend_is_described_in_json(home):
    listed = chicago("friends", "--json").stdout
    assert json.loads(chicago("friends", "--forget", "Tom", "--json").stdout) == json.loads(listed)
    assert "You have played no friend yet" in chicago("friends", "--lang", "en").stdout
