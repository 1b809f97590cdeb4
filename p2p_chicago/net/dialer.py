"""Joining a table, and calling back whenever the link is lost."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio
from msgspec import Struct, structs

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.net.handshake import HANDSHAKE_SECONDS, PHRASE_SECONDS, GuestHandshake, Unproved
from p2p_chicago.net.handshake_messages import Compare, Confirm, Refuse, Refused, Trust, Welcome
from p2p_chicago.net.invite import Invite, Route, parse_target
from p2p_chicago.net.link import Link, LinkLost, Peer
from p2p_chicago.net.local_peer import LocalPeer, VersionMismatch
from p2p_chicago.net.race import NoRoute, Race, SeatRefused, broken
from p2p_chicago.net.routes import relay
from p2p_chicago.net.routes.tcp_dial import parse_proxy, timed_out
from p2p_chicago.net.tasks import back_off, background, closed_on_error
from p2p_chicago.text import Text

#: A loss that mends this soon needs no explanation.
QUIET_SECONDS = 2


class DialOptions(Struct, frozen=True):
    """How to reach the host. It is stored for `resume`, and an invite in it is a secret."""

    address: str
    proxy: str | None = None


def read_address(words: list[str]) -> str:
    """The invite or the address in what the player pasted, spelt cleanly."""
    target = parse_target(" ".join(words))
    return target.encode() if isinstance(target, Invite) else str(target)


class Dialer:
    def __init__(self, local: LocalPeer, options: DialOptions) -> None:
        self._local = local
        self._target = parse_target(options.address)
        self._proxy = parse_proxy(options.proxy) if options.proxy else None
        self._terminal = secrets.token_hex(16)
        self._link: Link | None = None
        self._linked_at = 0.0
        self._pauses = back_off()

    async def next_link(self) -> Link:
        if self._link:
            await self._link.wait_closed()
            # Links that break as soon as they are made must not turn into a busy loop.
            if trio.current_time() - self._linked_at > HANDSHAKE_SECONDS:
                self._pauses = back_off()
            await trio.sleep(next(self._pauses))
        # A first contact is never retried: each try would give a go-between another guess.
        self._link = await (self._keep_calling() if self._local.expected else self._call())
        self._linked_at = trio.current_time()
        self._local = structs.replace(self._local, expected=self._link.peer.key)
        return self._link

    def free_seat(self) -> None:
        """A guest has no seat to give: it only ever calls back the same host."""

    async def _keep_calling(self) -> Link:
        told: set[str] = set()
        patience = trio.current_time() + (QUIET_SECONDS if self._link else 0)
        pauses = back_off()
        while True:
            try:
                return await self._call()
            except ChicagoError as failure:
                if self._is_final(failure):
                    raise
                why = failure.brief if isinstance(failure, NoRoute) else failure.text
            if trio.current_time() >= patience and why.template not in told:
                told.add(why.template)
                self._local.notify(Text("{why} Still trying.", why=why), True)
            await trio.sleep(next(pauses))

    def _is_final(self, failure: ChicagoError) -> bool:
        if isinstance(failure, VersionMismatch):
            return self._link is None  # Versions come before any proof: a stranger's must not end a game.
        return isinstance(failure, SeatRefused) and failure.reason == "phrase"

    async def _call(self) -> Link:
        shake, route = await Race(self._local, self._target, self._proxy, self._judge).run()
        try:
            async with closed_on_error(shake.stream):
                await self._ask_for_seat(shake)
        except Refused as refusal:
            raise SeatRefused(refusal.reason) from None
        except LinkLost as error:
            raise NoRoute([broken(route.address, error)]) from None
        except trio.TooSlowError:
            raise NoRoute([timed_out(route.address)]) from None
        return Link(shake.stream, shake.peer, self._describe(route))

    def _judge(self, host: Peer) -> Trust | None:
        if self._local.expected not in (None, host.key):
            return None
        if isinstance(self._target, Invite):
            return "invite" if fingerprint(host.key) == self._target.fingerprint else None
        return "known" if self._local.knows(host.key) else "none"

    async def _ask_for_seat(self, shake: GuestHandshake) -> None:
        with trio.fail_after(HANDSHAKE_SECONDS):
            await shake.prove(
                self._target.token if isinstance(self._target, Invite) else None, self._terminal
            )
            reply = await shake.receive(Compare, Welcome)
        # A host that we do not know cannot spare us the question by skipping it.
        if isinstance(reply, Welcome) and shake.trust == "none":
            raise Unproved("the host skipped the check phrase")
        if isinstance(reply, Compare):
            await self._compare(shake)
        else:
            self._local.warn_of_new_key(shake.peer)

    async def _compare(self, shake: GuestHandshake) -> None:
        """Return once both players have confirmed the phrase."""
        confirmed, welcomed = False, trio.Event()

        async def listen() -> None:
            await shake.receive(Welcome)
            if not confirmed:
                raise Unproved("the host did not wait for the check phrase")
            welcomed.set()

        with trio.move_on_after(PHRASE_SECONDS):
            async with background() as nursery:
                nursery.start_soon(listen)
                confirmed = await self._local.agrees(shake.peer, shake.binding.phrase())
                with suppress(LinkLost):  # The listener reports it, with the host's reason if there is one.
                    await shake.send(Confirm() if confirmed else Refuse("phrase"))
                if confirmed:
                    await self._local.wait_for(shake.peer, welcomed)
        if not welcomed.is_set():
            raise Refused("phrase")

    def _describe(self, route: Route) -> Text:
        way = (
            relay.through(route.address)
            if route.relayed
            else Text("directly to {address}", address=route.address)
        )
        return Text("{way}, by way of your proxy", way=way) if self._proxy else way


@asynccontextmanager
async def open_dialer(local: LocalPeer, options: DialOptions) -> AsyncIterator[Dialer]:
    """Nothing is sent before the first `next_link`, and each link is its taker's to close."""
    yield Dialer(local, options)
