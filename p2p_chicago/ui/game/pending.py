"""Pending requests to the player: for a move (`Turn`), or for a yes or no (`YesNo`)."""

from p2p_chicago.rules import Move, View
from p2p_chicago.session.events import Question
from p2p_chicago.text import Text
from p2p_chicago.ui.game.session_runner import Future


class Turn(Future[Move]):
    """A pending request for the player's move. The answer is valid only in the position `view`."""

    def __init__(self, view: View, only_move: Move | None) -> None:
        super().__init__()
        self.view = view
        #: If set, this is the only legal move: it is shown, then played without asking the player.
        self.only_move = only_move


class YesNo(Future[bool]):
    def __init__(self, subject: Question | Text) -> None:
        """`subject` is what is asked: a `Question` in a real game, or a ready sentence in an exercise."""
        super().__init__()
        self.subject = subject
