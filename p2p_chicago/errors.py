"""The base classes of the errors that a player can be shown, and helpers for exception groups."""

from collections.abc import Iterator
from contextlib import contextmanager

from p2p_chicago.text import Text


class Foreseen(Exception):
    """A failure that some caller handles, unlike a bug."""


class ChicagoError(Foreseen):
    """Something went wrong. `text` names the cause and the next step."""

    def __init__(self, text: Text) -> None:
        super().__init__(text)
        self.text = text


class BadInput(ChicagoError):
    """The player typed or named something that cannot be used."""


@contextmanager
def sole_error(*beside: type[BaseException]) -> Iterator[None]:
    """Unwrap an error from trio's exception groups, so that a plain `except` catches it.

    Errors of the types in `beside` are ignored. If several errors remain and all are `Foreseen`, the first is
    raised. If none remains, or several of which one is a bug, the whole group is raised.
    """
    try:
        yield
    except BaseExceptionGroup as group:
        errors = [error for error in _leaves(group) if not isinstance(error, beside)]
        if not errors or (len(errors) > 1 and not all(isinstance(error, Foreseen) for error in errors)):
            raise
    else:
        return
    raise errors[0]  # Raised outside the `except` block, so that the group does not become its context.


def first_error(error: BaseException) -> BaseException:
    return _leaves(error)[0]


def _leaves(error: BaseException) -> list[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        return [leaf for each in error.exceptions for leaf in _leaves(each)]
    return [error]
