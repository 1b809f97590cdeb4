"""Carrying out a request in a client."""

from functools import partial

from p2p_chicago.app.requests import HostRequest, Request
from p2p_chicago.app.run import against_computer, run_request
from p2p_chicago.session.events import SessionResult
from p2p_chicago.storage.home import Home
from p2p_chicago.ui.frontend import Frontend
from p2p_chicago.ui.menu.hosting import HostingMenu
from p2p_chicago.ui.preferences import Preferences


async def start_game(frontend: Frontend, home: Home, request: Request) -> SessionResult:
    """A waiting host may stop to change their rules and routes, and then hosts again."""
    preferences, hints = Preferences(home), against_computer(request, home)
    adjustable = isinstance(request, HostRequest)
    if isinstance(request, HostRequest):
        menu = HostingMenu(frontend, home, request)
        if not await menu.ask_where_once():
            return SessionResult("unfinished", None)
        request = menu.request
    while True:
        session = partial(run_request, request, home)
        if result := await frontend.run(session, preferences, hints=hints, adjustable=adjustable):
            return result
        assert isinstance(request, HostRequest)
        menu = HostingMenu(frontend, home, request)
        await menu.run(again=True)
        request = menu.request
