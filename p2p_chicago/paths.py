"""Paths as people give them: typed with a `~`, or dropped on a terminal."""

# ruff: noqa: PTH111  (os.path never raises, whatever was typed)

import os
import re
from contextlib import suppress

# A file dragged onto a terminal is pasted in quotes, and PowerShell may put & before them.
_QUOTED = re.compile(r"""(?:& )?(['"])(.*)\1""")


def typed_path(typed: str) -> str:
    """The path that the player meant: `~` is expanded, and a dragged file loses its quotes or `file://`."""
    text = typed.strip()
    if quoted := _QUOTED.fullmatch(text):
        unquoted = re.sub(r"'\\''|''", "'", quoted[2])
    else:
        unquoted = re.sub(r"\\(.)", r"\1", text)
    if unquoted.lower().startswith("file://"):
        from urllib.request import url2pathname  # slow to import

        with suppress(OSError):  # Windows refuses some file URLs.
            return url2pathname(re.sub("(?i)^file:(//(localhost)?(?=/))?", "", unquoted))
    readings = [os.path.expanduser(reading) for reading in (typed, unquoted)]
    return next(filter(os.path.exists, readings), readings[0])


def complete_path(line: str) -> list[str]:
    """The tab completions of a half-typed path. Each replaces the text after the last space in `line`."""
    folder, start = os.path.split(os.path.expanduser(line))
    try:
        with os.scandir(folder or ".") as entries:
            names = sorted(entry.name + os.sep * entry.is_dir() for entry in entries)
    except (OSError, ValueError):
        return []
    word = line.rpartition(" ")[2]
    return [word + name[len(start) :] for name in names if name.startswith(start) and name.isprintable()]
