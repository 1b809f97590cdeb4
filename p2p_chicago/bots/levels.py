"""The names by which a player asks for a bot."""

import os
import shlex
import sys

from p2p_chicago.errors import BadInput
from p2p_chicago.language.words import Vocabulary, Word
from p2p_chicago.text import Text, excerpt

#: The canonical names of levels 1 to 10.
LADDER = ("easy", "2", "3", "4", "normal", "6", "7", "8", "boss", "10")
LEVELS = ("random", *LADDER)
EXEC = "exec:"
LEVEL_WORDS = Vocabulary(
    Word("typed level", "random, random bot"),
    Word("typed level", "easy, easy bot, newsboy"),
    Word("typed level", "2, lookout"),
    Word("typed level", "3, pickpocket"),
    Word("typed level", "4, driver"),
    Word("typed level", "normal, normal bot, bootlegger"),
    Word("typed level", "6, bookmaker"),
    Word("typed level", "7, lawyer"),
    Word("typed level", "8, underboss"),
    Word("typed level", "boss, boss bot, big boss"),
    Word("typed level", "10, godfather"),
)

_BY_NUMBER = {str(number): level for number, level in enumerate(LADDER, 1)}
#: The levels are named for ranks in a gang. No level has the name of a tile, such as "henchman", which would
#: be confusing in the list of moves.
_NAMES = {
    "random": Text("Random bot"),
    "easy": Text("Newsboy"),
    "2": Text("Lookout"),
    "3": Text("Pickpocket"),
    "4": Text("Driver"),
    "normal": Text("Bootlegger"),
    "6": Text("Bookmaker"),
    "7": Text("Lawyer"),
    "8": Text("Underboss"),
    "boss": Text("Big Boss"),
    "10": Text("Godfather"),
    "exec": Text("Your bot"),
}


def canonical(level: str) -> str:
    """The standard name of a level given by number: "9" becomes "boss". Other text is returned unchanged."""
    return _BY_NUMBER.get(level, level)


def rung(level: str) -> int | None:
    """A level's number, from 1 to 10. `random` and `exec:` bots have none."""
    return LADDER.index(canonical(level)) + 1 if canonical(level) in LADDER else None


def next_rung(level: str) -> str | None:
    """The canonical name of the level above, if there is one."""
    number = rung(level)
    return LADDER[number] if number and number < len(LADDER) else None


def opponent_id(level: str) -> str:
    """The name under which a level's signing key, and so the score against it, is stored.

    All `exec:` bots share one name.
    """
    return canonical(level) if canonical(level) in LEVELS else "exec"


def opponent_name(level: str) -> Text:
    return _NAMES[opponent_id(level)]


def check_level(level: str) -> None:
    """Raise `BadInput` unless `level` is one of `LEVELS`, the number of one, or `exec:COMMAND`."""
    if level.startswith(EXEC):
        command_of(level)
    elif canonical(level) not in LEVELS:
        raise BadInput(
            Text(
                '"{level}" is not a level. Choose 1 to 10, easy (1), normal (5), boss (9), random, '
                "or exec:COMMAND for a bot of your own.",
                level=excerpt(level),
            )
        )


def command_of(level: str) -> list[str]:
    """Split the COMMAND of `exec:COMMAND` into arguments. Quotes group words; no shell is involved."""
    words = shlex.shlex(level.removeprefix(EXEC), posix=True)
    words.whitespace_split = True
    words.commenters = ""
    if sys.platform == "win32":
        words.escape = ""  # On Windows a backslash is part of a path, not an escape.
    try:
        command = list(words)
    except ValueError:
        raise BadInput(
            Text("The command after exec: has an unclosed quote or ends in a backslash. Complete it.")
        ) from None
    if not any(command):
        raise BadInput(Text('Name a command after exec:, as in "exec:python3 bot.py".'))
    return [os.path.expanduser(word) for word in command]  # noqa: PTH111 (most words are no paths)
