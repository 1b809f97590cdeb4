"""Choosing a language, and adding one."""

import re
import shutil
from types import SimpleNamespace

import pytest
from babel.messages import pofile

from p2p_chicago.app.house_rules import load_ruleset
from p2p_chicago.cli import arguments
from p2p_chicago.language import i18n
from p2p_chicago.rules import PRESETS
from scripts import translations
from tests import launcher


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({"LANGUAGE": "br_FR:fr_FR:fr"}, "fr"),
        ({"LANGUAGE": "en_GB:fr", "LANG": "fr_FR.UTF-8"}, "en"),
        ({"LANGUAGE": "", "LC_ALL": "fr_BE@euro", "LANG": "en_US"}, "fr"),
        ({"LANG": "fr-CA"}, "fr"),
        ({"LANG": "frp_FR"}, "en"),
        ({"LC_ALL": "C.UTF-8", "LANG": "fr_FR"}, "en"),
    ],
)
def test_the_locale_names_the_language(monkeypatch, variables, language):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert i18n.locale_language() == language


@pytest.mark.parametrize(
    ("typed", "level"),
    [
        ("facile", "easy"),
        ("Easy", "easy"),
        ("Robot expert", "boss"),
        ("caid", "boss"),
        ("exec:Easy", "exec:Easy"),
    ],
)
def test_a_level_is_named_as_any_screen_shows_it(typed, level):
    assert arguments.parse(["play", typed]).level == level
    assert arguments.parse(["host", "--bot", typed]).bot == level
    assert arguments.parse(["demo", "--bot", typed]).bot == level
    assert arguments.parse(["arena", "random", typed]).b == level


@pytest.mark.parametrize(("typed", "preset"), [("standard", "default"), ("Courtes", "short")])
def test_a_preset_is_named_as_any_screen_shows_it(typed, preset):
    assert load_ruleset(typed) == PRESETS[preset]


def test_a_file_outranks_another_name_for_a_preset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "standard").write_text('start = "chosen"')
    assert load_ruleset("standard").start == "chosen"


def made_up(message):
    """Sentences get a tilde in front, and typed words an "o" behind."""
    if (message.context or "").startswith("typed"):
        return message.id.partition(",")[0] + "o"
    if message.context:
        return {"English": "Tildo", ".": "·"}.get(message.id, message.id)
    return tuple(f"~{form}" for form in message.id) if message.pluralizable else f"~{message.id}"


@pytest.fixture(scope="module")
def with_a_third_language(tmp_path_factory):
    """A copy of the program to which one .po file was added."""
    root = tmp_path_factory.mktemp("program")
    shutil.copytree(translations.SOURCE, root / "p2p_chicago", ignore=shutil.ignore_patterns("__pycache__"))
    folder = root / "p2p_chicago" / "locale"
    with (folder / "fr" / "LC_MESSAGES" / "chicago.po").open("rb") as file:
        catalogue = pofile.read_po(file)
    catalogue.locale = "eo"
    for message in list(catalogue)[1:]:
        message.string = made_up(message)
    (folder / "eo" / "LC_MESSAGES").mkdir(parents=True)
    with (folder / "eo" / "LC_MESSAGES" / "chicago.po").open("wb") as file:
        pofile.write_po(file, catalogue)
    translations.pybabel("compile", "--domain=chicago", "-d", folder, "-l", "eo")

    def start(*arguments):
        env = {"PYTHONPATH": str(root), "PYTHONSAFEPATH": "1", "PYTHONUTF8": "1", "LANGUAGE": "xx:eo"}
        return launcher.start(*arguments, env=env, stderr=None, encoding="utf-8", bufsize=1)

    return start


def test_a_whole_game_in_a_made_up_language(with_a_third_language, tmp_path):
    rules, lines = tmp_path / "rules.toml", []
    rules.write_text('starto = "choseno"\n[decko]\ntradeo = 2\ndescente = 1\n')
    with with_a_third_language("play", "randomo", "--plain", "--delay=0", "--rules", rules) as game:
        print("sayo saluton", file=game.stdin)
        for line in game.stdout:
            lines.append(line)
            if line.startswith(("~Your turn: ", "~Your answer: ")):
                print(line.rpartition(": ")[2].split(",")[0].strip(), file=game.stdin)
            elif line.startswith("~Type rematch"):
                print("quito", file=game.stdin)
    told = "".join(lines)
    assert game.returncode == 0 and told.count(" places ") == 24 and "says: saluton" in told
    assert {"starto", "discardo", "placeo"} <= set(re.findall(r"~Your turn: .*?(\w+o) ", told))


def test_the_menu_goes_round_the_languages(with_a_third_language):
    with with_a_third_language("--plain") as menu:
        offered = []
        print("6", file=menu.stdin)
        for line in menu.stdout:
            if len(offered) < 4 and (found := re.fullmatch(r"(\d+)\. (English|Français|Tildo)\n", line)):
                offered.append(found[2])
                print(found[1] if len(offered) < 4 else "\n", file=menu.stdin)
    assert offered == ["Français", "English", "Tildo", "Français"]


def test_the_decimal_mark_is_the_catalogues():
    assert i18n.decimal(12.34) == "12.3"
    i18n.set_language("fr")
    assert i18n.decimal(12.34) == "12,3"


@pytest.mark.parametrize(("display", "language"), [(0x040C, "fr"), (0x0C0C, "fr"), (0x0809, "en"), (0, "en")])
def test_on_windows_the_language_is_that_of_its_menus(monkeypatch, display, language):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)
    kernel32 = SimpleNamespace(GetUserDefaultUILanguage=lambda: display)
    monkeypatch.setattr("ctypes.windll", SimpleNamespace(kernel32=kernel32), raising=False)
    monkeypatch.setattr(i18n, "sys", SimpleNamespace(platform="win32"))
    assert i18n.locale_language() == language
