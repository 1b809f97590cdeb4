"""Carrying out a request in a client."""

from functools import partial

from msgspec.structs import replace

from p2p_chicago.app.join import join_instead
from p2p_chicago.app.requests import HostRequest, JoinRequest, MeetRequest, PlayRequest, Request
from p2p_chicago.app.run import computer_level, run_request
from p2p_chicago.bots.levels import next_rung, rung
from p2p_chicago.session.events import SessionResult
from p2p_chicago.storage.history import find_game, last_rules
from p2p_chicago.storage.home import Home
from p2p_chicago.text import printable
from p2p_chicago.ui.frontend import AfterGame, Frontend, WhileWaiting
from p2p_chicago.ui.intents import SessionRunner
from p2p_chicago.ui.menu.hosting import HostingMenu
from p2p_chicago.ui.menu.practice import play_on, solve_puzzles
from p2p_chicago.ui.menu.waiting import advice_for, run_with_advice
from p2p_chicago.ui.preferences import Preferences


async def start_game(frontend: Frontend, home: Home, request: Request) -> SessionResult:
    """After a win against the computer, the player may go on to the level above."""
    while True:
        level = computer_level(request, home)
        above = next_rung(level) if level else None
        after = AfterGame(partial(play_on, frontend, home), rung(above) if above else None)
        result = await _run(frontend, home, request, after, hints=level is not None)
        if not (above and after.wants_next_level) or frontend.interrupted:
            return result
        ruleset = (
            request.ruleset
            if isinstance(request, PlayRequest)
            else last_rules(find_game(home, result.game or ""))
        )
        # The copy of the transcript stays that of the game just won.
        request = PlayRequest(player=replace(request.player, transcript=None), level=above, ruleset=ruleset)


async def _run(
    frontend: Frontend, home: Home, request: Request, after: AfterGame, *, hints: bool
) -> SessionResult:
    """Whoever waits may stop to take a code instead, and a host to change their rules and routes."""
    if isinstance(request, HostRequest):
        menu = HostingMenu(frontend, home, request)
        if not await menu.ask_where_once():
            return SessionResult("unfinished", None)
        request = menu.request
    while True:
        session: SessionRunner = partial(run_request, request, home)
        waiting, adjustable = None, isinstance(request, HostRequest)
        if not (hints or frontend.scripted):
            friend = printable(request.friend.name) if isinstance(request, MeetRequest) else None
            waiting = WhileWaiting(partial(solve_puzzles, frontend, home), friend)
            if not isinstance(request, JoinRequest):
                session = partial(run_with_advice, session, advice_for(request))
        result = await frontend.run(
            session, Preferences(home), hints=hints, adjustable=adjustable, after=after, waiting=waiting
        )
        if waiting and waiting.code and not frontend.interrupted:
            request = join_instead(request, waiting.code)
        elif result:
            return result
        else:
            assert isinstance(request, HostRequest)
            menu = HostingMenu(frontend, home, request)
            await menu.run(again=True)
            request = menu.request
