"""A rule of thumb for what each street is worth to the mover, used to pick moves for the network to score."""

import numpy as np

from p2p_chicago.bots.neural.batch import Array, Batch, at_corners

#: Worth is counted in sixths of $10,000, so that the change in two streets' worth fits in a byte.
SCALE = 6
#: The most that one swap adds to a lead in a street: an own tile worth 3 replaces an opposing 3.
SWING = 6
_WIDEST = 30

_racket, _empty, _lead = np.ogrid[:6, :7, -_WIDEST : _WIDEST + 1]
_hold = np.where(_empty > 0, np.tanh(_lead / (2.2 * np.sqrt(np.maximum(_empty, 1)))), np.sign(_lead))
_WORTH: Array = np.rint(SCALE * _racket * _hold).astype(np.int8).ravel()
_HOLD: Array = np.rint(2 * SCALE * _hold * (_racket > 0)).astype(np.int8).ravel()
_PER_EMPTY = _lead.size
_PER_RACKET = _lead.size * _empty.size
_SWUNG: Array = np.stack([np.roll(_WORTH, -swing) - _WORTH for swing in range(-SWING, SWING + 1)])


class Streets:
    def __init__(self, batch: Batch) -> None:
        self.leads = batch.leads()
        self.empties = batch.empties()
        wide = np.int16
        cell = batch.rackets * wide(_PER_RACKET) + self.empties * wide(_PER_EMPTY) + (self.leads + _WIDEST)
        #: Each street's index in the tables `_WORTH` and `_HOLD`, from its money, empty corners and lead.
        self.cells = cell.astype(np.intp)
        self.worth = _WORTH.take(self.cells)

    def holds(self) -> Array:
        """How firmly each street is held, from -12 when it is lost to 12 when it is won."""
        holds: Array = _HOLD.take(self.cells)
        return holds

    def swings(self) -> Array:
        """How each street's worth would change if the mover's lead there changed by -SWING to SWING."""
        swings: Array = _SWUNG.take(self.cells, axis=1)
        return swings

    def placing(self, values: Array) -> Array:
        """The mover's gain if a tile went on each corner.

        `values` holds the tile's value, negative for an opposing tile, and has the shape (..., games).
        """
        return at_corners(worth_at(filled(self.cells, values[..., None, :])) - self.worth)


def filled(cells: Array, values: Array) -> Array:
    """The streets' table indexes (`Streets.cells`) after a tile worth `values` is added to each street."""
    after: Array = cells + (values - _PER_EMPTY)
    return after


def worth_at(cells: Array) -> Array:
    return _WORTH.take(cells, mode="clip")


def face_up_range(batch: Batch) -> Array:
    """The lowest and the highest value among each side's face-up tiles, of shape (2, 2 sides, games)."""
    up = (batch.face_up > 0).view(np.int8)
    values = np.arange(4, dtype=np.int8)[:, None]
    high = (up * values).max(axis=1)
    return np.array([np.minimum(3 - (up * (3 - values)).max(axis=1), high), high])
