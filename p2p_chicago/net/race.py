"""Trying every route to the host at once, and keeping the first on which the host proves their key."""

import math
from collections.abc import Callable, Sequence
from itertools import cycle

import trio

from p2p_chicago.errors import ChicagoError, sole_error
from p2p_chicago.log import log
from p2p_chicago.net import tls
from p2p_chicago.net.address import Address
from p2p_chicago.net.frames import Garbled
from p2p_chicago.net.handshake import HANDSHAKE_SECONDS, GuestHandshake, Unproved
from p2p_chicago.net.handshake_messages import Reason, Refused, Trust
from p2p_chicago.net.invite import Invite, Route
from p2p_chicago.net.link import LinkLost, Peer
from p2p_chicago.net.local_peer import LocalPeer, VersionMismatch
from p2p_chicago.net.routes import relay
from p2p_chicago.net.routes.tcp_dial import Proxy, ProxyDown, Unreachable, dial, timed_out
from p2p_chicago.net.tasks import LONGEST_PAUSE, LONGEST_SERVER_PAUSE, back_off, closed_on_error
from p2p_chicago.text import Text

#: The head start of each direct route over the next, and of the last one over a relay.
STAGGER_SECONDS = 0.25
RELAY_DELAY_SECONDS = 1.0
PAIRINGS = 2


