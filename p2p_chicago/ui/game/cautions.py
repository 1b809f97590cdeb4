"""The warnings that a player must confirm before a command that cannot be undone, such as resigning."""

from msgspec import Struct

from p2p_chicago.text import Text


class Caution(Struct, frozen=True):
    title: Text
    cost: Text
    question: Text


RESIGN = Caution(
    Text("Resign"),
    Text("Resigning loses this game for good. To finish it later, leave instead."),
    Text("Resign this game?"),
)
FIRST_HINT = Caution(
    Text("Hint"),
    Text("If you take a hint, a win in this game does not count as beating this level."),
    Text("Take a hint?"),
)
RETRY = Caution(
    Text("Undo"),
    Text(
        "A signed move cannot be taken back. You can give up this game, which counts as a loss, and play "
        "on from before that move as practice."
    ),
    Text("Give up, and practise from there?"),
)
