"""`--bot`: a bot plays this side of the game in place of a person."""

import signal
import sys
from collections.abc import Callable
from functools import partial

import trio

from p2p_chicago.app.requests import Request
from p2p_chicago.app.run import run_request
from p2p_chicago.bots.bot import open_bot
from p2p_chicago.cli.confirm import confirm
from p2p_chicago.net.tasks import background
from p2p_chicago.session.bot_player import BotPlayer
from p2p_chicago.session.events import CheckPhrase, Event, Notice, Question, SessionResult
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.text import Text
from p2p_chicago.ui.reports.event_lines import Printer
from p2p_chicago.ui.reports.json_events import JsonEvents
from p2p_chicago.ui.terminal.writer import printing_without_waiting
from p2p_chicago.ui.wording.questions import tell_question


def bot_reporter(*, json: bool, ascii: bool, spoken: bool = False) -> Callable[[Event], None]:
    return JsonEvents().notify if json else Printer(ascii, spoken).notify


async def run_bot(level: str, report: Callable[[Event], None], home: Home, request: Request) -> SessionResult:
    async with open_bot(level) as bot, background() as nursery:
        player = BotPlayer(bot.choose, report, partial(_confirm, report), request.player.delay or 0)
        nursery.start_soon(_leave_on_signal, player)
        with printing_without_waiting():
            return await run_request(request, home, player)


async def _leave_on_signal(bot_player: BotPlayer) -> None:
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        await anext(signals)
    bot_player.leave()  # The receiver is closed, so a second signal stops the program at once.


async def _confirm(report: Callable[[Event], None], question: Question) -> bool:
    """Say yes to each question for the bot, except the check phrase, which a person must compare."""
    if not isinstance(question, CheckPhrase):
        return True
    if not sys.stdin.isatty():
        text = Text("Nobody is here to compare the check phrase. Use the invite, or --yes.")
        report(Notice(text, warning=True))
        return False
    lines, ask = tell_question(question)
    return await trio.to_thread.run_sync(confirm, [line.text for line in lines], ask, abandon_on_cancel=True)
