"""The pair secret: a secret that two players derive from their keys (Diffie-Hellman), and never send."""

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from nacl import bindings
from nacl.exceptions import CryptoError

from p2p_chicago.fairplay.keys import Identity, label

SECRET_BYTES = 32


def pair_secret(identity: Identity, key: str) -> bytes | None:
    """Derive the secret shared with `key`.

    Return None for a malformed key: one that can sign but is outside the prime-order group.
    """
    try:
        theirs = bindings.crypto_sign_ed25519_pk_to_curve25519(bytes.fromhex(key))
    except CryptoError:
        return None
    ours = bindings.crypto_sign_ed25519_sk_to_curve25519(identity.seed() + bytes.fromhex(identity.key))
    both_keys = bytes.fromhex("".join(sorted((identity.key, key))))
    hkdf = HKDF(SHA256(), SECRET_BYTES, salt=None, info=label("connection/pair") + both_keys)
    return hkdf.derive(bindings.crypto_scalarmult(ours, theirs))
