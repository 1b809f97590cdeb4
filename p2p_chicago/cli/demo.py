"""`chicago demo`: two bots in two processes, over loopback TCP."""

import os
import subprocess
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

import trio

from p2p_chicago.bots.bot import open_bot
from p2p_chicago.cli import exits, sittings
from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.audit import Audit
from p2p_chicago.language.i18n import _
from p2p_chicago.net.listener import ListenOptions
from p2p_chicago.session.bot_player import BotPlayer, agree
from p2p_chicago.session.events import Ended, Event, Listening
from p2p_chicago.storage.disk import explained
from p2p_chicago.storage.home import Home
from p2p_chicago.text import Text
from p2p_chicago.ui.printer import Printer
from p2p_chicago.ui.reports import verdicts
from p2p_chicago.ui.reports.json_lines import JsonEvents, write_json


def run(args: Namespace) -> int:
    if args.transcript is None:
        home = Home.find()
        with explained(home.folder):
            home.disk.make_folder(home.folder)
        args.transcript = str(home.folder / "demo.jsonl")
    args.name, args.delay = "Léa", args.delay or 0
    with tempfile.TemporaryDirectory(prefix="chicago-demo-") as scratch:
        trio.run(_play, args, Path(scratch))
        copies = [path.read_bytes() for path in Path(scratch).glob("*/games/*.jsonl")]
    if len(copies) != 2 or copies[0] != copies[1]:
        raise ChicagoError(Text("The two bots' transcripts differ. This is a bug: please report it."))
    audit = Audit([(args.transcript, copies[0])])
    if args.json:
        write_json({"event": "finished", "transcript": args.transcript, **verdicts.as_json(audit)})
    else:
        print(
            "",
            _("Both bots hold the same transcript. Here is what `chicago verify` says of it:"),
            "",
            sep="\n",
        )
        print(*verdicts.in_full(audit), "", _("Your turn: chicago play"), sep="\n")
    return exits.FOR_VERDICT[audit.verdict]


async def _play(args: Namespace, scratch: Path) -> None:
    show = JsonEvents().notify if args.json else Printer(args.ascii).notify

    def report(event: Event) -> None:
        if isinstance(event, Listening):
            nursery.start_soon(_be_the_guest, args, event.invite, scratch / "guest")
        elif not isinstance(event, Ended):
            show(event)

    async with open_bot(args.bot) as bot, trio.open_nursery() as nursery:
        seat = sittings.Seat(Home(scratch / "host"), args, BotPlayer(bot.choose, report, agree, args.delay))
        await seat.host(ListenOptions(bind="127.0.0.1", port=0))


async def _be_the_guest(args: Namespace, invite: str, home: Path) -> None:
    command = ["join", invite, "--name=Tom", f"--bot={args.bot}", f"--delay={args.delay}"]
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
