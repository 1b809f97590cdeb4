"""`chicago doctor`: whether this computer, and the servers that the player names, can carry a game."""

import secrets
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import trio
from msgspec import Struct

from p2p_chicago.app.requests import HostRequest, JoinRequest, PlayerOptions, Request
from p2p_chicago.app.routes import choose_routes
from p2p_chicago.app.run import run_request
from p2p_chicago.bots.bot import open_bot
from p2p_chicago.errors import ChicagoError, first_error
from p2p_chicago.net.host.listener import relays_of
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.net.servers.mailbox_connection import mailbox_servers
from p2p_chicago.net.servers.probe import Probe, ServerFinding, why_it_failed
from p2p_chicago.net.servers.relay import Relay
from p2p_chicago.net.sockets.proxy import parse_proxy
from p2p_chicago.rules import PRESETS, STANDARD, Game
from p2p_chicago.session.bot_player import BotPlayer, agree
from p2p_chicago.session.events import Event, Listening
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.text import Text

#: The time limit for the checks. `doctor` promises to take 20 seconds at most, and 5 are left for the program
#: to start and end.
CHECKING_SECONDS = 15


class Diagnosis(Struct, frozen=True):
    #: For each local check ("folder", "bot" and "game"), why it failed, or None if it passed.
    local: dict[str, Text | None]
    servers: list[ServerFinding]
    tried_codes: bool
    tried_relays: bool

    def passed(self, step: str) -> bool:
        return any(finding.step == step and not finding.failure for finding in self.servers)

    @property
    def can_play(self) -> bool:
        """Whether a game would work.

        A failed bot check is ignored if servers were tested, since a game with a friend needs no bot.
        """
        needed = ["folder", "game"] if self.servers else list(self.local)
        return (
            not any(self.local[name] for name in needed)
            and (self.passed("code") or not self.tried_codes)
            and (self.passed("pairing") or not self.tried_relays)
        )


async def diagnose(flags: RouteOptions, home: Home) -> Diagnosis:
    """Run every check. Servers are tested only if `flags` ask for it, with the settings used for hosting."""
    local_checks: dict[str, Callable[[], Awaitable[None]]] = {
        "folder": partial(_use_the_folder, home),
        "bot": _ask_the_boss,
        "game": _play_on_loopback,
    }
    local: dict[str, Text | None] = dict.fromkeys(local_checks, Text("It did not finish in time."))

    async def check(name: str) -> None:
        try:
            await local_checks[name]()
            local[name] = None
        except* Exception as errors:  # Any error is reported as a finding, since the doctor must not crash.
            local[name] = why_it_failed(first_error(errors))

    routes = RouteOptions()
    if flags.internet or flags.mailbox or flags.relay:
        # Unreadable settings might name a proxy, so no server is then contacted. The "folder" check reports
        # the error.
        with suppress(StorageError):
            routes = choose_routes(flags, home.settings())
    proxy = parse_proxy(routes.proxy) if routes.proxy else None
    mailboxes = mailbox_servers(routes.mailbox) if routes.internet else []
    relays = relays_of(routes)
    tries: list[Callable[[Probe], Awaitable[None]]] = [
        *(partial(Probe.try_mailbox, server=server) for server in mailboxes),
        *(
            partial(Probe.try_relay, route=route, port=port)
            for route in relays
            for port in Relay(route, proxy).ports
        ),
    ]
    probes = [Probe(proxy) for _ in tries]
    with trio.move_on_after(CHECKING_SECONDS):
        async with trio.open_nursery() as nursery:
            for name in local_checks:
                nursery.start_soon(check, name)
            for each, probe in zip(tries, probes, strict=True):
                nursery.start_soon(each, probe)
    findings = [finding for probe in probes for finding in probe.findings]
    return Diagnosis(local, findings, bool(mailboxes), bool(relays))


async def _use_the_folder(home: Home) -> None:
    await trio.lowlevel.checkpoint()
    home.check_writable()
    home.settings()
    home.identity()
    home.known_players()


async def _ask_the_boss() -> None:
    async with open_bot("boss") as boss:
        await boss.choose(Game.deal(STANDARD, secrets.randbelow).view())


async def _play_on_loopback() -> None:
    async def play(request: Request) -> None:
        player = BotPlayer(bot.choose, join_when_invited, agree)
        result = await run_request(request, Home(Path(scratch, type(request).__name__)), player)
        if result.verdict != "finished":
            raise ChicagoError(Text("It did not finish in time."))

    def join_when_invited(event: Event) -> None:
        if isinstance(event, Listening):
            nursery.start_soon(play, JoinRequest(player=options, routes=RouteOptions(address=event.invite)))

    options = PlayerOptions(kind="bot", name="doctor")
    with tempfile.TemporaryDirectory(prefix="chicago-doctor-", ignore_cleanup_errors=True) as scratch:
        async with open_bot("random") as bot, trio.open_nursery() as nursery:
            await play(
                HostRequest(
                    player=options, routes=RouteOptions(bind="127.0.0.1", port=0), ruleset=PRESETS["short"]
                )
            )
