"""A sample on the real libraries. `make differential-libraries` runs any number."""

from dataclasses import replace

import pytest

from plugins.plugin_utils.trace.clients.libraries import GLIBC, GO, MUSL
from tests.differential.libraries.generator import generate
from tests.differential.libraries.judge import Bench, compare, judge


@pytest.fixture(scope="module")
def bench():
    with Bench() as bench:
        yield bench


@pytest.mark.parametrize("number", range(2))
def test_each_library_finds_what_is_predicted(bench, number):
    counts, disagreements = judge(bench, generate(1, number))
    assert not disagreements, "\n".join(disagreements)
    assert counts["names on which the libraries differ"] > 10


def test_the_rules_of_one_library_do_not_pass_for_another(bench):
    case = generate(1, 0)
    found = bench.run(case)
    for real, other in ((GLIBC, GO), (MUSL, GLIBC), (GO, MUSL)):
        assert compare(case, found, [replace(other, name=real.name)])[1], real.name
