"""One seat's files for one game: the transcript, the secret, and what else is known of it."""

import time
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from p2p_chicago.fairplay.audit import Audit
from p2p_chicago.fairplay.records import Bytes32, Record, Seat
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.transcript import NotATranscript, dump
from p2p_chicago.storage.disk import DamagedJournal, StorageError, explained
from p2p_chicago.storage.documents import DamagedFile, Document, load, save
from p2p_chicago.storage.game_meta import GameMeta, ResumeInfo, Summary
from p2p_chicago.storage.home import Home
from p2p_chicago.text import Text


class SeatTaken(StorageError):
    pass


class SecretFile(Document, frozen=True):
    remedy = Text("Restore it from a backup. Without it, delete it and resume: you can then only resign.")
    secret = True
    value: Bytes32


class Journal:
    """Once created or recovered it remembers its files, and writes again any that somebody deletes."""

    def __init__(self, home: Home, game: str, seat: Seat) -> None:
        self.game, self.seat = game, seat
        self._home, self._disk = home, home.disk
        self._release: Callable[[], None] | None = None
        self._written: bytes | None = None
        self._documents: dict[Path, Document] = {}

    @cached_property
    def path(self) -> Path:
        return self._home.games / f"{self.game}.{self.seat}.jsonl"

    @cached_property
    def _secret(self) -> Path:
        return self.path.with_suffix(".secret")

    @cached_property
    def _meta(self) -> Path:
        return self.path.with_suffix(".json")

    def lock(self) -> None:
        """Two processes on one seat could sign two entries for one number."""
        path = self._home.folder / "locks" / f"{self.game}.{self.seat}"
        with explained(path):
            self._disk.make_folder(path.parent)
            self._release = self._disk.lock(path, wait=False)
        if self._release is None:
            raise SeatTaken(
                Text("Game {game} is open in another terminal. Play it there.", game=self.game[:8])
            )

    def unlock(self) -> None:
        if self._release:
            self._release()
        self._release, self._written, self._documents = None, None, {}

    def create(self, first: Record, secret: bytes, resume_info: ResumeInfo) -> None:
        """The transcript comes last, so that a game never exists without its secret."""
        self._save(self._secret, SecretFile(value=secret.hex()))
        self._save(self._meta, GameMeta(resume_info=resume_info, last_played=time.time()))
        self.rewrite([first])

    def data(self) -> bytes | None:
        with explained(self.path):
            return self._disk.read(self.path)

    def replay(self) -> Referee:
        """Read it as `chicago verify` would, less a torn last line, which was never sent.

        It may be the opponent's copy, cut short, so it is refused unless it leads up to the mark.
        """
        meta = self.readable_meta()  # first, because another process writes it last
        data = self.data() or b""
        try:
            audit = Audit([("", data)])
            if audit.problem and not data.endswith(b"\n") and b"\n" in data:
                audit = Audit([("", data[: data.rindex(b"\n") + 1])])
        except NotATranscript as error:
            raise self._damaged(error.text) from None
        if audit.problem and audit.verdict != "cheated":
            raise self._damaged(audit.problem.text)
        if audit.referee is None or audit.referee.table.game != self.game:
            raise self._damaged(Text("It holds another game."))
        if not (meta.mark.complete(audit.referee) and meta.is_reached_by(audit.referee)):
            raise self._damaged(Text("It stops before the last move that you signed or saw."))
        if meta == GameMeta() and audit.referee.table.turn and not audit.referee.offence:
            with explained(self._secret):
                if self._disk.read(self._secret) is None:  # as after a close, so this may be any part of it
                    raise self._damaged(Text("It has no end, and the game's other files are gone."))
        return audit.referee

    def recover(self, referee: Referee) -> None:
        """Leave on the disk just what `replay` gave. Sync it: a crash may have come first."""
        data = dump(referee.records())
        with explained(self.path):
            if data != self.data():
                self._disk.put(self.path, data)
            self._disk.sync(self.path)
            self._disk.sync_folder(self.path.parent)
        self._written = data
        self._mark(referee.records())

    def append(self, record: Record) -> None:
        self.restore()
        line = dump([record])
        with explained(self.path):
            self._disk.append(self.path, line)
            self._disk.sync(self.path)
        if self._written is not None:
            self._written += line
        self._mark([record])

    def rewrite(self, records: Iterable[Record]) -> None:
        data = dump(records)
        with explained(self.path):
            self._disk.put(self.path, data)
        self._written = data

    def restore(self) -> None:
        """Write again whatever was deleted or changed behind our back."""
        if self._written is None:
            return
        with explained(self.path):
            for path, document in self._documents.items():
                if self._disk.read(path) is None:
                    save(self._disk, path, document)
            if self.data() != self._written:
                self._disk.put(self.path, self._written)

    def secret(self) -> bytes | None:
        if stored := load(self._disk, self._secret, SecretFile):
            self._documents[self._secret] = stored
        return bytes.fromhex(stored.value) if stored else None

    def forget_secret(self) -> None:
        self._documents.pop(self._secret, None)
        with explained(self._secret):
            self._disk.remove(self._secret)
            self._disk.sync_folder(self.path.parent)

    def meta(self) -> GameMeta:
        return load(self._disk, self._meta, GameMeta) or GameMeta()

    def readable_meta(self) -> GameMeta:
        """The game can do without a damaged one."""
        try:
            return self.meta()
        except DamagedFile:
            return GameMeta()

    def update_meta(self, **changes: object) -> None:
        """It also dates the game. Once there is a summary, nothing changes any more."""
        self.restore()
        if (meta := self.readable_meta()).summary is None:
            self._save(self._meta, replace(meta, **{"last_played": time.time(), **changes}))

    def finish(self, summary: Summary, **changes: object) -> None:
        """The invite in `resume_info` is a secret that is no longer needed."""
        self.update_meta(summary=summary, resume_info=None, kept_move=None, **changes)

    def discard(self) -> None:
        """For an offer that never became a game."""
        self._written, self._documents = None, {}
        with explained(self.path):
            for path in (self.path, self._secret, self._meta):
                self._disk.remove(path)
            self._disk.sync_folder(self.path.parent)

    def _mark(self, records: list[Record]) -> None:
        """Before any record of ours is sent."""
        meta = self.readable_meta()
        if meta.summary is None and (mark := meta.mark.after(records, self.seat)) != meta.mark:
            self._save(self._meta, replace(meta, mark=mark))

    def _save(self, path: Path, document: Document) -> None:
        save(self._disk, path, document)
        self._documents[path] = document

    def _damaged(self, why: Text) -> DamagedJournal:
        meta = self.readable_meta()
        if meta.mark.entries or meta.summary:
            remedy = Text("Restore it, or put your opponent's whole copy in its place.")
        else:
            remedy = Text(
                "Restore it. Put your opponent's copy in its place only if you trust them: "
                "with one that is cut short, they could make you look like a cheat."
            )
        if meta.summary is None:
            remedy = Text(
                "{remedy} Failing that: chicago games --drop {game}", remedy=remedy, game=self.game[:8]
            )
        return DamagedJournal(
            Text(
                "{path} is damaged, and was left as it is. {why} {remedy}",
                path=self.path,
                why=why,
                remedy=remedy,
            )
        )
