from argparse import Namespace

from p2p_chicago.app.requests import MeetRequest
from p2p_chicago.cli.route_flags import route_flags
from p2p_chicago.cli.run_game import player_options, run_game
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.friends import find_friend, known_friends


def run(args: Namespace) -> int:
    friend = find_friend(known_friends(Home.find()), " ".join(args.friend))
    routes = route_flags(args, args.address)
    return run_game(args, MeetRequest(friend=friend, routes=routes, player=player_options(args)))
