"""`chicago host`, `join`, `resume` and `play`: who sits in the seat, and how the command ends."""

from argparse import Namespace
from functools import partial

import trio

from p2p_chicago.bots.levels import check_level
from p2p_chicago.cli import exits, sittings
from p2p_chicago.cli.nearby import find_table
from p2p_chicago.cli.stand_in import sit_as_bot
from p2p_chicago.errors import BadInput
from p2p_chicago.text import Text
from p2p_chicago.ui.output import on_terminal
from p2p_chicago.ui.wording.results import how_to_resume


def run(args: Namespace) -> int:
    sittings.check(args)
    if args.bot is not None:
        check_level(args.bot)
    elif args.json:
        raise BadInput(Text("--json goes with --bot. For a person without a full screen, use --plain."))
    elif not args.plain and not on_terminal():
        raise BadInput(Text("This needs a terminal. Without one, add --plain or --bot LEVEL."))
    if args.command == "join" and not args.address:
        if not (table := find_table(args)):
            return exits.FAILED
        args.address = [table]
    run_session = partial(sittings.FOR_COMMAND[args.command], args)
    if args.bot is None:
        from p2p_chicago.cli.person import sit_as_person

        outcome = sit_as_person(args, run_session, hints=sittings.against_computer(args))
    else:
        outcome = trio.run(sit_as_bot, args, run_session)
    if outcome.verdict == "unfinished" and outcome.game and not args.json:
        print(how_to_resume(outcome.game))
    return exits.FOR_VERDICT[outcome.verdict]
