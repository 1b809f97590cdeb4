"""A menu in `--plain` mode: it prints numbered choices, and reads the player's pick."""

from collections.abc import Sequence
from typing import TypeVar

from p2p_chicago.language.i18n import _
from p2p_chicago.language.words import fold
from p2p_chicago.ui.frontend import Choice
from p2p_chicago.ui.plain.keyboard import Keyboard
from p2p_chicago.ui.reports.event_lines import Printer

T = TypeVar("T")


async def choose(keyboard: Keyboard, printer: Printer, choices: Sequence[Choice[T]]) -> T | None:
    numbered = {str(number): choice for number, choice in enumerate(choices, 1)}
    for number, choice in numbered.items():
        printer.write(f"{number}. {choice.label}" + (f" - {choice.detail}" if choice.detail else ""))
    labelled = {fold(choice.label): choice for choice in choices}
    answers = labelled | numbered
    while True:
        printer.write(_("Type a number, or nothing to go back."))
        if not (line := await keyboard.line()):
            return None
        if picked := answers.get(fold(line)):
            return picked.value
