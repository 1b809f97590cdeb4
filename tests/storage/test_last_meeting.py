import shutil
from pathlib import Path

from p2p_chicago.storage.friends import Friend, forget_friend
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.kept_chat import KeptChat
from p2p_chicago.storage.last_meeting import LastMeeting, load_meeting, save_meeting

GOLDEN = Path(__file__).with_name("golden") / "2" / "friends"
KEY = "ab" * 32
MEETING = LastMeeting(
    token="cd" * 32,
    resume_info=ResumeInfo(
        "host", {"port": 7421, "relay": "localhost:4001", "token": "00112233445566778899"}
    ),
)


def test_the_golden_file_opens_whole(tmp_path):
    shutil.copytree(GOLDEN, tmp_path / "friends")
    assert load_meeting(Home(tmp_path), KEY) == MEETING


def test_forgetting_a_friend_deletes_their_token_and_chat_and_nobody_elses(tmp_path):
    home, other = Home(tmp_path), "ef" * 32
    for key in KEY, other:
        home.remember(key, "Tom")
        save_meeting(home, key, MEETING)
        KeptChat(home, key).keep("0" * 32, "à demain")
    forget_friend(home, Friend(KEY, "Tom", ()))
    assert [path.stem for path in tmp_path.glob("*/*.json")] == [other, other]
    assert list(home.known_players()) == [other]
