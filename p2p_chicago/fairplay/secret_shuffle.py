"""A player's random secret for one game, and the shuffles, draws and salts derived from it."""

import secrets

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from p2p_chicago.fairplay.dice_and_coin import dice
from p2p_chicago.fairplay.keys import label
from p2p_chicago.fairplay.records import Open, PileName
from p2p_chicago.rules.game import shuffler

SIZE = 32


class Secret:
    """One game's secret. All our random picks derive from it, so they are the same after a restart."""

    def __init__(self, raw: bytes) -> None:
        self.raw = raw

    @classmethod
    def generate(cls) -> "Secret":
        return cls(secrets.token_bytes(SIZE))

    def seed(self) -> str:
        return self._derive("seed").hex()

    def shuffle(self, pile: PileName, size: int) -> list[int]:
        """Our secret shuffle of a pile that we seal: the index of the card or tile in each slot."""
        return shuffler(dice(self._derive(f"shuffle/{pile}")))(range(size))

    def cuts(self, pile: PileName, size: int) -> list[int]:
        """The order in which we draw the slots of a pile that the opponent has shuffled and sealed."""
        return shuffler(dice(self._derive(f"cuts/{pile}")))(range(size))

    def openings(self, pile: PileName, size: int) -> list[Open]:
        salts = self._derive(f"salts/{pile}", SIZE * max(size, 1))
        return [
            Open(pile, slot, item, salts[SIZE * slot : SIZE * (slot + 1)].hex())
            for slot, item in enumerate(self.shuffle(pile, size))
        ]

    def pick(self, slots: list[int], number: int) -> int:
        """Pick at random which of `slots`, all holding the same card, is spent in entry `number`.

        Always spending the oldest copy would hint at the rest of the hand.
        """
        return slots[dice(self._derive(f"pick/{number}"))(len(slots))] if len(slots) > 1 else slots[0]

    def _derive(self, purpose: str, length: int = SIZE) -> bytes:
        return HKDF(SHA256(), length, salt=None, info=label(f"secret/{purpose}")).derive(self.raw)
