"""Answering a call: who is let in, who is asked what, and who is turned away.

A caller first proves that they hold our invite, or the pair secret that a known key shares with ours. A
caller with neither must connect directly, not by relay, and must prove their key before any question is
asked. Our player then lets in a known key by saying yes, and an unknown key by comparing the check phrase.
Only `Welcome` makes the caller our opponent and tells them our name, so a caller who is turned away leaves no
trace.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal

import trio

from p2p_chicago.errors import Foreseen
from p2p_chicago.log import log
from p2p_chicago.net.host.pending_calls import PendingConnections
from p2p_chicago.net.invite import TOKEN_BYTES
from p2p_chicago.net.link import tls
from p2p_chicago.net.link.frames import Garbled
from p2p_chicago.net.link.handshake import HANDSHAKE_SECONDS, QUESTION_SECONDS, HostHandshake, Unproved
from p2p_chicago.net.link.handshake_messages import (
    Call,
    Confirm,
    Doubt,
    GuestProof,
    Reason,
    Refuse,
    Refused,
    Wait,
    Welcome,
)
from p2p_chicago.net.link.link import Link, LinkLost, Peer, Via
from p2p_chicago.net.link.opponents_seat import OpponentsSeat
from p2p_chicago.net.link.pair_secret import pair_secret
from p2p_chicago.net.local_peer import FirstContact, LocalPeer, VersionMismatch
from p2p_chicago.net.notice_limit import Notices
from p2p_chicago.net.rate_limit import Rate
from p2p_chicago.net.servers import relay
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.tasks import background, closed_on_error, contained
from p2p_chicago.text import Text

#: A limit on callers with no invite and an unknown key. Each call gives a man in the middle one try at
#: matching the check phrase. A friend who makes a mistake needs two or three calls.
FIRST_CONTACTS_A_MINUTE = 6

SecretKind = Literal["invite", "pair"]


class TurnedAway(Foreseen):
    def __init__(self, reason: Reason, notice: Text | None = None) -> None:
        super().__init__(reason)
        self.reason: Reason = reason
        #: What our own player is told about the refusal, if anything.
        self.notice = notice


class Admission:
    """Decides who is let in. Every incoming connection comes here, whether direct or relayed."""

    def __init__(self, local: LocalPeer, seat: OpponentsSeat, nursery: trio.Nursery) -> None:
        self._local = local
        self._seat = seat
        self._nursery = nursery
        #: The secret token that goes into our invite.
        self.token = secrets.token_bytes(TOKEN_BYTES)
        self._notify = Notices(local.notify)
        # Callers who have proved a key are counted apart from those who have not, so that idle strangers
        # cannot push out a friend who is reading the check phrase.
        self._unproved = PendingConnections()
        self._proved = PendingConnections()
        self._first_contacts = Rate(FIRST_CONTACTS_A_MINUTE, 60)
        self._asking = trio.StrictFIFOLock()
        self._server: tls.Server | None = None
        self._declined: set[str] = set()
        self._pair_secrets: dict[str, bytes | None] = {}

    def prepare(self) -> tls.Server:
        """Our TLS server. It is made on first use, since that is slow and most guests never answer a call."""
        self._server = self._server or tls.Server()
        return self._server

    def answer_directly(self, stream: trio.abc.Stream, source: str) -> None:
        route_text = Text("directly from {address}", address=source)
        self._nursery.start_soon(self.answer, stream, source, route_text, "direct")

    def answer_relayed(self, stream: trio.abc.Stream, address: Address) -> None:
        self._nursery.start_soon(self.answer, stream, str(address), relay.through(address), "relay")

    async def answer(self, stream: trio.abc.Stream, source: str, route_text: Text, via: Via) -> None:
        """Let in or turn away one caller. Nothing that the caller sends can make this raise."""
        with contained("a caller"):
            await self._answer(stream, source, route_text, via)

    async def _answer(self, stream: trio.abc.Stream, source: str, route_text: Text, via: Via) -> None:
        try:
            async with closed_on_error(stream):
                await self._meet(stream, source, route_text, via)
        except VersionMismatch as mismatch:
            log("route", route_text, "failed: another version")
            self._notify(Text("Somebody could not join. {why}", why=mismatch.text), warning=True)
        except Unproved:
            log("route", route_text, "failed: key not proved")
            self._notify(
                Text("Turned away {source}: it could not prove its key.", source=source), warning=True
            )
        except (Garbled, trio.TooSlowError):
            log("route", route_text, "failed: not a player")
            # Through a relay, this failure is only a dead connection left by a guest who changed network.
            if via != "relay":
                self._notify(Text("Ignored a connection from {source}: not a player.", source=source))
        except (LinkLost, Refused, TurnedAway) as error:
            # Only logged: either our player already knows, or the guest just dropped a slower route to us.
            log("route", route_text, "ended:", error)
        else:
            log("route", route_text, "linked")

    async def _meet(self, stream: trio.abc.Stream, source: str, route_text: Text, via: Via) -> None:
        link_before = self._seat.link
        server = self.prepare()
        try:
            with self._unproved.place(source), trio.fail_after(HANDSHAKE_SECONDS):
                shake = HostHandshake(await server.accept(stream), server.certificate, self._local)
                guest, secret = await self._identify(shake, source, via)
            peer = Peer(guest.key, guest.name, guest.direct and self._local.direct)
            link = Link(shake.stream, peer, route_text, via, answered=True)
            with self._proved.place(peer.key), self._seat.until_taken():
                self._check_holder(peer, source)
                if self._seat.link is link_before:
                    await self._vet(shake, peer, secret, source)
                    await self._take_seat(link, guest.program_nonce)
            if self._seat.link is not link:
                self._check_holder(peer, source)
                # Our friend got in by another connection, so our player is not told.
                raise TurnedAway("taken")
        except TurnedAway as refusal:
            if refusal.notice:
                self._notify(refusal.notice, warning=refusal.reason == "limit")
            with self._unproved.place(source):
                await _refuse(shake, refusal.reason)
            raise
        # If `Welcome` cannot be sent, the session still gets the link, and handles it as a lost connection.
        with suppress(LinkLost):
            await shake.send(Welcome(self._local.name, self._local.program_nonce, self._local.direct))
        if self._seat.link is link:
            self._seat.hand_over(link)

    async def _identify(
        self, shake: HostHandshake, source: str, via: Via
    ) -> tuple[GuestProof, SecretKind | None]:
        call = await shake.hear_call()
        if shake.fits(call.invite, self.token):
            return await shake.challenge(prove=True), "invite"
        if friend := self._whose_secret(shake, call):
            guest = await shake.challenge(prove=True)
            if guest.key != friend:
                raise Unproved("the key is not the pair secret's")
            return guest, "pair"
        if call.invite:
            old = Text("Turned away {source}: their invite is not this table's.", source=source)
            raise TurnedAway("secret", old)
        if call.pair or via == "relay":
            raise TurnedAway("secret")
        return await shake.challenge(prove=False), None

    def _whose_secret(self, shake: HostHandshake, call: Call) -> str | None:
        """Return the known key whose shared secret fits the caller's MAC, or None if no key fits."""
        for key in self._known_keys() if call.pair else ():
            if key not in self._pair_secrets:
                self._pair_secrets[key] = pair_secret(self._local.identity, key)
            if shake.fits(call.pair, self._pair_secrets[key]):
                return key
        return None

    def _known_keys(self) -> set[str]:
        return self._local.known_keys | self._seat.trusted

    def _check_holder(self, peer: Peer, source: str) -> None:
        if self._seat.holder not in (None, peer.key):
            notice = Text("Turned away another player from {source}: the seat is taken.", source=source)
            raise TurnedAway("reserved" if self._local.expected else "taken", notice)

    async def _vet(self, shake: HostHandshake, peer: Peer, secret: SecretKind | None, source: str) -> None:
        """Return once the guest may be let in and has seen our key proved. Raise if they are turned away."""
        if secret is None and peer.key not in self._known_keys():
            if not self._first_contacts.admits():
                crowd = Text("Too many strangers are trying to join. Your invite still works.")
                raise TurnedAway("limit", crowd)
            await self._compare(shake, peer, source)
            await shake.send(shake.proof())
            return
        if peer.key not in self._seat.trusted and secret != "invite":
            await self._ask_to_admit(shake, peer)
        if secret is None:
            await shake.send(shake.proof())
            with trio.fail_after(HANDSHAKE_SECONDS):
                reply = await shake.receive(Confirm, Doubt)
            if isinstance(reply, Doubt):
                await self._compare(shake, peer, source)

    async def _ask_to_admit(self, shake: HostHandshake, peer: Peer) -> None:
        """Ask our player whether to let in a past opponent who has no invite.

        Otherwise that opponent could take the place of the friend who was just invited.
        """
        if peer.key in self._declined:
            raise TurnedAway("declined")
        await shake.send(Wait())
        with trio.move_on_after(QUESTION_SECONDS) as unanswered:
            async with background() as nursery:
                # We expect no message: this only notices if the guest hangs up.
                nursery.start_soon(shake.receive)
                async with self._asking:
                    if peer.key in self._declined or not await self._local.admit(peer):
                        notice = Text("{name} was turned away. The seat is still free.", name=peer.name)
                        self._declined.add(peer.key)
                        raise TurnedAway("declined", notice)
        if unanswered.cancelled_caught:
            raise TurnedAway("declined")

    async def _compare(self, shake: HostHandshake, peer: Peer, source: str) -> None:
        """Return once both players have confirmed the check phrase."""
        confirmed = trio.Event()

        async def listen() -> None:
            await shake.receive(Confirm)
            confirmed.set()
            await shake.receive()  # We expect no more messages: this only notices if the guest hangs up.

        with self._watch_for_break(peer), trio.fail_after(QUESTION_SECONDS):
            phrase = await shake.reveal()
            async with background() as nursery:
                nursery.start_soon(listen)
                if not await self._agrees(peer, phrase):
                    no = Text("Turned away {source}: you did not confirm the check phrase.", source=source)
                    raise TurnedAway("phrase", no)
                waiting = Text("Waiting for {name} to confirm the check phrase.", name=peer.name)
                async with self._local.saying_if_slow(waiting):
                    await confirmed.wait()

    async def _agrees(self, peer: Peer, phrase: str) -> bool:
        """Show the check phrase. Our player must confirm it, unless `peer` is the friend we expect."""
        local = self._local
        if peer.key == local.expected:
            local.notify(
                Text("{name} is asked to check this phrase: {phrase}", name=peer.name, phrase=phrase)
            )
            return True
        async with self._asking:
            return await local.confirm(FirstContact(peer, phrase, local.has_new_key(peer)))

    @contextmanager
    def _watch_for_break(self, peer: Peer) -> Iterator[None]:
        """Warn if the guest hangs up after learning the check phrase.

        A man in the middle would do that, and call again, until the phrases on both sides matched.
        """
        try:
            yield
        except (LinkLost, Refused, trio.TooSlowError):
            warning = Text(
                "{name} broke off before the check phrase was confirmed. "
                "If your friend did not, somebody may be listening in: use the invite.",
                name=peer.name,
            )
            self._notify(warning, warning=True)
            raise LinkLost("a first contact was broken off") from None

    async def _take_seat(self, link: Link, program_nonce: str) -> None:
        """Make `link` the connection to our opponent.

        If the same running program calls again, its old link is replaced at once. Another program with the
        same key replaces the old link only if that link is silent.
        """
        seat = self._seat
        old = seat.link
        if old and seat.program_nonce not in (None, program_nonce) and await old.silence.frame_comes_within():
            return
        async with seat.choosing(link.peer.key):
            if seat.link is old:
                seat.take(link, program_nonce)


async def _refuse(shake: HostHandshake, reason: Reason) -> None:
    """Send the refusal, then wait for the guest to hang up, so that a TCP reset cannot lose it."""
    with trio.move_on_after(HANDSHAKE_SECONDS), suppress(LinkLost, Refused):
        await shake.send(Refuse(reason))
        await shake.receive(Confirm)
