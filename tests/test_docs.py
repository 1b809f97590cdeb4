import doctest
import re
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

from p2p_chicago import __version__
from p2p_chicago.cli import arguments
from p2p_chicago.storage.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("protocol/**/*.md")])
COMMANDS = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
PLAYERS_PAGES = [ROOT / "docs" / f"{name}.md" for name in ("installing", "playing", "friends", "learning")]


@pytest.fixture(scope="module")
def sentences():
    """All that the program can say."""
    with (ROOT / "p2p_chicago/locale/fr/LC_MESSAGES/chicago.po").open("rb") as file:
        return {message.id for message in read_po(file) if isinstance(message.id, str)}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor


def test_the_python_example_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    result = doctest.testfile("docs/commands.md", module_relative=False, encoding="utf-8")
    assert result.attempted and not result.failed


def test_every_command_and_setting_is_listed():
    assert [name for name in arguments._commands() if f"`chicago {name}" not in COMMANDS] == []
    assert [name for name in Settings.__struct_encode_fields__ if f"`{name}`" not in COMMANDS] == []


def test_the_wheel_is_named_with_this_version():
    page = (ROOT / "docs" / "installing.md").read_text(encoding="utf-8")
    assert set(re.findall(r"p2p_chicago-(.*?)-py3", page)) == {__version__}


def test_each_label_in_italics_is_on_a_screen(sentences):
    pages = " ".join(page.read_text(encoding="utf-8") for page in [*PLAYERS_PAGES, ROOT / "docs/internet.md"])
    labels = re.findall(r"(?<![*`'])\*([A-Z][\w ]+)\*", pages)
    assert labels
    assert set(labels) - {sentence.partition(":")[0] for sentence in sentences} == set()


def test_the_game_says_each_message_that_is_explained(sentences):
    table = (ROOT / "docs" / "friends.md").read_text(encoding="utf-8").partition("| --- | --- |")[2]
    starts = re.findall(r"^\| (.*?)…? \|", table, re.MULTILINE)
    assert starts
    assert [start for start in starts if not any(each.startswith(start) for each in sentences)] == []


@pytest.mark.parametrize("page", PLAYERS_PAGES, ids=lambda page: page.name)
def test_a_player_needs_no_network_language(page):
    jargon = r"(?i)\b(?:ports?|relays?|mailbox|proxy|routers?|NAT|IP|IPv[46]|TCP|TLS|DNS|UPnP)\b"
    assert re.findall(jargon, page.read_text(encoding="utf-8")) == []
