"""The tests of a class marked `steps` build on each other, so the first failure fails the rest at once."""

import pytest

pytest.register_assert_rewrite("tests.cluster.deployment", "tests.cluster.scenario")

_FAILED_STEP = pytest.StashKey[str]()


def pytest_configure(config):
    config.addinivalue_line("markers", "steps: each test of the class needs the ones before it")


def pytest_runtest_makereport(item, call):
    if call.excinfo and item.get_closest_marker("steps"):
        item.parent.stash.setdefault(_FAILED_STEP, item.name)


def pytest_runtest_call(item):
    if step := item.parent.stash.get(_FAILED_STEP, ""):
        pytest.fail(f"not run, since {step} failed", pytrace=False)
