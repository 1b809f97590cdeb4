import pytest

from p2p_chicago.language import i18n


@pytest.fixture(autouse=True)
def _at_home_in_english(tmp_path, monkeypatch):
    """No test touches the player's own files, or depends on their locale."""
    monkeypatch.setenv("CHICAGO_HOME", str(tmp_path / "default-home"))
    monkeypatch.setenv("LANGUAGE", "en")
    i18n.set_language("en")
    yield
    i18n.set_language("en")
