"""Telling forced moves, which are played for the player, from moves that the player chose."""

from p2p_chicago.rules import Allow, Move, Place, Played, View


def only_move(view: View, *, against_computer: bool) -> Move | None:
    """The player's only legal move, to be played without asking; None if there are several.

    Against a person, card moves and replies to a card also give None: an instant move would reveal the
    player's cards.
    """
    moves = view.legal_moves()
    plain_to_both = view.position.phase in ("start", "place")
    return moves[0] if len(moves) == 1 and (against_computer or plain_to_both) else None


def last_choice(view: View) -> int | None:
    """The index in the history of the player's last move that was not forced, or None."""
    steps = reversed(range(len(view.history)))
    return next((step for step in steps if _was_chosen(view, view.history[step])), None)


def _was_chosen(view: View, played: Played) -> bool:
    if played.by != view.you:
        return False
    if isinstance(played.move, Place):
        return len(set(played.before.sides[view.you].face_up)) * len(played.before.lowest_corners()) > 1
    return not isinstance(played.move, Allow) or "raid" in view.hand
