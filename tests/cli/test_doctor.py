"""`chicago doctor` as a real process. The guard fails any test that looks up a name."""

import json
import os
import subprocess
import sys

from p2p_chicago.storage.home import Home
from p2p_chicago.ui.menu.main import MainMenu
from tests.net.parts import LOOPBACK, mailbox_server, transit_relay
from tests.ui.headless import running


def doctor(*flags, **environment):
    command = [sys.executable, "-m", "p2p_chicago", "doctor", *flags]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)


def test_alone_it_checks_this_computer_and_contacts_nobody_whatever_the_settings():
    Home.find().change_settings(internet=True, relay="relay.example.org")
    done = doctor("--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"]) == (0, True)
    assert {each["check"]: each["ok"] for each in report["checks"]} == {
        "terminal": False,
        "folder": True,
        "bot": True,
        "game": True,
    }


def test_it_tries_the_real_servers_and_names_no_address_of_the_players(tmp_path):
    with mailbox_server(tmp_path) as mailbox, transit_relay() as relay:
        done = doctor("--mailbox", mailbox.url, "--relay", relay.url)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "ok  your server for codes, a code" in done.stdout
    assert "ok  your relay, a pairing" in done.stdout
    down = doctor("--relay", relay.address)
    assert down.returncode == 1
    assert "NO  your relay, a pairing" in down.stdout
    assert "Your server cannot be used" in down.stdout
    assert LOOPBACK not in done.stdout + down.stdout


def test_a_data_folder_that_cannot_be_used_is_a_finding(tmp_path):
    (tmp_path / "file").touch()
    done = doctor(CHICAGO_HOME=str(tmp_path / "file" / "home"))
    assert (done.returncode, done.stderr) == (1, "")
    assert "NO  the data folder" in done.stdout


def test_damaged_settings_are_a_finding_and_no_server_is_tried_without_their_proxy(tmp_path):
    (tmp_path / "settings.json").write_text('{"version": 1, "proxy": ["http://tom:s3cret@proxy"]}')
    done = doctor("--internet", "--json", CHICAGO_HOME=str(tmp_path))
    checks = {each["check"]: each["ok"] for each in json.loads(done.stdout)["checks"]}
    assert (done.returncode, checks) == (1, {"terminal": False, "folder": False, "bot": True, "game": True})
    assert "s3cret" not in done.stdout


async def test_the_menu_asks_before_it_contacts_anybody():
    async with running(lambda screen: MainMenu(screen.frontend, Home.find()).run()) as screen:
        await screen.press("up", "up", "up", "up", "enter")
        assert "winden.app/terms" in screen.text
        assert "This computer only" in screen.text
