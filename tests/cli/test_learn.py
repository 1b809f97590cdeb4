"""`learn` and `puzzle`, as real commands."""

import json

from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.progress import load_progress
from tests.launcher import chicago
from tests.ui.terminal import Terminal


def test_the_solution_in_the_json_solves_the_puzzle_and_is_remembered():
    puzzle = json.loads(chicago("puzzle", "--json").stdout)
    assert list(puzzle) == ["number", "view", "goal", "solutions"]
    assert (puzzle["number"], puzzle["goal"]) == (1, {"kind": "take", "amount": 50_000})
    done = chicago("puzzle", "--plain", input="\n".join([*puzzle["solutions"][0], "quit"]).encode())
    assert done.returncode == 0 and "Solved!" in done.stdout
    assert load_progress(Home.find()).puzzles == (1,)


def test_a_wrong_call_says_what_to_do():
    for arguments, said in ((["puzzle", "0", "--json"], "from 1 to "), (["learn"], "add --plain")):
        done = chicago(*arguments)
        assert done.returncode == 2 and said in done.stderr


def test_a_lesson_by_mouse_and_ctrl_c(tmp_path):
    with Terminal("learn", home=tmp_path) as terminal:
        terminal.click(*terminal.find("lieutenant"))
        terminal.click(*terminal.find("Confirm"))
        terminal.click(*terminal.find("Yes"))
        terminal.expect("Lesson 2 of 10")
        terminal.type("\x03")
        assert terminal.wait() == 0
    assert load_progress(Home(tmp_path)).lessons == ("place",)
