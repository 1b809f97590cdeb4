"""Hosting: our port, the invite that leads to it, and the wait for a guest who has that invite.

`open_listener` binds the port, lists the routes to it and writes them into the invite. The port takes calls
for as long as we run, since a friend reconnects to it, and `Admission` answers each call.

The "table" is open while we wait for a new opponent. During that time we also wait at the relays under the
invite's token, and keep a short code at a mailbox server. The table closes when a guest is let in, and opens
again if they leave with no game. A player who is waiting for one known friend never opens it.
"""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import trio
from msgspec import structs

from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.log import log
from p2p_chicago.net.host.admission import Admission
from p2p_chicago.net.invite import MOST_ROUTES, Invite, Route
from p2p_chicago.net.local_peer import LocalPeer
from p2p_chicago.net.notice_limit import Notify
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.net.servers import operators, relay
from p2p_chicago.net.servers.mailbox_connection import mailbox_servers, parse_mailbox
from p2p_chicago.net.servers.relay_waiter import RelayWaiter
from p2p_chicago.net.sockets import lan_discovery, upnp
from p2p_chicago.net.sockets.address import LAST_PORT, Address, parse_address
from p2p_chicago.net.sockets.own_addresses import Reach, classify_public, interfaces, worth_offering
from p2p_chicago.net.sockets.proxy import proxy_of
from p2p_chicago.net.sockets.tcp_listen import (
    PortUnusable,
    accept_for_ever,
    listen,
    local_address,
    resolve_bind,
)
from p2p_chicago.net.tasks import background, contained
from p2p_chicago.text import Text

#: After this long with no short code, we say that the servers are slow. A code takes eight round trips.
SLOW_CODE_SECONDS = 3


def relays_of(routes: RouteOptions) -> list[Route]:
    if routes.relay:
        return [relay.parse_relay(routes.relay)]
    public = operators.OPERATORS if routes.internet and not routes.mailbox else []
    return [Route(each.relay, relayed=True) for each in public]


class Listener:
    """Starts and stops the wait for a new guest, and holds the invite, short code and routes to show."""

    def __init__(
        self,
        nursery: trio.Nursery,
        admission: Admission,
        notify: Notify,
        relays: relay.Relays,
        routes: RouteOptions,
        invite: Invite,
        reach: dict[Route, Reach],
        bound: list[str],
    ) -> None:
        self._nursery = nursery
        self._admission = admission
        self._tell = notify
        self._proxy = relays.proxy
        self._relays = [relays[route] for route in invite.routes if route.relayed]
        self._request = relay.invite_request(invite, "host")
        #: The options that we listen with. `port` is the port really bound, where a friend will call us
        #: again.
        self.routes = routes
        #: The port on which we listen, or 0 if guests can come only through a relay.
        self.port = 0 if routes.relay_only else routes.local_port
        #: The addresses of this machine at which we listen.
        self.bound = bound
        self.invite = invite.encode()
        #: The short code to show. None if the player asked for none, or if no code works at present.
        self.code: str | None = None
        self.own_mailbox = parse_mailbox(routes.mailbox).url if routes.mailbox else None
        #: Called when the short code changes or is withdrawn while we wait for a guest.
        self.on_new_code: Callable[[], None] = lambda: None
        self.offered = tuple((str(route.address), _label(route, reach[route])) for route in invite.routes)
        self.advice = None if Reach.INTERNET in reach.values() else _advice(set(reach.values()), routes)
        self._table = trio.CancelScope()
        self._at_relays = trio.CancelScope()
        self._code_answered = trio.Event()
        self._last_notice: Text | None = None

    async def open_first_table(self) -> None:
        """Start waiting for a guest. Return once we have a short code, or know that none will come."""
        self._start_table()
        if self.routes.internet:
            with trio.move_on_after(SLOW_CODE_SECONDS):
                await self._code_answered.wait()
                return
            self._tell(Text("The servers are slow to give a code..."))
            await self._code_answered.wait()

    def open_table(self) -> None:
        """Wait for a guest again, after the last one left.

        The old short code is used up, so fetch a new one.
        """
        self._show_code(None)
        self._start_table()

    def close_table(self) -> None:
        self._table.cancel()
        self._code_answered.set()
        self._last_notice = None

    def _start_table(self) -> None:
        self._table = trio.CancelScope()
        self._nursery.start_soon(self._keep_table, self._table)

    async def _keep_table(self, scope: trio.CancelScope) -> None:
        with scope:
            async with background() as nursery:
                if self.routes.internet:
                    nursery.start_soon(self._offer_codes)
                while True:
                    with trio.CancelScope() as self._at_relays:
                        answer = self._admission.answer_relayed
                        await RelayWaiter(self._relays, self._request, answer, self._notify).run()
                        await trio.sleep_forever()

    async def _offer_codes(self) -> None:
        from p2p_chicago.net.servers.code_host import CodeOffer  # Slow to import.

        servers = mailbox_servers(self.routes.mailbox)
        with contained("offering a code"):
            await CodeOffer(
                self.invite, servers, self._proxy, self._show_code, self._notify, self._wait_afresh
            ).run()
        self._show_code(None)

    def _show_code(self, code: str | None) -> None:
        self._code_answered.set()
        if code:
            self._last_notice = None
        if code != self.code:
            self.code = code
            self.on_new_code()

    def _wait_afresh(self) -> None:
        """Reconnect to the relays: a guest who got the invite is late, so our sockets may be dead."""
        for each in self._relays:
            each.prefer_websocket()
        self._at_relays.cancel()

    def _notify(self, text: Text, *, warning: bool = False) -> None:
        """Tell the player, but not twice in a row: codes and relays may fail for the same reason."""
        if text != self._last_notice:
            self._last_notice = text
            self._tell(text, warning=warning)


