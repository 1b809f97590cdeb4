from argparse import Namespace

from p2p_chicago.app.requests import ResumeRequest
from p2p_chicago.cli.route_flags import route_flags
from p2p_chicago.cli.run_game import player_options, run_game


def run(args: Namespace) -> int:
    routes = route_flags(args, args.address)
    return run_game(args, ResumeRequest(game=args.game, routes=routes, player=player_options(args)))
