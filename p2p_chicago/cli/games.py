"""`chicago games`."""

from argparse import Namespace

from p2p_chicago.storage.history import one_seat_each, past_games
from p2p_chicago.storage.home import Home
from p2p_chicago.ui.reports import games
from p2p_chicago.ui.reports.json_lines import write_json


def run(args: Namespace) -> int:
    past = one_seat_each(past_games(Home.find()))
    if args.json:
        for game in past:
            write_json(games.as_json(game))
    else:
        print(*games.listing(past), sep="\n")
    return 0
