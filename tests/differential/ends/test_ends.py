"""A sample of `make differential-ends`, and proof that it can fail."""

import pytest

from tests.differential.ends.bench import Bench
from tests.differential.ends.faults import FAULTS
from tests.differential.ends.generator import generate
from tests.differential.ends.judge import described, judge
from tests.differential.mutations import mutated
from tests.lab.tools import coredns_version

CASES = 20


def cases():
    return (generate("ci", number, coredns_version()) for number in range(CASES))


def test_a_seeded_sample_ends_as_predicted_and_each_planted_fault_is_caught():
    """One test, since the faults count only where the sample agrees without them."""
    with Bench() as bench:
        answers = 0
        for case in cases():
            verdict = judge(bench, case)
            assert not verdict.faults, described(case, verdict.faults)
            answers += verdict.counts["answers"]
        assert answers > 200
        for fault in FAULTS:
            with mutated(fault, FAULTS):
                if not any(judge(bench, case).faults for case in cases()):
                    pytest.fail(f"the wire agrees with a model in which {fault}")