def check_listening(routes: RouteOptions) -> None:
    """Raise `BadInput` if the options for hosting are malformed or conflict. Nothing is opened."""
    if not 0 <= routes.local_port <= LAST_PORT:
        raise BadInput(Text("--port takes a number from 1 to 65535, or 0 for any free port."))
    if routes.advertise:
        parse_address(routes.advertise)
    relays_of(routes)
    if routes.mailbox:
        mailbox_servers(routes.mailbox)
    if proxy_of(routes) and (routes.lan or routes.upnp):
        raise BadInput(
            Text(
                '"Local network" (--lan) and "Router" (--upnp) would go round the proxy. Do without '
                "either those or the proxy (--proxy)."
            )
        )
    if routes.relay_only and not relays_of(routes):
        raise BadInput(
            Text(
                "With direct connections off (--no-direct), there is no way in. Name a relay (--relay"
                " HOST:PORT), or host with a short code (--internet)."
            )
        )
    if routes.relay_only and (routes.lan or routes.upnp or routes.advertise):
        raise BadInput(
            Text(
                "With direct connections off (--no-direct), the table offers the relay alone. Do "
                'without "Local network" (--lan), "Router" (--upnp) and "Public address" '
                "(--advertise)."
            )
        )
    if routes.upnp:
        upnp.check_installed()


@asynccontextmanager
async def open_listener(
    local: LocalPeer, routes: RouteOptions, admission: Admission, relays: relay.Relays
) -> AsyncIterator[Listener]:
    """Listen until the block ends."""
    check_listening(routes)
    admission.prepare()  # Set up TLS now, so that a failure shows before the friend calls.
    async with AsyncExitStack() as stack:
        listeners = [await stack.enter_async_context(each) for each in await _listeners(routes)]
        nursery = await stack.enter_async_context(background())
        for each in listeners:
            nursery.start_soon(accept_for_ever, each, admission.answer_directly)
        bound = [local_address(each) for each in listeners]
        routes = structs.replace(routes, port=bound[0].port if bound else routes.local_port)
        reach = await _offered(nursery, local, routes, worth_offering(bound, interfaces()))
        invite = Invite(fingerprint(local.identity.key), admission.token, tuple(reach))
        for route in reach:
            log("route", "relay" if route.relayed else "direct", route.address, "offered")
        hosts = [address.host for address in bound]
        yield Listener(nursery, admission, local.notify, relays, routes, invite, reach, hosts)


async def _listeners(routes: RouteOptions) -> list[trio.SocketListener]:
    if routes.relay_only:
        return []
    # Somebody behind a proxy does not want their own addresses open, or written in the invite.
    bind = routes.bind if routes.bind is not None or not routes.proxy else "localhost"
    hosts = await resolve_bind(bind)
    if routes.port is None and not routes.advertise:
        with suppress(PortUnusable):
            return listen(hosts, routes.local_port)
        return listen(hosts, 0)
    return listen(hosts, routes.local_port)


async def _offered(
    nursery: trio.Nursery, local: LocalPeer, routes: RouteOptions, own: dict[Address, Reach]
) -> dict[Route, Reach]:
    """Start what `--lan` and `--upnp` ask for, and list every route in the order in which to try them."""
    if (routes.lan or routes.upnp) and routes.bind and set(own.values()) == {Reach.MACHINE}:
        raise BadInput(
            Text(
                '"Local network" (--lan) and "Router" (--upnp) need an address that others can reach.'
                " Do without them, or listen on every address (no --bind)."
            )
        )
    public: list[Address] = []
    if routes.advertise:
        public.append(parse_address(routes.advertise, routes.local_port))
    if routes.lan:
        nursery.start_soon(lan_discovery.announce, local.name, list(own), local.notify)
    if routes.upnp and (
        mapped := await nursery.start(upnp.keep_mapped, list(own), routes.local_port, local.notify)
    ):
        public.append(mapped)
    direct = {address: classify_public(address) for address in public} | own
    relays = {route: classify_public(route.address) for route in relays_of(routes)}
    room = MOST_ROUTES - max(len(relays), 1)
    return {Route(address): direct[address] for address in list(direct)[:room]} | relays


def _label(route: Route, reach: Reach) -> Text:
    return Text("relay: {reach}", reach=reach.label) if route.relayed else reach.label


def _advice(reaches: set[Reach], routes: RouteOptions) -> Text:
    if routes.internet:
        return Text(
            "A friend elsewhere also needs a relay that they can reach: name one (--relay HOST:PORT)."
        )
    if reaches == {Reach.MACHINE}:
        return Text(
            "Only this machine can reach the table. For a friend elsewhere, check your network "
            "and any address or proxy that you set (--bind, --proxy), host with a short code "
            "(--internet), or let them host."
        )
    if Reach.CARRIER in reaches:
        return Text(
            "Your provider shares one public address among many homes. For a friend elsewhere, "
            "host with a short code (--internet), share a VPN such as Tailscale, or let them "
            "host."
        )
    return Text(
        "A friend in another home may not get through. If so, host with a short code "
        "(--internet) or through your router (--upnp), share a VPN such as Tailscale, or let "
        "them host."
    )
