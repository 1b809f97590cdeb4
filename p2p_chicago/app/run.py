"""Running a request of any kind: host, join, play the computer, resume, or meet a friend."""

from p2p_chicago.app.host import host
from p2p_chicago.app.join import join
from p2p_chicago.app.meet import meet
from p2p_chicago.app.play import play
from p2p_chicago.app.requests import (
    HostRequest,
    JoinRequest,
    MeetRequest,
    PlayRequest,
    Request,
    ResumeRequest,
)
from p2p_chicago.app.resume import resume, resumed_level
from p2p_chicago.session.events import Player, SessionResult
from p2p_chicago.storage.data_folder import Home


async def run_request(request: Request, home: Home, player: Player) -> SessionResult:
    match request:
        case HostRequest():
            return await host(request, home, player)
        case JoinRequest():
            return await join(request, home, player)
        case PlayRequest():
            return await play(request, home, player)
        case ResumeRequest():
            return await resume(request, home, player)
        case MeetRequest():
            return await meet(request, home, player)


def computer_level(request: Request, home: Home) -> str | None:
    """The level that the computer plays at, or None against a person."""
    if isinstance(request, ResumeRequest):
        return resumed_level(request, home)
    return request.level if isinstance(request, PlayRequest) else None
