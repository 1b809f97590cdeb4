"""What lasts through a session, whichever page is in front."""

from p2p_chicago.session.events import Event, Said
from p2p_chicago.text import printable
from p2p_chicago.ui.intents import IntentQueue
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.screen.toolkit.line_editor import LineEditor
from p2p_chicago.ui.screen.toolkit.page_stack import PageStack
from p2p_chicago.ui.session_view import Sentence, SessionView

#: Cells that a name may take on the screen.
LONGEST_SHOWN = 16
#: Sentences kept of the log, and of the chat.
_KEPT = 400


class ScreenContext:
    def __init__(self, stack: PageStack, preferences: Preferences, *, hints: bool) -> None:
        self.stack, self.preferences = stack, preferences
        #: Whether the opponent is the computer, against whom alone hints are given.
        self.hints = hints
        self.session_view, self.intents, self.editor = SessionView(LONGEST_SHOWN), IntentQueue(), LineEditor()
        self.log: list[Sentence] = []
        #: How much of the log is newer than the last tile that the player placed.
        self.fresh = 0
        self.chat: list[Sentence] = []
        #: The opponent's last message, until a key is pressed.
        self.unread = ""

    def record(self, event: Event) -> None:
        told, perspective = self.session_view.follow(event), self.session_view.perspective
        if isinstance(event, Said):
            son = perspective.near if event.mine else perspective.far
            line = f"{perspective.names[son]}: {printable(event.text)}"
            self.chat = [*self.chat[-_KEPT:], Sentence(line, son)]
            self.unread = "" if event.mine else line
        else:
            self.add(told)

    def add(self, told: list[Sentence]) -> None:
        self.log = [*self.log[-_KEPT:], *told]
        self.fresh += len(told)

    def call(self, cue: str, *, ring: bool = True) -> None:
        """Catch the eye and ear of a player who is in another window."""
        self.stack.cue = cue
        self.stack.ringing |= ring and self.preferences.bell and not self.hints
