"""Calling a host: which routes we may use, and asking to be let in once one route has reached them."""

from contextlib import suppress

import trio

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.log import log
from p2p_chicago.net.guest.join_target import Target, parse_target
from p2p_chicago.net.guest.no_route import GaveUp, NoRoute, SeatRefused, broken
from p2p_chicago.net.guest.race import Race, Reached
from p2p_chicago.net.invite import Invite, Route
from p2p_chicago.net.link.handshake import HANDSHAKE_SECONDS, QUESTION_SECONDS, GuestHandshake, Unproved
from p2p_chicago.net.link.handshake_messages import (
    Compare,
    Confirm,
    Doubt,
    HostProof,
    M,
    Refuse,
    Refused,
    Wait,
    Welcome,
)
from p2p_chicago.net.link.link import Link, LinkLost, Peer, Via
from p2p_chicago.net.link.opponents_seat import OpponentsSeat
from p2p_chicago.net.local_peer import FirstContact, LocalPeer, VersionMismatch
from p2p_chicago.net.retry import LONGEST_SERVER_PAUSE, BackOff
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.net.servers import operators, relay
from p2p_chicago.net.servers.code import Code, server_of
from p2p_chicago.net.servers.mailbox_connection import mailbox_servers
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.sockets.unreachable import timed_out
from p2p_chicago.net.tasks import background, closed_on_error
from p2p_chicago.text import Text

#: After losing a link, we report no failed call for this long, since a few round trips may restore it.
UNTOLD_SECONDS = 2


def target_of(routes: RouteOptions) -> Target:
    return parse_target(routes.address or "")


def check_dialling(routes: RouteOptions) -> None:
    """Raise `BadInput` if the options for joining are malformed or conflict. Nothing is sent."""
    mailbox_servers(routes.mailbox)
    if isinstance(target := target_of(routes), Code):
        server_of(target, routes.mailbox)
    else:
        routes_to_dial(routes)


def routes_to_dial(routes: RouteOptions) -> list[Route]:
    """The invite's or address's routes that the privacy settings allow. Raises `BadInput` if none is."""
    target = target_of(routes)
    assert not isinstance(target, Code), "a code is first traded for its invite"
    allowed = list(target.routes) if isinstance(target, Invite) else [Route(target)]
    if routes.relay_only:
        allowed = [route for route in allowed if route.relayed]
        if not allowed:
            raise BadInput(
                Text(
                    "With direct connections off (--no-direct), joining needs a relay, and this table has"
                    " none. Ask the host for a short code (--internet) or a relay (--relay)."
                )
            )
    if routes.mailbox:
        allowed = [route for route in allowed if not (route.relayed and operators.is_public(route.address))]
        if not allowed:
            raise BadInput(
                Text(
                    "This invite leads only to public relays, and you named your own server. To use it, "
                    'clear "Server for codes" under "Connection" (--mailbox=).'
                )
            )
    return allowed


