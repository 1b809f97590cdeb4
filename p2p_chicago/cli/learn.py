from argparse import Namespace

from p2p_chicago.cli.display import interactive_display
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.ui.launch import run_frontend
from p2p_chicago.ui.menu.learn import learn_then_play


def run(args: Namespace) -> int:
    home = Home.find()
    run_frontend(interactive_display(args), lambda frontend: learn_then_play(frontend, home))
    return 0
