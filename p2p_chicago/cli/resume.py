"""`chicago resume`."""

from argparse import Namespace
from typing import Any

from p2p_chicago.app.join import address_in
from p2p_chicago.app.requests import ResumeRequest, RouteChanges
from p2p_chicago.cli.run_game import player_options, run_game


def run(args: Namespace) -> int:
    return run_game(args, ResumeRequest(game=args.game, **route_changes(args), player=player_options(args)))


def route_changes(args: Namespace) -> dict[str, Any]:
    flags = {name: getattr(args, name) for name in RouteChanges.__struct_fields__}
    return flags | {"address": None if args.address is None else address_in(args.address)}
