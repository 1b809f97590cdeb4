"""`friends/KEY.json`: the token shared with one friend, and the routes by which you last met."""

from pathlib import Path

from p2p_chicago.fairplay.records import Bytes32
from p2p_chicago.storage.disk import explained
from p2p_chicago.storage.documents import Document, load, save
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.home import Home
from p2p_chicago.text import Text


class LastMeeting(Document, frozen=True):
    remedy = Text("Delete it: it is made again when you next host or join each other.")
    secret = True
    token: Bytes32
    resume_info: ResumeInfo

    def __repr__(self) -> str:
        return "LastMeeting(<secret>)"


def load_meeting(home: Home, key: str) -> LastMeeting | None:
    return load(home.disk, _path(home, key), LastMeeting)


def save_meeting(home: Home, key: str, meeting: LastMeeting) -> None:
    if load_meeting(home, key) != meeting:
        with home.locked():
            save(home.disk, _path(home, key), meeting)


def forget_meeting(home: Home, key: str) -> None:
    with explained(path := _path(home, key)):
        home.disk.remove(path)


def _path(home: Home, key: str) -> Path:
    return home.folder / "friends" / f"{key}.json"
