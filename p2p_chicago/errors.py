"""The roots of every error that a player can meet."""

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
    """Take the error out of the groups that nurseries wrap it in, so that a plain `except` sees it.

    Of several foreseen errors, the first is kept. Errors of the kinds listed in `beside` are dropped.
    """
    try:
        yield
    except BaseExceptionGroup as group:
        errors = [error for error in _leaves(group) if not isinstance(error, beside)]
        if not errors or (len(errors) > 1 and not all(isinstance(error, Foreseen) for error in errors)):
            raise
    else:
        return
    raise errors[0]  # The error is raised outside the handler, so that it keeps its own cause.


def first_error(error: BaseException) -> BaseException:
    return _leaves(error)[0]


def _leaves(error: BaseException) -> list[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        return [leaf for each in error.exceptions for leaf in _leaves(each)]
    return [error]