class Dialer:
    """Calls a host, once or until it answers. Both methods return once the host has let us in."""

    def __init__(self, local: LocalPeer, seat: OpponentsSeat, race: Race) -> None:
        self._local = local
        self._seat = seat
        self._race = race

    async def call_once(self) -> None:
        """Call once only: each retry would give a man in the middle another try at the check phrase."""
        await self._sit(await self._race.once())

    async def keep_calling(self, *, tell_why_not: bool) -> None:
        """Call a known friend until they answer.

        Raises `GaveUp` once our time limit for waiting at the public relays runs out.
        """
        told: set[str] = set()
        since = trio.current_time()

        def report(failure: ChicagoError) -> None:
            link = self._seat.link
            # A version mismatch is fatal only before the first link. The version is not signed, so a stranger
            # could otherwise end a game that is under way.
            if isinstance(failure, VersionMismatch) and link is None:
                raise failure
            why = failure.brief if isinstance(failure, NoRoute) else failure.text
            absent = isinstance(failure, NoRoute) and failure.host_absent and not self._local.tells_absence
            may_mend = link and not (link.closed and trio.current_time() >= since + UNTOLD_SECONDS)
            unwanted = isinstance(failure, NoRoute) and not tell_why_not
            if not (absent or may_mend or unwanted or why.template in told):
                told.add(why.template)
                news = why if isinstance(failure, GaveUp) else Text("{why} Still trying.", why=why)
                self._local.notify(news, warning=True)

        back_off = BackOff(LONGEST_SERVER_PAUSE)
        while True:
            try:
                return await self._sit(await self._race.until_reached(report, since))
            except GaveUp:
                raise
            except ChicagoError as failure:
                report(failure)
            await back_off.pause()

    async def _sit(self, reached: Reached) -> None:
        shake = reached.shake
        route = reached.route
        try:
            async with closed_on_error(shake.stream), self._seat.choosing(shake.host_key):
                # The host has answered on a new connection, so the old one is dead and not merely slow.
                self._seat.drop_link()
                await shake.prove()
                welcome = await (self._hear(shake, Welcome) if shake.host_key else self._first_contact(shake))
                self._take_seat(reached, welcome)
        except Refused as refusal:
            raise SeatRefused(refusal.reason) from None
        except LinkLost as error:
            raise NoRoute([broken(route.address, error)]) from None
        except trio.TooSlowError:
            raise NoRoute([timed_out(route.address)]) from None

    def _take_seat(self, reached: Reached, welcome: Welcome) -> None:
        assert reached.shake.host_key
        peer = Peer(reached.shake.host_key, welcome.name, welcome.direct and self._local.direct)
        proxied = self._race.proxy is not None
        route_text = _describe(reached.route.address, relayed=reached.route.relayed, proxied=proxied)
        via: Via = "relay" if reached.route.relayed else "proxy" if proxied else "direct"
        log("route", route_text, "linked")
        link = Link(reached.shake.stream, peer, route_text, via)
        self._seat.take(link, welcome.program_nonce)
        self._seat.hand_over(link)

    async def _hear(self, shake: GuestHandshake, *kinds: type[M]) -> M:
        """Wait for the host's next message.

        A `Wait` message means that the host's player is being asked to let us in, so we then wait longer.
        """
        with trio.fail_after(HANDSHAKE_SECONDS):
            reply = await shake.receive(Wait, *kinds)
        if isinstance(reply, kinds):
            return reply
        async with self._local.saying_if_slow(Text("Waiting for the host to let you in.")):
            with trio.fail_after(QUESTION_SECONDS + HANDSHAKE_SECONDS):
                return await shake.receive(*kinds)

    async def _first_contact(self, shake: GuestHandshake) -> Welcome:
        """Finish a call made without an invite.

        The check phrase is skipped only if each knows the other's key.
        """
        reply: HostProof | Compare = await self._hear(shake, HostProof, Compare)
        if isinstance(reply, Compare):
            shake.check_host(await self._compare(shake, reply, HostProof))
            return await self._hear(shake, Welcome)
        shake.check_host(reply)
        if reply.key in self._local.known_keys:
            await shake.send(Confirm())
            return await self._hear(shake, Welcome)
        await shake.send(Doubt())
        return await self._compare(shake, await self._hear(shake, Compare), Welcome)

    async def _compare(self, shake: GuestHandshake, compare: Compare, kind: type[M]) -> M:
        """Return the host's next message, which comes once both players have confirmed the phrase."""
        phrase = shake.phrase(compare)
        confirmed = False
        send_reply, replies = trio.open_memory_channel[M](1)

        async def listen() -> None:
            reply = await shake.receive(kind)
            if not confirmed:
                raise Unproved("the host did not wait for the check phrase")
            send_reply.send_nowait(reply)

        with trio.move_on_after(QUESTION_SECONDS):
            async with background() as nursery:
                nursery.start_soon(listen)
                confirmed = await self._local.confirm(FirstContact(None, phrase))
                # If this send fails, `listen` above raises the error, with the host's reason if there is one.
                with suppress(LinkLost):
                    await shake.send(Confirm() if confirmed else Refuse("phrase"))
                if confirmed:
                    waiting = Text("Waiting for the host to confirm the check phrase.")
                    async with self._local.saying_if_slow(waiting):
                        return await replies.receive()
        raise Refused("phrase")


def _describe(address: Address, *, relayed: bool, proxied: bool) -> Text:
    way = relay.through(address) if relayed else Text("directly to {address}", address=address)
    return Text("{way}, by way of your proxy", way=way) if proxied else way
