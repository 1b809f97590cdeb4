"""One session: from the first link until the player leaves. It owns the tasks, and decides nothing."""

from p2p_chicago.net.link import Connector
from p2p_chicago.net.tasks import background
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.context import SessionContext
from p2p_chicago.session.events import Leave, Player, Rematch, Resign, Say, SessionResult, TakeBack, TookHint
from p2p_chicago.session.match import Match
from p2p_chicago.session.reconnect import keep_connected


async def run_session(
    config: SessionConfig, connector: Connector, player: Player, match: Match | None = None
) -> SessionResult:
    """Play until the player leaves or somebody cheats. `match` is a game to resume."""
    async with background() as nursery:
        session = SessionContext(config, player, nursery)
        try:
            return await _run(session, connector, match)
        finally:
            if in_hand := session.driver or match:
                in_hand.close()


async def _run(session: SessionContext, connector: Connector, match: Match | None) -> SessionResult:
    if match:
        driver = session.adopt(match)
        if session.policy.plays_alone and session.policy.remote:
            driver.start()
    session.nursery.start_soon(keep_connected, session, connector)
    with session.player.until_leaving():
        await _serve_intents(session)
    if session.channel:
        await session.channel.say_goodbye()
    result = session.driver.conclude() if session.driver else SessionResult("unfinished", None)
    if session.error:
        raise session.error
    return result


async def _serve_intents(session: SessionContext) -> None:
    while not session.leaving:
        intent = await session.player.next_intent()
        driver, channel = session.driver, session.channel
        match intent:
            case Say(text):
                session.chat.say(text, channel, driver.match.opponent.key if driver else None)
            case Resign() if driver and not session.leaving:
                driver.resign(linked=channel is not None)
            case TakeBack() if driver and not session.leaving:
                driver.take_back()
            case TookHint() if driver:
                driver.match.journal.update_meta(hinted=True)
            case Rematch() if driver:
                driver.rematch.offer()
                if channel and driver.match.connected:
                    driver.rematch.send_if_due(channel)
            case Leave():
                session.leave()
