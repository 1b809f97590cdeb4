"""`chicago doctor --internet`, on networks whose faults we know."""

import json
import re
import time

import pytest

from tests.long.two_homes.faults import (
    OWN_CONNECTION,
    SIGN_IN,
    captive_portal,
    dead_dns,
    no_connection,
    proxy_only,
    web_only,
)

PAIRINGS = {
    "transit.magic-wormhole.io:4001",
    "relay.mw.leastauthority.com:4001",
    "relay.mw.leastauthority.com:443",
}
MAILBOXES = {"relay.magic-wormhole.io:443", "mailbox.mw.leastauthority.com:443"}


@pytest.fixture
def examine(chicago, net, row):
    def examine(label, environment=()):
        line, began = row(f"`doctor`: {label}", 20), time.monotonic()
        done = chicago.doctor(net.lea, environment)
        line["seconds"] = time.monotonic() - began
        report = json.loads(done.stdout)
        assert done.returncode == (0 if report["ok"] else 1)
        assert not re.search(r"192\.168\.|11\.0\.0\.|2a00:", done.stdout + done.stderr)
        line["outcome"] = "a game can start" if report["ok"] else "it cannot, and why"
        return report

    return examine


def passed(report, check):
    return {each["server"] for each in report["checks"] if each["check"] == check and each["ok"]}


def test_doctor_with_both_ip_versions(net, examine):
    net.lea.add_ipv6()
    report = examine("IPv4 and IPv6")
    assert report["ok"]
    assert passed(report, "code") == MAILBOXES
    assert passed(report, "pairing") == PAIRINGS
    assert passed(report, "outside address") == {"relay.magic-wormhole.io:443"}


@pytest.mark.parametrize("way", ["port", "proxy"])
def test_doctor_with_the_web_alone(net, examine, way):
    if way == "port":
        web_only(net.lea)
        report = examine("only ports 80 and 443")
    else:
        report = examine("only an HTTP proxy", [f"HTTPS_PROXY={proxy_only(net.lea, net.folder)}"])
    assert report["ok"]
    assert passed(report, "code") == MAILBOXES
    assert passed(report, "pairing") == {"relay.mw.leastauthority.com:443"}


@pytest.mark.parametrize(
    ("label", "fault", "words"),
    [
        ("a captive portal", captive_portal, SIGN_IN),
        ("dead DNS", dead_dns, OWN_CONNECTION),
        ("no connection", no_connection, OWN_CONNECTION),
    ],
    ids=["portal", "dns", "unplugged"],
)
def test_doctor_with_no_way_out(net, examine, label, fault, words):
    fault(net.lea)
    report = examine(label)
    assert not report["ok"]
    assert re.search(words, report["summary"])
    assert not passed(report, "code") | passed(report, "pairing")
