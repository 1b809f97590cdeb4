"""Shows what the menus ask for (a choice, a typed answer, a game, a replay) as full-screen pages."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TypeVar

from prompt_toolkit.history import InMemoryHistory

from p2p_chicago.practice.exercise import Attempt
from p2p_chicago.rules import Recap
from p2p_chicago.ui.frontend import (
    AnswerCheck,
    Choice,
    Complete,
    Departure,
    GameOptions,
    PlayOn,
)
from p2p_chicago.ui.game.controller import GameController
from p2p_chicago.ui.game.exercise import ExerciseController
from p2p_chicago.ui.game.session_runner import SessionRunner
from p2p_chicago.ui.game.session_view import Sentence, SessionView
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.screen.client import ScreenClient
from p2p_chicago.ui.screen.context import LONGEST_SHOWN
from p2p_chicago.ui.screen.pages.analysing import Analyser, SharePage
from p2p_chicago.ui.screen.pages.exercise import ExercisePage
from p2p_chicago.ui.screen.pages.help import how_to_play
from p2p_chicago.ui.screen.pages.replay import ReplayPage, analysis_page
from p2p_chicago.ui.screen.toolkit.dialogs import BusyPage, MenuPage, MessagePage, PromptPage
from p2p_chicago.ui.screen.toolkit.line_editor import LineEditor
from p2p_chicago.ui.screen.toolkit.page_stack import PageStack
from p2p_chicago.ui.wording.moves import Perspective

T = TypeVar("T")


class ScreenFrontend:
    scripted = False

    def __init__(self, stack: PageStack) -> None:
        self._stack = stack
        #: Each question has its own history of typed answers.
        self._histories = defaultdict[str, InMemoryHistory](InMemoryHistory)
        self.exit_lines: list[str] = []
        self.unfinished: str | None = None

    @property
    def interrupted(self) -> bool:
        return self._stack.interrupted

    async def choose(
        self, title: str, choices: Sequence[Choice[T]], text: Sequence[Sentence] = (), at: T | None = None
    ) -> T | None:
        index = next((index for index, choice in enumerate(choices) if choice.value == at), 0)
        return await MenuPage(self._stack, title, choices, text, index).ask()

    async def ask(
        self, title: str, text: str, check: AnswerCheck, value: str = "", complete: Complete | None = None
    ) -> str | None:
        editor = LineEditor(value, self._histories[text])
        return await PromptPage(self._stack, title, text, check, editor, complete).ask()

    async def tell(self, title: str, text: str) -> None:
        await MessagePage(self._stack, title, [Sentence(text)]).ask()

    def busy(self, text: str) -> AbstractContextManager[None]:
        return self._stack.showing(BusyPage(self._stack, text))

    async def explain(self) -> None:
        await how_to_play(self._stack).ask()

    async def replay(
        self,
        recap: Recap,
        perspective: Perspective,
        play_on: PlayOn | None = None,
        private: Recap | None = None,
    ) -> None:
        shown = Perspective.of(perspective.near, perspective.names, LONGEST_SHOWN)
        await ReplayPage(self._stack, recap, shown, play_on, private=private).ask()

    async def share(self, game: str, recap: Recap) -> None:
        await SharePage(self._stack, game, Analyser(self._stack, recap)).ask()

    async def analyse(self, recap: Recap, perspective: Perspective, play_on: PlayOn | None = None) -> None:
        shown = Perspective.of(perspective.near, perspective.names, LONGEST_SHOWN)
        await analysis_page(self._stack, recap, shown, play_on).ask()

    async def attempt(self, attempt: Attempt, preferences: Preferences) -> None:
        game = ExerciseController(self._session_view(against_computer=True), preferences, attempt)
        await ExercisePage(self._stack, game).run()

    async def run(
        self, run_session: SessionRunner, preferences: Preferences, options: GameOptions
    ) -> Departure:
        session_view = self._session_view(against_computer=options.against_computer)
        client = ScreenClient(self._stack, GameController(session_view, preferences, options))
        try:
            return await client.run(run_session)
        finally:
            self.exit_lines = client.exit_lines or self.exit_lines
            self.unfinished = session_view.unfinished

    def _session_view(self, *, against_computer: bool) -> SessionView:
        session_view = SessionView(LONGEST_SHOWN, self._stack.now)
        session_view.against_computer = against_computer
        return session_view
