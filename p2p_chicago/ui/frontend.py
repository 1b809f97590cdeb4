"""The interface through which the menus use either display: the full screen, or plain lines (`--plain`)."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager
from typing import Generic, Literal, Protocol, TypeVar

from msgspec import Struct

from p2p_chicago.practice.exercise import Attempt
from p2p_chicago.rules import Recap, Son
from p2p_chicago.session.events import SessionResult
from p2p_chicago.ui.game.session_runner import SessionRunner
from p2p_chicago.ui.game.session_view import Sentence
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.wording.moves import Perspective

T = TypeVar("T")
#: A function that checks a typed answer, and raises a `ChicagoError` if the answer cannot be used.
AnswerCheck = Callable[[str], object]
#: A function for Tab completion: given the typed line, it returns the possible forms of the last word.
Complete = Callable[[str], list[str]]
#: A function that starts practice from a past game, given the game, a move's index and the side to play.
PlayOn = Callable[[Recap, int, Son], Awaitable[None]]


class TypingAids(Struct, frozen=True):
    """The help that `--plain` mode gives while a line is typed: Tab completion, a caption and Ctrl-Z."""

    complete: Complete = lambda _line: []
    #: Given the line typed so far, returns a note to show beside it, such as "Enter sends this to Tom."
    caption: Callable[[str], str] = lambda _line: ""
    #: The command that pressing Ctrl-Z enters. If empty, Ctrl-Z does nothing.
    undo: str = ""


class GameOptions(Struct, frozen=True, kw_only=True):
    """The extras that a game's screen offers besides moves, such as practice, puzzles or the next level."""

    against_computer: bool = False
    #: The number of the level above the computer's, which is offered after a win without hints.
    next_level: int | None = None
    play_on: PlayOn | None = None
    #: Starts practice against the same computer level, after the player resigns to try a move again.
    retry: PlayOn | None = None
    #: Whether a person is playing a friend. The person can then type the friend's join code while waiting, or
    #: wait for a rematch with a friend who has left.
    waits_for_friend: bool = False
    #: The name of the friend whom the player chose to meet, with unprintable characters already filtered.
    friend: str | None = None
    solve_puzzles: Callable[[], Awaitable[None]] | None = None
    #: Whether the player is hosting, and so can change the house rules or connection settings while waiting.
    can_change_table: bool = False


class NextLevel(Struct, frozen=True):
    """The player left the game's screen to play the computer's next level."""


class JoinInstead(Struct, frozen=True):
    """The player stopped waiting for a friend, to join the friend's game with this code."""

    code: str


class MeetAgain(Struct, frozen=True):
    """The player wants a rematch with a friend who has left, and will wait for that friend to reconnect."""


class ChangeTable(Struct, frozen=True):
    """The host stopped waiting, to host again with other house rules or connection settings ("routes")."""

    what: Literal["rules", "routes"]


Sequel = NextLevel | JoinInstead | MeetAgain | ChangeTable


class Departure(Struct, frozen=True):
    """How a session ended, and in `then` what the player asked to do next, if anything."""

    result: SessionResult
    then: Sequel | None = None


class Choice(Struct, Generic[T], frozen=True):
    value: T
    label: str
    detail: str = ""


class Frontend(Protocol):
    """A display, as the menus use it.

    `choose` and `ask` return None if the player backs out. An empty `title` shows the program's banner.
    """

    #: The lines to print on the terminal when the program exits.
    exit_lines: list[str]
    #: The id of the last game played, if it was left unfinished.
    unfinished: str | None

    @property
    def interrupted(self) -> bool:
        """Whether the player, or the system, has asked the program to end."""

    @property
    def scripted(self) -> bool:
        """Whether input is piped from a script, which is not asked for a name or offered lessons."""

    async def choose(
        self, title: str, choices: Sequence[Choice[T]], text: Sequence[Sentence] = (), at: T | None = None
    ) -> T | None: ...

    async def ask(
        self, title: str, text: str, check: AnswerCheck, value: str = "", complete: Complete | None = None
    ) -> str | None: ...

    async def tell(self, title: str, text: str) -> None: ...

    def busy(self, text: str) -> AbstractContextManager[None]: ...

    async def explain(self) -> None: ...

    async def replay(
        self,
        recap: Recap,
        perspective: Perspective,
        play_on: PlayOn | None = None,
        private: Recap | None = None,
    ) -> None:
        """Show a past game move by move.

        `private` is the same game with the player's own hidden cards filled in. It is shown but never
        analysed, since that would give hints in an unfinished game.
        """

    async def share(self, game: str, recap: Recap) -> None: ...

    async def analyse(
        self, recap: Recap, perspective: Perspective, play_on: PlayOn | None = None
    ) -> None: ...

    async def attempt(self, attempt: Attempt, preferences: Preferences) -> None: ...

    async def run(
        self, run_session: SessionRunner, preferences: Preferences, options: GameOptions
    ) -> Departure: ...
