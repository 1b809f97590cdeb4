"""The child process that plays for the computer. It has its own key and secret, and talks over a pipe."""

import os
import signal
import sys
from pathlib import Path

import msgspec
import trio

from p2p_chicago.bots.bot import open_bot
from p2p_chicago.errors import ChicagoError, sole_error
from p2p_chicago.language import i18n
from p2p_chicago.net.link.link import Link, Peer
from p2p_chicago.session.bot_player import RematchingBot, ResigningBot, agree
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.session import run_session
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.text import Text

ROUTE = Text("on this computer, with no network")
#: The byte that this process sends first, to tell its parent that the bot has started.
SEATED = b"."


class ComputerConfig(msgspec.Struct):
    level: str
    delay: float
    language: str
    name: str
    opponent: Peer
    #: Whether the computer resigns a lost game. It does not against a script or a bot, which expects to play
    #: to the end.
    resigns: bool


class _OneLink:
    def __init__(self, link: Link) -> None:
        self._link: Link | None = link

    async def next_link(self) -> Link:
        if link := self._link:
            self._link = None
            return link
        return await trio.sleep_forever()

    def free_seat(self) -> None:
        """Do nothing, since no other opponent can connect over the pipe."""

    def stop_looking(self) -> None:
        """Do nothing, since the pipe is the only way to the player."""


class _StandardStreams(trio.abc.Stream):
    """Standard input and output, used through threads because Windows cannot wait on an inherited pipe."""

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        return await trio.to_thread.run_sync(os.read, 0, max_bytes or 65536, abandon_on_cancel=True)

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        try:
            while data:
                data = data[await trio.to_thread.run_sync(os.write, 1, data, abandon_on_cancel=True) :]
        except OSError as error:
            raise trio.BrokenResourceError from error

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def aclose(self) -> None:
        await trio.lowlevel.checkpoint()


async def _play(computer: ComputerConfig, home: Home) -> None:
    config = SessionConfig(
        home, home.identity(), computer.name, ResumeInfo("play", {}), table=False, player_kind="bot"
    )
    async with open_bot(computer.level) as bot:
        kind = ResigningBot if computer.resigns else RematchingBot
        bot_player = kind(bot.choose, lambda _event: None, agree, computer.delay)
        pipe = _StandardStreams()
        await pipe.send_all(SEATED)
        await run_session(config, _OneLink(Link(pipe, computer.opponent, ROUTE)), bot_player)


def _main() -> None:
    # The player's process handles Ctrl-C, and then closes the pipe to this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    computer = msgspec.json.decode(bytes.fromhex(sys.argv[1]), type=ComputerConfig)
    i18n.set_language(computer.language)
    try:
        with sole_error():
            trio.run(_play, computer, Home(Path(sys.argv[2])))
    except ChicagoError as error:
        sys.exit(i18n.tr(error.text))
    except trio.BrokenResourceError:
        pass  # the player left before the bot had started


if __name__ == "__main__":
    _main()
