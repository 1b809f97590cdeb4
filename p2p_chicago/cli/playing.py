"""`chicago host`, `join`, `resume` and `play`: who sits in the seat, and how the command ends."""

import signal
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial

import trio

from p2p_chicago.bots.levels import check_level
from p2p_chicago.bots.thinker import open_bot
from p2p_chicago.cli import exits, sittings
from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.net.tasks import background
from p2p_chicago.session.events import CheckPhrase, Event, Notice, Outcome, Question
from p2p_chicago.session.robot import Robot
from p2p_chicago.text import Text
from p2p_chicago.ui.i18n import _
from p2p_chicago.ui.printer import Printer
from p2p_chicago.ui.reports.json_lines import JsonEvents
from p2p_chicago.ui.story import tell_question
from p2p_chicago.ui.waiting import Sitting

LOOKING_SECONDS = 2.5


def run(args: Namespace) -> int:
    sittings.check(args)
    if args.bot is not None:
        check_level(args.bot)
    elif args.json:
        raise BadInput(Text("--json goes with --bot. For a person without a full screen, use --plain."))
    elif not args.plain and not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadInput(Text("This needs a terminal. Without one, add --plain or --bot LEVEL."))
    if args.command == "join" and not args.address:
        if not (table := _pick_table(args)):
            return exits.FAILED
        args.address = [table]
    sitting = partial(sittings.FOR_COMMAND[args.command], args)
    if args.bot is None:
        from p2p_chicago.cli.person import sit_as_person

        outcome = sit_as_person(args, sitting, hints=sittings.against_computer(args))
    else:
        outcome = trio.run(sit_as_bot, args, sitting)
    if outcome.verdict == "unfinished" and outcome.game and not args.json:
        print(how_to_resume(outcome.game))
    return exits.FOR_VERDICT[outcome.verdict]


def how_to_resume(game: str) -> str:
    return _("The game is saved. To carry on: chicago resume {game}", game=game[:8])


async def sit_as_bot(args: Namespace, sitting: Sitting) -> Outcome:
    report = JsonEvents().notify if args.json else Printer(args.ascii).notify
    async with open_bot(args.bot) as bot, background() as nursery:
        robot = Robot(bot.choose, report, partial(_vouch, report), args.delay)
        nursery.start_soon(_leave_on_signal, robot)
        return await sitting(robot)


async def _leave_on_signal(robot: Robot) -> None:
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        await anext(signals)
    robot.leave()  # a second signal has its usual effect


async def _vouch(report: Callable[[Event], None], question: Question) -> bool:
    """A bot plays any rules, but only a person can compare a check phrase."""
    if not isinstance(question, CheckPhrase):
        return True
    if not sys.stdin.isatty():
        text = Text(
            "Nobody is here to compare the check phrase with {name}. Use the invite, or --yes.",
            name=question.name,
        )
        report(Notice(text, warning=True))
        return False
    lines, ask = tell_question(question)
    print(*(line.text for line in lines), _("{question} (yes/no)", question=ask), sep="\n", file=sys.stderr)
    answer = await trio.to_thread.run_sync(sys.stdin.readline, abandon_on_cancel=True)
    return answer.strip().lower() in ("y", "yes", "o", "oui")


async def look_for_tables(args: Namespace) -> list[tuple[str, str]]:
    """The name and address of each table on the local network: at least one."""
    from p2p_chicago.net.lan import find_tables

    if sittings.proxy_for(args):
        raise BadInput(
            Text("Looking on the local network would go round the proxy. Give an address or an invite.")
        )
    tables = [(table.name, table.address) for table in await find_tables(LOOKING_SECONDS)]
    if not tables:
        raise ChicagoError(Text("No table was found. The host must add --lan, or send you their invite."))
    return tables


def _pick_table(args: Namespace) -> str | None:
    print(_("Looking for tables on the local network..."), file=sys.stderr)
    tables = trio.run(look_for_tables, args)
    if args.bot is None:
        from p2p_chicago.cli.person import pick_table

        return pick_table(args, tables)
    if len(tables) > 1:
        choices = ", ".join(f"{address} ({name})" for name, address in tables)
        raise BadInput(Text("There are several tables. Name one: {tables}", tables=choices))
    return tables[0][1]
