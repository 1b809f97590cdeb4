"""Reconnecting: one link after another, for as long as the session lasts."""

from collections.abc import Awaitable, Callable

import trio

from p2p_chicago.net.link import Connector, Link


async def keep_connected(
    connector: Connector,
    serve: Callable[[Link], Awaitable[None]],
    hang_up: Callable[[], None],
    nursery: trio.Nursery,
    *,
    listening: bool,
) -> None:
    """Each link is served in `nursery`, so that it outlives this loop and can carry a goodbye.

    At the listening side a newly proved link replaces the one before, which may be half open. The other
    side dials again once `serve` has returned.
    """

    async def serve_one(link: Link, served: trio.Event, task_status: trio.TaskStatus[None]) -> None:
        task_status.started()
        await serve(link)
        served.set()

    served: trio.Event | None = None
    while True:
        link = await connector.next_link()
        if served is not None:
            hang_up()
            await served.wait()
        served = trio.Event()
        await nursery.start(serve_one, link, served)
        if not listening:
            await served.wait()
