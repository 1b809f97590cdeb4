from argparse import Namespace

from p2p_chicago.app.house_rules import load_ruleset
from p2p_chicago.app.requests import PlayRequest
from p2p_chicago.bots.levels import check_level
from p2p_chicago.cli.run_game import player_options, run_game


def run(args: Namespace) -> int:
    ruleset = load_ruleset(args.rules)
    check_level(args.level)
    return run_game(args, PlayRequest(player=player_options(args), level=args.level, ruleset=ruleset))
