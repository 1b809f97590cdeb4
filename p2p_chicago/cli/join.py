"""`chicago join`."""

import sys
from argparse import Namespace
from functools import partial

import trio

from p2p_chicago.app.join import NoTable, address_in, dial_options, look_for_tables
from p2p_chicago.app.requests import JoinRequest
from p2p_chicago.cli import exits
from p2p_chicago.cli.display import display_of
from p2p_chicago.cli.run_game import player_options, run_game
from p2p_chicago.errors import BadInput
from p2p_chicago.language.i18n import _
from p2p_chicago.storage.home import Home
from p2p_chicago.text import Text
from p2p_chicago.ui.output import on_terminal


def run(args: Namespace) -> int:
    address = address_in(" ".join(args.address)) if args.address else None
    player = player_options(args)
    if not (address := address or _find_table(args)):
        return exits.FAILED
    request = JoinRequest(
        player=player, address=address, proxy=args.proxy, mailbox=args.mailbox, direct=args.direct
    )
    dial_options(request, Home.find())  # Refused before a screen opens.
    return run_game(args, request)


def _find_table(args: Namespace) -> str | None:
    print(_("Looking for tables on the local network..."), file=sys.stderr)
    try:
        tables = trio.run(look_for_tables, Home.find(), args.proxy)
    except NoTable:
        if args.bot is not None or args.yes or not on_terminal():
            raise
        tables = []
    if args.bot is None:
        from p2p_chicago.ui.launch import run_frontend
        from p2p_chicago.ui.menu.joining import ask_code, choose_table

        return run_frontend(display_of(args), partial(choose_table, tables=tables) if tables else ask_code)
    if len(tables) > 1:
        choices = ", ".join(f"{address} ({name})" for name, address in tables)
        raise BadInput(Text("There are several tables. Name one: {tables}", tables=choices))
    return tables[0][1]
