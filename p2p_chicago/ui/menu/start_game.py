"""Starting the game that the player asked for (host, join, meet, play or resume), on either display."""

from functools import partial

from msgspec.structs import replace

from p2p_chicago.app.join import join_instead
from p2p_chicago.app.meet import has_a_way_to, meet_after, resume_after
from p2p_chicago.app.requests import HostRequest, JoinRequest, MeetRequest, PlayRequest, Request, RouteOptions
from p2p_chicago.app.run import computer_level, run_request
from p2p_chicago.bots.levels import next_rung, rung
from p2p_chicago.errors import ChicagoError
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.session.events import SessionResult
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.history import find_game, last_rules
from p2p_chicago.text import printable
from p2p_chicago.ui.frontend import ChangeTable, Frontend, GameOptions, JoinInstead, MeetAgain, NextLevel
from p2p_chicago.ui.menu.hosting import HostingMenu, ask_where
from p2p_chicago.ui.menu.practice import play_on, solve_puzzles
from p2p_chicago.ui.menu.waiting import FriendWatch
from p2p_chicago.ui.preferences import Preferences

NO_GAME = SessionResult("unfinished", None)


async def start_game(frontend: Frontend, home: Home, request: Request) -> SessionResult:
    """Run the game that `request` asks for, then each next computer level that the player chooses to play."""
    while True:
        level = computer_level(request, home)
        above = next_rung(level) if level else None
        if level is None and not frontend.scripted:
            return await _run_with_friend(frontend, home, request)
        options = GameOptions(
            against_computer=level is not None,
            next_level=rung(above) if above else None,
            play_on=partial(play_on, frontend, home),
            retry=None if frontend.scripted else partial(play_on, frontend, home, level=level),
        )
        departure = await frontend.run(partial(run_request, request, home), Preferences(home), options)
        result = departure.result
        if not (above and departure.then == NextLevel()) or frontend.interrupted:
            return result
        ruleset = (
            request.ruleset
            if isinstance(request, PlayRequest)
            else last_rules(find_game(home, result.game or ""))
        )
        # The --transcript file holds the game just won, so the next game must not write to it.
        request = PlayRequest(player=replace(request.player, transcript=None), level=above, ruleset=ruleset)


async def _run_with_friend(frontend: Frontend, home: Home, request: Request) -> SessionResult:
    """Play a friend, starting a new session whenever the player changes how to connect or play.

    That happens when the player types a join code, changes the house rules or the connection settings, or
    waits for a rematch with a friend who has left.
    """
    if isinstance(request, HostRequest):
        menu = HostingMenu(frontend, home, request)
        if not await menu.ask_where_once():
            return NO_GAME
        request = menu.request
    elif (
        isinstance(request, MeetRequest)
        and request.routes == RouteOptions()
        and not has_a_way_to(request.friend, home)
    ):
        settings = home.settings()
        elsewhere = await ask_where(frontend, _("they choose this too"), settings.mailbox, settings.internet)
        if elsewhere is None:
            return NO_GAME
        request = replace(request, routes=RouteOptions(internet=elsewhere))
    last = NO_GAME
    #: The request that was running when the player typed a join code. It runs again if that code fails.
    before: Request | None = None
    while True:
        options = GameOptions(
            play_on=partial(play_on, frontend, home),
            waits_for_friend=True,
            friend=printable(request.friend.name_in_game) if isinstance(request, MeetRequest) else None,
            solve_puzzles=partial(solve_puzzles, frontend, home),
            can_change_table=isinstance(request, HostRequest),
        )
        watch = FriendWatch(request, partial(run_request, request, home))
        try:
            departure = await frontend.run(watch.run, Preferences(home), options)
        except ChicagoError as error:
            if before is None or frontend.unfinished or frontend.interrupted:
                raise
            await frontend.tell(_("That did not work"), tr(error.text))
            request = before
            before = None
            continue
        before = None
        result = departure.result
        if result.game or not last.game:
            last = result
        match None if frontend.interrupted else departure.then:
            case JoinInstead(code):
                before = _same_wait(request, result)
                request = join_instead(request, home, result.game, code)
            case MeetAgain() if meeting := meet_after(request, home, last.game):
                request = meeting
            case ChangeTable(what) if isinstance(request, HostRequest):
                menu = HostingMenu(frontend, home, request)
                await (menu.choose_rules if what == "rules" else menu.run)(again=True)
                request = menu.request
            case _:
                return last


def _same_wait(request: Request, result: SessionResult) -> Request | None:
    """The request that restarts waiting for the friend: a resume if a game has begun, else `request`.

    None for a join in which no game has begun.
    """
    if result.game:
        return resume_after(request, result.game)
    return None if isinstance(request, JoinRequest) else request
