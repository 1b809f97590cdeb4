"""What the player has been asked, and has yet to answer."""

from p2p_chicago.rules import Move, View
from p2p_chicago.session.events import Question
from p2p_chicago.text import Text
from p2p_chicago.ui.game.session_runner import Future


class Turn(Future[Move]):
    """A move that is wanted in one position. It means nothing in any other."""

    def __init__(self, view: View, only_move: Move | None) -> None:
        super().__init__()
        self.view = view
        #: If set, the player is not asked: this move is shown, then made for them.
        self.only_move = only_move


class YesNo(Future[bool]):
    def __init__(self, subject: Question | Text) -> None:
        """A session asks a `Question`, and an exercise asks a sentence."""
        super().__init__()
        self.subject = subject
