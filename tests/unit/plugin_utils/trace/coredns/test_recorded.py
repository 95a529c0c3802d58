"""The model, judged by what a current CoreDNS did. It needs neither the program nor root."""

from typing import get_args

import pytest

from plugins.plugin_utils.trace.coredns.outcomes import End
from tests.differential.answers import recording
from tests.differential.answers.faults import FAULTS
from tests.differential.answers.judge import Tally


@pytest.fixture(scope="module")
def recorded():
    return recording.read()


def test_every_start_and_every_end_is_as_recorded(recorded):
    (version, results), tally = recorded, Tally()
    for case, replies in results:
        tally.add(case, replies, version)
    assert not tally.disagreements, "\n\n".join(tally.disagreements[:3])
    assert tally.unknown_share < 0.02
    assert set(tally.ends) == set(get_args(End))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(recorded, fault):
    (version, results), tally = recorded, Tally()
    with FAULTS[fault]():
        for case, replies in results:
            tally.add(case, replies, version)
            if tally.disagreements:
                return
    pytest.fail("the recording agrees with a broken model")
