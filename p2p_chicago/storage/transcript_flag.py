"""The second copy of a transcript that `--transcript` asks for."""

from pathlib import Path

from p2p_chicago.errors import BadInput
from p2p_chicago.storage.journal import Journal
from p2p_chicago.text import Text

_START = b'{"body":'


class TranscriptCopy:
    """Keeps the `--transcript` file up to date. After FILE.jsonl, rematches go to FILE-2.jsonl, and so on."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._games: list[str] = []
        self._written: bytes | None = None
        self._failed = False
        try:
            existed = path.exists()
            path.open("ab").close()
            if not existed:
                path.unlink()
            elif path.is_file():
                with path.open("rb") as file:
                    if file.read(len(_START)) not in (b"", _START):
                        raise BadInput(
                            Text("{path} holds something else. Give --transcript another file.", path=path)
                        )
        except OSError as error:
            raise BadInput(
                Text(
                    "Cannot write {path}: {why}. Give --transcript another file.",
                    path=path,
                    why=error.strerror,
                )
            ) from None

    def update(self, journal: Journal) -> Text | None:
        """Bring the copy up to date.

        A failed write does not stop the game. The first failure's message is returned, to be shown.
        """
        if journal.game not in self._games:
            self._games.append(journal.game)
            self._written = None
        count = len(self._games)
        data = journal.data() or b""
        path = self._path if count == 1 else self._path.with_stem(f"{self._path.stem}-{count}")
        if data == self._written or path.resolve() == journal.path.resolve():
            return None
        kept = len(self._written) if self._written and data.startswith(self._written) else 0
        try:
            if self._written is None and path.is_file() and _goes_further(path.read_bytes(), data):
                # The file has more of this game than we do, as after restoring a backup: leave it alone.
                return None
            in_place = kept and path.is_file()
            # The write goes to an offset, not to the end, since two terminals may have named this file.
            with path.open("r+b" if in_place else "ab" if kept else "wb") as file:
                if in_place:
                    file.seek(kept)
                file.write(data[kept:])
        except OSError as error:
            self._written = None
            told = self._failed
            self._failed = True
            text = Text(
                "Cannot write {path}: {why}. The transcript is safe in {safe}.",
                path=path,
                why=error.strerror,
                safe=journal.path,
            )
            return None if told else text
        self._written = data
        return None


def _goes_further(copy: bytes, journal: bytes) -> bool:
    same_game = copy.partition(b"\n")[0] == journal.partition(b"\n")[0]
    return same_game and copy.count(b"\n" + _START) > journal.count(b"\n" + _START)
