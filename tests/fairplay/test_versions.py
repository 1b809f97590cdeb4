"""A later release can add a house rule. The test makes that release: a copy of the package, edited."""

import json
import shutil
import subprocess
import sys

import p2p_chicago
from tests.launcher import chicago
from tests.vectors import PROTOCOL

EDITS = {
    "rules/ruleset.py": ("    start: StartRule\n", "    start: StartRule\n    clock: int = 0\n"),
    "fairplay/versions.py": (
        "RULES_VERSIONS = {\n",
        'RULES_VERSIONS = {\n    2: {"deck", "rackets", "start", "clock"},\n',
    ),
}

WRITE_GAMES = """
from pathlib import Path
from msgspec.structs import replace
from tests.pair import Pair, entries
from tests.scenarios import STANDARD, dump, with_offer

timed = replace(STANDARD, clock=60)
Path("standard").write_bytes(Pair(1).play().transcript())
Path("timed").write_bytes(Pair(1, timed).play(entries(8)).transcript())
Path("timed-as-version-1").write_bytes(dump([with_offer(ruleset=timed)]))
Path("default-spelt-out").write_bytes(Pair(2).transcript().replace(b'"deck":', b'"clock":0,"deck":'))
"""


def test_a_later_ruleset_field_leaves_old_games_as_they_are(tmp_path):
    root, whole = PROTOCOL.parent, PROTOCOL / "vectors" / "whole-game.jsonl"
    shutil.copytree(root / "p2p_chicago", tmp_path / "p2p_chicago")
    (tmp_path / "tests").mkdir()
    for name in ("pair.py", "scenarios.py"):
        shutil.copy(root / "tests" / name, tmp_path / "tests")
    for name, (old, new) in EDITS.items():
        source = tmp_path / "p2p_chicago" / name
        source.write_text(source.read_text("utf-8").replace(old, new), "utf-8")

    subprocess.run([sys.executable, "-c", WRITE_GAMES], cwd=tmp_path, check=True)
    files = [whole, "timed", "timed-as-version-1", "default-spelt-out"]
    later = chicago("verify", "--json", *files, cwd=tmp_path)
    old, timed, *smuggled = map(json.loads, later.stdout.splitlines())

    assert old | {"files": ["copy 1"]} == p2p_chicago.verify(whole.read_bytes())
    assert (tmp_path / "standard").read_bytes() == whole.read_bytes()
    assert (timed["verdict"], timed["ruleset"]["clock"]) == ("unfinished", 60)
    assert [report["verdict"] for report in smuggled] == ["damaged", "damaged"]
    today = [p2p_chicago.verify((tmp_path / name).read_bytes())["verdict"] for name in files]
    assert today == ["finished", "unsupported", "damaged", "damaged"]
