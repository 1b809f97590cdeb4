from argparse import Namespace

from p2p_chicago.app.house_rules import load_ruleset
from p2p_chicago.app.requests import HostRequest
from p2p_chicago.app.routes import choose_routes
from p2p_chicago.cli.route_flags import route_flags
from p2p_chicago.cli.run_game import player_options, run_game
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.ui.terminal.output import on_terminal


def run(args: Namespace) -> int:
    can_ask = args.bot is None and not args.yes and on_terminal()
    request = HostRequest(
        ruleset=load_ruleset(args.rules),
        rules_name=args.rules,
        player=player_options(args),
        routes=choose_routes(route_flags(args), Home.find().settings(), can_ask=can_ask),
    )
    return run_game(args, request)
