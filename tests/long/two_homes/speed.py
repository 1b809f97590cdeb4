"""From `join CODE` to the deal, beside `wormhole receive` of one byte through the same servers."""

import os
import re
import subprocess
import sys
import time

import pytest

from tests.launcher import PATIENCE
from tests.long.two_homes.players import seconds_to_start

#: The round trip from each home to the servers in milliseconds, and the share of wormhole's time that we aim
#: at.
AIMS = {20: 0.5, 100: 0.7, 600: 1.1}


def wormhole(laptop, *arguments, **options):
    """With its own defaults, which reach the first operator's mailbox without TLS."""
    command = [*laptop.prefix, sys.executable, "-m", "wormhole", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": ""}
    return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, text=True, **options)


def seconds_to_receive_a_byte(net, folder, settle):
    sent, received = folder / "sent", folder / "received"
    sent.write_bytes(b"x")
    with wormhole(net.lea, "send", "--no-qr", sent, stderr=subprocess.PIPE) as sender:
        try:
            code = next(found[1] for line in sender.stderr if (found := re.search(r"code is: (\S+)", line)))
            time.sleep(settle)
            began = time.monotonic()
            with wormhole(net.tom, "receive", "--accept-file", "-o", received, code) as receiver:
                assert receiver.wait(PATIENCE) == 0
            seconds = time.monotonic() - began
        finally:
            sender.kill()
    assert received.read_bytes() == b"x"
    return seconds


@pytest.mark.parametrize("milliseconds", AIMS)
def test_beside_wormhole(chicago, net, row, tmp_path, milliseconds):
    for laptop in net.lea, net.tom:
        net.set_line(laptop.home, f"delay {milliseconds // 2}")
    settle = 1 + 5 * milliseconds / 1000  # It takes longer than this to read a code out.
    theirs = seconds_to_receive_a_byte(net, tmp_path, settle)
    host = chicago.host(net.lea)
    host.code()
    time.sleep(settle)
    guest = chicago.join(net.tom, host)
    line = row(f"a round trip of {milliseconds} ms to the servers", None)
    line["seconds"] = seconds_to_start(guest.began, host, guest)
    line["outcome"] = (
        f"{line['seconds'] / theirs:.2f} of wormhole's {theirs:.1f} s (aim {AIMS[milliseconds]})"
    )
