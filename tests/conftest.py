import os
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import pyperclip
import pytest

from p2p_chicago.language import i18n


@pytest.fixture(autouse=True)
def _at_home_in_english(tmp_path, monkeypatch):
    """No test touches the player's own files, or depends on their locale or proxy."""
    monkeypatch.setenv("CHICAGO_HOME", str(tmp_path / "default-home"))
    monkeypatch.setenv("LANGUAGE", "en")
    for name in "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY":
        monkeypatch.delenv(name, raising=False)
    i18n.set_language("en")
    yield
    i18n.set_language("en")


@pytest.fixture(autouse=True)
def system_clipboard(monkeypatch):
    """No test touches the player's own clipboard."""
    held = SimpleNamespace(text="")
    monkeypatch.setattr(pyperclip, "copy", lambda text: setattr(held, "text", text))
    monkeypatch.setattr(pyperclip, "paste", lambda: held.text)
    return held


@pytest.fixture(scope="session", autouse=True)
def names_asked(tmp_path_factory):
    """Put the guard in this process and in its children. Return the file in which it notes names."""
    folder = tmp_path_factory.mktemp("guard")
    guard = shutil.copy(Path(__file__).parent / "guard" / "sitecustomize.py", folder)
    notes = Path(runpy.run_path(guard)["NOTES"])
    notes.touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        yield notes


@pytest.fixture(autouse=True)
def _no_name_is_looked_up(names_asked):
    yield
    if names := names_asked.read_text(encoding="utf-8").split():
        names_asked.write_text("")
        pytest.fail(f"This test tried to reach {', '.join(sorted(set(names)))}.")
