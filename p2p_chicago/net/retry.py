"""When to try again: after a pause that grows, or at once when this computer's network has changed."""

import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio

from p2p_chicago.log import log
from p2p_chicago.net.sockets import own_addresses as reach
from p2p_chicago.net.sockets.address import IP
from p2p_chicago.net.sockets.unreachable import OwnNetwork
from p2p_chicago.net.tasks import background

#: A friend who comes back should not wait longer than this for our next call.
LONGEST_PAUSE = 3.0
#: A relay or a mailbox server may be a volunteer's, so one that fails is called twice a minute at most.
LONGEST_SERVER_PAUSE = 30.0
#: How many calls that fail on our own network are retried within `LONGEST_PAUSE`, since they cost the server
#: nothing. The limit, five minutes' worth, exists because a wrong clock gives the same error with calls that
#: do reach the server.
QUICK_TRIES = 100

#: How often to look for a change of network. Play is meant to be back within four seconds of one.
LOOK_SECONDS = 1
#: If this much time passes between two checks of the network, the computer was asleep.
SLEPT_SECONDS = 4

#: The clock used to detect that the computer slept. Trio's own clock may stop during sleep.
wall_clock = time.time

T = TypeVar("T")


class BackOff:
    """Pauses between retries, which double each time. The default first pause is about one round trip."""

    def __init__(self, longest: float = LONGEST_PAUSE, first: float = 0.1) -> None:
        self._longest = longest
        self._first = first
        self.reset()

    def reset(self) -> None:
        self._pause = self._first
        self._quick_tries = QUICK_TRIES

    async def pause(self, failure: Exception | None = None) -> None:
        pause = self._pause
        if isinstance(failure, OwnNetwork) and self._quick_tries:
            self._quick_tries -= 1
            pause = min(pause, LONGEST_PAUSE)
        self._pause = min(2 * pause, self._longest)
        await trio.sleep(pause)


async def again_after_changes(
    work: Callable[[], Awaitable[T]], discard: Callable[[T], Awaitable[None]] | None = None
) -> T:
    """Run `work`, and restart it whenever this computer has slept or its addresses change.

    Either can kill the connections of `work` with no error. A result that comes just as we are cancelled is
    passed to `discard`.
    """
    results: list[T] = []
    try:
        while not results:
            async with background() as nursery:
                nursery.start_soon(_watch, nursery.cancel_scope)
                results.append(await work())
    except BaseException:
        if results and discard:
            await discard(results[0])
        raise
    return results[0]


async def _watch(scope: trio.CancelScope) -> None:
    addresses = await own_addresses()
    while True:
        looked = wall_clock()
        await trio.sleep(LOOK_SECONDS)
        slept = wall_clock() - looked >= SLEPT_SECONDS
        if slept or await own_addresses() != addresses:
            break
    log("network", "slept" if slept else "changed")
    scope.cancel()


async def own_addresses() -> set[IP]:
    """List this computer's addresses, in a thread: Windows is slow at it, and the screen would stutter."""
    interfaces = await trio.to_thread.run_sync(reach.interfaces, abandon_on_cancel=True)
    return {ip for ip, _ in interfaces if not ip.is_link_local}
