"""Playing the computer, through a pipe to a process of its own."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec

from p2p_chicago.app import computer_main
from p2p_chicago.app.computer_main import ROUTE, SEATED, ComputerConfig
from p2p_chicago.app.requests import PlayRequest
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.bots.levels import opponent_id, opponent_name
from p2p_chicago.child import Child, open_child
from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.language import i18n
from p2p_chicago.net.link.link import Connector, Link, Peer
from p2p_chicago.session.events import Player, SessionResult
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.text import Text

#: Seconds that the computer's process has to exit. That covers the 1 second which it gives an `exec:` bot to
#: exit.
_EXIT_SECONDS = 2
#: Seconds before each of the computer's moves: long enough to see one move before the next.
_PAUSE_FOR_A_PERSON = 0.4


async def play(request: PlayRequest, home: Home, player: Player) -> SessionResult:
    return await play_computer(SessionSetup(request.player, home, player, request.ruleset), request.level)


async def play_computer(setup: SessionSetup, level: str) -> SessionResult:
    delay = setup.options.delay
    if delay is None:
        delay = 0 if setup.options.kind == "bot" else _PAUSE_FOR_A_PERSON
    async with _open_computer(setup, level, delay) as connector:
        return await setup.run(connector, ResumeInfo("play", {"level": level}))


def computer_home(home: Home, level: str) -> Home:
    return Home(home.folder / "computer" / opponent_id(level))


class _PipeConnector:
    def __init__(self, child: Child, computer: Peer) -> None:
        self._child = child
        self._computer = computer
        self._seated = False

    async def next_link(self) -> Link:
        if self._seated:
            why = await self._child.last_words()
            raise ChicagoError(
                Text(
                    "The computer stopped playing. {why} To carry on, resume the game (chicago resume).",
                    why=why,
                )
            )
        if await self._child.pipe.receive_some(len(SEATED)) != SEATED:
            raise BadInput(
                Text("The computer cannot take its seat. {why}", why=await self._child.last_words())
            )
        self._seated = True
        return Link(self._child.pipe, self._computer, ROUTE)

    def free_seat(self) -> None:
        """Do nothing, since nobody else can take the computer's seat."""

    def stop_looking(self) -> None:
        """Do nothing, since the pipe is the only way to the computer."""


@asynccontextmanager
async def _open_computer(setup: SessionSetup, level: str, delay: float) -> AsyncIterator[Connector]:
    home = computer_home(setup.home, level)
    computer = Peer(home.identity().key, i18n.tr(opponent_name(level)))
    config = ComputerConfig(
        level,
        delay,
        i18n.language(),
        computer.name,
        Peer(setup.identity.key, setup.name),
        resigns=setup.options.kind == "person",
    )
    arguments = msgspec.json.encode(config).hex(), home.folder
    async with open_child(
        "-X", "utf8", "-m", computer_main.__name__, *arguments, grace=_EXIT_SECONDS
    ) as child:
        yield _PipeConnector(child, computer)
