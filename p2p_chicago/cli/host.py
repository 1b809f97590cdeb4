"""`chicago host`."""

from argparse import Namespace

from msgspec.structs import replace

from p2p_chicago.app.house_rules import load_ruleset
from p2p_chicago.app.requests import HostRequest
from p2p_chicago.cli.run_game import player_options, run_game
from p2p_chicago.net.routes.options import ROUTE_OPTIONS
from p2p_chicago.storage.home import Home
from p2p_chicago.ui.output import on_terminal


def run(args: Namespace) -> int:
    flags = {name: value for name in ROUTE_OPTIONS if (value := getattr(args, name)) is not None}
    if args.internet is None and args.mailbox:
        flags["internet"] = True
    elif args.internet is None and not _leaves_routes_to_us(args, flags):
        flags["internet"] = False
    request = HostRequest(
        ruleset=load_ruleset(args.rules),
        rules_name=args.rules,
        player=player_options(args),
        routes=replace(Home.find().settings().routes(), **flags),
        bind=args.bind,
    )
    return run_game(args, request)


def _leaves_routes_to_us(args: Namespace, flags: dict[str, object]) -> bool:
    """Only then is the host asked where their friend is, and only then does a remembered answer count."""
    person = args.bot is None and not args.yes and on_terminal()
    return person and args.bind is None and flags.keys() <= {"port"}
