"""Meeting a friend again, with no code. The two programs then agree on an unfinished game, or a new one."""

from contextlib import suppress

from msgspec.structs import replace

from p2p_chicago.app.connect import stored_ways
from p2p_chicago.app.requests import MeetRequest, Request, ResumeRequest, RouteOptions
from p2p_chicago.app.resume import wait_for
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.errors import BadInput
from p2p_chicago.session.events import Notice, Player, SessionResult
from p2p_chicago.session.match import Match
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.friends import Friend, known_friends
from p2p_chicago.storage.history import last_rules, past_games
from p2p_chicago.storage.journal import SeatTaken
from p2p_chicago.text import Text


def resume_after(request: Request, game: str) -> ResumeRequest:
    return ResumeRequest(player=request.player, routes=_lasting_flags(request), game=game)


def meet_after(request: Request, home: Home, game: str | None) -> MeetRequest | None:
    """The request to meet that game's opponent again, or None if that opponent is not a known friend.

    The request drops `--transcript`, so that the file keeps the game just played.
    """
    for friend in known_friends(home):
        if any(past.id == game for past in friend.games):
            player = replace(request.player, transcript=None)
            return MeetRequest(player=player, routes=_lasting_flags(request), friend=friend)
    return None


def _lasting_flags(request: Request) -> RouteOptions:
    """The network flags to reuse in the next request.

    Those of `host` and `join` are not carried over, since they were stored with the game.
    """
    return request.routes if isinstance(request, MeetRequest | ResumeRequest) else RouteOptions()


def _check_own_files(friend: Friend, home: Home, player: Player) -> None:
    """Warn of damaged games, and raise `BadInput` if our key is not the one that the friend knows.

    This is checked here, since the friend's program could not tell what went wrong.
    """
    for game in past_games(home):
        if game.left_to_do and game.summary.result == "damaged":
            try:
                game.journal.replay()
            except StorageError as error:
                player.notify(Notice(error.text, warning=True))
    for game in friend.games[:1]:
        with suppress(StorageError):
            if game.journal.replay().ledger.offer.party(game.journal.seat).key != home.own_key():
                raise BadInput(
                    Text(
                        "{name} knows you by another key: {path} was lost or replaced. Restore it from a "
                        "backup, or invite them again to start afresh.",
                        name=friend.name,
                        path=home.folder / "identity.json",
                    )
                )


def has_a_way_to(friend: Friend, home: Home) -> bool:
    return bool(stored_ways(home, friend.key, friend.games))


async def meet(request: MeetRequest, home: Home, player: Player) -> SessionResult:
    friend = request.friend
    _check_own_files(friend, home, player)
    match = _open_waiting_game(request, home)
    try:
        setup = SessionSetup(request.player, home, player, last_rules(friend.games), match, friend)
        return await wait_for(
            setup, friend.name_in_game, request.routes, stored_ways(home, friend.key, friend.games)
        )
    finally:
        if match:
            match.close()


def _open_waiting_game(request: MeetRequest, home: Home) -> Match | None:
    """Open our unfinished game with the friend, so that a person sees its board while waiting.

    Unless `--yes` was given, this raises `SeatTaken` if another terminal has the game open, even for a bot.
    """
    game = request.friend.waiting
    if game is None:
        return None
    try:
        match = Match.resume(game.journal, home.identity())
    except StorageError as error:
        if isinstance(error, SeatTaken) and not request.player.yes:
            raise
        return None  # The error is shown once the friend connects.
    if request.player.kind == "person":
        return match
    match.close()
    return None
