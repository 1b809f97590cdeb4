"""The moves that a person is not asked for."""

from p2p_chicago.rules import Move, View


def only_move(view: View, *, against_computer: bool) -> Move | None:
    """The one legal move, unless answering at once would tell a person what the hand holds."""
    moves = view.legal_moves()
    plain_to_both = view.position.phase in ("start", "place")
    return moves[0] if len(moves) == 1 and (against_computer or plain_to_both) else None
