import pytest

from tests.session.parlour import Parlour


@pytest.fixture
def parlour(nursery):
    return Parlour(nursery)
