"""The handshake inside TLS, by which each side proves its key on this very connection.

Deciding whom to let in is left to `admission` for the host and to `dialer` for the guest.
"""

import hmac
import secrets
from typing import Literal

import trio

from p2p_chicago.fairplay.keys import Identity, PublicKey, digest, label
from p2p_chicago.net.features import shared
from p2p_chicago.net.frames import Frames, Garbled, pack
from p2p_chicago.net.handshake_messages import (
    LARGEST_MESSAGE,
    PROTOCOL_VERSION,
    GuestHello,
    HandshakeMessage,
    HostHello,
    M,
    NonceReveal,
    Proof,
    Trust,
    Versions,
    encode,
    expect,
)
from p2p_chicago.net.link import Peer
from p2p_chicago.net.local_peer import LocalPeer, VersionMismatch
from p2p_chicago.net.phrase import check_phrase
from p2p_chicago.text import Text

HANDSHAKE_SECONDS = 10
#: How long two players have to compare the check phrase.
PHRASE_SECONDS = 600
NONCE_BYTES = 32

Role = Literal["host", "guest"]


class Unproved(Garbled):
    """A signature or a commitment does not fit: somebody is in the middle, or lying."""


def commitment(nonce: bytes) -> str:
    return digest("connection/commitment", nonce).hex()


class Binding:
    """The hash of one handshake, and everything made from it.

    The host's nonce is its last ingredient and was committed to before the guest's was sent,
    so whoever learns the result has nothing left to choose.
    """

    def __init__(self, certificate: bytes, opening: list[bytes], host_nonce: bytes) -> None:
        self.hash = digest("connection/binding", pack(certificate), *map(pack, opening), host_nonce)

    def sign(self, role: Role, identity: Identity) -> str:
        return identity.sign(f"connection/{role}", self.hash)

    def check(self, role: Role, key: str, signature: str) -> None:
        if not PublicKey(key).signed(f"connection/{role}", self.hash, signature):
            raise Unproved(f"the {role}'s signature does not fit this connection")

    def mac(self, token: bytes) -> str:
        return hmac.digest(token, label("connection/token") + self.hash, "sha256").hex()

    def phrase(self) -> str:
        return check_phrase(digest("connection/phrase", self.hash))


class Handshake:
    """What both roles do alike. `certificate` is the host's own, or the one that the guest saw."""

    #: Who the other side claims to be, from its hello on.
    peer: Peer
    binding: Binding

    def __init__(self, stream: trio.abc.Stream, certificate: bytes, local: LocalPeer) -> None:
        self.stream = stream
        self._frames = Frames(stream, LARGEST_MESSAGE)
        self._certificate = certificate
        self._local = local
        self._versions = Versions(PROTOCOL_VERSION, local.rules_version)
        self._features = tuple(sorted(local.features))
        self._seen: list[bytes] = []

    async def send(self, *messages: HandshakeMessage) -> None:
        frames = [encode(message) for message in messages]
        self._seen += frames
        await self._frames.send(*frames)

    async def receive(self, *kinds: type[M]) -> M:
        self._seen.append(await self._frames.receive())
        return expect(self._seen[-1], *kinds)

    def _meet(self, hello: HostHello | GuestHello) -> None:
        self.peer = Peer(hello.key, hello.name, shared(self._local.features, hello.features))

    def _bind(self, host_nonce: bytes) -> Binding:
        return Binding(self._certificate, self._seen[:4], host_nonce)


class HostHandshake(Handshake):
    async def greet(self) -> GuestHello:
        """Learn who the guest claims to be. Nothing is proved yet, and our nonce is still secret."""
        theirs = await self.receive(Versions)
        if theirs != self._versions:
            await self.send(self._versions)
            raise _mismatch(self._versions, theirs)
        self._nonce = secrets.token_bytes(NONCE_BYTES)
        ours = HostHello(self._local.identity.key, self._local.name, commitment(self._nonce), self._features)
        await self.send(self._versions, ours)
        guest = await self.receive(GuestHello)
        self._meet(guest)
        return guest

    async def prove(self, guest_key: str) -> tuple[Binding, Proof]:
        """Prove our key, and have the guest prove theirs."""
        binding = self.binding = self._bind(self._nonce)
        await self.send(NonceReveal(self._nonce.hex(), binding.sign("host", self._local.identity)))
        proof = await self.receive(Proof)
        binding.check("guest", guest_key, proof.signature)
        return binding, proof


class GuestHandshake(Handshake):
    async def greet(self) -> Peer:
        """Learn who the host claims to be, having told them nothing of ourselves."""
        await self.send(self._versions)
        theirs = await self.receive(Versions)
        if theirs != self._versions:
            raise _mismatch(self._versions, theirs)
        self._host = await self.receive(HostHello)
        self._meet(self._host)
        return self.peer

    async def challenge(self, trust: Trust) -> None:
        """Have the host prove their key."""
        self.trust = trust
        ours = secrets.token_hex(NONCE_BYTES)
        await self.send(GuestHello(self._local.identity.key, self._local.name, ours, trust, self._features))
        reveal = await self.receive(NonceReveal)
        nonce = bytes.fromhex(reveal.nonce)
        if commitment(nonce) != self._host.commitment:
            raise Unproved("the host revealed another nonce than it committed to")
        self.binding = self._bind(nonce)
        self.binding.check("host", self._host.key, reveal.signature)

    async def prove(self, token: bytes | None, terminal: str) -> None:
        """Prove our key and ask for the seat."""
        signature = self.binding.sign("guest", self._local.identity)
        await self.send(Proof(signature, self.binding.mac(token) if token else None, terminal))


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
