"""`--log` says what happened, and holds nothing that should stay private."""

import io
import re
import subprocess

import pytest

from p2p_chicago import log as logging
from p2p_chicago.cli import arguments
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.net.tasks import contained
from p2p_chicago.rules import CARDS
from tests.launcher import PATIENCE, chicago, start
from tests.net.parts import LOOPBACK
from tests.processes import BotProcesses


def test_a_game_is_logged_without_a_key_secret_token_invite_hand_or_chat(tmp_path):
    logs = [tmp_path / "host.log", tmp_path / "guest.log"]
    with BotProcesses(tmp_path) as terminals:
        host = terminals("Léa", "host", "--bind", LOOPBACK, "--port", 0, "--log", logs[0])
        invite = host.wait_for("listening")["invite"]
        joining = "join", invite, "--plain", "--yes", "--log", logs[1]
        with start(*joining, home=tmp_path / "Tom", stdout=subprocess.DEVNULL, text=True) as guest:
            guest.stdin.write("say meet me at midnight\n")
            guest.stdin.flush()
            host.wait_for("chat")
            files = ("*/identity.json", "*/games/*.json", "*/games/*.secret")
            stored = " ".join(path.read_text() for pattern in files for path in tmp_path.glob(pattern))
            guest.stdin.write("resign\nyes\n")
            guest.stdin.flush()
            host.wait_for("finished")
            guest.communicate("quit\n", PATIENCE)
        assert host.process.wait(PATIENCE) == 0
    hexes = set(re.findall("[0-9a-f]{20,}", stored))
    assert len(hexes) >= 6  # two key pairs and two secrets
    private = {*hexes, *(fingerprint(key) for key in hexes if len(key) == 64), invite[3:]}
    for log in (path.read_text(encoding="utf-8") for path in logs):
        assert all(told in log for told in ("route:", "-> PLAYING", "message: sent entry", " chat\n"))
        assert [secret for secret in private if secret[:8] in log] == []
        assert not re.search("|".join(["midnight", "[0-9a-f]{16}", *CARDS]), log)


def test_an_error_is_logged_without_what_it_quotes(tmp_path):
    done = chicago("join", "not:an:address:zebra", "--plain", "--log", tmp_path / "log")
    log = (tmp_path / "log").read_text()
    assert "zebra" in done.stderr and "stop: BadInput" in log and "zebra" not in log


@pytest.mark.parametrize("command", [[], *([name] for name in arguments._commands())], ids=" ".join)
def test_every_command_takes_it(command, capsys):
    with pytest.raises(SystemExit):
        arguments.parse([*command, "--help"])
    assert "--log FILE" in capsys.readouterr().out


def test_it_is_added_to_and_spoils_no_other_file(tmp_path):
    for _ in range(2):
        assert chicago("games", "--log", tmp_path / "log").returncode == 0
    assert (tmp_path / "log").read_text().count("start:") == 2
    (tmp_path / "thesis.txt").write_text("Chapter 1")
    for name in ("thesis.txt", "no/such/folder"):
        done = chicago("games", "--log", tmp_path / name)
        assert done.returncode == 2 and "another file" in done.stderr
    assert (tmp_path / "thesis.txt").read_text() == "Chapter 1"


def test_a_contained_bug_is_logged_without_its_words(monkeypatch):
    monkeypatch.setattr(logging, "_file", file := io.StringIO())
    with contained("going direct"):
        raise KeyError("a secret")
    assert "fault: going direct KeyError at test_log.py" in file.getvalue()
    assert "secret" not in file.getvalue()


def test_a_full_disk_ends_the_log_and_nothing_else(monkeypatch):
    class Full(io.StringIO):
        def write(self, text):
            tries.append(text)
            raise OSError("No space left on device")

    tries = []
    monkeypatch.setattr(logging, "_file", Full())
    logging.log("route", "first")
    logging.log("route", "second")
    assert len(tries) == 1
