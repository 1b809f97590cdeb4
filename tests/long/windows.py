"""The zip for Windows, played from its launcher. Run by scripts/check-windows, which sets Wine up."""

import json
import os
import re
import shutil
import signal
import ssl
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZipFile

import pytest
import trustme

from tests.launcher import CHICAGO, PATIENCE
from tests.net.parts import LOOPBACK, Service
from tests.processes import BotProcesses
from tests.ui.terminal import Terminal

WINE = str(Path(__file__).parent / "wine" / "run")
UNPACKED = Path(os.environ["UNPACKED"])
(ZIP,) = Path(__file__).parents[2].glob("dist/*-windows.zip")
COMMANDS = {"windows": (WINE, "chicago.cmd"), "linux": CHICAGO}
PYTHON = "program/python.exe"
#: For the checks that press Ctrl-C: Wine's console makes a signal of that key, which ends the launcher.
WITHOUT_LAUNCHER = (PYTHON, "-m", "p2p_chicago")
HOST = ("host", "--bind", LOOPBACK, "--port", 0)

#: The part that CI runs.
quick = pytest.mark.quick


class Console(Terminal):
    """A Windows console of 80 by 24, which Wine draws on a pseudo-terminal."""

    def __init__(self, *arguments, program=("chicago.cmd",), folder=UNPACKED):
        environment = {name: os.environ.get(name, "") for name in ("WINEPREFIX", "CHICAGO_HOME")}
        environment["UNPACKED"] = str(folder)
        super().__init__(*arguments, home=None, env=environment, program=(WINE, *program))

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
    def start(system, *arguments):
        players.append(terminals(*arguments, prefix=["setsid"], program=COMMANDS[system]))
        return players[-1]

    players = []
    with BotProcesses(tmp_path) as terminals:
        yield start
        for player in players:
            kill(player)


def kill(player):
    """The launcher and the Python under it, as closing their window would."""
    with suppress(ProcessLookupError):
        os.killpg(player.process.pid, signal.SIGKILL)
    player.process.wait()


def run(*arguments, typed="", system="windows", stdout=subprocess.PIPE):
    return subprocess.run(
        [*COMMANDS[system], *map(str, arguments)],
        input=typed,
        stdout=stdout,
        stderr=subprocess.PIPE,
        encoding="cp1252",  # what Python uses for a pipe on a Western Windows
        timeout=PATIENCE * 2,
    )


