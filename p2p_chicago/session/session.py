"""Runs a session's tasks, from the first connection until the player leaves."""

from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.link.link import Connector, Link
from p2p_chicago.net.tasks import background, closed_on_error
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.context import SessionContext, Wish
from p2p_chicago.session.conversation import Conversation
from p2p_chicago.session.events import (
    CallOff,
    Leave,
    Notice,
    Player,
    Rematch,
    Resign,
    Say,
    SessionResult,
    TakeBack,
    TookHint,
)
from p2p_chicago.session.match import Match
from p2p_chicago.text import Text


async def run_session(
    config: SessionConfig, connector: Connector, player: Player, match: Match | None = None
) -> SessionResult:
    """Play until the player leaves or somebody cheats. `match` is a game to resume."""
    async with background() as nursery:
        session = SessionContext(config, player, nursery)
        try:
            return await _run(session, connector, match)
        finally:
            if session.driver:
                session.driver.retire()
            if in_hand := session.match or match:
                in_hand.close()


async def _run(session: SessionContext, connector: Connector, match: Match | None) -> SessionResult:
    # The guest never accepted this game, as far as we know. If they did, they list it on connecting.
    if match and not (match.accepted or match.journal.has_gap):
        session.wish = Wish(match.ledger.offer.ruleset, session.config.table)
        match.close()
    elif match:
        driver = session.adopt(match)
        if session.policy.plays_alone and session.policy.remote:
            driver.start()
    session.nursery.start_soon(_keep_connected, session, connector)
    with session.player.until_leaving():
        await _serve_intents(session)
    if session.conversation:
        await session.conversation.channel.say_goodbye()
    result = session.driver.conclude() if session.driver else SessionResult("unfinished", None)
    if session.error:
        raise session.error
    return result


async def _keep_connected(session: SessionContext, connector: Connector) -> None:
    """Start a `Conversation` on each new link, after ending the previous one, whose link may be dead."""
    conversation: Conversation | None = None
    with session.player.until_leaving():
        while True:
            link = await _next_link(session, connector)
            async with closed_on_error(link):  # The link is ours to close until a conversation owns it.
                if conversation:
                    conversation.channel.hang_up()
                    await conversation.over.wait()
                conversation = Conversation(session, connector, link)
            # The conversation runs in the session's nursery, so that it can still send a goodbye after this
            # loop is cancelled.
            session.nursery.start_soon(conversation.run)


async def _next_link(session: SessionContext, connector: Connector) -> Link:
    while True:
        try:
            return await connector.next_link()
        except ChicagoError as error:
            if not session.stays_at_the_board:
                raise
            session.warn(error.text)


async def _serve_intents(session: SessionContext) -> None:
    while not session.leaving:
        intent = await session.player.next_intent()
        driver = session.driver
        conversation = session.conversation
        match intent:
            case Say(text):
                channel = conversation.channel if conversation else None
                session.chat.say(text, channel, driver.match.opponent.key if driver else None)
            case Resign() if driver and not session.leaving:
                driver.resign(linked=conversation is not None)
            case TakeBack() if driver and not session.leaving:
                driver.take_back()
            case TookHint() if driver:
                driver.match.journal.update_meta(hinted=True)
            case Rematch() if driver and driver.match.ledger.ended:
                session.wish = Wish(driver.match.ledger.offer.ruleset)
                driver.tell_rematch_offer(mine=True)
            case CallOff() if driver and not driver.match.over:
                _offer_to_call_off(session, driver.match)
            case Leave():
                session.leave()
        if conversation:
            conversation.advance()


def _offer_to_call_off(session: SessionContext, match: Match) -> None:
    session.call_off = match.game, len(match.referee.entries)
    if session.conversation is None:
        text = Text(
            "{name} is asked when they are back, if you are still here. To have them asked whenever you next "
            "meet, leave and drop the game (chicago games --drop {game}).",
            name=match.opponent.name,
            game=match.game[:8],
        )
        session.player.notify(Notice(text))
