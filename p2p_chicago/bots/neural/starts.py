"""Where level 10 posts its starting henchmen.

The network scores every way to share the start corners between the players, and minimax picks the next
corner.
"""

from functools import cache
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from p2p_chicago.bots.neural.batch import SEATS, Batch
from p2p_chicago.bots.neural.deep_network import trained
from p2p_chicago.bots.neural.worlds import Worlds
from p2p_chicago.rules import Corner, Move, Position, Start, Tile, View, play
from p2p_chicago.rules.pieces import HENCHMAN


def best_start(view: View) -> Move:
    corners = view.position.start_corners()
    everywhere = frozenset(corners)
    # Tony posts the last henchman, so he gets the extra corner of an odd number.
    shares = list(combinations(corners, (len(corners) + 1) // 2))
    batch = Batch.of([_once_posted(view.position, share) for share in shares])
    cards = Worlds(view).imagine(1, np.random.default_rng(0)).sides  # The mover's cards come first.
    batch.sides[:] = cards if view.you == "tony" else cards[::-1]
    chances = dict(
        zip(map(frozenset, shares), trained().chances(batch, SEATS[view.you]).tolist(), strict=True)
    )

    @cache
    def value(free: frozenset[Corner], tonys: frozenset[Corner]) -> float:
        if len(free) <= 1:
            return float(chances[tonys | free])
        choose = max if len(free) % 2 == len(corners) % 2 else min
        return choose(after(free, tonys, corner) for corner in free)

    def after(free: frozenset[Corner], tonys: frozenset[Corner], corner: Corner) -> float:
        return value(free - {corner}, tonys | {corner} if len(free) % 2 else tonys)

    return Start(max(corners, key=lambda corner: after(everywhere, frozenset(), corner)))


def _once_posted(position: Position, tonys: tuple[Corner, ...]) -> Position:
    """The first turn's position, if Tony gets the start corners `tonys` and Tino gets the rest."""
    last, *others = sorted(position.start_corners(), key=lambda corner: corner not in tonys)
    posted = {corner: Tile("tony" if corner in tonys else "tino", HENCHMAN) for corner in others}
    return play(replace(position, board={**position.board, **posted}, mover="tony"), Start(last))[0]
