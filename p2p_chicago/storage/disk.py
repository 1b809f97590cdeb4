"""All file operations, in one class, so that a test can swap in a disk that simulates a power cut."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from p2p_chicago.errors import ChicagoError
from p2p_chicago.text import Text

#: The most bytes read from a stored file. The index of 10,000 games takes only a fifth of this.
LARGEST_FILE = 32 * 2**20

#: Seconds to wait for a lock. Its holder only writes a small file, which `_PAUSES` can delay by 2 s.
_LOCK_WAIT = 5
#: Seconds between tries at a file that another program holds open. They add up to 2 s: an antivirus lets go
#: of a small file well within that.
_PAUSES = (0.01, 0.04, 0.15, 0.3, 0.5, 1)

T = TypeVar("T")

#: A file's size, and when it last changed.
Stamp = tuple[int, float]


class StorageError(ChicagoError):
    pass


class DamagedJournal(StorageError):
    """A game's files cannot be read. The fault is on our own disk, and is never the opponent's."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn an `OSError` about `path` into a `StorageError` that tells the player what to do."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC)):
            text = Text(
                "The disk is full, so {path} was not saved. Nothing is lost: make room, then try again.",
                path=path,
            )
        elif sys.platform == "win32" and isinstance(error, PermissionError):
            text = Text(
                "{path} is open in another program, or read-only. Nothing is lost: close that program or "
                "mend the file's permissions, then try again.",
                path=path,
            )
        elif error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
            text = Text(
                "{path} is read-only or forbidden. Nothing is lost: mend its permissions, or set "
                "CHICAGO_HOME to another folder.",
                path=path,
            )
        else:
            text = Text(
                "Cannot use {path}: {why}. Check that folder, or set CHICAGO_HOME to another.",
                path=path,
                why=error.strerror or error,
            )
        raise StorageError(text) from None


class Disk:
    """The real disk. Files are made readable by their owner alone, and methods raise `OSError`."""

    def read(self, path: Path) -> bytes | None:
        """Read at most one byte more than `LARGEST_FILE`, so that a huge file costs little."""
        try:
            with open(path, "rb", opener=_open) as file:
                return file.read(min(os.fstat(file.fileno()).st_size, LARGEST_FILE) + 1)
        except FileNotFoundError:
            return None

    def listing(self, folder: Path) -> dict[str, Stamp]:
        found = {}
        for entry in list(os.scandir(folder)) if folder.exists() else ():
            try:
                status = entry.stat()
            # The file was another process's temporary file, and has just been renamed.
            except FileNotFoundError:
                continue
            found[entry.name] = status.st_size, status.st_mtime
        return found

    def make_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            self.make_folder(folder.parent)
            # On Windows, 0o700 under "Run as administrator" would lock the player out when they next run
            # normally. On Windows the folder inherits the permissions of the player's profile, which is
            # private already.
            folder.mkdir(mode=0o777 if sys.platform == "win32" else 0o700, exist_ok=True)
            self.sync_folder(folder.parent)

    def append(self, path: Path, data: bytes) -> None:
        with open(path, "ab", opener=_open) as file:
            file.write(data)

    def sync(self, path: Path) -> None:
        _fsync(path, os.O_RDWR)

    def sync_folder(self, folder: Path) -> None:
        if sys.platform != "win32":  # Windows cannot open a folder
            _fsync(folder, os.O_RDONLY)

    def rename(self, source: Path, target: Path) -> None:
        _patiently(lambda: source.replace(target))

    def remove(self, path: Path) -> None:
        _patiently(lambda: path.unlink(missing_ok=True))

    def lock(self, path: Path, wait: bool) -> Callable[[], None] | None:
        """Lock `path` until this process ends or calls the function returned. None if another holds it."""
        from filelock import FileLock, Timeout  # slow to import, and `verify` never locks

        lock = FileLock(path, timeout=_LOCK_WAIT if wait else 0, mode=0o600)
        try:
            lock.acquire()
        except Timeout:
            return None
        return lock.release

    def put(self, path: Path, data: bytes) -> None:
        """Write a whole file. After a crash it holds either its old bytes or the new ones."""
        draft = path.with_name(path.name + ".draft")
        self.make_folder(path.parent)
        self.remove(draft)
        self.append(draft, data)
        self.sync(draft)
        self.rename(draft, path)
        self.sync_folder(path.parent)


def _patiently(step: Callable[[], T]) -> T:
    """Run the file operation `step`, and on Windows retry it after a `PermissionError`.

    Windows refuses a file while an antivirus, a backup or a terminal has it open.
    """
    for pause in _PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return step()
        time.sleep(pause)
    return step()


def _open(path: Path | str, flags: int) -> int:
    return _patiently(lambda: os.open(path, flags, 0o600))


def _fsync(path: Path, flags: int) -> None:
    descriptor = _open(path, flags)
    try:
        if sys.platform == "darwin":  # On macOS, fsync stops at the drive's cache.
            import fcntl

            try:
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
                return
            except OSError as error:
                # A network share may not support F_FULLFSYNC; plain fsync is then used.
                if error.errno not in (errno.ENOTSUP, errno.ENOTTY, errno.EINVAL):
                    raise
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
