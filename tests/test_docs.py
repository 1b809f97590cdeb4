import doctest
import re
from pathlib import Path

import pytest

from p2p_chicago import __version__
from p2p_chicago.cli import arguments
from p2p_chicago.storage.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("protocol/**/*.md")])
COMMANDS = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")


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
