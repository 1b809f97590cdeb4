"""Meeting at a magic-wormhole transit relay, which joins two connections that bring the same token."""

from collections.abc import Callable

import trio

from p2p_chicago.fairplay.keys import digest
from p2p_chicago.log import log
from p2p_chicago.net.address import Address
from p2p_chicago.net.handshake import Role
from p2p_chicago.net.invite import Invite
from p2p_chicago.net.routes import operators
from p2p_chicago.net.routes.tcp_dial import Proxy, Unreachable, dial, timed_out
from p2p_chicago.net.tasks import LONGEST_SERVER_PAUSE, back_off, background, closed_on_error
from p2p_chicago.text import Text

RELAY_PORT = 4001
#: A router forgets an idle connection without a word, so whoever waits takes a new one this often.
WAIT_SECONDS = 45
DIAL_SECONDS = 6
FAILURES_TO_WARN = 2

_PAIRED = b"ok\n"


def request(invite: Invite, role: Role) -> bytes:
    """The relay sees this in the clear, and cannot work the invite's token out of it."""
    token = digest("connection/relay", bytes.fromhex(invite.fingerprint), invite.token).hex()
    # Equal sides are never paired, so a host cannot meet a stale connection of its own.
    side = ("0" if role == "host" else "1") * 16
    return f"please relay {token} for side {side}\n".encode("ascii")


def through(address: Address) -> Text:
    return Text("through the relay {address}", address=address)


class HostAbsent(Unreachable):
    def __init__(self, address: Address) -> None:
        super().__init__(
            Text("The host is not waiting at the relay {address}.", address=address),
            Text(
                "Check that your friend's 'chicago host' is still waiting, with the seat free, and that this "
                "is their latest invite."
            ),
        )


def patience(address: Address) -> float:
    """For how many seconds we may wait there. Only the public relays are a favour."""
    return 60 * operators.PATIENCE_MINUTES if operators.is_public(address) else float("inf")


def gave_up() -> Text:
    return Text(
        "After {minutes} minutes, we no longer wait at the public relays. When your friend is ready, "
        "leave and start again: 'chicago resume' carries on a game, and 'chicago meet' finds a friend.",
        minutes=operators.PATIENCE_MINUTES,
    )


def relay_down(address: Address, failure: Unreachable) -> Unreachable:
    return Unreachable(Text("The relay cannot be reached. {why}", why=failure.text), _check_relay(address))


async def pair(stream: trio.abc.Stream, address: Address, line: bytes) -> None:
    """Wait, with no deadline, until the relay has joined `stream` to the other player's."""
    reply = b""
    try:
        await stream.send_all(line)
        # Not one byte more: the other player's first bytes may follow at once.
        while len(reply) < len(_PAIRED) and (chunk := await stream.receive_some(len(_PAIRED) - len(reply))):
            reply += chunk
    except trio.BrokenResourceError:
        pass
    if reply != _PAIRED:
        raise Unreachable(
            Text("{address} hung up, or is not a relay.", address=address), _check_relay(address)
        )


class RelayWaiter:
    """Keeps one connection of the host's waiting at each relay of an invite, and says when none works."""

    def __init__(
        self,
        invite: Invite,
        proxy: Proxy | None,
        answer: Callable[[trio.abc.Stream, Address], None],
        notify: Callable[[Text, bool], None],
    ) -> None:
        self._request = request(invite, "host")
        self._proxy = proxy
        self._answer, self._notify = answer, notify
        self._failures = {route.address: 0 for route in invite.routes if route.relayed}

    async def run(self) -> None:
        """Return only if there is no relay left to wait at."""
        async with trio.open_nursery() as nursery:
            for address in self._failures:
                nursery.start_soon(self._wait_at, address)
        if self._failures:
            self._notify(gave_up(), True)

    async def _wait_at(self, address: Address) -> None:
        pauses = back_off(LONGEST_SERVER_PAUSE)
        with trio.move_on_after(patience(address)):
            while True:
                began = trio.current_time()
                try:
                    await self._wait_once(address)
                except Unreachable as failure:
                    self._note_failure(address, failure)
                # Only a connection that lasted starts the pauses afresh: pairing at once may be a fault too.
                if trio.current_time() - began > DIAL_SECONDS and self._failures[address] <= 1:
                    pauses = back_off(LONGEST_SERVER_PAUSE)
                await trio.sleep(next(pauses))
        log("route", "relay", address, "given up")

    async def _wait_once(self, address: Address) -> None:
        stream = await self._dial(address)
        log("route", "relay", address, "waiting")
        with trio.move_on_after(WAIT_SECONDS):
            async with closed_on_error(stream), background() as nursery:
                nursery.start_soon(self._note_if_kept_waiting, address)
                await pair(stream, address, self._request)
            self._note_working(address)
            self._answer(stream, address)

    async def _dial(self, address: Address) -> trio.SocketStream:
        with trio.move_on_after(DIAL_SECONDS):
            return await dial(address, self._proxy)
        raise timed_out(address)

    @property
    def _all_down(self) -> bool:
        # Once is normal: the relay drops the spare connections of a pair that has met.
        return min(self._failures.values()) >= FAILURES_TO_WARN

    def _note_failure(self, address: Address, failure: Unreachable) -> None:
        log("route", "relay", address, "failed:", failure.text)
        told = self._all_down
        self._failures[address] += 1
        if self._all_down and not told:
            self._notify(Text("The relay does not work; still trying. {why}", why=failure.text), True)

    async def _note_if_kept_waiting(self, address: Address) -> None:
        await trio.sleep(1)  # A relay says nothing to a good request, and hangs up on a bad one.
        self._note_working(address)

    def _note_working(self, address: Address) -> None:
        if self._all_down:
            self._notify(Text("The relay {address} works again.", address=address), False)
        self._failures[address] = 0


def _check_relay(address: Address) -> Text:
    if operators.is_public(address):
        return Text(
            "The public relays are down, or your network blocks them. Try later, or from another one."
        )
    return Text("Check that the relay is running and that its port is open, or swap who hosts.")
