import pytest

from tests.lab.inside import inside
from tests.lab.network import Lab
from tests.live.steps import Steps
from tests.live.world import World


@pytest.fixture(scope="session")
def shared_world():
    with Lab() as lab, inside(lab.hub):
        world = World(lab)
        yield world
        world.doubles.close()


@pytest.fixture
def world(shared_world):
    shared_world.reset()
    yield shared_world
    errors, shared_world.doubles.errors = shared_world.doubles.errors, []
    assert not errors, errors[0]


@pytest.fixture
def node(world):
    with Steps(world.w1) as steps:
        yield steps


@pytest.fixture
def cluster(world):
    with Steps(world.cp) as steps:
        yield steps
