"""What can be typed besides a move, and the completion of both."""

from collections.abc import Iterable
from functools import cache

from p2p_chicago.bots.advice import Hint
from p2p_chicago.errors import BadInput
from p2p_chicago.language.i18n import _, language
from p2p_chicago.rules import Move
from p2p_chicago.rules.notation import FRENCH_WORDS, NothingLikeAMove, fold, parse_move
from p2p_chicago.session.events import LONGEST_CHAT, Say
from p2p_chicago.text import Text, excerpt

#: Each command, and its French. Both are understood in either language.
_COMMANDS = {
    "say": "dire",
    "help": "aide",
    "rules": "règles",
    "hint": "conseil",
    "piles": "piles",
    "log": "journal",
    "bell": "sonnerie",
    "resign": "abandonner",
    "quit": "quitter",
    "rematch": "revanche",
    "replay": "revoir",
    "analyse": "analyser",
    "board": "plateau",
    "street": "rue",
    "moves": "coups",
    "try": "essayer",
    "yes": "oui",
    "no": "non",
}
_SPELLINGS = {
    **{command: command for command in _COMMANDS},
    **{fold(french): command for command, french in _COMMANDS.items()},
    **{"?": "help", "leave": "quit", "exit": "quit", "analyze": "analyse", "y": "yes", "o": "yes", "n": "no"},
}


def read_command(line: str) -> tuple[str | None, str]:
    """The command that a line starts with, if any, and the rest of the line."""
    word, _space, rest = line.strip().partition(" ")
    return _SPELLINGS.get(fold(word).removeprefix("/")), rest.strip()


def read_move(line: str) -> Move:
    try:
        return parse_move(line)
    except NothingLikeAMove:
        raise BadInput(
            Text('"{text}" is not a move. Type help to see them; or, to chat: say hello', text=excerpt(line))
        ) from None


def chat(text: str) -> Say:
    if not text:
        raise BadInput(Text("Type your message after the word, as in: say good luck"))
    if len(text) > LONGEST_CHAT:
        raise BadInput(Text("A message holds at most {most} characters. Shorten it.", most=LONGEST_CHAT))
    return Say(text)


def spelt(typed: Move | str) -> str:
    """A move or a command, as this player would type it."""
    if language() != "fr":
        return str(typed)
    return " ".join(FRENCH_WORDS.get(word) or _COMMANDS.get(word, word) for word in str(typed).split())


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