def output_of(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_finish_together(*players):
    paths = [player.wait_for("finished")["transcript"] for player in players]
    assert [player.process.wait(PATIENCE) for player in players] == [0] * len(players)
    copies = [Path(path.removeprefix("Z:").replace("\\", "/")) for path in paths]
    assert len({copy.read_bytes() for copy in copies}) == 1
    assert "FINISHED" in output_of("verify", copies[0], system="linux")


@quick
def test_the_zip_holds_nothing_that_makes_up_for_wine():
    with ZipFile(ZIP) as archive:
        names = {Path(name).name for name in archive.namelist()}
    assert names & {"sitecustomize.py", "bcryptprimitives.dll", "ucrtbase.dll"} == set()


#: What every Windows 10 has. Wine also has Visual C++'s libraries, and would hide that one is missing.
PART_OF_WINDOWS = (
    "api-ms-win-.*|advapi32|bcrypt|bcryptprimitives|crypt32|iphlpapi|kernel32|msvcrt|ntdll|ole32|oleaut32|"
    "propsys|rpcrt4|user32|version|winmm|ws2_32"
)


@quick
def test_each_dll_that_is_needed_is_in_the_zip_or_part_of_windows():
    with ZipFile(ZIP) as archive:
        binaries = [UNPACKED / name for name in archive.namelist() if name.endswith((".exe", ".dll", ".pyd"))]
    headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", *binaries], errors="replace")
    needed = set(re.findall(r"dll name: (.*)\.dll", headers.lower()))
    assert "vcruntime140" in needed
    missing = needed - {path.stem.lower() for path in binaries}
    assert [name for name in missing if not re.fullmatch(PART_OF_WINDOWS, name)] == []


@quick
def test_a_double_click_opens_the_menu_and_a_newer_zip_finds_the_player(monkeypatch, tmp_path):
    monkeypatch.delenv("CHICAGO_HOME")
    with Console() as console:
        console.expect("your name")
        console.enter("Zoé")
        console.expect("new to you")
        console.press("down", "enter")
        console.expect("(?s)Play the computer.*Quit")
        console.press("escape")
        console.expect("any key")  # what the menu leaves, such as the doctor's report, can be read
        console.press("enter")
        assert console.wait() == 0
    monkeypatch.setenv("UNPACKED", str(shutil.copytree(UNPACKED, tmp_path / "newer", copy_function=os.link)))
    player = output_of("whoami")
    assert "Zoé" in player
    assert r"\AppData\Local\p2p-chicago" in player


def test_after_a_double_click_an_error_waits_for_a_key(home):
    home.mkdir()
    (home / "settings.json").write_text("{")
    with Console() as console:
        console.expect("(?s)settings.json.*any key")
        console.press("enter")
        assert console.wait() != 0


@quick
def test_a_launcher_that_is_opened_inside_the_zip_says_to_unpack_it(tmp_path):
    with ZipFile(ZIP) as archive:
        archive.extract("chicago.cmd", tmp_path)  # all that Windows takes out
    with Console(folder=tmp_path) as console:
        console.expect("(?s)Extract All.*Extraire tout.*any key")


@quick
def test_another_python_on_the_machine_changes_nothing(monkeypatch, tmp_path):
    (tmp_path / "argparse.py").write_text("raise SystemExit('the wrong one')")
    monkeypatch.setenv("PYTHONPATH", f"Z:{tmp_path}")
    monkeypatch.setenv("PYTHONHOME", f"Z:{tmp_path}")
    assert output_of("--version").startswith("p2p-chicago ")


@quick
def test_the_clipboard_is_windows_own():
    program = r"""
from p2p_chicago.ui.terminal.clipboard import copy, paste
copy("Zo\xe9 \U0001f3b2")
print(ascii(paste()))
"""
    done = subprocess.run([WINE, PYTHON, "-c", program], input=b"", capture_output=True)
    assert done.stdout.strip() == rb"'Zo\xe9 \U0001f3b2'", done.stderr


def test_the_libraries_of_the_extras_load():
    done = subprocess.run([WINE, PYTHON, "-c", "import miniupnpc, zeroconf"], input=b"", capture_output=True)
    assert done.returncode == 0, done.stderr


def test_demo_and_verify(tmp_path):
    transcript = tmp_path / "été.jsonl"
    assert "FINISHED" in output_of("demo", "--bot", "random", "--transcript", transcript)
    assert b"\r" not in transcript.read_bytes()
    on_windows, on_linux = (
        json.loads(output_of("verify", "--json", transcript, system=system)) for system in COMMANDS
    )
    assert on_windows["verdict"] == "finished"
    assert on_windows | {"files": None} == on_linux | {"files": None}


@quick
def test_the_boss_moves(start):
    player = start("windows", "Léa", "play", "boss")
    you = player.wait_for("started")["you"]
    assert player.wait_for("move", by="tino" if you == "tony" else "tony")["move"]


def test_accents_and_a_hint_line_by_line(home):
    with Console("play", "random", "--plain", "--lang", "fr", program=WITHOUT_LAUNCHER) as console:
        console.expect("nom")
        console.enter("Zoé")
        console.expect("À vous|Votre réponse")
        console.enter("plateau")  # A long first turn pushes the names off the screen.
        console.expect("(?s)> plateau.*Zoé : 0")
        console.enter("conseil")
        console.expect("Prendre un conseil")
        console.type("oui")
        console.expect("> oui")  # The question holds the word too.
        console.press("enter")
        console.expect("Conseil : ")
        console.press("ctrl-c")
        assert console.wait() == 3
        assert "chicago resume" in console.text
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


def test_the_full_screen_at_80_by_24():
    with Console("play", "random", "--name", "Zoé", "--lang", "fr", program=WITHOUT_LAUNCHER) as console:
        console.expect("À VOUS|RÉPONDEZ")
        console.expect("Échap menu")
        console.enter("ça va à côté")
        console.expect("« ça va à côté »")  # quoted in the refusal
        console.press("escape")
        console.expect("› un coup")
        console.press("ctrl-c")
        assert console.wait() == 3
        assert "chicago resume" in console.text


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
    with Console("play", "random", "--name", "Zoé", program=(PYTHON, "-c", program)) as console:
        assert console.wait() == 1
        assert "VPN" in console.text and "Traceback" not in console.text


def test_a_windows_host_is_killed_and_resumes_against_a_linux_guest(start):
    host = start("windows", "Léa", *HOST, "--delay", 0.1)
    guest = start("linux", "Tom", "join", host.wait_for("listening")["invite"], "--delay", 0.1)
    guest.moves(5)
    kill(host)
    host = start("windows", "Léa", "resume")
    assert host.wait_for("started")["resumed"]
    assert_finish_together(host, guest)


def test_a_windows_guest_is_killed_and_resumes_against_a_linux_host(start):
    host = start("linux", "Léa", *HOST, "--delay", 0.1)
    guest = start("windows", "Tom", "join", f"localhost:{host.wait_for('listening')['port']}")
    guest.moves(5)
    kill(guest)
    assert_finish_together(host, start("windows", "Tom", "resume"))


TRUSTING = """
import ctypes, sys
from ctypes import c_void_p as pointer
crypt32, certificate, added = ctypes.WinDLL("crypt32"), bytes.fromhex(sys.argv[1]), pointer()
crypt32.CertOpenStore.restype = pointer
SYSTEM_STORE, LOCAL_MACHINE, X509, ALWAYS = 10, 2 << 16, 1, 4
store = pointer(crypt32.CertOpenStore(pointer(SYSTEM_STORE), 0, None, LOCAL_MACHINE, "Root"))
assert crypt32.CertAddEncodedCertificateToStore(store, X509, certificate, len(certificate), ALWAYS, None)
assert crypt32.CertCloseStore(store, 0)
"""


@pytest.fixture(scope="module")
def authority():
    """A new authority, among the roots of Windows' own certificate store."""
    authority = trustme.CA()
    certificate = ssl.PEM_cert_to_DER_cert(authority.cert_pem.bytes().decode()).hex()
    subprocess.run([WINE, PYTHON, "-c", TRUSTING, certificate], input=b"", capture_output=True, check=True)
    return authority


@contextmanager
def servers(authority, folder):
    """The real mailbox and relay, behind TLS. Yields the flags that name each."""
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(key := folder / "key.pem")
    # The root is sent too: Wine accepts a chain that leads to no root at all.
    authority.cert_pem.write_to_path(root := folder / "root.pem")
    endpoint = f"ssl:{{port}}:interface={LOOPBACK}:privateKey={key}:extraCertChain={root}"
    twist = (sys.executable, "-m", "twisted")
    unused = f"--port=unix:{folder / 'relay'}"
    with (
        Service(*twist, "wormhole-mailbox", f"--port={endpoint}", f"--channel-db={folder / 'db'}") as mailbox,
        Service(
            *twist,
            "transitrelay",
            unused,
            f"--websocket={endpoint}",
            "--websocket-url=wss://localhost:{port}",
        ) as relay,
    ):
        yield (
            ("--mailbox", f"wss://localhost:{mailbox.port}/v1"),
            ("--relay", f"wss://localhost:{relay.port}"),
        )


@pytest.mark.parametrize(
    "hosts, joins, via",
    [
        pytest.param("linux", "windows", "relay", marks=quick),
        ("windows", "linux", "relay"),
        ("linux", "windows", "direct"),
        ("windows", "linux", "direct"),
    ],
)
def test_a_game_by_code_through_wss(start, authority, monkeypatch, tmp_path, hosts, joins, via):
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))  # for Linux alone
    flags = ("--no-direct",) if via == "relay" else ("--port", 0)
    with servers(authority, tmp_path) as (mailbox, relay):
        host = start(hosts, "Léa", "host", "--internet", *flags, *relay, *mailbox)
        guest = start(joins, "Tom", "join", host.wait_for("listening")["code"], *mailbox)
        assert guest.wait_for("connected")["via"] == via
        assert_finish_together(host, guest)


def test_a_server_whose_authority_windows_does_not_know_is_refused(tmp_path):
    with servers(trustme.CA(), tmp_path) as (mailbox, _):
        done = run("doctor", *mailbox)
    assert done.returncode == 1, done.stdout
    assert "the certificate: This computer does not trust it." in done.stdout


@quick
def test_doctor_finds_that_a_game_could_start(authority, tmp_path):
    with servers(authority, tmp_path) as (mailbox, relay):
        output_of("doctor", *mailbox, *relay)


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
    command = [WINE, PYTHON, "-c", HOLDING_THE_SETTINGS, str(seconds)]
    done = subprocess.run(command, input="", capture_output=True, encoding="cp1252", timeout=PATIENCE)
    assert done.returncode == bool(complaint) and complaint in done.stderr
    assert json.loads((home / "settings.json").read_bytes())["name"] == name
