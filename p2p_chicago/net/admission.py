"""The host's one free seat: who may take it, and who is turned away."""

import hmac
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

import trio

from p2p_chicago.errors import Foreseen
from p2p_chicago.log import log
from p2p_chicago.net import tls
from p2p_chicago.net.frames import Garbled
from p2p_chicago.net.handshake import HANDSHAKE_SECONDS, PHRASE_SECONDS, HostHandshake, Unproved
from p2p_chicago.net.handshake_messages import Compare, Confirm, Reason, Refuse, Refused, Trust, Welcome
from p2p_chicago.net.link import Link, LinkLost, Peer, Via
from p2p_chicago.net.local_peer import LocalPeer, VersionMismatch
from p2p_chicago.net.notices import Notices
from p2p_chicago.net.pending import PendingConnections
from p2p_chicago.net.rate import Rate
from p2p_chicago.net.tasks import background, closed_on_error, contained
from p2p_chicago.text import Text

FIRST_CONTACTS_A_MINUTE = 6
#: A live link carries a heartbeat more often than this.
PROBE_SECONDS = 7


class TurnedAway(Foreseen):
    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason: Reason = reason


class Admission:
    """Every connection goes to `answer`, whatever its route; the friend's comes out of `next_link`."""

    def __init__(self, local: LocalPeer, token: bytes) -> None:
        self.notify = Notices(local.notify)
        self._local = local
        self._token = token
        self._tls = tls.Server()
        # Two lobbies, so that idle strangers cannot push out a friend who is reading the phrase.
        self._unproved, self._proved = PendingConnections(), PendingConnections()
        self._first_contacts = Rate(FIRST_CONTACTS_A_MINUTE, 60)
        self._asking = trio.StrictFIFOLock()
        self._questions: set[trio.CancelScope] = set()
        self._holder = local.expected
        self._last_link: Link | None = None
        self._last_terminal = ""
        self._arrive, self._arrivals = trio.open_memory_channel[Link](0)

    async def next_link(self) -> Link:
        return await self._arrivals.receive()

    def free_seat(self) -> None:
        if self._last_link and self._last_link.closed:  # Or else the holder is already back.
            self._holder, self._last_terminal = self._local.expected, ""

    async def answer(self, stream: trio.abc.Stream, source: str, route: Text, via: Via) -> None:
        """Deal with one connection. Nothing that it sends can make this raise."""
        with contained("a caller"):
            await self._answer(stream, source, route, via)

    async def _answer(self, stream: trio.abc.Stream, source: str, route: Text, via: Via) -> None:
        try:
            async with closed_on_error(stream):
                await self._meet(stream, source, route, via)
        except VersionMismatch as mismatch:
            log("route", route, "failed: another version")
            self.notify(Text("Somebody could not join. {why}", why=mismatch.text), warning=True)
        except Unproved:
            log("route", route, "failed: key not proved")
            self.notify(
                Text("Turned away {source}: it could not prove its key.", source=source), warning=True
            )
        except (Garbled, trio.TooSlowError):
            log("route", route, "failed: not a player")
            if via != "relay":  # There it is a connection that the guest left behind on another network.
                self.notify(Text("Ignored a connection from {source}: not a player.", source=source))
        except (LinkLost, Refused, TurnedAway) as error:
            # Already told, or not worth telling: a guest drops every route but the fastest.
            log("route", route, "ended:", error)
        else:
            log("route", route, "linked")

    async def _meet(self, stream: trio.abc.Stream, source: str, route: Text, via: Via) -> None:
        with self._unproved.place(source), trio.fail_after(HANDSHAKE_SECONDS):
            shake = HostHandshake(await self._tls.accept(stream), self._tls.certificate, self._local)
            guest = await shake.greet()
        peer = shake.peer
        try:
            terminal, by_known_key = await self._vet(shake, peer, guest.trust, source)
            with self._proved.place(peer.key):
                await self._wait_for_seat(peer, terminal)
                link = Link(shake.stream, peer, route, via)
                link.by_known_key = by_known_key
                await self._admit(shake, link, terminal)
        except TurnedAway as refusal:
            if (refusal.reason, peer.key) != (
                "taken",
                self._holder,
            ):  # A friend may call by two ways at once.
                self.notify(_why_turned_away(refusal.reason, source), warning=refusal.reason == "limit")
            with self._unproved.place(source):
                await _refuse(shake, refusal.reason)
            raise

    async def _vet(self, shake: HostHandshake, peer: Peer, trust: Trust, source: str) -> tuple[str, bool]:
        """Return the terminal of a guest with a right to the seat, and whether that is just a known key."""
        self._check_holder(peer)
        returning = self._last_link is not None and self._last_link.peer.key == peer.key
        known = returning or self._local.knows(peer.key)
        # Settled before our nonce is out, so that no uncounted attempt can end in a check phrase.
        by_phrase = trust == "none" or (trust == "known" and not known)
        if by_phrase and not known and not self._first_contacts.admits():
            raise TurnedAway("limit")
        with self._watch_for_break(peer) if by_phrase else nullcontext():
            with self._unproved.place(source), trio.fail_after(HANDSHAKE_SECONDS):
                binding, proof = await shake.prove(peer.key)
            if by_phrase:
                with self._proved.place(peer.key):
                    await self._compare(shake, peer, binding.phrase())
                return proof.terminal, False
        invited = hmac.compare_digest(proof.mac or "", binding.mac(self._token))
        if not (known or invited):
            raise TurnedAway("token")
        if not returning:
            self._local.warn_of_new_key(peer)
        return proof.terminal, not invited and peer.key not in (
            self._local.identity.key,
            self._local.expected,
        )

    @contextmanager
    def _watch_for_break(self, peer: Peer) -> Iterator[None]:
        """Hanging up once the phrase is known is how a go-between would search for a match."""
        try:
            yield
        except (LinkLost, Refused, trio.TooSlowError):
            warning = Text(
                "{name} broke off before the check phrase was confirmed. "
                "If your friend did not, somebody may be listening in: use the invite.",
                name=peer.name,
            )
            self.notify(warning, warning=True)
            raise LinkLost("a first contact was broken off") from None

    async def _admit(self, shake: HostHandshake, link: Link, terminal: str) -> None:
        self._holder, self._last_link, self._last_terminal = link.peer.key, link, terminal
        for question in self._questions:
            question.cancel()
        # Should this fail, the link still goes up, so that whoever frees the seat sees it lost.
        with suppress(LinkLost):
            await shake.send(Welcome())
        await self._arrive.send(link)

    def _check_holder(self, peer: Peer) -> None:
        if self._holder not in (None, peer.key):
            raise TurnedAway("reserved" if self._local.expected else "taken")

    async def _compare(self, shake: HostHandshake, peer: Peer, phrase: str) -> None:
        """Return once both players have confirmed the phrase."""
        confirmed = trio.Event()

        async def listen() -> None:
            await shake.receive(Confirm)
            confirmed.set()
            await shake.receive()  # Nothing more is due: this only notices the guest leaving.

        await shake.send(Compare())
        self._check_holder(peer)
        with trio.fail_after(PHRASE_SECONDS), trio.CancelScope() as question:
            self._questions.add(question)
            try:
                async with background() as nursery:
                    nursery.start_soon(listen)
                    async with self._asking:
                        agreed = await self._local.agrees(peer, phrase)
                    if agreed:
                        await self._local.wait_for(peer, confirmed)
            finally:
                self._questions.remove(question)
        if question.cancelled_caught:
            raise TurnedAway("taken")
        if not agreed:
            raise TurnedAway("phrase")

    async def _wait_for_seat(self, peer: Peer, terminal: str) -> None:
        """The same terminal replaces its own link at once; another one only replaces a dead link."""
        self._check_holder(peer)
        link = self._last_link
        if link and self._last_terminal not in ("", terminal):
            if await link.is_alive(PROBE_SECONDS) or link is not self._last_link:
                raise TurnedAway("taken")
            self._check_holder(peer)


async def _refuse(shake: HostHandshake, reason: Reason) -> None:
    """Say why, and let the guest hang up first so that a reset does not overtake the reason."""
    with trio.move_on_after(HANDSHAKE_SECONDS), suppress(LinkLost, Refused):
        await shake.send(Refuse(reason))
        await shake.receive(Confirm)


def _why_turned_away(reason: Reason, source: str) -> Text:
    match reason:
        case "taken" | "reserved":
            return Text("Turned away another player from {source}: the seat is taken.", source=source)
        case "token":
            return Text("Turned away {source}: their invite is an old one. Send the new one.", source=source)
        case "phrase":
            return Text("Turned away {source}: you did not confirm the check phrase.", source=source)
        case "limit":
            return Text("Too many strangers are trying to join. Your invite still works.")
