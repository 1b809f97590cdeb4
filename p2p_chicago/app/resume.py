"""Resuming: which seat of which game, and by which route."""

from typing import TypeVar

import msgspec
from msgspec.structs import replace

from p2p_chicago.app.host import listen
from p2p_chicago.app.join import dial, dial_options, direct_policy, proxy_for
from p2p_chicago.app.play import play_computer
from p2p_chicago.app.requests import JoinRequest, ResumeRequest
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.keys import Identity
from p2p_chicago.net.dialer import DialOptions
from p2p_chicago.net.listener import ListenOptions
from p2p_chicago.session.events import Notice, Player, SessionResult
from p2p_chicago.session.match import Match
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.history import PastGame, find_game, past_games
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.journal import Journal, SeatTaken
from p2p_chicago.text import Text, excerpt

Options = TypeVar("Options", ListenOptions, DialOptions)


async def resume(request: ResumeRequest, home: Home, player: Player) -> SessionResult:
    match = _open_first_free(_journals(request, home), home.identity())
    try:
        setup, info = (
            SessionSetup(request.player, home, player, match=match),
            match.journal.meta().resume_info,
        )
        if info and info.command == "play":
            return await play_computer(setup, str(info.options.get("level")))
        text = Text(
            "Resuming your game with {name}, who must also run: chicago resume", name=match.opponent.name
        )
        player.notify(Notice(text))
        proxy = (
            info.options.get("proxy") if info and request.proxy is None else proxy_for(home, request.proxy)
        )
        before = info.options if info else {}
        direct = False if request.direct is None and before.get("direct") == "never" else request.direct
        if request.address is not None:
            joining = JoinRequest(
                address=request.address, proxy=proxy or "", mailbox=before.get("mailbox"), direct=direct
            )
            return await dial(setup, dial_options(joining, home))
        if info and info.command == "join":
            return await dial(
                setup, replace(_stored(info, DialOptions), proxy=proxy, direct=direct_policy(home, direct))
            )
        if info is None and match.seat == "guest":
            raise BadInput(Text("The host's address is not saved with this game. Give it with --address."))
        options = _stored(info, ListenOptions) if info else ListenOptions()
        bind = options.bind if request.bind is None else request.bind
        port = options.port if request.port is None else request.port
        direct = options.direct if request.direct is None else request.direct
        return await listen(setup, replace(options, proxy=proxy, bind=bind, port=port, direct=direct))
    finally:
        match.close()


def resumed_level(request: ResumeRequest, home: Home) -> str | None:
    info = _journals(request, home)[0].meta().resume_info
    return str(info.options.get("level")) if info and info.command == "play" else None


def _journals(request: ResumeRequest, home: Home) -> list[Journal]:
    """Our seats in the game named, or else in the latest. A practice game has two."""
    games = find_game(home, request.game) if request.game else past_games(home)
    if request.game and not games:
        raise BadInput(
            Text('You have no game "{game}". `chicago games` lists them.', game=excerpt(request.game))
        )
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
    wanted = "join" if request.address else "host"
    journals = [game.journal for game in left if game.id == latest.id]
    return sorted(journals, key=lambda journal: _command(journal) != wanted)


def _how_little_is_left(game: PastGame) -> int:
    """A damaged journal comes last, so that with no other the player is told what is wrong with it."""
    return 0 if game.summary.turn else 1 if game.resumable else 2


def _command(journal: Journal) -> str | None:
    info = journal.meta().resume_info
    return info.command if info else None


def _open_first_free(journals: list[Journal], identity: Identity) -> Match:
    """The first that no other terminal holds."""
    for journal in journals[:-1]:
        try:
            return Match.resume(journal, identity)
        except SeatTaken:
            continue
    return Match.resume(journals[-1], identity)


def _stored(info: ResumeInfo, kind: type[Options]) -> Options:
    try:
        return msgspec.convert(info.options, kind)
    except msgspec.ValidationError:
        raise BadInput(
            Text("The route saved with this game is damaged. Host or join again: it will be offered.")
        ) from None
