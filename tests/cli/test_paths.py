"""Paths as people type them, drop them, and read them back."""

import os

import pytest

from p2p_chicago.paths import complete_path, typed_path
from tests.launcher import chicago

C_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.fixture
def rules(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setenv("CHICAGO_HOME", str(tmp_path / "Mes jeux préférés à moi"))
    path = tmp_path / "my games" / "l'été (2).toml"
    path.parent.mkdir()
    path.write_text('start = "chosen"')
    return path


@pytest.mark.parametrize(
    "typed",
    [
        "{home}/my games/l'été (2).toml",
        "~/my games/l'été (2).toml",
        r"{home}/my\ games/l\'été\ \(2\).toml ",  # Terminal, on a Mac
        r"'{home}/my games/l'\''été (2).toml' ",  # GNOME
        '"{home}/my games/l\'été (2).toml"',  # Windows Terminal
        "& '{home}/my games/l''été (2).toml'",  # PowerShell in VS Code
        '"~/my games/l\'été (2).toml"',
        "{url}/my%20games/l%27%C3%A9t%C3%A9%20(2).toml\r\n",
        "'{url}/my games/l'\\''été (2).toml' ",
    ],
)
def test_a_dropped_or_typed_file_is_found(rules, tmp_path, typed):
    assert typed_path(typed.format(home=tmp_path, url=tmp_path.as_uri())) == str(rules)


@pytest.mark.parametrize(
    "typed", ["", "-", "short", r"C:\new\game.jsonl", "'open", "~nobody-at-all/x", "a\0b"]
)
def test_anything_else_is_left_as_it_is(typed):
    assert typed_path(typed) == typed


def test_a_path_is_completed(rules):
    assert complete_path("~/my") == [f"~/my games{os.sep}"]
    assert complete_path("~/my games/") == ["games/l'été (2).toml"]
    assert complete_path("~/nowhere/") == complete_path("a\0b/") == []


def test_every_path_argument_knows_the_home_folder(rules, tmp_path):
    flags = ["--rules=~/my games/l'été (2).toml", "--transcript=~/game.jsonl", "--log=~/log.txt"]
    assert chicago("demo", "--bot", "random", "--delay", 0, *flags).returncode == 0
    assert b'"start":"chosen"' in (tmp_path / "game.jsonl").read_bytes() and (tmp_path / "log.txt").exists()
    assert chicago("verify", "~/game.jsonl").returncode == 0
    assert chicago("replay", "~/game.jsonl").returncode == 0


@pytest.mark.parametrize(("flags", "env"), [(["--ascii"], {}), ([], C_LOCALE)])
def test_a_printed_path_keeps_its_accents_where_other_text_cannot(rules, tmp_path, flags, env):
    shown = chicago("whoami", "--name", "Zoé", *flags, env=env).stdout
    assert "Zoe\n" in shown and f"{tmp_path / 'Mes jeux préférés à moi'}\n" in shown
    refused = chicago("verify", "--lang", "fr", rules, *flags, env=env).stderr
    assert str(rules) in refused and refused.replace(str(rules), "").isascii()
