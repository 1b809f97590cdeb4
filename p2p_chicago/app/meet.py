"""Meeting a friend again, with no code. The two programs then agree on an unfinished game, or a new one."""

from contextlib import ExitStack, closing, suppress

from msgspec.structs import replace

from p2p_chicago.app.connect import connect_again
from p2p_chicago.app.requests import MeetRequest, Request, ResumeRequest, Routes
from p2p_chicago.app.resume import resume, tell_waiting
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.errors import BadInput
from p2p_chicago.session.events import Notice, Player, SessionResult
from p2p_chicago.session.match import Match
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.friends import Friend, known_friends
from p2p_chicago.storage.history import last_rules, past_games
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.last_meeting import load_meeting
from p2p_chicago.text import Text


def resume_after(request: Request, game: str) -> ResumeRequest:
    return ResumeRequest(player=request.player, routes=_lasting_flags(request), game=game)


def meet_after(request: Request, home: Home, game: str | None) -> MeetRequest | None:
    """With the opponent of that game, if they are a friend. The copy of the transcript stays that game's."""
    for friend in known_friends(home):
        if any(past.id == game for past in friend.games):
            player = replace(request.player, transcript=None)
            return MeetRequest(player=player, routes=_lasting_flags(request), friend=friend)
    return None


def _lasting_flags(request: Request) -> Routes:
    """Those of a host or a guest were stored with the game."""
    return request.routes if isinstance(request, MeetRequest | ResumeRequest) else Routes()


def _check_own_files(friend: Friend, home: Home, player: Player) -> None:
    """The friend would only learn that we do not carry on the game, so we say here which file is at fault."""
    for game in past_games(home):
        if game.left_to_do and game.summary.result == "damaged":
            try:
                game.journal.replay()
            except StorageError as error:
                player.notify(Notice(error.text, warning=True))
    for game in friend.games[:1]:
        with suppress(StorageError):
            if game.journal.replay().table.offer.party(game.journal.seat).key != home.own_key():
                raise BadInput(
                    Text(
                        "{name} knows you by another key: {path} was lost or replaced. Restore it from a "
                        "backup, or invite them again to start afresh.",
                        name=friend.name,
                        path=home.folder / "identity.json",
                    )
                )


async def meet(request: MeetRequest, home: Home, player: Player) -> SessionResult:
    friend, game = request.friend, request.friend.waiting
    _check_own_files(friend, home, player)
    meeting = load_meeting(home, friend.key)
    if meeting is None and game:
        return await resume(
            ResumeRequest(player=request.player, game=game.id, routes=request.routes), home, player
        )
    if meeting is None:
        raise BadInput(
            Text(
                'You cannot meet {name} without a code yet. Play once by "Invite somebody" (chicago host).',
                name=friend.name,
            )
        )
    with ExitStack() as stack:
        match = None
        if game and request.player.kind == "person":  # its board is shown while they wait
            with suppress(StorageError):  # it is said when the game is offered, and a new one can be played
                match = stack.enter_context(closing(Match.resume(game.journal, home.identity())))
        setup = SessionSetup(request.player, home, player, last_rules(friend.games), match, friend)
        tell_waiting(player, friend.name)
        games_way = game.journal.readable_meta().resume_info if game else None
        return await connect_again(setup, request.routes, meeting.resume_info, games_way)
