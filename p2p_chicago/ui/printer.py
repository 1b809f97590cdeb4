"""A session's events as plain lines."""

from p2p_chicago.session.events import Ended, Event
from p2p_chicago.ui.output import in_ascii
from p2p_chicago.ui.session_view import SessionView
from p2p_chicago.ui.wording.results import tell_result


class Printer:
    def __init__(self, ascii: bool) -> None:
        self._ascii = ascii
        self.session_view = SessionView()

    def notify(self, event: Event) -> None:
        told = [sentence.text for sentence in self.session_view.follow(event)]
        self.write(*(["", *tell_result(event)] if isinstance(event, Ended) else told))

    def write(self, *lines: str) -> None:
        for line in lines:
            print(line.translate(_DRAWING) if self._ascii else line, flush=True)


# Letters are left to the stream, which keeps an accent wherever its encoding has one.
_DRAWING = str.maketrans({sign: in_ascii(sign) for sign in "×«»’─…"})
