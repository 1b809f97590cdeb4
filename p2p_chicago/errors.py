"""The roots of every error that a player can meet."""

from p2p_chicago.text import Text


class ChicagoError(Exception):
    """Something went wrong. `text` names the cause and the next step."""

    def __init__(self, text: Text) -> None:
        super().__init__(text)
        self.text = text


class BadInput(ChicagoError):
    """The player typed or named something that cannot be used."""
