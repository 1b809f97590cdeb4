import sys
from argparse import Namespace
from functools import partial

import trio

from p2p_chicago.app.join import NoTable, look_for_tables, routes_to_join
from p2p_chicago.app.requests import JoinRequest
from p2p_chicago.cli import exits
from p2p_chicago.cli.display import display_of
from p2p_chicago.cli.route_flags import route_flags
from p2p_chicago.cli.run_game import player_options, run_game
from p2p_chicago.errors import BadInput
from p2p_chicago.language.i18n import _
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.text import Text
from p2p_chicago.ui.terminal.output import on_terminal


def run(args: Namespace) -> int:
    routes = route_flags(args, " ".join(args.address) if args.address else None)
    player = player_options(args)
    if routes.address is None:
        if not (found := _find_table(args)):
            return exits.FAILED
        routes = route_flags(args, found)
    request = JoinRequest(player=player, routes=routes)
    routes_to_join(request, Home.find())  # Called only to refuse bad flags before a screen opens.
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
