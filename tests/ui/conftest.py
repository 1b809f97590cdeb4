import pytest

from p2p_chicago.storage.home import Home
from p2p_chicago.ui import i18n


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture(autouse=True)
def _english():
    i18n.set_language("en")
    yield
    i18n.set_language("en")


@pytest.fixture(params=i18n.LANGUAGES)
def language(request, _english):
    i18n.set_language(request.param)
    return request.param
