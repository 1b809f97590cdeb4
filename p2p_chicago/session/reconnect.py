"""Reconnecting: one link after another, for as long as the session lasts.

The listening side takes a newly proved link in place of the one before, which may be half open. The
dialling side calls again once its link has ended, and `dialling.py` says after what pause, or never.
"""

from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.link import Connector, Link
from p2p_chicago.net.tasks import closed_on_error
from p2p_chicago.session.context import SessionContext
from p2p_chicago.session.conversation import Conversation
from p2p_chicago.session.dialling import DiallingSide
from p2p_chicago.session.listening import ListeningSide


async def keep_connected(session: SessionContext, connector: Connector) -> None:
    conversation: Conversation | None = None
    with session.player.until_leaving():
        while link := await _next_link(session, connector):
            async with closed_on_error(link):  # until a conversation owns it
                if conversation:
                    conversation.channel.hang_up()
                    await conversation.over.wait()
                config = session.config.for_latest_link()
                side = ListeningSide if config.listening else DiallingSide
                conversation = side(session, config, connector, link)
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
