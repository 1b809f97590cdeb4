"""One player's files for one game: the transcript, its backup ("twin"), the secret and a side file.

Each record goes to the twin and then to the transcript, so that either can mend the other. Whenever the two
files are not as we left them, their records are merged with those in memory. Any line that the merge drops,
such as damage or a move on an abandoned branch, goes to the "aside" file, which is never read or sent.
"""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from p2p_chicago.fairplay.merge_own_copies import merge
from p2p_chicago.fairplay.records import Bytes32, Entry, Record, ResignationNote, Seat
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.refusals import Refusal
from p2p_chicago.fairplay.transcript import NotATranscript, dump, read
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import DamagedJournal, StorageError, explained
from p2p_chicago.storage.game_meta import GameMeta, ResumeInfo, Summary
from p2p_chicago.storage.versioned_json import DamagedFile, Document, load, save
from p2p_chicago.text import Text


class SeatTaken(StorageError):
    pass


class SecretFile(Document, frozen=True):
    remedy = Text("Restore it from a backup. Without it, delete it and resume: you can then only resign.")
    secret = True
    value: Bytes32


class Journal:
    """One player's files for one game. While the game is open, a file that is deleted is written again."""

    def __init__(self, home: Home, game: str, seat: Seat, conflicts: Sequence[Path] = ()) -> None:
        """`conflicts` are copies of the transcript that a tool such as Dropbox left. They are only read."""
        self.game = game
        self.seat = seat
        self._conflicts = conflicts
        self._home = home
        self._disk = home.disk
        self._release: Callable[[], None] | None = None
        #: The bytes that we last wrote to both the transcript and its backup, to notice outside changes.
        self._written: bytes | None = None
        self._documents: dict[Path, Document] = {}
        #: Entries that come after a lost entry. They stay in the files until the lost entry is recovered.
        self.beyond_gap: tuple[Entry, ...] = ()
        #: Whether our files have lost entries that the opponent holds. Signing a new entry could then
        #: contradict one that we signed before, which counts as cheating.
        self.has_gap = False

    @cached_property
    def path(self) -> Path:
        return self._home.games / f"{self.game}.{self.seat}.jsonl"

    @cached_property
    def aside(self) -> Path:
        """The file for lines that a merge drops.

        The file is not in `games/`, so that nobody shares it by mistake for a transcript.
        """
        return self._home.folder / "aside" / f"{self.game}.{self.seat}.aside"

    @cached_property
    def _copies(self) -> tuple[Path, Path]:
        """The paths of the transcript's backup (the "twin") and of the transcript.

        The backup comes first: nobody opens or sends it, so it is the likelier to be whole.
        """
        return self.path.with_suffix(".twin"), self.path

    @cached_property
    def _secret(self) -> Path:
        return self.path.with_suffix(".secret")

    @cached_property
    def _meta(self) -> Path:
        return self.path.with_suffix(".json")

    def lock(self) -> None:
        """Lock our side of this game, since two processes could each sign a different next entry."""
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
        self._release = None
        self._forget_files()

    def create(self, first: Record, secret: bytes, resume_info: ResumeInfo) -> None:
        """Create the game's files. The records come last, so that a game never exists without its secret."""
        self._save(self._secret, SecretFile(value=secret.hex()))
        self._save(self._meta, GameMeta(resume_info=resume_info, last_played=time.time()))
        self.rewrite([first])

    def exists(self) -> bool:
        return any(self._read(path) is not None for path in self._copies)

    def data(self) -> bytes | None:
        """The transcript's bytes."""
        return self._read(self.path)

    def replay(self, held: Iterable[Record] = ()) -> Referee:
        """A referee that holds the game, merged from the files and the records `held`. Nothing is written."""
        # The ".json" file is read first because a process that is playing this game writes it last.
        meta = self.readable_meta()
        files = dict.fromkeys(self._read(path) for path in (*self._copies, *self._conflicts))
        merged = merge(self.game, [*held, *meta.records, *_sound_records(files)])
        if merged is None:
            raise DamagedJournal(
                Text(
                    "{path} has lost its first line, and was left as it is. It mends itself when you next "
                    "meet that opponent. To put the game away: chicago games --drop {game}",
                    path=self.path,
                    game=self.game[:8],
                )
            )
        referee = merged.referee
        was_closed = meta.summary is not None and meta.summary.closed
        self.beyond_gap = merged.beyond_gap
        answered = any(entry.body.seat != self.seat for entry in merged.beyond_gap)
        self.has_gap = answered or (was_closed and referee.ledger.turn is not None and not referee.offence)
        return referee

    def open(self, held: Iterable[Record] = ()) -> Referee:
        """Merge the game's files and `held`, and save the result in the transcript and its backup.

        The caller must hold the lock.
        """
        referee = self.replay(held)
        self.keep(referee)
        self.sync()  # a crash may have come between an earlier write and its sync
        if (meta := self.readable_meta()).records:
            self._save(self._meta, replace(meta, records=()))
        return referee

    def refresh(self, referee: Referee) -> Referee:
        """Merge again if another program has changed the files. Return `referee` if no record is new."""
        if self.has_gap or self.beyond_gap or any(self._read(path) != self._written for path in self._copies):
            merged = self.open(referee.records())
            if merged.records() != referee.records():
                return merged
        self._restore_documents()
        return referee

    def mend(self) -> None:
        """Repair the transcript from its backup and any sync conflicts.

        Do nothing if that is not possible.
        """
        with suppress(StorageError):
            twin, transcript = map(self._read, self._copies)
            if self._conflicts or twin not in (None, transcript):
                self.lock()
                try:
                    self.open()
                finally:
                    self.unlock()

    def needs_the_opponent(self) -> bool:
        """Whether a closed game has since lost entries from both its files, so only the opponent has them."""
        # An unchanged transcript, as most are, need not be verified again.
        if self._digest() != self.readable_meta().digest:
            self.replay()
        return self.has_gap

    def append(self, record: Record) -> None:
        """Add a record to the transcript and its backup.

        The caller has just called `refresh`, so each file ends with a whole line.
        """
        line = dump([record])
        for path in self._copies:
            with explained(path):
                self._disk.append(path, line)
                self._disk.sync(path)
        if self._written is not None:
            self._written += line

    def keep(self, referee: Referee) -> None:
        """Write `referee`'s records to the transcript and its backup.

        Resignation notes are left out once both players have written their closing entry, since they no
        longer count.
        """
        records = referee.records()
        void = (
            []
            if referee.ledger.turn
            else [record for record in records if isinstance(record, ResignationNote)]
        )
        self.rewrite([*(record for record in records if record not in void), *self.beyond_gap], void)

    def rewrite(self, records: Iterable[Record], void: Iterable[Record] = ()) -> None:
        data = dump(records)
        outdated = {path: old for path in self._copies if (old := self._read(path)) != data}
        self._set_aside(filter(None, outdated.values()), kept=data + dump(void))
        for path in outdated:
            with explained(path):
                self._disk.put(path, data)
        self._written = data

    def sync(self) -> None:
        for path in self._copies:
            if self._read(path) is not None:
                with explained(path):
                    self._disk.sync(path)
        with explained(self.path):
            self._disk.sync_folder(self.path.parent)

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
        """The game's ".json" file, or the defaults if that file is damaged: the game can do without it."""
        try:
            return self.meta()
        except DamagedFile:
            return GameMeta()

    def update_meta(self, **changes: object) -> None:
        """Apply `changes` to the game's ".json" file, and set its date of last play.

        This does nothing once `finish` has stored the game's summary.
        """
        self._restore_documents()
        if (meta := self.readable_meta()).summary is None:
            self._save(self._meta, replace(meta, **{"last_played": time.time(), **changes}))

    def finish(self, summary: Summary, **changes: object) -> None:
        """Store the game's summary. Delete `resume_info`, which may hold a secret invite, now useless."""
        meta = self.readable_meta()
        if meta.summary != summary or changes:
            done = {"summary": summary, "resume_info": None, "kept_move": None, "last_played": time.time()}
            self._save(self._meta, replace(meta, digest=self._digest(), **done | changes))

    def drop(self, last_played: float) -> None:
        """Mark the game as dropped, or raise `SeatTaken` if a terminal has it open.

        `last_played` is its existing date, so that it keeps its place in the list of games.
        """
        self.lock()
        try:
            self.update_meta(dropped=True, kept_move=None, last_played=last_played)
        finally:
            self.unlock()

    def _digest(self) -> str:
        return hashlib.sha256(self.data() or b"").hexdigest()

    def _set_aside(self, files: Iterable[bytes], kept: bytes) -> None:
        known = {b"", *kept.split(b"\n")}
        lines = dict.fromkeys(line.rstrip(b"\r") for data in files for line in data.split(b"\n"))
        if lost := b"".join(line + b"\n" for line in lines if line not in known):
            path = self.aside
            with explained(path):
                self._disk.make_folder(path.parent)
                # The first newline ends any line that a crash cut short.
                self._disk.append(path, b"\n" + lost)
                self._disk.sync(path)
                self._disk.sync_folder(path.parent)

    def _restore_documents(self) -> None:
        for path, document in self._documents.items():
            if self._read(path) is None:
                save(self._disk, path, document)

    def _forget_files(self) -> None:
        self._written = None
        self._documents = {}

    def _read(self, path: Path) -> bytes | None:
        with explained(path):
            return self._disk.read(path)

    def _save(self, path: Path, document: Document) -> None:
        save(self._disk, path, document)
        self._documents[path] = document


def _sound_records(files: Iterable[bytes | None]) -> Iterator[Record]:
    for data in files:
        with suppress(NotATranscript):
            yield from (record for _line, record in read(data or b"") if not isinstance(record, Refusal))
