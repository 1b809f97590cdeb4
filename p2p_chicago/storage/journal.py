"""One seat's files for one game: the transcript, its twin, the secret, and what else is known of it.

Each record goes to the twin and then to the transcript, so that either can mend the other. Whenever the
two are not as we left them, all that they hold is merged with what we hold. A line that a file loses by
this, be it damage or a move that the game never took, goes to the aside file, which is never read or sent.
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
    """One seat's files. Once created or opened, it remembers them, and writes again any that is deleted."""

    def __init__(self, home: Home, game: str, seat: Seat, conflicts: Sequence[Path] = ()) -> None:
        """`conflicts` are copies that a sync tool has left beside ours. We only read them."""
        self.game = game
        self.seat = seat
        self._conflicts = conflicts
        self._home = home
        self._disk = home.disk
        self._release: Callable[[], None] | None = None
        #: What both the twin and the transcript hold, unless somebody else has changed them.
        self._written: bytes | None = None
        self._documents: dict[Path, Document] = {}
        #: Entries that follow one which both files have lost. They stay in the files until it comes back.
        self.beyond_gap: tuple[Entry, ...] = ()
        #: Whether the opponent is known to hold more than our chain, so that signing could be an offence.
        self.has_gap = False

    @cached_property
    def path(self) -> Path:
        return self._home.games / f"{self.game}.{self.seat}.jsonl"

    @cached_property
    def aside(self) -> Path:
        """The file for lines that a merge drops.

        It is in another folder, so that nobody shares it by mistake.
        """
        return self._home.folder / "aside" / f"{self.game}.{self.seat}.aside"

    @cached_property
    def _copies(self) -> tuple[Path, Path]:
        """The two files.

        The twin comes first: nobody opens or sends it, so it is the likelier to be whole.
        """
        return self.path.with_suffix(".twin"), self.path

    @cached_property
    def _secret(self) -> Path:
        return self.path.with_suffix(".secret")

    @cached_property
    def _meta(self) -> Path:
        return self.path.with_suffix(".json")

    def lock(self) -> None:
        """Take the seat's lock, since two processes on one seat could sign two entries for one number."""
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
        """The game as `held` and the files give it together. Nothing is written."""
        meta = self.readable_meta()  # The side file is read first, because another process writes it last.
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
        """Merge, and leave the result safe in both files. The caller holds the lock."""
        referee = self.replay(held)
        self.keep(referee)
        self.sync()  # a crash may have come between an earlier write and its sync
        if (meta := self.readable_meta()).records:
            self._save(self._meta, replace(meta, records=()))
        return referee

    def refresh(self, referee: Referee) -> Referee:
        """Merge again if the files were changed behind our back. Return `referee` if that adds nothing."""
        if self.has_gap or self.beyond_gap or any(self._read(path) != self._written for path in self._copies):
            merged = self.open(referee.records())
            if merged.records() != referee.records():
                return merged
        self._restore_documents()
        return referee

    def mend(self) -> None:
        """Make the transcript whole from the other copies, if that can be done now."""
        with suppress(StorageError):
            twin, transcript = map(self._read, self._copies)
            if self._conflicts or twin not in (None, transcript):
                self.lock()
                try:
                    self.open()
                finally:
                    self.unlock()

    def needs_the_opponent(self) -> bool:
        """Whether a game that was closed has since lost entries that its twin cannot give back."""
        if self._digest() != self.readable_meta().digest:  # this spares most games a replay
            self.replay()
        return self.has_gap

    def append(self, record: Record) -> None:
        """Add a record to both files.

        The caller has just called `refresh`, so each ends with a whole line.
        """
        line = dump([record])
        for path in self._copies:
            with explained(path):
                self._disk.append(path, line)
                self._disk.sync(path)
        if self._written is not None:
            self._written += line

    def keep(self, referee: Referee) -> None:
        """Write that game to both files. A chain that both have closed makes its notes void."""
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
        """The side file's contents, or the defaults if it is damaged: the game can do without it."""
        try:
            return self.meta()
        except DamagedFile:
            return GameMeta()

    def update_meta(self, **changes: object) -> None:
        """Change the side file, and date the game.

        Once there is a summary, only `finish` changes anything.
        """
        self._restore_documents()
        if (meta := self.readable_meta()).summary is None:
            self._save(self._meta, replace(meta, **{"last_played": time.time(), **changes}))

    def finish(self, summary: Summary, **changes: object) -> None:
        """Store the summary, and drop `resume_info`, whose invite is a secret that is no longer needed."""
        meta = self.readable_meta()
        if meta.summary != summary or changes:
            done = {"summary": summary, "resume_info": None, "kept_move": None, "last_played": time.time()}
            self._save(self._meta, replace(meta, digest=self._digest(), **done | changes))

    def drop(self, last_played: float) -> None:
        """Mark as dropped a game that is not open in any terminal. It keeps its place in the list."""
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
                self._disk.append(path, b"\n" + lost)  # a crash may have left its last line open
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
