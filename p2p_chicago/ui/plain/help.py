"""What `help` prints in the line clients."""

from p2p_chicago.language.i18n import _
from p2p_chicago.ui.commands import spelt
from p2p_chicago.ui.wording import guide

_IN_REAL_GAMES = ("practise", "share", "say", "resign")


def help_passages(*, exercise: bool) -> list[guide.Passage]:
    listed = commands()
    if exercise:
        listed = {word: does for word, does in listed.items() if word not in _IN_REAL_GAMES}
        listed["quit"] = _("Leave.")
    return [
        *guide.typing(),
        guide.heading(_("Commands")),
        *(guide.passage(does, spelt(word).ljust(11)) for word, does in listed.items()),
    ]


def commands() -> dict[str, str]:
    return {
        "hand": _("Your cards, and what they do."),
        "tiles": _("The tiles that are face up."),
        "score": _("The money won so far, and what each player still needs."),
        "next": _("Where the next tile goes."),
        "last": _("The last turn, and how long your opponent has been thinking."),
        "streets": _("The open streets, richest first."),
        "street": _("A street in words, as in: street c. Alone, all twelve."),
        "corner": _("A corner and its two streets, as in: corner a3."),
        "board": _("The district, the tiles and your cards."),
        "piles": _("The hidden tiles, and the cards seen."),
        "moves": _("The legal moves; for one card, as in: moves trade."),
        "try": _("What a move would do, as in: try place 2 c4."),
        "hint": _("A hint, against the computer."),
        "practise": _("After a game, play on from one of its moves, as in: practise 12."),
        "share": _("After a game, save it as a web page to show a friend."),
        "undo": _("In practice, take back your last choice."),
        "say": _("Chat, as in: say good luck."),
        "rules": _("The rules, with an example."),
        "bell": _("Turn the bell off or on."),
        "spoken": _("Turn the words for screen readers on or off, for later games too."),
        "resign": _("Give up this game."),
        "quit": _("Leave. The game is saved, and can be resumed."),
    }
