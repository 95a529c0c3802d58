import pytest

from tests.kubespray import pods
from tests.lab.network import Lab


@pytest.fixture
def lab():
    with Lab() as lab:
        lab.upstream(pods.RECORDS)
        yield lab
