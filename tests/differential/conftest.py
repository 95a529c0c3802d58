import pytest

from tests.differential.stage import Stage


@pytest.fixture(scope="session")
def stage():
    with Stage() as stage:
        yield stage
