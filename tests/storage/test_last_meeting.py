import shutil
from pathlib import Path

from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.friends import Friend, forget_friend
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.kept_chat import KeptChat
from p2p_chicago.storage.last_meeting import load_meeting, remember_ways

GOLDEN = Path(__file__).with_name("golden") / "2" / "friends"
KEY = "ab" * 32
HOSTED = ResumeInfo("host", {"port": 7421, "relay": "localhost:4001", "token": "00112233445566778899"})


def test_the_golden_file_opens_whole(tmp_path):
    shutil.copytree(GOLDEN, tmp_path / "friends")
    assert load_meeting(Home(tmp_path), KEY).ways == (HOSTED,)


def test_forgetting_a_friend_deletes_their_ways_and_chat_and_nobody_elses(tmp_path):
    home, other = Home(tmp_path), "ef" * 32
    for key in KEY, other:
        home.remember(key, "Tom")
        remember_ways(home, key, [HOSTED])
        KeptChat(home, key).keep("0" * 32, "à demain")
    forget_friend(home, Friend(KEY, "Tom", ()))
    assert [path.stem for path in tmp_path.glob("*/*.json")] == [other, other]
    assert list(home.known_players()) == [other]


def test_the_latest_way_in_each_role_is_kept_and_no_token(tmp_path):
    shutil.copytree(GOLDEN, tmp_path / "friends")
    home = Home(tmp_path)
    first, second = (ResumeInfo("join", {"address": f"localhost:{port}"}) for port in (1, 2))
    for way in first, second:
        remember_ways(home, KEY, [way])
    assert load_meeting(home, KEY).ways == (second, HOSTED)
    assert "cd" * 32 not in (tmp_path / "friends" / f"{KEY}.json").read_text()
