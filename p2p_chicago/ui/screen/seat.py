"""What lasts through a sitting, whichever page is in front."""

from p2p_chicago.session.events import Event, Said
from p2p_chicago.text import printable
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.screen.field import Field
from p2p_chicago.ui.screen.stage import Stage
from p2p_chicago.ui.story import Sentence, Story
from p2p_chicago.ui.waiting import Requests

#: Cells that a name may take on the screen.
LONGEST_SHOWN = 16
#: Sentences kept of the log, and of the chat.
_KEPT = 400


class Seat:
    def __init__(self, stage: Stage, preferences: Preferences, *, hints: bool) -> None:
        self.stage, self.preferences = stage, preferences
        #: Whether the opponent is the computer, against whom alone hints are given.
        self.hints = hints
        self.story, self.requests, self.field = Story(LONGEST_SHOWN), Requests(), Field()
        self.log: list[Sentence] = []
        #: How much of the log is newer than the last tile that the player placed.
        self.fresh = 0
        self.chat: list[Sentence] = []
        #: The opponent's last message, until a key is pressed.
        self.unread = ""

    def record(self, event: Event) -> None:
        told, cast = self.story.follow(event), self.story.cast
        if isinstance(event, Said):
            son = cast.near if event.mine else cast.far
            line = f"{cast.names[son]}: {printable(event.text)}"
            self.chat = [*self.chat[-_KEPT:], Sentence(line, son)]
            self.unread = "" if event.mine else line
        else:
            self.add(told)

    def add(self, told: list[Sentence]) -> None:
        self.log = [*self.log[-_KEPT:], *told]
        self.fresh += len(told)

    def call(self, cue: str, *, ring: bool = True) -> None:
        """Catch the eye and ear of a player who is in another window."""
        self.stage.cue = cue
        self.stage.ringing |= ring and self.preferences.bell and not self.hints
