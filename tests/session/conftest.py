import pytest

from tests.session.harness import Harness


@pytest.fixture
def harness(nursery):
    return Harness(nursery)
