"""Prints what happens in a session (connections, moves, chat, the result) as lines of text."""

from collections.abc import Callable
from functools import partial

from p2p_chicago.language.i18n import _
from p2p_chicago.rules import View
from p2p_chicago.session.events import Began, Decided, Ended, Event, Updated
from p2p_chicago.ui.game.session_view import Sentence, SessionView, moves_in_common
from p2p_chicago.ui.terminal.output import in_ascii
from p2p_chicago.ui.wording.need_to_win import tell_out_of_reach
from p2p_chicago.ui.wording.results import tell_cheer, tell_result, tell_score
from p2p_chicago.ui.wording.spoken_pieces import Narrator, last_turn

_PRINT = partial(print, flush=True)


class Printer:
    def __init__(self, ascii: bool, spoken: bool = False, show: Callable[[str], None] = _PRINT) -> None:
        self.ascii = ascii
        self.spoken = spoken
        self._show = show
        self.session_view = SessionView()
        #: How many of the game's moves have been printed. None until the game's first position arrives.
        self._told: int | None = None
        #: The latest view of the game. `_told` counts moves in this view's history.
        self._view: View | None = None

    def start_from(self, view: View) -> None:
        """Treat the moves that led to `view` as already printed."""
        self._view = view
        self._told = len(view.history)

    def tell_the_rest(self) -> None:
        self.write(*filter(None, [self._untold()]))

    def notify(self, event: Event) -> None:
        self.tell(event, self.session_view.follow(event))

    def tell(self, event: Event, sentences: list[Sentence]) -> None:
        """Print `event`. `sentences` are what `session_view.follow(event)` has just returned."""
        told = [sentence.text for sentence in sentences]
        if isinstance(event, Updated):
            if self._told:
                self._told = min(self._told, moves_in_common(self._view, event.view))
            self._view = event.view
        perspective = self.session_view.perspective
        match event:
            case Began():
                self._told = None
            case Updated(view) if self.spoken:
                told = self._news(view)
            case Updated(view):
                self._told = len(view.history)
            case Decided() if event.outcome.by == "lead" and self.session_view.link == "online":
                told = []  # The unbeatable lead was already announced with the move that gave it.
            case Ended() if self.spoken:
                score = tell_score(perspective.names[perspective.far], event.score)
                told = [
                    self._untold(),
                    *_cheer(event),
                    *told,
                    score,
                    _("The transcript is verified and saved."),
                ]
            case Ended():
                told = ["", *_cheer(event), *tell_result(event)]
        self.write(*told)

    def _news(self, view: View) -> list[str]:
        """New moves, for a screen reader: a line for the player's, one for the opponent's whole turn."""
        narrator = Narrator(self.session_view.perspective)
        position = view.position
        history = view.history
        lines = []
        if self._told is None:  # In a resumed game, read out only the last turn, not every earlier move.
            self._told = last_turn(history)
            dealt = () if self._told else (history[0].before if history else position).settled.values()
            lines.append(" ".join(map(narrator.settlement, dealt)))
        if own := [step for step in range(self._told, len(history)) if history[step].by == view.you]:
            lines.append(self._untold(own[-1] + 1))
        if (position.actor == view.you or position.phase == "over") and (theirs := self._untold()):
            threat = narrator.consequences(position, position.pending) if position.pending else []
            lines.append(" ".join([theirs, *threat]))
        return lines

    def _untold(self, until: int | None = None) -> str:
        view = self.session_view.view
        moves = view.history[self._told : until] if view else ()
        self._told = (self._told or 0) + len(moves)
        perspective = self.session_view.perspective
        told = Narrator(perspective).played(moves)
        if view and moves:
            after = view.history[self._told].before if self._told < len(view.history) else view.position
            told += " " + tell_out_of_reach(perspective, after, moves[0].before)
        return told.strip()

    def write(self, *lines: str) -> None:
        if self.spoken:  # A screen reader says "blank" for an empty line.
            lines = tuple(line.strip() for line in lines if line.strip())
        if lines:
            text = "\n".join(lines)
            self._show(text.translate(_DRAWING) if self.ascii else text)


def _cheer(ended: Ended) -> list[str]:
    cheer = tell_cheer(ended)
    return [_("VICTORY! {cheer}", cheer=cheer)] if cheer else []


# ASCII stand-ins for symbols. Accented letters are left to stdout, which replaces any that it cannot encode.
_DRAWING = str.maketrans({sign: in_ascii(sign) for sign in "×«»’─…"})
