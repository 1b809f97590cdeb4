"""Resuming a stored game: picking the game and our side of it, and reconnecting to the opponent."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from p2p_chicago.app.connect import connect_again, stored_ways
from p2p_chicago.app.play import play_computer
from p2p_chicago.app.requests import ResumeRequest, RouteOptions
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.bots.levels import LEVELS
from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.keys import Identity
from p2p_chicago.session.events import Notice, Player, SessionResult
from p2p_chicago.session.match import Match
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.history import PastGame, find_game, named_game, past_games
from p2p_chicago.storage.journal import Journal, SeatTaken
from p2p_chicago.text import Text


async def resume(request: ResumeRequest, home: Home, player: Player) -> SessionResult:
    match = _open_first_free(_journals(request, home), home.identity())
    try:
        setup = SessionSetup(request.player, home, player, match=match)
        if level := _level_of(match.journal, home):
            return await play_computer(setup, level)
        info = match.journal.meta().resume_info
        stored = stored_ways(home, match.opponent.key, [])
        return await wait_for(setup, match.opponent.name, request.routes, [*stored, *filter(None, [info])])
    finally:
        match.close()


async def wait_for(
    setup: SessionSetup, name: str, flags: RouteOptions, stored: list[ResumeInfo]
) -> SessionResult:
    text = Text('Waiting for {name}, who picks you under "Play a friend" (chicago meet).', name=name)
    setup.player.notify(Notice(text))
    if not (stored or flags.address or flags.internet or flags.relay):
        no_way = Text(
            "No way to {name} is stored. Send them the long invite, or both of you meet at the public relays "
            "(--internet).",
            name=name,
        )
        setup.player.notify(Notice(no_way, until_linked=True))
    with _only_window(setup, name):
        return await connect_again(setup, flags, stored)


@contextmanager
def _only_window(setup: SessionSetup, name: str) -> Iterator[None]:
    """Raise `SeatTaken` if another terminal is already meeting this friend.

    The second terminal would take over the friend's connection whenever the first one lost it. With `--yes`
    there is no lock, so that bots can play several games.
    """
    with ExitStack() as stack:
        if setup.expected != setup.identity.key and not setup.options.yes:
            release = setup.home.lock_friend(str(setup.expected))
            if release is None:
                raise SeatTaken(Text("You are already meeting {name} in another terminal.", name=name))
            stack.callback(release)
        yield


def resumed_level(request: ResumeRequest, home: Home) -> str | None:
    return _level_of(_journals(request, home)[0], home)


def _level_of(journal: Journal, home: Home) -> str | None:
    """The computer's level, or None against a person.

    If the game's ".json" file is lost, the level is the name of the `computer/` folder that has the game.
    """
    if info := journal.meta().resume_info:
        return str(info.options.get("level")) if info.command == "play" else None
    for folder in home.folder.glob("computer/*"):
        if find_game(Home(folder), journal.game):
            if folder.name not in LEVELS:
                raise BadInput(
                    Text("The command of this game's bot is lost. Drop the game (chicago games --drop).")
                )
            return folder.name
    return None


def _journals(request: ResumeRequest, home: Home) -> list[Journal]:
    """Our files for the game that `request` names, or else for the latest unfinished game.

    A game against oneself has two sets, the host's and the guest's.
    """
    games = named_game(home, request.game) if request.game else past_games(home)
    left = [game for game in games if game.left_to_do]
    if request.game and not left:
        raise BadInput(
            Text(
                "That game is over, or was dropped. See it again with: chicago replay {game}",
                game=games[0].id[:8],
            )
        )
    if not left:
        raise BadInput(Text("There is no unfinished game. Start one with chicago play, host or join."))
    latest = min(left, key=_how_little_is_left)
    wanted = "join" if request.routes.address else "host"
    journals = [game.journal for game in left if game.id == latest.id]
    return sorted(journals, key=lambda journal: _command(journal) != wanted)


def _how_little_is_left(game: PastGame) -> int:
    """A sort key for resuming: games with moves left come first, then unclosed games, then damaged ones."""
    return 0 if game.summary.turn else 1 if game.resumable else 2


def _command(journal: Journal) -> str | None:
    info = journal.meta().resume_info
    return info.command if info else None


def _open_first_free(journals: list[Journal], identity: Identity) -> Match:
    """Open the first of `journals` that no other terminal has open."""
    for journal in journals[:-1]:
        try:
            return Match.resume(journal, identity)
        except SeatTaken:
            continue
    return Match.resume(journals[-1], identity)
