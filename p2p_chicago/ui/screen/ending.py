"""After a game: the result street by street, the transcript, and the rematch."""

import os
from collections.abc import Hashable, Sequence

from p2p_chicago.errors import BadInput
from p2p_chicago.rules import STREETS, Position
from p2p_chicago.session.events import Ended, Rematch
from p2p_chicago.text import Text
from p2p_chicago.ui.i18n import _
from p2p_chicago.ui.measure import abridge, width
from p2p_chicago.ui.results import tell_verified, tell_winner
from p2p_chicago.ui.screen.board import Marks, side
from p2p_chicago.ui.screen.canvas import Canvas, Span
from p2p_chicago.ui.screen.replay import Replay
from p2p_chicago.ui.screen.room import Action, Room
from p2p_chicago.ui.screen.seat import Seat
from p2p_chicago.ui.words import short_money


class Ending(Room):
    def __init__(self, seat: Seat, ended: Ended) -> None:
        super().__init__(seat)
        self._ended = ended
        self._replay = Replay(seat.stage, ended.recap, self.story.cast) if ended.recap else None

    def actions(self) -> dict[str, Action]:
        actions = super().actions()
        if self.story.link != "left":
            actions["rematch"] = self._offer
        if self._replay:
            actions |= {"replay": self._replay.open, "analyse": self._replay.review.open}
        return actions

    def _offer(self) -> None:
        if True not in self.story.offers:
            self.seat.requests.make(Rematch())

    def options(self) -> Sequence[Hashable]:
        return [name for name in ("rematch", "replay", "analyse", "quit") if name in self.actions()]

    def pick(self, option: Hashable) -> None:
        self.actions()[str(option)]()

    def press(self, key: str) -> None:
        self.stage.cue = ""
        super().press(key)

    def submit(self, line: str) -> None:
        raise BadInput(
            Text("The game is over. Type rematch, replay, analyse or quit; or, to chat: say hello")
        )

    def draw(self, canvas: Canvas) -> None:
        ended, story = self._ended, self.story
        position = ended.recap.last if ended.recap else None
        scene = self.draw_room(canvas, position)
        if position:
            scene.district(position, Marks())
            self._draw_streets(scene.hand, position)
        verdicts: dict[str | None, Span] = {None: ("button", _("DRAW")), ended.you: ("call", _("YOU WIN"))}
        scene.say(verdicts.get(ended.winner, ("button", _("YOU LOSE"))), tell_winner(ended, story.cast))
        self._draw_remark(scene.advice.area(0, 0, height=2))
        rematch = _("Accept the rematch") if False in story.offers else _("Rematch")
        labels = {
            "rematch": _("Rematch offered...") if True in story.offers else rematch,
            "replay": _("Replay"),
            "analyse": _("Analysis"),
            "quit": _("Leave"),
        }
        x = 0
        for name, label in labels.items():
            x = self.button(scene.advice, x, 2, name, label)

    def _draw_remark(self, canvas: Canvas) -> None:
        style, text = self.remark
        if not text:
            style, text = "good", tell_verified(self._ended.entries, _from_home(self._ended.transcript))
            folder, slash, file = text.rpartition(os.sep)
            if width(folder) < canvas.width < width(text):  # the file's name stays in one piece
                canvas.put(0, 0, folder + slash, style)
                canvas.paragraph(1, file, style)
                return
        canvas.paragraph(0, text, style)

    def _draw_streets(self, canvas: Canvas, position: Position) -> None:
        cast, size = self.story.cast, canvas.width // 4
        top = int(canvas.height > 4)
        canvas.rule(top, _("Street by street"))
        for index, street in enumerate(STREETS):
            cell, result = (
                canvas.area(index // 3 * size, 2 * top + 1 + index % 3, size - 1, 1),
                position.settled.get(street),
            )
            racket = short_money(result.racket if result else position.rackets[street])
            sums = cast.sums(result.sums if result else position.sums(street))
            x = cell.spans(0, 0, [("strong", street), ("", f" {racket} "), ("dim", f"{sums} ")])
            if result and result.winner:
                cell.put(
                    x,
                    0,
                    abridge(cast.names[result.winner], cell.width - x),
                    f"{side(cast, result.winner)} strong",
                )
            else:
                cell.put(x, 0, _("tied") if result else _("open"), "dim")


def _from_home(path: str) -> str:
    """Shorter, so that it has a chance to fit on one line."""
    home = os.path.expanduser("~") + os.sep  # noqa: PTH111  (never raises)
    return f"~{os.sep}{path.removeprefix(home)}" if path.startswith(home) else path
