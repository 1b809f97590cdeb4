"""The folder that holds all of a player's files."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import structs

from p2p_chicago.fairplay.keys import Identity, fingerprint
from p2p_chicago.fairplay.records import Bytes32
from p2p_chicago.storage.disk import Disk, StorageError, explained
from p2p_chicago.storage.settings import Settings
from p2p_chicago.storage.versioned_json import Document, load, save
from p2p_chicago.text import Text


class IdentityFile(Document, frozen=True):
    remedy = Text("Restore it from a backup, or move it away to start again under a new key.")
    secret = True
    private: Bytes32
    public: Bytes32

    def __post_init__(self) -> None:
        if Identity(bytes.fromhex(self.private)).key != self.public:
            raise ValueError("the two halves of the key do not match")


class KnownPlayers(Document, frozen=True):
    remedy = Text("Mend it, or delete it: you will then compare a check phrase again with each friend.")
    #: The name of each known player, by their public key.
    players: dict[Bytes32, str]


class Home:
    def __init__(self, folder: Path, disk: Disk | None = None) -> None:
        self.folder = folder
        self.disk = disk or Disk()
        self.games = folder / "games"
        self._identity = folder / "identity.json"
        self._settings = folder / "settings.json"
        self._players = folder / "players.json"

    @classmethod
    def find(cls) -> "Home":
        if chosen := os.environ.get("CHICAGO_HOME"):
            return cls(Path(os.path.expanduser(chosen)).absolute())  # noqa: PTH111  (pathlib's can raise)
        from platformdirs import user_data_path

        return cls(user_data_path("p2p-chicago", appauthor=False))

    def identity(self) -> Identity:
        """The player's key, made on first use."""
        stored = load(self.disk, self._identity, IdentityFile)
        if stored is None:
            with self.locked():
                stored = load(self.disk, self._identity, IdentityFile)
                if stored is None:
                    fresh = Identity.generate()
                    stored = IdentityFile(private=fresh.seed().hex(), public=fresh.key)
                    save(self.disk, self._identity, stored)
        return Identity(bytes.fromhex(stored.private))

    def own_key(self) -> str | None:
        """The player's public key, or None if they have none yet. Unlike `identity`, this creates no key."""
        stored = load(self.disk, self._identity, IdentityFile)
        return stored.public if stored else None

    def settings(self) -> Settings:
        return load(self.disk, self._settings, Settings) or Settings()

    def change_settings(self, **changes: object) -> None:
        if structs.replace(self.settings(), **changes) != self.settings():
            with self.locked():
                save(self.disk, self._settings, structs.replace(self.settings(), **changes))

    def known_players(self) -> dict[str, str]:
        stored = load(self.disk, self._players, KnownPlayers)
        return stored.players if stored else {}

    def remember(self, key: str, name: str) -> None:
        if self.known_players().get(key) != name:
            with self.locked():
                save(self.disk, self._players, KnownPlayers(players={**self.known_players(), key: name}))

    def forget(self, key: str) -> None:
        with self.locked():
            others = {known: name for known, name in self.known_players().items() if known != key}
            save(self.disk, self._players, KnownPlayers(players=others))

    def check_writable(self) -> None:
        """Raise `StorageError` now, before a friend joins, if games cannot be saved."""
        for folder in (self.games, self.folder / "locks"):
            probe = folder / f"{os.getpid()}.draft"
            with explained(folder):
                self.disk.make_folder(folder)
                try:
                    self.disk.append(probe, b"\n")
                finally:
                    self.disk.remove(probe)

    def lock_friend(self, key: str) -> Callable[[], None] | None:
        """Take the lock that lets only one terminal meet the friend who has `key`.

        Return a function that releases the lock, or None if another terminal holds it.
        """
        path = self.folder / "locks" / f"{fingerprint(key)}.friend"
        with explained(path):
            self.disk.make_folder(path.parent)
            return self.disk.lock(path, wait=False)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder's lock. Two terminals may start at once, and neither may undo the other's write."""
        with explained(self.folder):
            self.disk.make_folder(self.folder)
            release = self.disk.lock(self.folder / "home.lock", wait=True)
        if release is None:
            raise StorageError(
                Text("Another chicago is stuck writing to {path}. Close it.", path=self.folder)
            )
        try:
            yield
        finally:
            release()
