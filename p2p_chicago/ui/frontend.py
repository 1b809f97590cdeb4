"""What the menus need of a client, be it the full screen or plain lines."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Generic, Protocol, TypeVar

from msgspec import Struct

from p2p_chicago.rules import Recap
from p2p_chicago.session.events import SessionResult
from p2p_chicago.ui.intents import SessionRunner
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.session_view import Sentence
from p2p_chicago.ui.wording.moves import Perspective

T = TypeVar("T")
#: Raises a `ChicagoError` for an answer that will not do.
Check = Callable[[str], object]
#: Given a line, the words that could stand in place of its last word, which follows its last space.
Complete = Callable[[str], list[str]]


class Choice(Struct, Generic[T], frozen=True):
    value: T
    label: str
    detail: str = ""


class Frontend(Protocol):
    """Each question returns None when the player backs out. A page with no title is a title page."""

    #: What to leave on the terminal at the end.
    exit_lines: list[str]
    #: The id of the last game played, if it was left unfinished.
    unfinished: str | None

    @property
    def interrupted(self) -> bool:
        """Whether the player, or the system, has asked the program to end."""

    @property
    def scripted(self) -> bool:
        """Whether the input is a pipe, which must not be asked what it does not expect."""

    async def choose(
        self, title: str, choices: Sequence[Choice[T]], text: Sequence[Sentence] = (), at: T | None = None
    ) -> T | None: ...

    async def ask(
        self, title: str, text: str, check: Check, value: str = "", complete: Complete | None = None
    ) -> str | None: ...

    async def tell(self, title: str, text: str) -> None: ...

    def busy(self, text: str) -> AbstractContextManager[None]: ...

    async def explain(self) -> None: ...

    async def replay(self, recap: Recap, perspective: Perspective) -> None: ...

    async def analyse(self, recap: Recap, perspective: Perspective) -> None: ...

    async def run(
        self, run_session: SessionRunner, preferences: Preferences, *, hints: bool, adjustable: bool
    ) -> SessionResult | None:
        """None means that a waiting host wants other rules or routes, which only an `adjustable` one can."""
