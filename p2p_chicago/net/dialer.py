"""Joining a table, and calling back whenever the link is lost."""

import math
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio
from msgspec import structs

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.log import log
from p2p_chicago.net.address import Address
from p2p_chicago.net.direct.handover import LinkMover
from p2p_chicago.net.handshake import HANDSHAKE_SECONDS, PHRASE_SECONDS, GuestHandshake, Unproved
from p2p_chicago.net.handshake_messages import Compare, Confirm, Refuse, Refused, Trust, Welcome
from p2p_chicago.net.invite import Invite, Route
from p2p_chicago.net.link import Link, LinkLost, Peer, Via
from p2p_chicago.net.local_peer import LocalPeer, VersionMismatch
from p2p_chicago.net.no_route import GaveUp, NoRoute, SeatRefused, broken
from p2p_chicago.net.race import Race, Reached
from p2p_chicago.net.retry import LONGEST_SERVER_PAUSE, BackOff
from p2p_chicago.net.routes import operators, relay
from p2p_chicago.net.routes.code import Code, server_of
from p2p_chicago.net.routes.mailbox import mailbox_servers
from p2p_chicago.net.routes.options import Routes
from p2p_chicago.net.routes.proxy import proxy_of
from p2p_chicago.net.routes.unreachable import timed_out
from p2p_chicago.net.routes.websocket import WebServer
from p2p_chicago.net.target import Target, parse_target
from p2p_chicago.net.tasks import background, closed_on_error, contained
from p2p_chicago.text import Text

#: A loss that mends this soon needs no explanation.
QUIET_SECONDS = 2


def relays_to_dial(routes: Routes) -> list[Address]:
    target = _target_of(routes)
    return [each.address for each in target.routes if each.relayed] if isinstance(target, Invite) else []


def _target_of(routes: Routes) -> Target:
    return parse_target(routes.address or "")


def _mailboxes(routes: Routes) -> list[WebServer]:
    """The servers that may tell us our outside address."""
    public = any(map(operators.is_public, relays_to_dial(routes)))
    return mailbox_servers(routes.mailbox) if routes.mailbox or routes.internet or public else []


def check_dialling(routes: Routes) -> None:
    """Raise `BadInput` for routes that are misspelt or at odds, without sending anything."""
    mailbox_servers(routes.mailbox)
    if isinstance(target := _target_of(routes), Code):
        server_of(target, routes.mailbox)
    else:
        _allowed(target, routes)


def _is_public_relay(route: Route) -> bool:
    return route.relayed and operators.is_public(route.address)


def _allowed(target: Invite | Address, routes: Routes) -> Invite | Address:
    if routes.relay_only:  # First: a table whose relays we shun is not one that has no relay.
        target = _relays_alone(target, routes)
    return _without_public_relays(target) if routes.mailbox and isinstance(target, Invite) else target


def _relays_alone(target: Invite | Address, routes: Routes) -> Invite | Address:
    if isinstance(target, Invite) and (relays := tuple(route for route in target.routes if route.relayed)):
        return structs.replace(target, routes=relays)
    if not routes.direct_if_no_relay:
        raise BadInput(
            Text(
                "With direct connections off (--no-direct), joining needs a relay, and this table has"
                " none. Ask the host for a short code (--internet) or a relay (--relay)."
            )
        )
    return target


def _without_public_relays(target: Invite) -> Invite:
    routes = tuple(route for route in target.routes if not _is_public_relay(route))
    if not routes:
        raise BadInput(
            Text(
                "This invite leads only to public relays, and you named your own server. To use it, "
                'clear "Server for codes" under "Rules and routes" (--mailbox=).'
            )
        )
    return structs.replace(target, routes=routes)


