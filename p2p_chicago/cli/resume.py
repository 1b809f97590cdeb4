"""`chicago resume`."""

from argparse import Namespace

from p2p_chicago.app.join import address_in
from p2p_chicago.app.requests import ResumeRequest
from p2p_chicago.cli.run_game import player_options, run_game


def run(args: Namespace) -> int:
    request = ResumeRequest(
        address=None if args.address is None else address_in(args.address),
        player=player_options(args),
        game=args.game,
        bind=args.bind,
        port=args.port,
        proxy=args.proxy,
        direct=args.direct,
    )
    return run_game(args, request)
