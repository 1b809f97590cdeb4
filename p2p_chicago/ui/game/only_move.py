"""The moves that a person is not asked for."""

from p2p_chicago.rules import Allow, Move, Place, Played, View


def only_move(view: View, *, against_computer: bool) -> Move | None:
    """The one legal move, to be made without asking. None if an instant answer would betray the hand."""
    moves = view.legal_moves()
    plain_to_both = view.position.phase in ("start", "place")
    return moves[0] if len(moves) == 1 and (against_computer or plain_to_both) else None


def last_choice(view: View) -> int | None:
    """The step of the player's last move that could have been another."""
    steps = reversed(range(len(view.history)))
    return next((step for step in steps if _was_chosen(view, view.history[step])), None)


def _was_chosen(view: View, played: Played) -> bool:
    if played.by != view.you:
        return False
    if isinstance(played.move, Place):
        return len(set(played.before.sides[view.you].face_up)) * len(played.before.lowest_corners()) > 1
    return not isinstance(played.move, Allow) or "raid" in view.hand
