"""The README's first screen: its commands are run as written, and must print the lines that it shows."""

import re
import shlex
import socket
import struct
from contextlib import ExitStack
from pathlib import Path

from p2p_chicago.net.link.check_phrase import WORDS
from p2p_chicago.storage.data_folder import Home
from tests.ui.terminal import Terminal

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")
_SIOCSIFADDR = 0x8916


def session():
    """Each command's arguments, and the lines shown under it."""
    block = re.search(r"```console\n(.*?)```", README, re.DOTALL)[1]
    for part in re.split(r"(?m)^\$ chicago ", block)[1:]:
        command, *lines = part.strip().splitlines()
        yield shlex.split(command, comments=True), lines


def take_address(address):
    """Loopback is this namespace's only interface, so the address leads nowhere else."""
    import fcntl  # Not on Windows.

    request = struct.pack("16sH2x4s16x", b"lo:1", socket.AF_INET, socket.inet_aton(address))
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFADDR, request)


def with_any_phrase(line):
    """The check phrase differs at each meeting. Its length and its vocabulary do not."""
    return re.sub(r"\w+", "WORD", line) if set(line.split()) <= set(WORDS) else line


def assert_prints(terminal, shown):
    def in_order():
        printed = map(with_any_phrase, terminal.lines)
        return all(with_any_phrase(line) in printed for line in shown)

    assert shown
    terminal.until(in_order, f"the README's lines {shown}")


def test_the_output_shown_is_what_the_program_prints(tmp_path, monkeypatch):
    (host, host_shown), (join, join_shown), (verify, verify_shown) = session()
    assert (host[0], join[0], verify[0]) == ("host", "join", "verify")
    take_address(join[1])
    monkeypatch.chdir(ROOT)
    with ExitStack() as stack:

        def run(name, arguments):
            Home(tmp_path / name).change_settings(name=name)
            return stack.enter_context(Terminal(*arguments, home=tmp_path / name, size=(80, 200)))

        lea = run("Léa", host)
        answer = re.search('Léa answers "(.*?)"', README)[1]
        lea.type(lea.expect(rf"(\d)\. {answer}")[1] + "\r")
        assert_prints(lea, host_shown)
        tom = run("Tom", join)
        for player in lea, tom:
            player.expect("same phrase")
            player.type("yes\r")
        assert_prints(tom, join_shown)
        anybody = run("Zoé", verify)
        assert_prints(anybody, verify_shown)
        assert anybody.wait() == 0
