import pytest

from p2p_chicago.language import i18n
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.ui.screen.pages import game


@pytest.fixture(autouse=True)
def _only_move_at_once(monkeypatch):
    monkeypatch.setattr(game, "_ONLY_MOVE_SECONDS", 0)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture(params=i18n.LANGUAGES)
def language(request):
    i18n.set_language(request.param)
    return request.param
