"""What differs between the two line clients. The modules `drawn` and `spoken` each provide it."""

from typing import Protocol

from p2p_chicago.bots.analysis import Analysis
from p2p_chicago.rules import Move, Position, Recap, Street, View
from p2p_chicago.ui.plain import drawn, spoken
from p2p_chicago.ui.reports.event_lines import Printer
from p2p_chicago.ui.wording.moves import Perspective
from p2p_chicago.ui.wording.rules_guide import Passage


class Style(Protocol):
    def decision(self, perspective: Perspective, view: View, turns_played: int) -> list[str]:
        """What the player needs for their move. The last line asks for it."""

    def board(self, perspective: Perspective, view: View) -> list[str]: ...

    def posed(self, perspective: Perspective, view: View) -> list[str]:
        """Tell a position that the player has not seen come about."""

    def street(self, perspective: Perspective, position: Position, name: Street) -> str: ...

    def piles(self, perspective: Perspective, position: Position) -> list[str]: ...

    def preview(self, perspective: Perspective, position: Position, move: Move) -> str: ...

    def whole_game(self, perspective: Perspective, recap: Recap) -> list[str]: ...

    def review(
        self, perspective: Perspective, analysis: Analysis, *, ascii: bool, with_better: bool
    ) -> list[str]: ...

    def rules(self) -> list[str]: ...

    def printed(self, passages: list[Passage]) -> list[str]: ...


def style_for(printer: Printer) -> Style:
    return spoken if printer.spoken else drawn
