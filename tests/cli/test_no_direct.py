"""A guest who keeps their address from the host, by a flag or by the settings."""

import json

from tests.net.parts import LOOPBACK, transit_relay
from tests.processes import BotProcesses


def test_a_guest_keeps_to_the_relay_until_they_say_otherwise(tmp_path):
    with transit_relay() as relay, BotProcesses(tmp_path) as chicago:
        host = chicago(
            "Léa", "host", "--bind", LOOPBACK, "--port", 0, "--relay", relay.address, "--delay", 60
        )
        listening = host.wait_for("listening")
        invite, address = listening["invite"], f"{LOOPBACK}:{listening['port']}"

        def via(*arguments):
            guest = chicago("Tom", *arguments)
            met = guest.wait_for("connected")
            guest.wait_for("started")
            guest.kill()
            return met["via"]

        assert "needs a relay" in chicago("Tom", "join", address, "--no-direct").failure(status=2)
        assert via("join", invite, "--no-direct") == "relay"
        assert via("resume", "--address", invite) == "relay"
        assert via("resume", "--direct") == "direct"
        (tmp_path / "Tom" / "settings.json").write_text(json.dumps({"version": 1, "direct": False}))
        assert via("resume") == "relay"
        assert "needs a relay" in chicago("Tom", "resume", "--address", address).failure(status=2)
