"""The names by which a player asks for a bot."""

import os
import shlex
import sys

from p2p_chicago.errors import BadInput
from p2p_chicago.text import Text, excerpt

LEVELS = ("random", "easy", "normal", "boss")
EXEC = "exec:"


def check_level(level: str) -> None:
    """Raise `BadInput` unless `level` is one of `LEVELS` or `exec:COMMAND`."""
    if level.startswith(EXEC):
        command_of(level)
    elif level not in LEVELS:
        raise BadInput(
            Text(
                '"{level}" is not a level. Choose one of {levels}, or exec:COMMAND for a bot of your own.',
                level=excerpt(level),
                levels=", ".join(LEVELS),
            )
        )


def command_of(level: str) -> list[str]:
    """The words of an `exec:` level. Quotes group words; no shell is involved."""
    words = shlex.shlex(level.removeprefix(EXEC), posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""  # a backslash belongs to the path
    try:
        command = list(words)
    except ValueError:
        raise BadInput(
            Text("The command after exec: has an unclosed quote or ends in a backslash. Complete it.")
        ) from None
    if not any(command):
        raise BadInput(Text('Name a command after exec:, as in "exec:python3 bot.py".'))
    return [os.path.expanduser(word) for word in command]  # noqa: PTH111 (most words are no paths)
