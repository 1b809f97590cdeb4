"""The handshake inside TLS, by which each side proves its key on this very connection.

The guest opens with a MAC under each secret that it has: the invite's token, or the pair secret of two
players who have met. If a MAC fits, the host proves its key first. With no secret the guest signs first, and
the host signs once its player has let the guest in. MACs and signatures all cover the TLS certificate, so a
man in the middle cannot pass them on. This module only writes and checks the messages: `admission` decides
for the host, and `dialer` for the guest.
"""

import hmac
import secrets
from typing import Literal

import trio

from p2p_chicago.fairplay.keys import PublicKey, digest, label
from p2p_chicago.net.link.check_phrase import check_phrase
from p2p_chicago.net.link.frames import Frames, Garbled, pack
from p2p_chicago.net.link.handshake_messages import (
    LARGEST_MESSAGE,
    PROTOCOL_VERSION,
    Call,
    Challenge,
    Compare,
    GuestProof,
    HandshakeMessage,
    HostProof,
    M,
    Versions,
    encode,
    expect,
)
from p2p_chicago.net.link.pair_secret import pair_secret
from p2p_chicago.net.local_peer import LocalPeer, VersionMismatch
from p2p_chicago.text import Text

#: The time limit on a handshake. Its four round trips through a relay take 5 s over a satellite, and a lost
#: packet may double that.
HANDSHAKE_SECONDS = 10
#: The time limit on a player's answer: enough to phone the friend and compare the check phrase.
QUESTION_SECONDS = 600
NONCE_BYTES = 32

Role = Literal["host", "guest"]


class Unproved(Garbled):
    """A signature or a commitment does not fit: somebody is in the middle, or lying."""


def commitment(nonce: bytes) -> str:
    return digest("connection/commitment", nonce).hex()


class Handshake:
    """The steps shared by host and guest.

    `certificate` is the host's TLS certificate, as this side saw it.
    """

    #: The hash of the certificate and of the first two messages from each side.
    binding: bytes

    def __init__(self, stream: trio.abc.Stream, certificate: bytes, local: LocalPeer) -> None:
        self.stream = stream
        self._frames = Frames(stream, LARGEST_MESSAGE)
        self._certificate = certificate
        self._local = local
        self._versions = Versions(PROTOCOL_VERSION, local.rules_version)
        self._sent: list[bytes] = []
        self._received: list[bytes] = []

    async def send(self, *messages: HandshakeMessage) -> None:
        await self._frames.send(*self._note_sent(*messages))

    async def receive(self, *kinds: type[M]) -> M:
        self._received.append(await self._frames.receive())
        return expect(self._received[-1], *kinds)

    def _note_sent(self, *messages: HandshakeMessage) -> list[bytes]:
        frames = [encode(message) for message in messages]
        self._sent += frames
        return frames

    def _check_versions(self, theirs: Versions) -> None:
        if theirs != self._versions:
            raise _mismatch(self._versions, theirs)

    def _mac(self, secret: bytes, nonce: str) -> str:
        message = label("connection/call") + pack(self._certificate) + bytes.fromhex(nonce)
        return hmac.digest(secret, message, "sha256").hex()

    def _bind(self, guests: list[bytes], hosts: list[bytes]) -> None:
        self.binding = digest("connection/binding", *map(pack, (self._certificate, *guests[:2], *hosts[:2])))

    def _sign(self, role: Role) -> str:
        return self._local.identity.sign(f"connection/{role}", self.binding)

    def _check(self, role: Role, proof: HostProof | GuestProof) -> None:
        if not PublicKey(proof.key).signed(f"connection/{role}", self.binding, proof.signature):
            raise Unproved(f"the {role}'s signature does not fit this connection")
        if pair_secret(self._local.identity, proof.key) is None:
            raise Unproved(f"the {role}'s key is of mixed order")

    def _phrase(self, guests_nonce: str, hosts_nonce: str) -> str:
        """Derive the check phrase from both sides' nonces.

        The host committed to its nonce before it saw the guest's, so neither side could choose the words.
        """
        return check_phrase(
            digest("connection/phrase", self.binding, bytes.fromhex(guests_nonce + hosts_nonce))
        )


class HostHandshake(Handshake):
    async def hear_call(self) -> Call:
        theirs = await self.receive(Versions)
        await self.send(self._versions)
        self._check_versions(theirs)
        self._call = await self.receive(Call)
        return self._call

    def fits(self, mac: str | None, secret: bytes | None) -> bool:
        return bool(mac and secret and hmac.compare_digest(mac, self._mac(secret, self._call.nonce)))

    async def challenge(self, *, prove: bool) -> GuestProof:
        """Have the guest prove their key.

        With `prove`, for a guest who showed a secret, we prove ours first.
        """
        self._nonce = secrets.token_bytes(NONCE_BYTES)
        frames = self._note_sent(Challenge(commitment(self._nonce)))
        self._bind(self._received, self._sent)
        await self._frames.send(*frames, *([encode(self.proof())] if prove else []))
        self._guest = await self.receive(GuestProof)
        self._check("guest", self._guest)
        return self._guest

    def proof(self) -> HostProof:
        return HostProof(self._local.identity.key, self._sign("host"))

    async def reveal(self) -> str:
        """Send our nonce, from which the guest can work out the check phrase, and return that phrase."""
        await self.send(Compare(self._nonce.hex()))
        return self._phrase(self._guest.nonce, self._nonce.hex())


class GuestHandshake(Handshake):
    #: The host's public key. None until the host has proved that it holds the key.
    host_key: str | None = None

    async def call(self, token: bytes | None = None, pair: bytes | None = None) -> None:
        """Open the handshake without saying who we are.

        Given an invite's `token` or a friend's `pair` secret, also wait for the host to prove its key.
        """
        nonce = secrets.token_hex(NONCE_BYTES)
        invite_mac = self._mac(token, nonce) if token else None
        pair_mac = self._mac(pair, nonce) if pair else None
        await self.send(self._versions, Call(nonce, invite_mac, pair_mac))
        self._check_versions(await self.receive(Versions))
        self._commitment = (await self.receive(Challenge)).commitment
        self._bind(self._sent, self._received)
        if token or pair:
            self.check_host(await self.receive(HostProof))

    def check_host(self, proof: HostProof) -> None:
        self._check("host", proof)
        self.host_key = proof.key

    async def prove(self) -> None:
        """Prove our key to the host, which also asks to be let in."""
        local = self._local
        self._nonce = secrets.token_hex(NONCE_BYTES)
        signature = self._sign("guest")
        await self.send(
            GuestProof(
                local.identity.key, signature, local.name, self._nonce, local.program_nonce, local.direct
            )
        )

    def phrase(self, compare: Compare) -> str:
        if commitment(bytes.fromhex(compare.nonce)) != self._commitment:
            raise Unproved("the host revealed another nonce than it committed to")
        return self._phrase(self._nonce, compare.nonce)


def _mismatch(ours: Versions, theirs: Versions) -> VersionMismatch:
    we_are_older = (ours.protocol, ours.rules) < (theirs.protocol, theirs.rules)
    return VersionMismatch(
        Text(
            "Your program has protocol {protocol} and rules {rules}; the other player's has protocol "
            "{their_protocol} and rules {their_rules}. {upgrade}",
            protocol=ours.protocol,
            rules=ours.rules,
            their_protocol=theirs.protocol,
            their_rules=theirs.rules,
            upgrade=Text("You must upgrade.") if we_are_older else Text("They must upgrade."),
        )
    )
