"""Finding, reading and opening the files that a player names on the command line."""

# ruff: noqa: PTH110, PTH112, PTH123  (os.path never raises, whatever was typed)

import os
import re
import sys
from contextlib import suppress
from typing import TextIO

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.fairplay import transcript
from p2p_chicago.fairplay.verifier import Verdict
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.text import Text

_LOG_START = re.compile(rb"\Z|[0-9-]{10}T[0-9:]{8}\.")


class Unverified(ChicagoError):
    def __init__(self, text: Text, verdict: Verdict) -> None:
        super().__init__(text)
        self.verdict = verdict


def transcripts_named(home: Home, name: str) -> list[str]:
    """The paths that `name` means: itself if it is a path, or our transcripts of the game with that id."""
    if name == "-" or os.path.exists(name):
        return [name]
    from p2p_chicago.storage.history import find_game

    journals = [game.journal for game in find_game(home, name)]
    for journal in journals:
        journal.mend()
    return [str(journal.path) for journal in journals] or [name]


def read_file(name: str, most: int = transcript.LARGEST_FILE) -> bytes:
    """Read at most one byte more than `most`, so that a huge file costs little."""
    try:
        if name == "-":
            return sys.stdin.buffer.read(most + 1)
        with open(name, "rb") as file:
            return file.read(most + 1)
    except (FileNotFoundError, ValueError):
        text = Text("{name}: there is no such file or game. `chicago games` lists yours.", name=name)
    except OSError as error:
        text = Text("{name} cannot be read: {why}.", name=name, why=error.strerror)
        if os.path.isdir(name):
            text = Text("{name} is a folder. Name a file in it.", name=name)
    raise BadInput(text)


def readers_key(home: Home) -> str | None:
    """The player's public key, to tell which side they played in a transcript. None if it is unreadable."""
    with suppress(StorageError):
        return home.own_key()
    return None


def not_a_transcript(name: str, error: transcript.NotATranscript) -> BadInput:
    return BadInput(Text("{name} is not a transcript. {why}", name=name, why=error.text))


def open_log(path: str) -> TextIO:
    """Open the `--log` file for appending. An existing file that is not a log is refused."""
    try:
        if os.path.isfile(path) and not _LOG_START.match(read_file(path, 20)):  # noqa: PTH113
            raise BadInput(Text("{path} holds something else. Give --log another file.", path=path))
        return open(path, "a", encoding="utf-8", buffering=1)
    except (OSError, ValueError) as error:
        why = getattr(error, "strerror", error)
        raise BadInput(
            Text("Cannot write {path}: {why}. Give --log another file.", path=path, why=why)
        ) from None
