"""`chicago doctor` as a real process. The guard fails any test that looks up a name."""

import json
import ssl
from datetime import UTC, datetime, timedelta
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread

import pytest
import trustme

from p2p_chicago.app.doctor import Diagnosis
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.text import Text
from p2p_chicago.ui.menu.main import MainMenu
from p2p_chicago.ui.reports.doctor import as_lines
from tests.launcher import chicago
from tests.net.parts import LOOPBACK, mailbox_server, transit_relay
from tests.ui.headless import running


def doctor(*flags, **environment):
    return chicago("doctor", *flags, env=environment)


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
        await screen.press("up", "up", "enter", "end", "enter")
        assert "winden.app/terms" in screen.text
        assert "This computer only" in screen.text


def test_the_report_does_not_name_the_home_folder(tmp_path):
    home = tmp_path / "zoe.martin"
    (home / "data").mkdir(parents=True)
    (home / "data" / "settings.json").write_text("{")
    for flags in ([], ["--json"]):
        done = doctor(*flags, HOME=str(home), CHICAGO_HOME=str(home / "data"))
        assert "~/data/settings.json" in done.stdout and "zoe.martin" not in done.stdout


@pytest.mark.parametrize("path", [r"C:\Users\Zoé\AppData", r"C:\\Users\\Zoé\\AppData"])
def test_nor_on_windows_where_a_quoted_error_doubles_the_backslashes(monkeypatch, path):
    monkeypatch.setenv("HOME", r"C:\Users\Zoé")
    failure = Text("{why}", why=f"PermissionError('{path}')")
    line = as_lines(Diagnosis({"folder": failure, "game": None}, [], False, False))[2]
    assert "('~\\" in line and "Zoé" not in line


def test_a_slow_clock_is_named(tmp_path, monkeypatch):
    """To a slow clock, a new certificate is not valid yet."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    later = datetime.now(UTC) + timedelta(days=3)
    authority.issue_cert(LOOPBACK, not_before=later).configure_cert(context)
    with ThreadingTCPServer((LOOPBACK, 0), BaseRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"wss://{LOOPBACK}:{server.server_address[1]}/v1"
        done = doctor("--mailbox", url, SSL_CERT_FILE=str(tmp_path / "authority.pem"))
        server.shutdown()
    assert "the certificate: This computer does not trust it. Check its clock" in done.stdout
