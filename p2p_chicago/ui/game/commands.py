"""Every in-game command, in one table. Keys, menus, help and Tab completion are all built from the table."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from p2p_chicago.language.words import Vocabulary, Word
from p2p_chicago.text import Text
from p2p_chicago.ui.game.session_view import SessionView


class Situation(Struct, frozen=True, kw_only=True):
    """The facts about the current game that decide which commands the player can use now."""

    session: SessionView
    #: Whether this is a lesson, a puzzle or practice, rather than a real game.
    exercise: bool = False
    #: Whether the player is being asked for a move.
    turn: bool = False
    #: Whether the player is being asked a yes/no question.
    question: bool = False
    can_hint: bool = False
    can_undo: bool = False
    #: Whether the player can resign against the computer, to practise from before their last move.
    can_retry: bool = False
    next_level: bool = False
    #: Whether the player is waiting for a friend to connect.
    waiting: bool = False
    #: Whether the player can wait for a friend who has left to reconnect for a rematch.
    can_meet: bool = False


def _on_a_board(now: Situation) -> object:
    return now.session.view


def _after_a_game(now: Situation) -> object:
    return now.session.ended and now.session.ended.recap


class Command(Struct, frozen=True):
    #: The word that the player types for this command. With None, it is offered only in the full screen.
    word: Word | None
    #: The command's description in the help of `--plain` mode.
    help: Text | None = None
    applies: Callable[[Situation], object] = lambda _now: True
    #: The command's name in the full screen's menu. `detail` is shown beside the name.
    label: Text | None = None
    detail: Text | None = None
    #: The command's shortcut keys in the full screen. All but Ctrl-Z work only while nothing is typed.
    keys: tuple[str, ...] = ()
    #: Whether the command takes arguments, as in "street c".
    takes_words: bool = False
    in_exercises: bool = True
    against_computer: bool = True

    def belongs(self, now: Situation) -> bool:
        """Whether this kind of game has the command at all. A puzzle, for example, has no chat."""
        if now.exercise and not self.in_exercises:
            return False
        return self.against_computer or not now.session.against_computer


#: The help and the menu list the commands in this order.
COMMANDS = {
    "invite": Command(
        None,
        applies=lambda now: now.session.listening and now.session.link != "online",
        label=Text("Line to send"),
        detail=Text("if your friend needs it to come back"),
    ),
    "code": Command(
        None, applies=lambda now: now.waiting, label=Text("I have a code"), detail=Text("or just type it")
    ),
    "puzzles": Command(
        Word("typed command", "puzzles, puzzle"),
        Text("Solve puzzles while you wait for your friend."),
        lambda now: now.waiting,
        label=Text("Puzzles"),
        detail=Text("the bell rings when your friend comes"),
        in_exercises=False,
    ),
    "hand": Command(Word("typed command", "hand"), Text("Your cards, and what they do."), _on_a_board),
    "tiles": Command(Word("typed command", "tiles"), Text("The tiles that are face up."), _on_a_board),
    "score": Command(
        Word("typed command", "score"),
        Text("The money won so far, and what each player still needs."),
        _on_a_board,
    ),
    "next": Command(Word("typed command", "next"), Text("Where the next tile goes."), _on_a_board),
    "last": Command(
        Word("typed command", "last"),
        Text("The last turn, and how long your opponent has been thinking."),
        _on_a_board,
    ),
    "streets": Command(
        Word("typed command", "streets"), Text("The open streets, richest first."), _on_a_board
    ),
    "street": Command(
        Word("typed command", "street"),
        Text("A street in words, as in: street c. Alone, all twelve."),
        _on_a_board,
        takes_words=True,
    ),
    "corner": Command(
        Word("typed command", "corner"),
        Text("A corner and its two streets, as in: corner a3."),
        _on_a_board,
        takes_words=True,
    ),
    "board": Command(
        Word("typed command", "board"), Text("The district, the tiles and your cards."), _on_a_board
    ),
    "moves": Command(
        Word("typed command", "moves"),
        Text("The legal moves; for one card, as in: moves trade."),
        lambda now: now.turn,
        takes_words=True,
    ),
    "try": Command(
        Word("typed command", "try"), Text("What a move would do, as in: try place 2 c4."), takes_words=True
    ),
    "say": Command(
        Word("typed command", "say"),
        Text("Chat, as in: say good luck. Words that are like no move need no say."),
        label=Text("Chat"),
        detail=Text("or just type your message"),
        takes_words=True,
        in_exercises=False,
        against_computer=False,
    ),
    "hint": Command(
        Word("typed command", "hint"),
        Text("A hint, against the computer. A win then does not count."),
        lambda now: now.can_hint and now.turn,
        label=Text("Hint"),
        detail=Text("a good move, but a win then does not count"),
        keys=("*",),
    ),
    "undo": Command(
        Word("typed command", "undo"),
        Text(
            "Take back a kept move, or your last choice in practice. Against the computer, turn to practice."
        ),
        lambda now: now.can_undo or now.can_retry,
        label=Text("Undo"),
        detail=Text("take back your last choice"),
        keys=("c-z",),
    ),
    "help": Command(Word("typed command", "help, ?"), keys=("?",)),
    "rules": Command(
        Word("typed command", "rules"),
        Text("The rules, with an example."),
        label=Text("How to play"),
        detail=Text("the rules, the keys and the signs"),
    ),
    "piles": Command(
        Word("typed command", "piles"),
        Text("The hidden tiles, and the cards seen."),
        _on_a_board,
        label=Text("Piles"),
        detail=Text("the hidden tiles, and the cards seen"),
        keys=("tab",),
    ),
    "log": Command(
        Word("typed command", "log"),
        label=Text("Log"),
        detail=Text("all that has happened"),
        keys=("pageup", "wheel-up"),
    ),
    "bell": Command(
        Word("typed command", "bell"),
        Text("Turn the bell off or on."),
        label=Text("Bell"),
        detail=Text("mute it, or let it ring"),
        in_exercises=False,
        against_computer=False,
    ),
    # This setting cannot be typed, because a player who types "confirm" means the Confirm button of a move.
    "confirm": Command(None, applies=lambda now: not now.session.ended, label=Text("Confirm each move")),
    "spoken": Command(
        Word("typed command", "spoken"),
        Text("Turn the words for screen readers on or off, for later games too."),
    ),
    # "level" starts the computer's next level. It is typed "next", like the command that shows where the next
    # tile goes. They cannot clash, since a game that is won has no next tile.
    "level": Command(Word("typed command", "next"), applies=lambda now: now.next_level),
    "rematch": Command(
        Word("typed command", "rematch"),
        Text("After a game, play the same opponent again."),
        applies=lambda now: now.session.ended and (now.session.link != "left" or now.can_meet),
    ),
    "replay": Command(
        Word("typed command", "replay"),
        Text("After a game, go through it move by move."),
        applies=_after_a_game,
    ),
    "analyse": Command(
        Word("typed command", "analyse, analyze"),
        Text("After a game, see its mistakes and its luck."),
        applies=_after_a_game,
    ),
    "practise": Command(
        Word("typed command", "practise, practice"),
        Text("After a game, play on from one of its moves, as in: practise 12."),
        _after_a_game,
        takes_words=True,
        in_exercises=False,
    ),
    "share": Command(
        Word("typed command", "share"),
        Text("After a game, save it as a web page to show a friend."),
        _after_a_game,
        keys=("+",),
        in_exercises=False,
    ),
    "calloff": Command(
        Word("typed command", "calloff"),
        Text("Offer to call this game off. It takes both of you, and counts in no score."),
        lambda now: now.session.playing,
        label=Text("Call off"),
        detail=Text("an offer: it takes both of you"),
        in_exercises=False,
        against_computer=False,
    ),
    "resign": Command(
        Word("typed command", "resign"),
        Text("Give up this game."),
        lambda now: now.session.playing,
        label=Text("Resign"),
        detail=Text("you are asked to confirm"),
        in_exercises=False,
    ),
    "quit": Command(
        Word("typed command", "quit, leave, exit"),
        Text("Leave. A real game is saved for later."),
        label=Text("Leave"),
        detail=Text("an unfinished game is saved"),
    ),
    "yes": Command(Word("typed command", "yes, y"), applies=lambda now: now.question),
    "no": Command(Word("typed command", "no, n"), applies=lambda now: now.question),
}
WORDS = Vocabulary(*(command.word for command in COMMANDS.values() if command.word))
KEYS = {key: name for name, command in COMMANDS.items() for key in command.keys}


def applicable(names: Iterable[str], now: Situation) -> list[str]:
    """The commands among `names` that the player can use now, in the order of `COMMANDS`."""
    return [
        name
        for name, command in COMMANDS.items()
        if name in names and command.applies(now) and command.belongs(now)
    ]


def meant(typed: str, now: Situation) -> str:
    return "level" if typed == "next" and now.next_level else typed


def spellings(names: Iterable[str]) -> list[str]:
    """The word to type for each command in `names`, in the player's language."""
    return [word.spellings()[0] for name in names if (word := COMMANDS[name].word)]


def why_not_now(name: str, now: Situation) -> Text:
    if name == "hint":
        return Text("Hints are given on your turn, and only against the computer.")
    if name == "undo":
        return (
            Text("There is no move to take back.")
            if now.exercise
            else Text("A signed move cannot be taken back.")
        )
    if name == "rematch" and now.session.ended:
        return Text("{name} has left.", name=now.session.opponent)
    return Text("That cannot be done now. Type help for the commands.")