class Dialer:
    def __init__(self, local: LocalPeer, routes: Routes, nursery: trio.Nursery) -> None:
        target = _target_of(routes)
        assert not isinstance(target, Code), "open_dialer trades a code for its invite"
        #: With the invite in place of a code, which works only until somebody is seated.
        self.routes = routes
        self._local = local.keeping_to(routes)
        self._nursery = nursery
        self._mover = LinkMover(nursery, self._local, "guest", _mailboxes(routes))
        self._target = _allowed(target, routes)
        self._proxy = proxy_of(routes)
        self._race = Race(self._local, self._target, self._proxy, self._judge)
        self._terminal = secrets.token_hex(16)
        self._link: Link | None = None
        self._linked_at = 0.0
        self._back_off = BackOff()
        #: The host, reached again while the last link was silent.
        self._spare: Reached | None = None

    async def next_link(self) -> Link:
        if self._link:
            await self._link.wait_closed()
            # Links that break as soon as they are made must not turn into a busy loop.
            if trio.current_time() - self._linked_at > HANDSHAKE_SECONDS:
                self._back_off.reset()
            await self._back_off.pause()
        # A first contact is never retried: each try would give a go-between another guess.
        link = (
            await self._keep_calling() if self._local.expected else await self._sit(await self._race.once())
        )
        self._link, self._linked_at = link, trio.current_time()
        self._local = structs.replace(self._local, expected=link.peer.key)
        self._mover.watch(link)
        self._nursery.start_soon(self._replace_if_dead, link)
        return link

    def free_seat(self) -> None:
        """A guest has no seat to give: it only ever calls back the same host."""

    async def _replace_if_dead(self, link: Link) -> None:
        """Call while the link is silent, and close it only once the host answers: it may be merely slow."""

        async def stop_when_heard(scope: trio.CancelScope) -> None:
            await link.is_alive(math.inf)
            scope.cancel()

        spare = None
        try:
            with contained("calling during a silence"), suppress(GaveUp):
                while not spare:
                    await link.wait_silent()
                    if link.closed:
                        return
                    async with background() as nursery:
                        nursery.start_soon(stop_when_heard, nursery.cancel_scope)
                        spare = self._spare = await self._race.until_reached(
                            lambda _: None, trio.current_time()
                        )
                await link.aclose()
                await trio.sleep(HANDSHAKE_SECONDS)
        finally:
            if spare and spare is self._spare:
                self._spare = None
                await trio.aclose_forcefully(spare.shake.stream)

    async def _keep_calling(self) -> Link:
        told: set[str] = set()
        since = trio.current_time()

        def report(failure: ChicagoError) -> None:
            if self._is_final(failure):
                raise failure
            if isinstance(failure, NoRoute) and failure.host_absent and not self._local.tells_absence:
                return
            why = failure.brief if isinstance(failure, NoRoute) else failure.text
            quiet = self._link and trio.current_time() < since + QUIET_SECONDS
            if not quiet and why.template not in told:
                told.add(why.template)
                self._local.notify(
                    why if isinstance(failure, GaveUp) else Text("{why} Still trying.", why=why), warning=True
                )

        back_off = BackOff(LONGEST_SERVER_PAUSE)
        while True:
            spare, self._spare = self._spare, None
            try:
                return await self._sit(spare or await self._race.until_reached(report, since))
            except GaveUp:
                raise
            except ChicagoError as failure:
                report(failure)
            await back_off.pause()

    def _is_final(self, failure: ChicagoError) -> bool:
        if isinstance(failure, VersionMismatch):
            return self._link is None  # Versions come before any proof: a stranger's must not end a game.
        return isinstance(failure, SeatRefused) and failure.reason == "phrase"

    async def _sit(self, reached: Reached) -> Link:
        shake, route = reached.shake, reached.route
        try:
            async with closed_on_error(shake.stream):
                await self._ask_for_seat(shake)
        except Refused as refusal:
            raise SeatRefused(refusal.reason) from None
        except LinkLost as error:
            raise NoRoute([broken(route.address, error)]) from None
        except trio.TooSlowError:
            raise NoRoute([timed_out(route.address)]) from None
        log("route", self._describe(route), "linked")
        via: Via = "relay" if route.relayed else "proxy" if self._proxy else "direct"
        return Link(shake.stream, shake.peer, self._describe(route), via)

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
async def open_dialer(local: LocalPeer, routes: Routes) -> AsyncIterator[Dialer]:
    """A code is traded for its invite at once. Nothing else is sent before the first `next_link`.

    Each link is its taker's to close.
    """
    if isinstance(code := _target_of(routes), Code):
        from p2p_chicago.net.routes.code_guest import fetch_invite  # Slow to import.

        server = server_of(code, routes.mailbox)
        proxy = proxy_of(routes)
        local.notify(Text("Looking for the table of this code..."))
        invite = await fetch_invite(code, server, proxy, local.notify)
        routes = structs.replace(routes, address=invite.encode(), internet=True)
    async with background() as nursery:
        yield Dialer(local, routes, nursery)
