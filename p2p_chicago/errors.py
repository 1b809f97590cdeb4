"""The roots of every error that a player can meet."""

from collections.abc import Iterator
from contextlib import contextmanager

from p2p_chicago.text import Text


class ChicagoError(Exception):
    """Something went wrong. `text` names the cause and the next step."""

    def __init__(self, text: Text) -> None:
        super().__init__(text)
        self.text = text


class BadInput(ChicagoError):
    """The player typed or named something that cannot be used."""


@contextmanager
def sole_error() -> Iterator[None]:
    """Take our own error out of the groups that nurseries wrap it in. Anything else stays as it is."""
    try:
        yield
    except BaseExceptionGroup as group:
        if group.split(ChicagoError)[1]:
            raise
        raise first_error(group) from None


def first_error(error: BaseException) -> BaseException:
    return first_error(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
