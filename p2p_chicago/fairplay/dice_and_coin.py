"""Random numbers as the spec defines them, and the draw from both players' seeds that sets up the game."""

from collections.abc import Callable
from itertools import chain, count

from p2p_chicago.fairplay.keys import digest
from p2p_chicago.fairplay.records import SEATS, Seat
from p2p_chicago.rules import Layout, Ruleset
from p2p_chicago.rules.game import lay_out, shuffler


def dice(key: bytes) -> Callable[[int], int]:
    """Uniform integers below a bound of at most 256, from a SHA-256 counter stream."""
    stream = chain.from_iterable(digest("stream", key, block.to_bytes(4)) for block in count())

    def below(bound: int) -> int:
        fair = 256 - 256 % bound
        while (byte := next(stream)) >= fair:
            pass
        return byte % bound

    return below


def commit_to_seed(seed: str) -> str:
    return digest("seed-commitment", bytes.fromhex(seed)).hex()


def toss(game: str, host_seed: str, guest_seed: str, ruleset: Ruleset) -> tuple[Seat, Layout]:
    """Decide from the joint seed who is Tony, and how the district is laid out."""
    below = dice(digest("joint-seed", bytes.fromhex(game + host_seed + guest_seed)))
    return SEATS[below(2)], lay_out(ruleset, shuffler(below))
