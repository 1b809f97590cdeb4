"""Ed25519 identities. A public key travels as 64 lower-case hex digits."""

import hashlib
import secrets

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

FINGERPRINT_BYTES = 16

_FIELD = 2**255 - 19
_ORDER_EIGHT_Y = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
_SMALL_ORDER_Y = frozenset({0, 1, _FIELD - 1, _ORDER_EIGHT_Y, _FIELD - _ORDER_EIGHT_Y})


def label(purpose: str) -> bytes:
    """The prefix that keeps a hash or signature for one purpose from serving another."""
    return b"p2p-chicago/1/" + purpose.encode("ascii") + b"\0"


def digest(purpose: str, *parts: bytes) -> bytes:
    return hashlib.sha256(label(purpose) + b"".join(parts)).digest()


def fingerprint(key: str) -> str:
    return digest("fingerprint", bytes.fromhex(key))[:FINGERPRINT_BYTES].hex()


def is_sound(key: str) -> bool:
    """Whether a key can be trusted to sign.

    With a small-order or non-canonical Ed25519 key, anybody could forge a signature.
    """
    y = int.from_bytes(bytes.fromhex(key), "little") & (2**255 - 1)
    return y < _FIELD and y not in _SMALL_ORDER_Y


class PublicKey:
    def __init__(self, key: str) -> None:
        self._key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)) if is_sound(key) else None

    def signed(self, purpose: str, message: bytes, signature: str) -> bool:
        """Whether this key made `signature`. Always False for a key that `is_sound` rejects."""
        if self._key is None:
            return False
        try:
            self._key.verify(bytes.fromhex(signature), label(purpose) + message)
        except InvalidSignature:
            return False
        return True


class Identity:
    """A player's lasting private key."""

    def __init__(self, seed: bytes) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(seed)
        self.key = self._private.public_key().public_bytes_raw().hex()

    @classmethod
    def generate(cls) -> "Identity":
        return cls(secrets.token_bytes(32))

    def seed(self) -> bytes:
        return self._private.private_bytes_raw()

    def sign(self, purpose: str, message: bytes) -> str:
        return self._private.sign(label(purpose) + message).hex()
