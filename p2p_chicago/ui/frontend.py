"""What the menus need of a client, be it the full screen or plain lines."""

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
#: It raises a `ChicagoError` if a typed answer cannot be used.
AnswerCheck = Callable[[str], object]
#: It takes a line, and returns the words that could complete its last word.
Complete = Callable[[str], list[str]]
#: Practise on a past game, from that step and as that son.
PlayOn = Callable[[Recap, int, Son], Awaitable[None]]


class TypingAids(Struct, frozen=True):
    """The aids that a line client offers while a line is being typed."""

    complete: Complete = lambda _line: []
    #: What to show beside the line.
    caption: Callable[[str], str] = lambda _line: ""
    #: The line that Ctrl-Z stands for.
    undo: str = ""


class GameOptions(Struct, frozen=True, kw_only=True):
    """What a session offers its player, besides the game itself."""

    against_computer: bool = False
    #: The number of the level above the computer's, which is offered after a win without hints.
    next_level: int | None = None
    play_on: PlayOn | None = None
    #: Practice against this very level, for a player who gives up a game to try a move again.
    retry: PlayOn | None = None
    #: Whether a person waits for a friend. They can then take a code, or wait again for one who has left.
    waits_for_friend: bool = False
    #: The name of the friend whom the player has picked. It is already safe to print.
    friend: str | None = None
    solve_puzzles: Callable[[], Awaitable[None]] | None = None
    #: Whether a host who waits can go back to their rules and routes.
    can_change_table: bool = False


class NextLevel(Struct, frozen=True):
    """Play the computer's next level."""


class JoinInstead(Struct, frozen=True):
    """Stop waiting, and join the table that has this code."""

    code: str


class MeetAgain(Struct, frozen=True):
    """Wait by name for the friend who has left, for a rematch."""


class ChangeTable(Struct, frozen=True):
    """Host again, with other rules or routes."""

    what: Literal["rules", "routes"]


Sequel = NextLevel | JoinInstead | MeetAgain | ChangeTable


class Departure(Struct, frozen=True):
    """How a session ended, and what the player left it for."""

    result: SessionResult
    then: Sequel | None = None


class Choice(Struct, Generic[T], frozen=True):
    value: T
    label: str
    detail: str = ""


class Frontend(Protocol):
    """Each question returns None when the player backs out. An empty title shows the game's own banner."""

    #: What to leave on the terminal at the end.
    exit_lines: list[str]
    #: The id of the last game played, if it was left unfinished.
    unfinished: str | None

    @property
    def interrupted(self) -> bool:
        """Whether the player, or the system, has asked the program to end."""

    @property
    def scripted(self) -> bool:
        """Whether the input is a pipe. A script is spared the questions of a first run."""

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
        """Step through a game.

        `private` adds the player's own cards, which are not analysed: that would be a hint in a live game.
        """

    async def share(self, game: str, recap: Recap) -> None: ...

    async def analyse(
        self, recap: Recap, perspective: Perspective, play_on: PlayOn | None = None
    ) -> None: ...

    async def attempt(self, attempt: Attempt, preferences: Preferences) -> None: ...

    async def run(
        self, run_session: SessionRunner, preferences: Preferences, options: GameOptions
    ) -> Departure: ...
