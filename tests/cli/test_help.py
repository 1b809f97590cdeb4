"""What `--help` shows first, and last."""

import re

import pytest

from p2p_chicago.cli import arguments
from p2p_chicago.language import i18n


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_three_commands_come_first_and_close_it_as_an_example(monkeypatch, language):
    monkeypatch.setenv("COLUMNS", "80")
    i18n.set_language(language)
    parser, commands = arguments.build_parsers()
    lines = parser.format_help().splitlines()
    listed = [found[1] for line in lines if (found := re.match(r"  (\w+)  ", line))]
    assert listed[:3] == ["host", "join", "verify"]
    assert sorted(listed) == sorted(commands)
    assert [line.split()[:2] for line in lines[-3:]] == [["chicago", name] for name in listed[:3]]
    assert max(map(len, lines)) < 80


def test_the_flags_of_the_network_come_last():
    options, network = arguments.build_parsers()[1]["host"].format_help().split("\nnetwork")
    flags = r"(?m)^  (--[a-z]+)"
    assert set(re.findall(flags, network)) == {
        *("--port", "--bind", "--internet", "--mailbox", "--advertise"),
        *("--relay", "--lan", "--upnp", "--direct", "--proxy"),
    }
    assert {"--rules", "--name", "--lang"} <= set(re.findall(flags, options))
