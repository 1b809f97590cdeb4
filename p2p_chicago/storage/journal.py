"""One seat's files for one game: the transcript, the secret, and a label."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Literal

from msgspec import Struct

from p2p_chicago.fairplay.encoding import decode
from p2p_chicago.fairplay.records import Bytes32, Record, Seat
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.refusals import Damaged
from p2p_chicago.fairplay.transcript import dump
from p2p_chicago.storage.disk import StorageError, explained
from p2p_chicago.storage.documents import Document, load, save
from p2p_chicago.storage.home import Home
from p2p_chicago.text import Text

_NAME = re.compile(r"([0-9a-f]{64})\.(host|guest)\.jsonl")

Result = Literal["won", "lost", "drawn", "cheated", "unfinished", "damaged"]


class SeatTaken(StorageError):
    pass


class ResumeInfo(Struct, frozen=True):
    """How this seat last reached its opponent. `options` belong to the command."""

    command: Literal["host", "join", "play"]
    options: dict[str, Any]


class Summary(Struct, frozen=True):
    opponent: str
    opponent_key: str
    #: Whether both seats hold one key.
    practice: bool
    result: Result
    #: Ours, then theirs.
    money: tuple[int, int]
    resigned: bool
    moves: int


class GameMeta(Document, frozen=True):
    """`way` while there is something left to do; then `summary`, which spares listing from verifying."""

    remedy = Text("Delete it: the game is kept, and is offered when you next host or join each other.")
    secret = True
    way: ResumeInfo | None = None
    summary: Summary | None = None


class SecretFile(Document, frozen=True):
    remedy = Text("Restore it from a backup. Without it, delete it and resume: you can then only resign.")
    secret = True
    value: Bytes32


class Journal:
    def __init__(self, home: Home, game: str, seat: Seat) -> None:
        self.game, self.seat = game, seat
        self.path = home.folder / "games" / f"{game}.{seat}.jsonl"
        self._disk = home.disk
        self._secret = self.path.with_suffix(".secret")
        self._label = self.path.with_suffix(".json")
        self._lock = home.folder / "locks" / f"{game}.{seat}"
        self._release: Callable[[], None] | None = None

    def lock(self) -> None:
        """Two processes on one seat could sign two entries for one number."""
        with explained(self._lock):
            self._disk.make_folder(self._lock.parent)
            self._release = self._disk.lock(self._lock, wait=False)
        if self._release is None:
            raise SeatTaken(
                Text("Game {game} is open in another terminal. Play it there.", game=self.game[:8])
            )

    def unlock(self) -> None:
        if self._release:
            self._release()
        self._release = None

    def create(self, first: Record, secret: bytes, way: ResumeInfo) -> None:
        """The transcript comes last, so that a game never exists without its secret."""
        save(self._disk, self._secret, SecretFile(value=secret.hex()))
        self.save_meta(GameMeta(way=way))
        self.rewrite([first])

    def data(self) -> bytes | None:
        with explained(self.path):
            return self._disk.read(self.path)

    def replay(self) -> Referee:
        """Put every whole line to a referee."""
        first, *rest = (self.data() or b"").split(b"\n")[:-1] or [b""]
        try:
            referee = Referee(decode(first))
            for line in rest:
                referee.take(decode(line))
        except Damaged as damage:
            raise Damaged(
                Text(
                    "{path} is damaged, and was left as it is. {why} Restore it, "
                    "or put your opponent's copy in its place.",
                    path=self.path,
                    why=damage.text,
                )
            ) from None
        return referee

    def recover(self) -> None:
        """Drop a torn last line, which was never sent. Sync the rest: a crash may have come first."""
        data = self.data() or b""
        with explained(self.path):
            if not data.endswith(b"\n"):
                self._disk.put(self.path, data[: data.rfind(b"\n") + 1])
            self._disk.sync(self.path)
            self._disk.sync_folder(self.path.parent)

    def append(self, record: Record) -> None:
        with explained(self.path):
            self._disk.append(self.path, dump([record]))
            self._disk.sync(self.path)

    def rewrite(self, records: Iterable[Record]) -> None:
        with explained(self.path):
            self._disk.put(self.path, dump(records))

    def secret(self) -> bytes | None:
        stored = load(self._disk, self._secret, SecretFile)
        return bytes.fromhex(stored.value) if stored else None

    def forget_secret(self) -> None:
        with explained(self._secret):
            self._disk.remove(self._secret)
            self._disk.sync_folder(self.path.parent)

    def label(self) -> GameMeta:
        return load(self._disk, self._label, GameMeta) or GameMeta()

    def save_meta(self, label: GameMeta) -> None:
        save(self._disk, self._label, label)

    def discard(self) -> None:
        """For an offer that never became a game."""
        with explained(self.path):
            for path in (self.path, self._secret, self._label):
                self._disk.remove(path)
            self._disk.sync_folder(self.path.parent)


def journals(home: Home) -> list[tuple[Journal, float]]:
    """Every journal and when it last changed, the latest first."""
    with explained(home.folder):
        listing = home.disk.listing(home.folder / "games")
    found = [
        (Journal(home, match[1], "host" if match[2] == "host" else "guest"), when)
        for name, when in sorted(listing.items(), reverse=True)
        if (match := _NAME.fullmatch(name))
    ]
    return sorted(found, key=lambda pair: -pair[1])
