"""Meeting at a magic-wormhole transit relay, which joins two connections that bring the same token."""

from collections.abc import Callable

import trio

from p2p_chicago.fairplay.keys import digest
from p2p_chicago.net.address import Address
from p2p_chicago.net.handshake import Role
from p2p_chicago.net.invite import Invite
from p2p_chicago.net.routes.tcp_dial import Proxy, Unreachable, dial, timed_out
from p2p_chicago.net.tasks import back_off, background, closed_on_error
from p2p_chicago.text import Text

RELAY_PORT = 4001
#: A router forgets an idle connection without a word, so the host takes a new one this often.
WAIT_SECONDS = 45
DIAL_SECONDS = 7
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


def host_absent(address: Address) -> Unreachable:
    return Unreachable(
        Text("The host is not waiting at the relay {address}.", address=address),
        Text(
            "Check that your friend's 'chicago host' is still waiting, and that this is their latest invite."
        ),
    )


def relay_down(failure: Unreachable) -> Unreachable:
    return Unreachable(Text("The relay cannot be reached. {why}", why=failure.text), _check_relay())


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
        raise Unreachable(Text("{address} hung up, or is not a relay.", address=address), _check_relay())


class RelayWaiter:
    """Keeps one connection of the host's waiting at the relay, and says when it cannot."""

    def __init__(self, invite: Invite, proxy: Proxy | None, notify: Callable[[Text, bool], None]) -> None:
        self.address = invite.routes[-1].address
        self._request = request(invite, "host")
        self._proxy = proxy
        self._notify = notify
        self._failures = 0
        self._pauses = back_off()

    async def next_guest(self) -> trio.abc.Stream:
        while True:
            await trio.sleep(next(self._pauses))
            try:
                stream = await self._dial()
                with trio.move_on_after(WAIT_SECONDS):
                    async with closed_on_error(stream), background() as nursery:
                        nursery.start_soon(self._note_if_kept_waiting)
                        await pair(stream, self.address, self._request)
                    self._note_working()
                    return stream
            except Unreachable as failure:
                # Once is normal: the relay drops the spare connections of a pair that has met.
                self._failures += 1
                if self._failures == FAILURES_TO_WARN:
                    self._notify(Text("The relay does not work; still trying. {why}", why=failure.text), True)

    async def _dial(self) -> trio.SocketStream:
        with trio.move_on_after(DIAL_SECONDS):
            return await dial(self.address, self._proxy)
        raise timed_out(self.address)

    async def _note_if_kept_waiting(self) -> None:
        await trio.sleep(1)  # A relay says nothing to a good request, and hangs up on a bad one.
        self._note_working()

    def _note_working(self) -> None:
        if self._failures >= FAILURES_TO_WARN:
            self._notify(Text("The relay {address} works again.", address=self.address), False)
        self._failures, self._pauses = 0, back_off()


def _check_relay() -> Text:
    return Text("Check that the relay is running and that its port is open, or swap who hosts.")
