"""`chicago demo`: two bots in two processes, over loopback TCP."""

import os
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import trio

from p2p_chicago.app.host import host
from p2p_chicago.app.house_rules import load_ruleset
from p2p_chicago.app.requests import HostRequest, PlayerOptions
from p2p_chicago.bots.bot import open_bot
from p2p_chicago.cli import exits
from p2p_chicago.cli.run_bot import bot_reporter
from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.verifier import Audit
from p2p_chicago.language.i18n import _
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.session.bot_player import BotPlayer, agree
from p2p_chicago.session.events import Ended, Event, Listening
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import explained
from p2p_chicago.text import Text
from p2p_chicago.ui.reports import verdicts
from p2p_chicago.ui.reports.write_json import write_json


def run(args: Namespace) -> int:
    transcript = args.transcript or _default_transcript()
    player = PlayerOptions(kind="bot", name="Léa", transcript=transcript, delay=args.delay or 0)
    request = HostRequest(
        player=player, routes=RouteOptions(port=0, bind="127.0.0.1"), ruleset=load_ruleset(args.rules)
    )
    with tempfile.TemporaryDirectory(prefix="chicago-demo-") as scratch:
        trio.run(_play, request, args.bot, bot_reporter(json=args.json, ascii=args.ascii), Path(scratch))
        copies = [path.read_bytes() for path in Path(scratch).glob("*/games/*.jsonl")]
    if len(copies) != 2 or copies[0] != copies[1]:
        raise ChicagoError(Text("The two bots' transcripts differ. This is a bug: please report it."))
    audit = Audit([(transcript, copies[0])])
    if args.json:
        write_json({"event": "finished", "transcript": transcript, **verdicts.as_json(audit)})
    else:
        print(
            "",
            _("Both bots hold the same transcript. Here is what `chicago verify` says of it:"),
            "",
            sep="\n",
        )
        print(*verdicts.in_full(audit), "", _("Your turn: chicago play"), sep="\n")
    return exits.FOR_VERDICT[audit.verdict]


def _default_transcript() -> str:
    home = Home.find()
    with explained(home.folder):
        home.disk.make_folder(home.folder)
    return str(home.folder / "demo.jsonl")


async def _play(request: HostRequest, level: str, show: Callable[[Event], None], scratch: Path) -> None:
    delay = request.player.delay or 0

    def report(event: Event) -> None:
        if isinstance(event, Listening):
            command = ["join", event.invite, "--name=Tom", f"--bot={level}", f"--delay={delay}"]
            nursery.start_soon(_run_guest, command, scratch / "guest")
        elif not isinstance(event, Ended):
            show(event)

    async with open_bot(level) as bot, trio.open_nursery() as nursery:
        await host(request, Home(scratch / "host"), BotPlayer(bot.choose, report, agree, delay))


async def _run_guest(command: list[str], home: Path) -> None:
    guest = await trio.run_process(
        [sys.executable, "-P", "-m", "p2p_chicago", *command],
        env={**os.environ, "CHICAGO_HOME": str(home)},
        stdout=subprocess.DEVNULL,
        capture_stderr=True,
        check=False,
    )
    if guest.returncode:
        raise ChicagoError(
            Text("The second bot stopped. {why}", why=guest.stderr.decode(errors="replace").strip())
        )
