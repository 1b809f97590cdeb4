"""`progress.json`: the lessons that are done and the puzzles that are solved."""

from collections.abc import Iterable

from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.versioned_json import Document, load, save
from p2p_chicago.text import Text

_FILE = "progress.json"


class Progress(Document, frozen=True):
    remedy = Text("Mend it, or delete it to start the lessons and the puzzles again.")
    #: The names of the lessons that are done.
    lessons: tuple[str, ...] = ()
    #: The numbers of the puzzles that are solved.
    puzzles: tuple[int, ...] = ()


def has_progress(home: Home) -> bool:
    """Whether `progress.json` exists. It is first written when the player is offered the lessons."""
    return (home.folder / _FILE).exists()


def load_progress(home: Home) -> Progress:
    return load(home.disk, home.folder / _FILE, Progress) or Progress()


def add_progress(home: Home, *, lessons: Iterable[str] = (), puzzles: Iterable[int] = ()) -> None:
    with home.locked():
        old = load_progress(home)
        new = Progress(
            lessons=tuple(sorted({*old.lessons, *lessons})), puzzles=tuple(sorted({*old.puzzles, *puzzles}))
        )
        save(home.disk, home.folder / _FILE, new)
