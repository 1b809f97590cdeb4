"""Magic Wormhole's exchange: two sides who share a weak password get a private line through a mailbox."""

import hashlib
from contextlib import suppress

import msgspec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from nacl.exceptions import CryptoError
from nacl.secret import SecretBox
from spake2 import SPAKE2_Symmetric

from p2p_chicago.errors import Foreseen
from p2p_chicago.net.servers.mailbox import APP_ID, ExchangePhase, Mailbox


class WrongPassword(Foreseen):
    """The other side has another password, or its messages are not the protocol's."""


class _Pake(msgspec.Struct):
    pake_v1: str


class Wormhole:
    """A SPAKE2 key exchange.

    Whoever answers gets one guess at the password, and an eavesdropper gets none.
    """

    def __init__(self, mailbox: Mailbox, password: str) -> None:
        self._mailbox = mailbox
        self._pake = SPAKE2_Symmetric(password.encode(), idSymmetric=APP_ID.encode())
        self._key = b""

    async def start(self) -> None:
        await self._mailbox.post("pake", msgspec.json.encode(_Pake(self._pake.start().hex())))

    async def agree(self) -> None:
        """Return once the other side has shown that it has the same password."""
        _, body = await self._mailbox.receive("pake")
        self._mailbox.mood = "scary"
        try:
            self._key = self._pake.finish(bytes.fromhex(msgspec.json.decode(body, type=_Pake).pake_v1))
        except Exception:  # spake2 raises many types for a bad message, even `AssertionError`.
            raise WrongPassword from None
        await self.send("version", b'{"app_versions":{}}')
        await self.receive("version")
        self._mailbox.mood = "happy"

    async def send(self, phase: ExchangePhase, plain: bytes) -> None:
        await self._mailbox.post(phase, self._box(self._mailbox.side, phase).encrypt(plain))

    async def receive(self, phase: ExchangePhase) -> bytes:
        """Return the first message of `phase` that decrypts.

        Other guests may have posted to the same mailbox, and their messages do not decrypt.
        """
        tried = 0
        while tried < self._mailbox.callers:
            side, body = await self._mailbox.receive(phase, tried)
            with suppress(CryptoError):
                return self._box(side, phase).decrypt(body)
            tried += 1
        raise WrongPassword

    def _box(self, side: str, phase: ExchangePhase) -> SecretBox:
        purpose = b"wormhole:phase:" + b"".join(hashlib.sha256(x.encode()).digest() for x in (side, phase))
        return SecretBox(HKDF(SHA256(), SecretBox.KEY_SIZE, None, purpose).derive(self._key))
