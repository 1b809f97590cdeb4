"""Moving a relayed link to a direct connection: swap addresses, dial each other, and redo the handshake."""

import ipaddress
from collections.abc import Sequence
from contextlib import suppress

import trio

from p2p_chicago.errors import Foreseen
from p2p_chicago.log import log
from p2p_chicago.net.direct.candidates import may_dial, open_port
from p2p_chicago.net.direct.messages import Candidate, Moved, encode, parse_control
from p2p_chicago.net.direct.simultaneous_open import punch
from p2p_chicago.net.link import tls
from p2p_chicago.net.link.frames import Garbled
from p2p_chicago.net.link.handshake import GuestHandshake, Handshake, HostHandshake, Unproved
from p2p_chicago.net.link.link import Link, LinkLost
from p2p_chicago.net.link.pair_secret import pair_secret
from p2p_chicago.net.local_peer import LocalPeer
from p2p_chicago.net.rate_limit import Rate
from p2p_chicago.net.sockets.address import IP, Address
from p2p_chicago.net.sockets.websocket import WebServer
from p2p_chicago.net.tasks import background, closed_on_error, contained
from p2p_chicago.text import Text

#: The limit on one try at going direct: time to learn our public address, resend four SYNs and shake hands on
#: a slow line.
ATTEMPT_SECONDS = 20
#: At most three tries at going direct in ten minutes, so that direct links which keep dying cannot keep a
#: game off a relay that works.
MOST_ATTEMPTS = 3
IN_SECONDS = 600


class LinkMover:
    """Tries once, in the background, to make each relayed link direct. On failure it stays relayed."""

    def __init__(self, nursery: trio.Nursery, local: LocalPeer) -> None:
        self._nursery = nursery
        self._local = local
        self._attempts = Rate(MOST_ATTEMPTS, IN_SECONDS)
        #: The servers that we ask for our public address. One that refuses us is removed from the list.
        self._mailboxes: list[WebServer] | None = None

    def watch(self, link: Link, mailboxes: list[WebServer], bound: Sequence[str] = ()) -> None:
        """Try to move `link` off its relay.

        Call this before anything is received from the link. `bound` lists the addresses on which we listen,
        if any.
        """
        if link.via != "relay":
            return
        if not link.peer.direct:
            log("direct", "not tried: one side does not offer it")
            return
        if self._mailboxes is None:
            self._mailboxes = mailboxes
        handover = _Handover(link, self._local)
        link.on_control = handover.hear
        if self._attempts.admits():
            by_version = {ip.version: ip for ip in map(ipaddress.ip_address, bound or ("0.0.0.0", "::"))}
            self._nursery.start_soon(handover.run, list(by_version.values()), self._mailboxes)
        else:
            log("direct", "not tried: too many attempts of late")


class _Handover:
    def __init__(self, link: Link, local: LocalPeer) -> None:
        self._link = link
        self._local = local
        #: The public address at which the peer asked to be dialled, by IP version (4 or 6).
        self._candidates: dict[int, Address] = {}
        self._heard = {4: trio.Event(), 6: trio.Event()}
        self._chosen: tuple[Handshake, Address] | None = None
        self._peer_moved = trio.Event()

    def hear(self, frame: bytes) -> None:
        """Handle the peer's `Candidate` or `Moved` message.

        An unexpected one ends the link, since we could no longer tell which stream the next frame is on.
        """
        match parse_control(frame), self._chosen:
            case Candidate(host, port), _:
                ip = ipaddress.ip_address(host)
                if ip.version in self._candidates:
                    raise Garbled("a second candidate of one IP version")
                self._candidates[ip.version] = Address(str(ip), port)
                self._heard[ip.version].set()
            case Moved(binding), (shake, _) if binding == shake.binding.hex():
                self._link.move_receiving(shake.stream)
                self._peer_moved.set()
            case _:
                raise Garbled("moved to a connection that we do not hold")

    async def run(self, bind: Sequence[IP], mailboxes: list[WebServer]) -> None:
        with contained("going direct"):
            async with background() as nursery:
                nursery.start_soon(self._move, bind, mailboxes)
                await self._link.wait_closed()

    async def _move(self, bind: Sequence[IP], mailboxes: list[WebServer]) -> None:
        with trio.move_on_after(ATTEMPT_SECONDS) as attempt:
            async with trio.open_nursery() as nursery:
                for ip in bind:
                    nursery.start_soon(self._try, ip, mailboxes, attempt)
        if not self._chosen:
            log("direct", "no connection: staying on the relay")
            return
        shake, address = self._chosen
        with suppress(LinkLost):
            if isinstance(shake, GuestHandshake):
                # The guest proves its key only on the chosen connection, so the host cannot pick the one over
                # the other IP version.
                await shake.prove()
                await self._peer_moved.wait()
            await self._link.move_sending(shake.stream, encode(Moved(shake.binding.hex())))
            await self._peer_moved.wait()
            log("direct", "moved off the relay")
            await self._link.finish_move(Text("directly to {address}", address=address))

    async def _try(self, bind: IP, mailboxes: list[WebServer], attempt: trio.CancelScope) -> None:
        """Try to connect over one IP version. The first version to finish its handshake stops the other."""
        version = f"IPv{bind.version}"
        try:
            async with open_port(bind, mailboxes) as ours:
                if ours is None:
                    log("direct", version, "no public address of ours is known")
                    return
                await self._offer(Candidate(ours.outside.host, ours.outside.port))
                log("direct", version, "candidate sent")
                await self._heard[bind.version].wait()
                theirs = self._candidates[bind.version]
                if not may_dial(theirs, ours):
                    log("direct", version, "their candidate is not public, or is on our network")
                    return
                log("direct", version, "dialling")
                stream = await punch(ours.inside, theirs)
                async with closed_on_error(stream):
                    shake = await self._shake_hands(stream)
                    if self._chosen:
                        raise LinkLost("the other IP version was faster")
                    self._link.adopt(shake.stream)
                log("direct", version, "connected")
                self._chosen = shake, theirs
                attempt.cancel()
        except (OSError, Foreseen) as error:
            log("direct", version, "failed:", type(error).__name__)

    async def _offer(self, candidate: Candidate) -> None:
        # The send is shielded, since half a frame would break the link. Closing the link still ends it.
        with trio.CancelScope(shield=True):
            await self._link.send(encode(candidate))

    async def _shake_hands(self, stream: trio.abc.Stream) -> Handshake:
        """Return once the peer has proved, on this new stream, the same key as on the relayed link."""
        key = self._link.peer.key
        secret = pair_secret(self._local.identity, key)
        if self._link.answered:
            server = tls.Server()
            host = HostHandshake(await server.accept(stream), server.certificate, self._local)
            call = await host.hear_call()
            if not host.fits(call.pair, secret) or (await host.challenge(prove=True)).key != key:
                raise Unproved("somebody else calls from there")
            return host
        guest = GuestHandshake(*await tls.connect(stream), self._local)
        await guest.call(pair=secret)
        if guest.host_key != key:
            raise Unproved("somebody else answers there")
        return guest
