from argparse import Namespace

from p2p_chicago.cli.display import interactive_display
from p2p_chicago.practice.puzzles import next_puzzle, puzzle_json, read_puzzle_number
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.progress import load_progress
from p2p_chicago.ui.launch import run_frontend
from p2p_chicago.ui.menu.practice import solve_puzzles
from p2p_chicago.ui.reports.write_json import write_json


def run(args: Namespace) -> int:
    home = Home.find()
    number = (
        next_puzzle(load_progress(home).puzzles) if args.number is None else read_puzzle_number(args.number)
    )
    if args.json:
        write_json(puzzle_json(number))
    else:
        run_frontend(interactive_display(args), lambda frontend: solve_puzzles(frontend, home, number))
    return 0
