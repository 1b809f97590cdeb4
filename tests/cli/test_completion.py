"""Each shell's own completion, loaded by the line that the docs give."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.launcher import chicago
from tests.ui.terminal import Terminal

PAGE = (Path(__file__).parents[2] / "docs" / "installing.md").read_text(encoding="utf-8")
COMPLETED = {
    "chicago anal": "analyse",
    "chicago host --adv": "--advertise",
    "chicago play bo": "boss",
    "chicago host --bot nor": "normal",
    "chicago rules --lang f": "fr",
    "chicago verify --json saved": "saved-game.jsonl",
    "chicago replay --html saved": "saved-game.jsonl",
}
PATHS = {
    "chicago demo --transcript=saved": "--transcript=saved-game.jsonl",
    "chicago verify first.jsonl saved": "saved-game.jsonl",
    "chicago analyse ~/saved": "~/saved-game.jsonl",
}


@pytest.fixture(autouse=True)
def _installed_in_french(tmp_path, monkeypatch):
    """The French help is full of apostrophes, and both languages have backquotes."""
    (tmp_path / "chicago").write_text(f'#!/bin/sh\nLANGUAGE=fr exec "{sys.executable}" -m p2p_chicago "$@"')
    (tmp_path / "chicago").chmod(0o755)
    (tmp_path / "saved-game.jsonl").touch()
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def setup_line(shell):
    return re.search(rf"^    (.*chicago completion {shell}\b.*?)(?:  +#.*)?$", PAGE, re.MULTILINE)[1]


def program(name):
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") == "true" and name != "pwsh" else pytest.skip)(f"no {name}")
    return path


@pytest.mark.parametrize(
    ("shell", "flags"), [("bash", ["--norc"]), ("zsh", ["-f"]), ("fish", ["--no-config", "--private"])]
)
def test_tab_completes(tmp_path, shell, flags):
    with Terminal(
        *flags, program=[program(shell)], home=tmp_path, env={"HOME": str(tmp_path)}, size=(200, 40)
    ) as terminal:
        terminal.type(f"{setup_line(shell)}; echo load''ed\r")
        terminal.expect("loaded")
        for typed, word in (COMPLETED | PATHS).items():
            terminal.type(f"\x15{typed}\t")
            terminal.expect(re.escape(f"{typed.rpartition(' ')[0]} {word}"))
        assert not re.search(rb"(?i)error|not found|unknown", terminal.output)


def test_powershell_completes(monkeypatch):
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    asks = [f"(TabExpansion2 '{typed}' {len(typed)}).CompletionMatches.CompletionText" for typed in COMPLETED]
    command = [program("pwsh"), "-NoProfile", "-Command", "; ".join([setup_line("powershell"), *asks])]
    assert subprocess.check_output(command, text=True).split() == list(COMPLETED.values())


def test_the_script_for_powershell_reads_the_same_in_any_code_page():
    assert chicago("completion", "powershell", "--lang", "fr").stdout.isascii()


def test_an_unknown_shell_is_told_the_known_ones():
    done = chicago("completion", "cmd")
    assert done.returncode == 2 and "powershell" in done.stderr
