"""Reading a typed line as a command, a move or chat, and completing it."""

import re
from collections.abc import Iterable
from functools import cache

from p2p_chicago.bots.hints_and_analysis import Hint
from p2p_chicago.errors import BadInput
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.language.typed_moves import (
    CARD_WORDS,
    MOVE_WORDS,
    NothingLikeAMove,
    moves_meant,
    parse_typed_move,
    read_targets,
    spell_move,
)
from p2p_chicago.language.words import fold, nearest
from p2p_chicago.rules import Move, UnreadableMove, View
from p2p_chicago.session.events import LONGEST_CHAT, Say
from p2p_chicago.text import Text, excerpt, printable
from p2p_chicago.ui.game.commands import COMMANDS, WORDS
from p2p_chicago.ui.wording.rules_guide import Passage, heading, passage

#: The similarity from which a word counts as a typo of another: one wrong letter in four. So "hepl" is taken
#: for "help", and "hello" is not.
_ONE_SLIP = 0.75
#: Matches what looks like a corner's name: "c4", "4c", the off-board "g7", or the end of "placec4".
_CORNER = re.compile(r"[a-z]\d{1,2}(?!\d)|\b\d[a-f]\b")


class NotUnderstood(BadInput):
    """The line is neither a move nor a command."""


def on_one_line(pasted: str) -> str:
    return printable(" ".join(filter(None, pasted.splitlines())))


def split_command(line: str) -> tuple[str | None, str]:
    """The command that a line starts with, if any, and the rest of the line."""
    word, rest, *_nothing = *line.strip().split(maxsplit=1), "", ""
    return WORDS.read(word.removeprefix("/")), rest


def read_command(line: str) -> tuple[str | None, str]:
    """Return (command, rest), or (None, line) if words follow a command that takes none.

    So the chat message "leave me that corner!" is not read as the command "leave".
    """
    command, rest = split_command(line)
    return (command, rest) if command and (COMMANDS[command].takes_words or not fold(rest)) else (None, line)


def read_move(line: str, view: View | None = None) -> Move:
    """Parse a typed move, legal or not. Given a `view`, accept a partial move if just one legal move fits."""
    try:
        return parse_typed_move(line)
    except UnreadableMove as error:
        if view and len(meant := partly_typed(line, view)) == 1:
            return meant[0]
        command, rest = split_command(line)
        if command and rest:
            word = line.split()[0]
            raise NotUnderstood(Text('Nothing was done: "{word}" is typed on its own.', word=word)) from None
        if isinstance(error, NothingLikeAMove) and not read_targets(line):
            text = Text('"{text}" is not a move. Type help to see them.', text=excerpt(line))
            raise NotUnderstood(text) from None
        raise


def is_a_move(line: str) -> bool:
    """Whether a line is a move, legal or not, or just part of one, such as a corner or a card's name."""
    try:
        check_like_a_move(line)
    except BadInput:
        return False
    return True


def may_be_mistyped(line: str) -> bool:
    """Whether a line may be a mistyped move or command. Sent as chat, it could reveal the player's cards."""
    folded = fold(line)
    words = re.findall(r"\w+", folded)
    if not words:
        return False
    if _CORNER.search(folded) or read_targets(line) or line.lstrip().startswith("/"):
        return True
    if any(nearest(part, CARD_WORDS.meanings, _ONE_SLIP) for part in (folded, *words)):
        return True
    first, *rest = words
    if folded.startswith(tuple(MOVE_WORDS.meanings)) or nearest(first, MOVE_WORDS.meanings, _ONE_SLIP):
        return True
    known = (*MOVE_WORDS.meanings, *WORDS.meanings)
    if nearest(folded, known, _ONE_SLIP) or read_targets(" ".join(rest)):
        return True
    # One character may be a stray key, and three or more may be the start of a move or command. Two
    # characters are let through as chat, for words such as "hi".
    return len(folded) == 1 or (len(folded) > 2 and any(word.startswith(folded) for word in known))


def check_like_a_move(line: str) -> None:
    """Raise `BadInput` unless a line typed out of turn is a move, or part of one."""
    if not read_targets(line):
        read_move(line)


def partly_typed(line: str, view: View) -> list[Move]:
    """The legal moves that fit a partly typed line. A move with a card fits only if its verb is typed."""
    return moves_meant(line, view.legal_moves(), need_word=view.position.phase == "card")


def chat(text: str) -> Say:
    if not text:
        raise BadInput(Text("Type your message after the word, as in: say good luck"))
    if len(text) > LONGEST_CHAT:
        raise BadInput(Text("A message holds at most {most} characters. Shorten it.", most=LONGEST_CHAT))
    return Say(text)


def spelt(typed: Move | str) -> str:
    """A move or a command, as this player would type it."""
    return WORDS.spell(typed) if isinstance(typed, str) and typed in WORDS.words else spell_move(typed)


def commands_help(names: Iterable[str]) -> list[Passage]:
    helped = ((name, text) for name in names if (text := COMMANDS[name].help))
    return [heading(_("Commands")), *(passage(tr(text), spelt(name).ljust(11)) for name, text in helped)]


def tell_hint(hint: Hint) -> str:
    return _("Hint: {move}. {reason}", move=spelt(hint.move), reason=hint.reason or "").rstrip()


def completions(line: str, choices: Iterable[str]) -> list[str]:
    """Tab completion: the words that could finish the last word of `line`, given the full lines `choices`."""
    *whole, last = (fold(word) for word in " ".join(f"{line}.".split()).split(" "))
    found: dict[str, None] = {}
    for words in map(str.split, choices):
        folded = [_folded(word) for word in words]
        if len(words) > len(whole) and folded[: len(whole)] == whole and folded[len(whole)].startswith(last):
            found[words[len(whole)]] = None
    return list(found)


_folded = cache(fold)
