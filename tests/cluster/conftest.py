"""After a test marked `essential` has failed, the rest of its class fails at once instead of waiting in vain."""

import pytest

pytest.register_assert_rewrite(
    "tests.cluster.deployment",
    "tests.cluster.faults",
    "tests.cluster.scenario",
    "tests.cluster.traffic",
    "tests.lab.traces",
)

_FAILED_STEP = pytest.StashKey[str]()


def pytest_runtest_makereport(item, call):
    if call.excinfo and item.get_closest_marker("essential"):
        item.parent.stash[_FAILED_STEP] = item.name


def pytest_runtest_call(item):
    if step := item.parent.stash.get(_FAILED_STEP, ""):
        pytest.fail(f"not run, since {step} failed", pytrace=False)
