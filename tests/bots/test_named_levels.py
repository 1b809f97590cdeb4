"""The named levels play as in release 1.0.0.

The boss's sums round differently on each kind of processor, so the release itself runs beside this tree.
"""

import io
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT, RELEASE = Path(__file__).parents[2], "32ebe67"
MOVES = """
import importlib, random, sys
from msgspec.structs import replace
from p2p_chicago.rules import STANDARD, Game
decide = importlib.import_module("p2p_chicago.bots." + sys.argv[1]).decide
for seed, start in enumerate(["dealt", "chosen"]):
    game = Game.deal(replace(STANDARD, start=start), random.Random(seed).randrange)
    while not game.over:
        levels = ["random", "easy", "normal"] + ["boss"] * (len(game.history) % 13 == 0)
        moves = [decide(level, game.view(), seed) for level in levels]
        print(*moves, sep=", ")
        game.play(moves[1])
"""


def test_the_same_seed_gives_the_same_moves_as_in_the_release(tmp_path):
    command = ["git", "archive", "--format=zip", RELEASE, "p2p_chicago"]
    archive = (
        shutil.which("git") and subprocess.run(command, cwd=ROOT, capture_output=True, check=False).stdout
    )
    if not archive:
        pytest.skip("it needs git, and the project's history")
    zipfile.ZipFile(io.BytesIO(archive)).extractall(tmp_path)
    then, now = (
        subprocess.check_output([sys.executable, "-c", MOVES, module], cwd=folder, text=True).splitlines()
        for folder, module in [(tmp_path, "roster"), (ROOT, "strategies")]
    )
    assert len(then) > 100
    assert now == then
