"""The real program on CPython for Windows. Run by scripts/check-windows, which sets Wine up."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.net.parts import LOOPBACK, mailbox_server, transit_relay
from tests.net.processes import PATIENCE, Terminals
from tests.ui.terminal import Terminal

ROOT = Path(__file__).parents[2]
WINDOWS_PYTHON = str(ROOT / "tests" / "long" / "wine" / "python")
PYTHONS = {"windows": WINDOWS_PYTHON, "linux": sys.executable}
HOST = ("host", "--bind", LOOPBACK, "--port", 0)

#: The part that CI runs.
quick = pytest.mark.quick


class Console(Terminal):
    """A Windows console of 80 by 24, which Wine draws on a pseudo-terminal."""

    interpreter = WINDOWS_PYTHON

    def __init__(self, *arguments, **options):
        environment = {"CHICAGO_WINE": os.environ["CHICAGO_WINE"]}
        super().__init__(*arguments, home=os.environ["CHICAGO_HOME"], env=environment, **options)

    def enter(self, line):
        """Enter comes once the line is shown: on Windows, a line that arrives with it is a paste."""
        self.type(line)
        self.expect(re.escape(line))
        self.press("enter")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "Données de Zoé"
    monkeypatch.setenv("CHICAGO_HOME", str(folder))
    monkeypatch.setenv("LANGUAGE", "en")
    return folder


@pytest.fixture
def start(tmp_path):
    with Terminals(tmp_path) as terminals:
        yield lambda system, *arguments: terminals(*arguments, python=PYTHONS[system])


def run(*arguments, typed="", system="windows", stdout=subprocess.PIPE):
    return subprocess.run(
        [PYTHONS[system], "-m", "p2p_chicago", *map(str, arguments)],
        input=typed,
        stdout=stdout,
        stderr=subprocess.PIPE,
        encoding="cp1252",  # what Python uses for a pipe on a Western Windows
        timeout=PATIENCE * 2,
    )


def output_of(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_finish_together(*players):
    paths = [player.wait_for("finished")["transcript"] for player in players]
    assert [player.process.wait(PATIENCE) for player in players] == [0] * len(players)
    copies = [Path(path.removeprefix("Z:").replace("\\", "/")) for path in paths]
    assert len({copy.read_bytes() for copy in copies}) == 1
    assert "FINISHED" in output_of("verify", copies[0], system="linux")


@quick
def test_demo_and_verify(tmp_path):
    transcript = tmp_path / "été.jsonl"
    assert "FINISHED" in output_of("demo", "--bot", "random", "--transcript", transcript)
    assert b"\r" not in transcript.read_bytes()
    on_windows, on_linux = (
        json.loads(output_of("verify", "--json", transcript, system=system)) for system in PYTHONS
    )
    assert on_windows["verdict"] == "finished"
    assert on_windows | {"files": None} == on_linux | {"files": None}


@quick
def test_the_boss_moves(start):
    player = start("windows", "Léa", "play", "boss")
    you = player.wait_for("started")["you"]
    assert player.wait_for("move", by="tino" if you == "tony" else "tony")["move"]


@quick
def test_accents_and_a_hint_line_by_line(home):
    with Console("play", "random", "--plain", "--lang", "fr") as console:
        console.expect("nom")
        console.enter("Zoé")
        console.expect("À vous|Votre réponse")
        console.enter("dire ça va ? défausser à côté")
        console.expect("Zoé dit : ça va \\? défausser à côté")
        console.enter("conseil")
        console.expect("Conseil : ")
        console.press("ctrl-c")
        assert console.wait() == 3 and "chicago resume" in console.text
    assert json.loads((home / "settings.json").read_bytes())["name"] == "Zoé"


def test_a_hint_for_a_script():
    done = run("play", "random", "--plain", typed="hint\n")
    assert done.returncode == 3 and "Hint: " in done.stdout


def test_analyse(tmp_path):
    rules, game = tmp_path / "few cards.toml", tmp_path / "game.jsonl"
    rules.write_text("[deck]\nlaunder = 2\n")
    output_of("demo", "--bot", "random", "--rules", rules, "--transcript", game, system="linux")
    moves = json.loads(output_of("replay", "--json", game))["moves"]
    assert len(json.loads(output_of("analyse", "--json", game))["chances"]) == len(moves) + 1


@quick
def test_the_full_screen_at_80_by_24():
    with Console("play", "random", "--name", "Zoé", "--lang", "fr") as console:
        console.expect("À VOUS|RÉPONDEZ")
        console.expect("Échap menu")
        console.enter("dire ça va ?")
        console.expect("Zoé.*ça va \\?")
        console.type("brouillon")
        console.expect("› brouillon")
        console.press("escape")
        console.expect("› un coup")
        console.press("ctrl-c")
        assert console.wait() == 3 and "chicago resume" in console.text


def test_a_first_run_leads_to_the_lessons():
    with Console("--lang", "en") as console:
        console.expect("your name")
        console.enter("Zoé")
        console.expect("Is this game new to you")
        console.press("enter")
        console.expect("(?i)lesson 1")


def test_git_bash_is_told_where_to_play(monkeypatch):
    monkeypatch.setenv("MSYSTEM", "MINGW64")  # its window gives a program pipes, and no console
    done = run("play")
    assert done.returncode == 2 and "Windows Terminal" in done.stderr


def test_an_event_loop_that_cannot_start_is_explained():
    # Left unmended, Wine fails trio's look at the sockets, as some VPNs do.
    program = """