class SeatRefused(ChicagoError):
    """The host was reached, and one of the two players said no."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(_why_refused(reason))
        self.reason = reason


class Race:
    """One attempt. `judge` says how far a host is trusted, or None if it is the wrong one."""

    def __init__(
        self,
        local: LocalPeer,
        target: Invite | Address,
        proxy: Proxy | None,
        judge: Callable[[Peer], Trust | None],
    ) -> None:
        self._local = local
        self._target = target
        self._proxy = proxy
        self._judge = judge
        self._routes = target.routes if isinstance(target, Invite) else (Route(target),)
        invites = local.relay_invites(target) if isinstance(target, Invite) else []
        #: Each relay is asked under one token at a time, in turn.
        self._invites = {route: cycle(invites) for route in self._routes if route.relayed}
        self._failures: dict[Route, ChicagoError] = {}
        self._winner: tuple[GuestHandshake, Route] | None = None

    async def run(self) -> tuple[GuestHandshake, Route]:
        """Only the winner goes on to ask for the seat, so the host never admits two routes."""
        try:
            with sole_error():
                async with trio.open_nursery() as nursery:
                    failed = None
                    for route in self._routes:
                        if failed is not None:
                            head_start = RELAY_DELAY_SECONDS if route.relayed else STAGGER_SECONDS
                            with trio.move_on_after(head_start):
                                await failed.wait()
                        failed = trio.Event()
                        nursery.start_soon(self._enter, route, failed, nursery.cancel_scope)
        except BaseException:
            if self._winner:
                await trio.aclose_forcefully(self._winner[0].stream)
            raise
        if self._winner:
            return self._winner
        raise self._failure()

    def _failure(self) -> ChicagoError:
        return _explain([self._failures[route] for route in self._routes])

    async def _enter(self, route: Route, failed: trio.Event, race: trio.CancelScope) -> None:
        if not await self._try(route, race, HANDSHAKE_SECONDS):
            failed.set()

    async def _try(self, route: Route, race: trio.CancelScope, relay_seconds: float) -> bool:
        kind = "relay" if route.relayed else "direct"
        log("route", kind, route.address, "trying")
        try:
            shake = await self._reach(route, relay_seconds)
        except ChicagoError as failure:
            log("route", kind, route.address, "failed:", failure.text)
            self._failures[route] = failure
            return False
        except trio.Cancelled:
            log("route", kind, route.address, "dropped")
            raise
        log("route", kind, route.address, "dropped" if self._winner else "reached the host")
        if self._winner:
            await trio.aclose_forcefully(shake.stream)
        else:
            self._winner = shake, route
            race.cancel()
        return True

    async def _reach(self, route: Route, relay_seconds: float) -> GuestHandshake:
        if route.relayed:
            return await self._reach_by_relay(route.address, next(self._invites[route]), relay_seconds)
        too_slow = timed_out(route.address)
        with trio.move_on_after(HANDSHAKE_SECONDS):
            stream = await dial(route.address, self._proxy)
            too_slow = _silent(route.address)
            async with closed_on_error(stream):
                return await self._challenge(stream, route.address)
        raise too_slow

    async def _reach_by_relay(self, address: Address, invite: Invite, seconds: float) -> GuestHandshake:
        # The relay may pair us with a dead connection of the host's, which uses that one up.
        for _ in range(PAIRINGS):
            stream = await self._pair(address, invite, seconds)
            failure: Unreachable = relay.HostAbsent(address)
            try:
                with trio.move_on_after(HANDSHAKE_SECONDS):
                    async with closed_on_error(stream):
                        return await self._challenge(stream, address)
            except Unreachable as error:
                failure = error
        raise failure

    async def _pair(self, address: Address, invite: Invite, seconds: float) -> trio.abc.Stream:
        too_slow = relay.relay_down(address, timed_out(address))
        with trio.move_on_after(HANDSHAKE_SECONDS) as waiting:
            try:
                stream = await dial(address, self._proxy)
            except ProxyDown:
                raise
            except Unreachable as failure:
                raise relay.relay_down(address, failure) from None
            too_slow = relay.HostAbsent(address)
            waiting.deadline += seconds - HANDSHAKE_SECONDS
            async with closed_on_error(stream):
                await relay.pair(stream, address, relay.request(invite, "guest"))
            return stream
        raise too_slow

    async def _challenge(self, stream: trio.abc.Stream, address: Address) -> GuestHandshake:
        try:
            shake = GuestHandshake(*await tls.connect(stream), self._local)
            trust = self._judge(await shake.greet())
            if trust is None:
                raise _somebody_else(address)
            await shake.challenge(trust)
        except Refused as refusal:
            raise SeatRefused(refusal.reason) from None
        except LinkLost as error:
            raise broken(address, error) from None
        return shake


class PatientRace(Race):
    """Tries each route again and again, at its own pace, while a host that we know is away.

    `report` hears why, whenever every route has failed, and may raise. Waiting began at `since`.
    """

    def __init__(
        self,
        local: LocalPeer,
        target: Invite | Address,
        proxy: Proxy | None,
        judge: Callable[[Peer], Trust | None],
        report: Callable[[ChicagoError], None],
        since: float,
    ) -> None:
        super().__init__(local, target, proxy, judge)
        self._report, self._since = report, since

    def _failure(self) -> ChicagoError:
        """Only routes that were given up come to an end."""
        return GaveUp(relay.gave_up())

    async def _enter(self, route: Route, failed: trio.Event, race: trio.CancelScope) -> None:
        longest = LONGEST_SERVER_PAUSE if route.relayed else LONGEST_PAUSE
        pauses, seconds = back_off(longest), float(HANDSHAKE_SECONDS)
        with trio.move_on_at(self._since + (relay.patience(route.address) if route.relayed else math.inf)):
            while not await self._try(route, race, seconds):
                failed.set()
                if len(self._failures) == len(set(self._routes)):
                    self._report(super()._failure())
                # A relay holds our connection until the host comes: there is no need to keep asking.
                seconds = relay.WAIT_SECONDS
                if isinstance(self._failures[route], relay.HostAbsent):
                    pauses = back_off(longest)
                await trio.sleep(next(pauses))
            return
        log("route", "relay", route.address, "given up")
        self._report(GaveUp(relay.gave_up()))


class GaveUp(ChicagoError):
    """We have stopped waiting at the public relays."""


def broken(address: Address, error: LinkLost) -> Unreachable:
    if isinstance(error, Unproved):
        return Unreachable(
            Text("{address} could not prove that it is the host.", address=address),
            Text("Somebody may be listening in. Try from another network, or swap who hosts."),
        )
    if isinstance(error, Garbled):
        return Unreachable(
            Text("Something other than this game answers at {address}.", address=address),
            Text("Check the address and the port with your friend."),
        )
    return Unreachable(
        Text("{address} hung up before you were seated.", address=address),
        Text("Check that your friend's 'chicago host' is still waiting, then join again."),
    )


def _silent(address: Address) -> Unreachable:
    return Unreachable(
        Text("{address} took the connection, but did not answer in time.", address=address),
        Text("Check the address and the port with your friend, and that their program is not suspended."),
    )


def _somebody_else(address: Address) -> Unreachable:
    return Unreachable(
        Text("The host at {address} is not the player you are looking for.", address=address),
        Text("The address has changed hands, or somebody is listening in. Ask your friend for a new invite."),
    )


class NoRoute(ChicagoError):
    """Every route failed: a line for each, then what to do. `brief` fits a log."""

    def __init__(self, failures: Sequence[Unreachable]) -> None:
        # A relay, which comes last, should work from anywhere: its failure is the one to mend.
        # One that is up says more than one that is down.
        absent = [failure for failure in failures if isinstance(failure, relay.HostAbsent)]
        telling = (absent or failures)[-1]
        self.brief = telling.text
        lines = Text("Could not reach the host.")
        for line in dict.fromkeys(failure.text for failure in failures):
            lines = Text("{lines}\n  {line}", lines=lines, line=line)
        super().__init__(Text("{lines}\n{line}", lines=lines, line=telling.hint))


def _explain(failures: list[ChicagoError]) -> ChicagoError:
    for failure in failures:
        if isinstance(failure, VersionMismatch | SeatRefused):
            return failure
    return NoRoute([failure for failure in failures if isinstance(failure, Unreachable)])


def _why_refused(reason: Reason) -> Text:
    match reason:
        case "taken":
            return Text(
                "The seat at this table is taken. Ask the host to open another, or host one yourself."
            )
        case "reserved":
            return Text("The host is resuming a game with somebody else. Ask them to run 'chicago host'.")
        case "token":
            return Text("This invite is no longer valid. Ask your friend for the one now on their screen.")
        case "phrase":
            return Text(
                "The check phrase was not confirmed. If the two phrases differed, somebody may be "
                "listening in: ask your friend for their invite, and join with that."
            )
        case "limit":
            return Text("Too many strangers have tried this table. Join with the invite, or wait a minute.")
