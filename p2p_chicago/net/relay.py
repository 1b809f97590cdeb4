"""Meeting at a magic-wormhole transit relay, which joins two connections that bring the same token."""

from collections.abc import Callable

import trio

from p2p_chicago.fairplay.keys import digest
from p2p_chicago.net.address import Address
from p2p_chicago.net.dial import Proxy, Unreachable, dial, timed_out
from p2p_chicago.net.handshake import HANDSHAKE_SECONDS, Role
from p2p_chicago.net.invite import Invite
from p2p_chicago.net.tasks import back_off, background, closed_on_error
from p2p_chicago.text import Text

RELAY_PORT = 4001
#: A router forgets an idle connection without a word, so the host takes a new one this often.
WAIT_SECONDS = 45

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
    return Unreachable(
        Text("The relay cannot be reached: {why}", why=failure.text),
        Text("Check that the relay is running and that its port is open, or swap who hosts."),
    )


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
            Text("{address} hung up, or is not a relay.", address=address),
            Text("Check that the relay is running and that its port is open, or swap who hosts."),
        )


async def attend(
    address: Address,
    invite: Invite,
    proxy: Proxy | None,
    answer: Callable[[trio.abc.Stream], None],
    notify: Callable[[Text, bool], None],
) -> None:
    """Keep one connection waiting at the relay for ever, and pass on each one that gets paired."""
    pauses, failures = back_off(), 0

    def is_up() -> None:
        nonlocal pauses, failures
        if failures > 1:
            notify(Text("The relay {address} works again.", address=address), False)
        pauses, failures = back_off(), 0

    while True:
        try:
            with trio.move_on_after(HANDSHAKE_SECONDS) as dialling:
                stream = await dial(address, proxy)
            if dialling.cancelled_caught:
                raise timed_out(address)
            with trio.move_on_after(WAIT_SECONDS):
                async with closed_on_error(stream), background() as nursery:
                    nursery.start_soon(_after, 1, is_up)
                    await pair(stream, address, request(invite, "host"))
                answer(stream)
                is_up()
        except Unreachable as failure:
            # Once is normal: the relay drops the spare connections of a pair that has met.
            failures += 1
            if failures == 2:
                notify(Text("The relay does not work, still trying: {why}", why=failure.text), True)
            await trio.sleep(next(pauses))


async def _after(seconds: float, action: Callable[[], None]) -> None:
    await trio.sleep(seconds)
    action()
