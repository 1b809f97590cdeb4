"""`chicago replay`."""

from argparse import Namespace

from p2p_chicago.cli.loading import load_recap
from p2p_chicago.cli.names import player_name
from p2p_chicago.cli.person import present
from p2p_chicago.storage.home import Home
from p2p_chicago.ui.output import on_terminal
from p2p_chicago.ui.wording.moves import Perspective


def run(args: Namespace) -> int:
    recap, names = load_recap(args.file)
    mine = player_name(Home.find(), None)
    perspective = Perspective.of("tino" if names["tino"] == mine != names["tony"] else "tony", names)
    args.plain |= not on_terminal()
    present(args, lambda frontend: frontend.replay(recap, perspective))
    return 0
