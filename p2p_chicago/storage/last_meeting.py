"""`friends/KEY.json`: how we last connected to one friend, as host and as guest, to meet them again."""

from pathlib import Path

from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import explained
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.versioned_json import Document, Fields, load, save
from p2p_chicago.text import Text


def _list_the_ways(fields: Fields) -> Fields:
    """Migrate from version 1, which held a single `resume_info`, and a token that is no longer used."""
    return {"ways": [fields.get("resume_info")]}


class LastMeeting(Document, frozen=True):
    remedy = Text("Delete it: it is made again when you next host or join each other.")
    secret = True
    migrations = (_list_the_ways,)
    #: How we connected at the last meeting; then, if any, how we last did in the other role (host or guest).
    ways: tuple[ResumeInfo, ...]

    def __repr__(self) -> str:
        return "LastMeeting(<secret>)"


def load_meeting(home: Home, key: str) -> LastMeeting | None:
    return load(home.disk, _path(home, key), LastMeeting)


def remember_ways(home: Home, key: str, ways: list[ResumeInfo]) -> None:
    """Store `ways` as the latest ways to reach the friend `key`. One is kept as host and one as guest."""
    before = load_meeting(home, key)
    latest: dict[str, ResumeInfo] = {}
    for way in (*ways, *(before.ways if before else ())):
        latest.setdefault(way.command, way)
    meeting = LastMeeting(ways=tuple(latest.values()))
    if meeting != before:
        with home.locked():
            save(home.disk, _path(home, key), meeting)


def forget_meeting(home: Home, key: str) -> None:
    with explained(path := _path(home, key)):
        home.disk.remove(path)


def _path(home: Home, key: str) -> Path:
    return home.folder / "friends" / f"{key}.json"
