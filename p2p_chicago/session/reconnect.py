"""Reconnecting: one link after another, for as long as the session lasts.

The listening side takes a newly proved link in place of the one before, which may be half open. The
dialling side calls again once its link has ended, and `dialling.py` says after what pause, or never.
"""

import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.link import Connector, Link
from p2p_chicago.session.context import SessionContext
from p2p_chicago.session.conversation import Conversation
from p2p_chicago.session.dialling import DiallingSide
from p2p_chicago.session.listening import ListeningSide


async def keep_connected(session: SessionContext, connector: Connector) -> None:
    conversation: Conversation | None = None
    with session.player.until_leaving():
        while link := await _next_link(session, connector):
            if conversation:
                conversation.channel.hang_up()
                try:
                    await conversation.over.wait()
                except trio.Cancelled:  # no conversation owns the new link yet
                    await link.aclose()
                    raise
            config = session.config.for_latest_link()
            conversation = (ListeningSide if config.listening else DiallingSide)(
                session, config, connector, link
            )
            # In the session's nursery, so that it outlives this loop and can carry a goodbye.
            session.nursery.start_soon(conversation.run)
            await conversation.wait_for_next_link()


async def _next_link(session: SessionContext, connector: Connector) -> Link | None:
    try:
        return await connector.next_link()
    except ChicagoError as error:
        if not session.stays_at_the_board:
            raise
        session.warn(error.text)
        return None
