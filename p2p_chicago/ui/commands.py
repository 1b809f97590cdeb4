"""What can be typed besides a move, and the completion of both."""

from collections.abc import Iterable
from functools import cache

from p2p_chicago.bots.advice import Hint
from p2p_chicago.errors import BadInput
from p2p_chicago.language.i18n import _
from p2p_chicago.language.typed_moves import (
    NothingLikeAMove,
    moves_meant,
    parse_typed_move,
    read_targets,
    spell_move,
)
from p2p_chicago.language.words import Vocabulary, Word, fold
from p2p_chicago.rules import Move, UnreadableMove, View
from p2p_chicago.session.events import LONGEST_CHAT, Say
from p2p_chicago.text import Text, excerpt

COMMANDS = Vocabulary(
    Word("typed command", "say"),
    Word("typed command", "help, ?"),
    Word("typed command", "rules"),
    Word("typed command", "hint"),
    Word("typed command", "piles"),
    Word("typed command", "log"),
    Word("typed command", "bell"),
    Word("typed command", "resign"),
    Word("typed command", "quit, leave, exit"),
    Word("typed command", "rematch"),
    Word("typed command", "replay"),
    Word("typed command", "analyse, analyze"),
    Word("typed command", "share"),
    Word("typed command", "board"),
    Word("typed command", "street"),
    Word("typed command", "streets"),
    Word("typed command", "corner"),
    Word("typed command", "hand"),
    Word("typed command", "tiles"),
    Word("typed command", "score"),
    Word("typed command", "next"),
    Word("typed command", "last"),
    Word("typed command", "spoken"),
    Word("typed command", "moves"),
    Word("typed command", "try"),
    Word("typed command", "practise, practice"),
    Word("typed command", "undo"),
    Word("typed command", "yes, y"),
    Word("typed command", "no, n"),
)
_TAKE_WORDS = ("say", "street", "corner", "moves", "try", "practise")


class MaybeChat(BadInput):
    """The line is neither a move nor a command, and may have been meant for the opponent."""


def split_command(line: str) -> tuple[str | None, str]:
    """The command that a line starts with, if any, and the rest of the line."""
    word, rest, *_nothing = *line.strip().split(maxsplit=1), "", ""
    return COMMANDS.read(word.removeprefix("/")), rest


def read_command(line: str) -> tuple[str | None, str]:
    """As `split_command`, but words left over make it no command: "leave me that corner!"."""
    command, rest = split_command(line)
    return (command, rest) if command in _TAKE_WORDS or (command and not fold(rest)) else (None, line)


def read_move(line: str, view: View | None = None) -> Move:
    """The move that a line spells, legal or not. With a `view`, part of a move will do if only one fits."""
    try:
        return parse_typed_move(line)
    except UnreadableMove as error:
        if view and len(meant := partly_typed(line, view)) == 1:
            return meant[0]
        command, rest = split_command(line)
        if command and rest:
            word = line.split()[0]
            raise MaybeChat(Text('Nothing was done: "{word}" is typed on its own.', word=word)) from None
        if isinstance(error, NothingLikeAMove) and not read_targets(line):
            text = Text(
                '"{text}" is not a move. Type help to see them; or, to chat: say hello', text=excerpt(line)
            )
            raise MaybeChat(text) from None
        raise


def partly_typed(line: str, view: View) -> list[Move]:
    """The legal moves that a line may stand for. A card is never played unless it is named."""
    return moves_meant(line, view.legal_moves(), need_word=view.position.phase == "card")


def chat(text: str) -> Say:
    if not text:
        raise BadInput(Text("Type your message after the word, as in: say good luck"))
    if len(text) > LONGEST_CHAT:
        raise BadInput(Text("A message holds at most {most} characters. Shorten it.", most=LONGEST_CHAT))
    return Say(text)


def spelt(typed: Move | str) -> str:
    """A move or a command, as this player would type it."""
    return COMMANDS.spell(typed) if isinstance(typed, str) and typed in COMMANDS.words else spell_move(typed)


def tell_hint(hint: Hint) -> str:
    return _("Hint: {move}. {reason}", move=spelt(hint.move), reason=hint.reason)


def completions(line: str, choices: Iterable[str]) -> list[str]:
    """The words that could finish the last word of `line`, on the way to one of `choices`."""
    *whole, last = (fold(word) for word in " ".join(f"{line}.".split()).split(" "))
    found: dict[str, None] = {}
    for words in map(str.split, choices):
        folded = [_folded(word) for word in words]
        if len(words) > len(whole) and folded[: len(whole)] == whole and folded[len(whole)].startswith(last):
            found[words[len(whole)]] = None
    return list(found)


_folded = cache(fold)
