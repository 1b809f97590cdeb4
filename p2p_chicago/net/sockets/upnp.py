"""Asking the home router, by UPnP, to pass a port on to this machine for as long as we host."""

import importlib.util
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import trio

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.net.notice_limit import Notify
from p2p_chicago.net.sockets.address import LAST_PORT, Address, as_ip
from p2p_chicago.net.tasks import contained
from p2p_chicago.text import Text, excerpt

#: How long the router forwards the port unless we renew. If this program is killed, the port then closes.
LEASE_SECONDS = 600
#: miniupnpc's own program gives a router this long to answer.
SEARCH_MILLISECONDS = 2000
#: The time limit on opening a port: enough to find a slow router and send it a few requests.
PATIENCE_SECONDS = 15
#: How long we wait, on leaving, for the router to close the port. Otherwise it closes when the lease ends.
REMOVAL_SECONDS = 3
PORTS_TO_TRY = 8
#: miniupnpc's words for errors 725 and 402, by which a router refuses any lease that runs out.
_WANTS_PERMANENT = ("OnlyPermanentLeasesSupported", "Invalid Args")

T = TypeVar("T")


def check_installed() -> None:
    if not importlib.util.find_spec("miniupnpc"):
        # The environments that uv makes have no pip.
        form = "{} -m pip install" if importlib.util.find_spec("pip") else "uv pip install --python {}"
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        command = f"{form.format(python)} miniupnpc"
        raise BadInput(
            Text(
                "Asking the router (--upnp) needs one more package. On Python 3.14 or later that "
                "takes a C compiler, which a short code (--internet) does not. Install it with: "
                "{command}",
                command=command,
            )
        )


class Mapping:
    """One port that the router forwards to us. Every method blocks, so each is run in a thread.

    A call that we stop waiting for goes on in its thread, and could still open the port. So `remove` waits
    for that call, and prevents later ones. miniupnpc's only error is a bare `Exception`.
    """

    def __init__(self, port: int) -> None:
        self._port = port
        #: A lease of 0 seconds never runs out.
        self.lease_seconds = LEASE_SECONDS
        self._outside_port: int | None = None
        self._removed = False
        self._calling = threading.Lock()

    def open(self, own: list[Address]) -> Address:
        import miniupnpc

        self._router: Any = miniupnpc.UPnP()
        self._router.discoverdelay = SEARCH_MILLISECONDS
        try:
            self._router.discover()
            self._router.selectigd()
            outside = self._router.externalipaddress()
        except Exception:
            raise ChicagoError(
                Text(
                    "No router answered. Switch UPnP on in its settings, or use a short code (--internet)"
                    " or a relay (--relay)."
                )
            ) from None
        ip = as_ip(outside or "")
        if not ip or not ip.is_global:
            # Some routers will not even tell an address that is not public.
            raise ChicagoError(
                Text(
                    "Your router's own address is not public: there is another router beyond it, perhaps "
                    "your provider's. Use a short code (--internet) or a relay (--relay), or let your "
                    "friend host."
                )
            )
        if Address(self._router.lanaddr, self._port) not in own:
            raise ChicagoError(Text("The router cannot reach the address in --bind: leave --bind out."))
        return Address(str(ip), self._first_free_port())

    def renew(self) -> None:
        if self._outside_port:
            self._lease(self._outside_port)

    def remove(self) -> None:
        self._removed = True
        # A failure is ignored: the player is leaving, and most leases expire anyway.
        with self._calling, suppress(Exception):
            if self._outside_port:
                self._router.deleteportmapping(self._outside_port, "TCP")

    def _first_free_port(self) -> int:
        # Ports are always tried in the same order, so that a resumed game gets the port that is in its
        # invite.
        *first, last = range(self._port, min(self._port + PORTS_TO_TRY, LAST_PORT + 1))
        for outside in first:
            with suppress(ChicagoError):
                return self._lease(outside)
        return self._lease(last)

    def _lease(self, outside: int) -> int:
        router = self._router
        seconds = self.lease_seconds
        try:
            with self._calling:
                if not self._removed:
                    router.addportmapping(outside, "TCP", router.lanaddr, self._port, "chicago", "", seconds)
                    self._outside_port = outside
        except Exception as error:
            if seconds and str(error) in _WANTS_PERMANENT:
                self.lease_seconds = 0
                return self._lease(outside)
            raise ChicagoError(
                Text(
                    "The router would not open a port ({reason}). Forward one by hand and give it as your"
                    " public address (--advertise), or use a short code (--internet) or a relay "
                    "(--relay).",
                    reason=excerpt(str(error)),
                )
            ) from None
        return outside


async def keep_mapped(
    own: list[Address],
    port: int,
    notify: Notify,
    task_status: trio.TaskStatus[Address | None] = trio.TASK_STATUS_IGNORED,
) -> None:
    """Have the router forward `port` to us until cancelled, then remove the forwarding.

    `task_status` gets the public address, or None if the router did not open the port.
    """
    notify(Text("Asking your router to open a port..."))
    mapping = Mapping(port)
    address = None
    try:
        address = await _ask(lambda: mapping.open(own), notify)
        if address and not mapping.lease_seconds:
            warning = Text(
                "Your router opens ports with no time limit. Port {port} is closed when you leave; "
                "if this program is killed, it stays open until you remove it in the router's settings.",
                port=address.port,
            )
            notify(warning, warning=True)
        task_status.started(address)
        while address:
            await trio.sleep(LEASE_SECONDS / 3)
            await _ask(mapping.renew, notify)
    finally:
        with trio.move_on_after(REMOVAL_SECONDS, shield=True):
            await trio.to_thread.run_sync(mapping.remove, abandon_on_cancel=True)


async def _ask(question: Callable[[], T], notify: Notify) -> T | None:
    """Run a call to the router in a thread. A failure only warns, since the other routes still work."""
    why = Text("The router did not answer in time.")
    with trio.move_on_after(PATIENCE_SECONDS), contained("UPnP"):
        try:
            return await trio.to_thread.run_sync(question, abandon_on_cancel=True)
        except ChicagoError as failure:
            why = failure.text
    notify(Text("UPnP failed. {why}", why=why), warning=True)
    return None
