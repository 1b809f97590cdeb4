"""Meeting a friend again, with no code. The two programs then agree on an unfinished game, or a new one."""

from p2p_chicago.app.connect import connect
from p2p_chicago.app.requests import MeetRequest, ResumeRequest
from p2p_chicago.app.resume import resume
from p2p_chicago.app.routes import choose_routes, from_store
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.errors import BadInput
from p2p_chicago.net.dialer import relays_to_dial
from p2p_chicago.net.listener import relays_of
from p2p_chicago.session.events import Notice, Player, SessionResult
from p2p_chicago.storage.history import last_rules
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.last_meeting import load_meeting
from p2p_chicago.text import Text


async def meet(request: MeetRequest, home: Home, player: Player) -> SessionResult:
    friend = request.friend
    meeting = load_meeting(home, friend.key)
    if meeting is None and friend.waiting:
        game = ResumeRequest(player=request.player, game=friend.waiting.id, routes=request.routes)
        return await resume(game, home, player)
    if meeting is None:
        raise BadInput(
            Text(
                "You cannot meet {name} without a code yet. Play once by chicago host and chicago join, "
                "both with a release later than 1.0.0.",
                name=friend.name,
            )
        )
    routes = choose_routes(request.routes, home.settings(), from_store(meeting.resume_info))
    setup = SessionSetup(request.player, home, player, last_rules(friend.games), friend=friend)
    text = Text(
        "Waiting for {name}, who must also run chicago meet, or pick you in the menu.", name=friend.name
    )
    player.notify(Notice(text))
    relays = relays_of(routes) if routes.address is None else relays_to_dial(routes)
    if not relays and request.routes.address is None:
        text = Text(
            "You last met with no relay, so this works only if the host's address is the same. "
            "If it has changed, use chicago host and chicago join."
        )
        player.notify(Notice(text))
    return await connect(setup, routes)
