"""`chat/KEY.json`: chat lines written to an opponent who is offline, kept until they are delivered."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import explained
from p2p_chicago.storage.versioned_json import Document, load, save
from p2p_chicago.text import Text

#: How many ids of received chat lines are kept. It is far more than an opponent can have waiting to be sent,
#: so a line that is sent twice is always recognised.
_IDS_REMEMBERED = 100


class KeptChatFile(Document, frozen=True):
    remedy = Text("Delete it: only chat that was waiting to be sent is lost.")
    secret = True
    #: Our undelivered chat lines, as (id, text), oldest first.
    unsent: tuple[tuple[str, str], ...] = ()
    #: The ids of the opponent's chat lines that were already shown, so that none is shown twice.
    shown: tuple[str, ...] = ()


class KeptChat:
    def __init__(self, home: Home, key: str) -> None:
        self._home = home
        self._path: Path = home.folder / "chat" / f"{key}.json"

    def read(self) -> KeptChatFile:
        return load(self._home.disk, self._path, KeptChatFile) or KeptChatFile()

    def keep(self, id: str, text: str) -> None:
        self._change(lambda old: replace(old, unsent=(*old.unsent, (id, text))))

    def delivered(self, id: str) -> None:
        self._change(lambda old: replace(old, unsent=tuple(line for line in old.unsent if line[0] != id)))

    def note_shown(self, id: str) -> None:
        self._change(lambda old: replace(old, shown=(*old.shown, id)[-_IDS_REMEMBERED:]))

    def delete(self) -> None:
        with explained(self._path):
            self._home.disk.remove(self._path)

    def _change(self, change: Callable[[KeptChatFile], KeptChatFile]) -> None:
        if change(self.read()) != self.read():
            with self._home.locked():
                save(self._home.disk, self._path, change(self.read()))