from trio._core import _io_windows, _windows_cffi
_io_windows.WSAIoctls = _windows_cffi.WSAIoctls
from p2p_chicago.__main__ import launch
launch()
"""
    with Console("play", "random", "--name", "Zoé", python=("-c", program)) as console:
        assert console.wait() == 1
        assert "VPN" in console.text and "Traceback" not in console.text


@quick
def test_a_windows_host_is_killed_and_resumes_against_a_linux_guest(start):
    host = start("windows", "Léa", *HOST, "--delay", 0.1)
    guest = start("linux", "Tom", "join", host.wait_for("listening")["invite"], "--delay", 0.1)
    guest.moves(5)
    host.kill()
    host = start("windows", "Léa", "resume")
    assert host.wait_for("started")["resumed"]
    assert_finish_together(host, guest)


def test_a_windows_guest_is_killed_and_resumes_against_a_linux_host(start):
    host = start("linux", "Léa", *HOST, "--delay", 0.1)
    guest = start("windows", "Tom", "join", f"localhost:{host.wait_for('listening')['port']}")
    guest.moves(5)
    guest.kill()
    assert_finish_together(host, start("windows", "Tom", "resume"))


@pytest.mark.parametrize("via, flags", [("relay", ["--no-direct"]), ("direct", ["--port", 0])])
@pytest.mark.parametrize("hosts, joins", [("windows", "linux"), ("linux", "windows")])
def test_a_game_by_code(start, tmp_path, hosts, joins, via, flags):
    with mailbox_server(tmp_path) as mailbox, transit_relay() as relay:
        own = ("--mailbox", mailbox.url)
        host = start(hosts, "Léa", "host", "--internet", *flags, "--relay", relay.address, *own)
        guest = start(joins, "Tom", "join", host.wait_for("listening")["code"], *own)
        assert guest.wait_for("connected")["via"] == via
        assert_finish_together(host, guest)


@quick
def test_a_reader_that_leaves_early_is_no_error():
    reading, writing = os.pipe()
    os.close(reading)
    done = run("rules", stdout=writing)
    os.close(writing)
    assert done.stderr == ""


HOLDING_THE_SETTINGS = """
import os, sys, threading, time
from pathlib import Path
from p2p_chicago.cli.main import main
settings = Path(os.environ["CHICAGO_HOME"], "settings.json")
main(["whoami", "--name", "Léa"])
held = settings.open()
def let_go():
    while not settings.with_suffix(".json.draft").exists():
        time.sleep(0.01)
    time.sleep(float(sys.argv[1]))
    held.close()
threading.Thread(target=let_go, daemon=True).start()
sys.exit(main(["whoami", "--name", "Zoé"]))
"""


@pytest.mark.parametrize("seconds, name, complaint", [(0.2, "Zoé", ""), (3600, "Léa", "another program")])
def test_a_file_that_is_held_open_is_waited_for_briefly(home, seconds, name, complaint):
    command = [WINDOWS_PYTHON, "-c", HOLDING_THE_SETTINGS, str(seconds)]
    done = subprocess.run(command, input="", capture_output=True, encoding="cp1252", timeout=PATIENCE)
    assert done.returncode == bool(complaint) and complaint in done.stderr
    assert json.loads((home / "settings.json").read_bytes())["name"] == name
