"""Wiring a player, their files and a connector into a session."""

from argparse import Namespace
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from p2p_chicago.bots.levels import check_level
from p2p_chicago.cli.loading import load_ruleset
from p2p_chicago.cli.names import clean_name, player_name
from p2p_chicago.cli.resuming import seats_to_resume, take_seat
from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.net.dialer import DialOptions, open_dialer, read_address
from p2p_chicago.net.listener import ListenOptions, open_listener
from p2p_chicago.net.local_peer import FirstContact, LocalPeer
from p2p_chicago.rules import Ruleset
from p2p_chicago.rules.pieces import VERSION as RULES_VERSION
from p2p_chicago.session.bot_player import AutoConfirm
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.events import CheckPhrase, Listening, Notice, OfferedRoute, Player, SessionResult
from p2p_chicago.session.match import Match
from p2p_chicago.session.session import run_session
from p2p_chicago.storage.copy import TranscriptCopy
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.journal import ResumeInfo
from p2p_chicago.text import Text, printable

S = TypeVar("S", ListenOptions, DialOptions)

#: Seconds before each of the computer's moves, so that the eye can follow them.
_PAUSE_FOR_A_PERSON = 0.4
_ROUTES = ("port", "advertise", "relay", "lan", "upnp", "direct", "proxy")


def check(args: Namespace) -> None:
    """Refuse what can be refused before a screen opens."""
    _ruleset(args)
    if args.name is not None:
        clean_name(args.name)
    if args.command == "join" and args.address:
        read_address(args.address)
    elif args.command == "resume" and args.address is not None:
        read_address([args.address])
    elif args.command == "play":
        check_level(args.level)


def proxy_for(args: Namespace) -> str | None:
    return (Home.find().settings().proxy if args.proxy is None else args.proxy) or None


def against_computer(args: Namespace) -> bool:
    if args.command == "resume":
        way = seats_to_resume(Home.find(), args)[0].way
        return way is not None and way.command == "play"
    return bool(args.command == "play")


async def host(args: Namespace, player: Player) -> SessionResult:
    """A flag outranks the settings; an empty one switches a saved route off."""
    settings = Home.find().settings()
    asked = {name: getattr(settings if getattr(args, name) is None else args, name) for name in _ROUTES}
    chosen = {name: value for name, value in asked.items() if value not in (None, "")}
    return await Seat(Home.find(), args, player).host(ListenOptions(bind=args.bind, **chosen))


async def join(args: Namespace, player: Player) -> SessionResult:
    return await Seat(Home.find(), args, player).join(
        DialOptions(read_address(args.address), proxy_for(args))
    )


async def play(args: Namespace, player: Player) -> SessionResult:
    return await Seat(Home.find(), args, player).play(args.level)


async def resume(args: Namespace, player: Player) -> SessionResult:
    home = Home.find()
    match, way = take_seat(seats_to_resume(home, args), home.identity())
    try:
        seat = Seat(home, args, player, match)
        if way and way.command == "play":
            return await seat.play(str(way.options.get("level")))
        text = Text(
            "Resuming your game with {name}, who must also run: chicago resume", name=match.opponent.name
        )
        player.notify(Notice(text))
        proxy = args.proxy if args.proxy is not None else way.options.get("proxy") if way else proxy_for(args)
        if args.address is not None:
            return await seat.join(DialOptions(read_address([args.address]), proxy or None))
        if way and way.command == "join":
            return await seat.join(replace(_stored(way, DialOptions), proxy=proxy or None))
        if way is None and match.seat == "guest":
            raise BadInput(Text("The host's address is not saved with this game. Give it with --address."))
        moved = {name: value for name in ("bind", "port") if (value := getattr(args, name)) is not None}
        return await seat.host(
            replace(_stored(way, ListenOptions) if way else ListenOptions(), proxy=proxy or None, **moved)
        )
    finally:
        match.close()


FOR_COMMAND: dict[str, Callable[[Namespace, Player], Awaitable[SessionResult]]] = {
    "host": host,
    "join": join,
    "play": play,
    "resume": resume,
}


def _ruleset(args: Namespace) -> Ruleset:
    """Read once: the file may be a pipe."""
    loaded: dict[str | None, Ruleset] = vars(args).setdefault("rulesets", {})
    if args.rules not in loaded:
        loaded[args.rules] = load_ruleset(args.rules)
    return loaded[args.rules]


def _stored(way: ResumeInfo, kind: type[S]) -> S:
    try:
        return msgspec.convert(way.options, kind)
    except msgspec.ValidationError:
        raise BadInput(
            Text("The route saved with this game is damaged. Host or join again: it will be offered.")
        ) from None


class Seat:
    """A player about to sit down, with the flags that every way of playing shares."""

    def __init__(self, home: Home, args: Namespace, player: Player, match: Match | None = None) -> None:
        self._args, self._match = args, match
        self._player = AutoConfirm(player) if args.yes else player
        self._home = home
        self._identity, self._name = self._home.identity(), player_name(self._home, args.name)
        self._ruleset = _ruleset(args)
        self._copy = TranscriptCopy(Path(args.transcript)) if args.transcript else None

    async def host(self, hosting: ListenOptions) -> SessionResult:
        async with open_listener(self._local(), hosting) as connector:
            routes = tuple(OfferedRoute(address, reach) for address, reach in connector.routes)
            self._player.notify(Listening(connector.port, connector.invite, routes, connector.advice))
            config = self._config(ResumeInfo("host", msgspec.to_builtins(connector.options)))
            return await run_session(config, connector, self._player, self._match)

    async def join(self, joining: DialOptions) -> SessionResult:
        async with open_dialer(self._local(), joining) as connector:
            config = self._config(ResumeInfo("join", msgspec.to_builtins(joining)))
            return await run_session(config, connector, self._player, self._match)

    async def play(self, level: str) -> SessionResult:
        from p2p_chicago.cli.computer import open_computer

        config = self._config(ResumeInfo("play", {"level": level}))
        async with open_computer(config, level, self._computers_pause()) as connector:
            return await run_session(config, connector, self._player, self._match)

    def _computers_pause(self) -> float:
        given: float | None = self._args.delay
        return given if given is not None else 0 if self._args.bot else _PAUSE_FOR_A_PERSON

    def _config(self, way: ResumeInfo) -> SessionConfig:
        return SessionConfig(
            self._home,
            self._identity,
            self._name,
            way,
            listening=way.command != "join",
            ruleset=self._ruleset,
            interactive=self._args.bot is None,
            copy=self._copy,
        )

    def _local(self) -> LocalPeer:
        async def confirm(contact: FirstContact) -> bool:
            name, key = printable(contact.peer.name), fingerprint(contact.peer.key)
            return await self._player.confirm(CheckPhrase(name, key, contact.phrase, contact.new_key))

        return LocalPeer(
            identity=self._identity,
            name=self._name,
            rules_version=RULES_VERSION,
            known=self._home.known_players(),
            expected=self._match.opponent.key if self._match else None,
            confirm=confirm,
            notify=lambda text, warning: self._player.notify(Notice(text, warning)),
        )
