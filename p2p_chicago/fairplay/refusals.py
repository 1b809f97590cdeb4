"""Why the referee turns a record down."""

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.records import Entry
from p2p_chicago.text import Text


class Foul(ChicagoError):
    """Actions that break the protocol or the rules. In a signed entry, a foul is raised as `Cheating`."""


class Refusal(ChicagoError):
    pass


class Damaged(Refusal):
    """The record is invalid. Anybody could have made it, so it blames nobody."""


class Repeated(Damaged):
    """The referee already has this record.

    A repeat is harmless from the opponent or from a second copy, but is damage within one file.
    """


class Unsupported(Refusal):
    pass


class Cheating(Refusal):
    """`entry` is signed, and no honest player would have signed it as entry `at` of the chain."""

    def __init__(self, text: Text, entry: Entry, at: int) -> None:
        super().__init__(text)
        self.entry = entry
        self.at = at
