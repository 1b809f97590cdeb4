"""What differs between `--plain` and `--spoken`. `drawn_style` and `spoken_style` each implement it."""

from typing import Protocol

from p2p_chicago.bots.analysis import Analysis
from p2p_chicago.rules import Move, Position, Recap, Street, View
from p2p_chicago.ui.plain import drawn_style, spoken_style
from p2p_chicago.ui.reports.event_lines import Printer
from p2p_chicago.ui.wording.moves import Perspective
from p2p_chicago.ui.wording.rules_guide import Passage


class Style(Protocol):
    def decision(self, perspective: Perspective, view: View, turns_played: int) -> list[str]:
        """The lines to print when the player must move. The last line is the prompt for the move."""

    def board(self, perspective: Perspective, view: View) -> list[str]: ...

    def posed(self, perspective: Perspective, view: View) -> list[str]:
        """Describe a position that is new to the player, such as the start of a puzzle."""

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
    return spoken_style if printer.spoken else drawn_style
