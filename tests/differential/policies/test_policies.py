"""A sample of `make differential-policies`."""

import pytest

from plugins.plugin_utils.trace.policies import rules, selectors
from tests.differential.policies.generator import generate
from tests.differential.policies.judge import by_analyzer, disagreements

CLUSTERS = [generate(1, number) for number in range(30)]


@pytest.fixture(scope="module")
def expected():
    return by_analyzer(CLUSTERS)


def test_the_trace_agrees_with_the_analyzer(expected):
    assert disagreements(CLUSTERS, expected) == []


@pytest.mark.parametrize(
    ("holder", "name"), [(rules.Port, "has"), (rules.Block, "__call__"), (selectors.Term, "holds")]
)
def test_the_analyzer_contradicts_a_part_that_matches_everything(expected, monkeypatch, holder, name):
    monkeypatch.setattr(holder, name, lambda *_: True)
    assert disagreements(CLUSTERS, expected)
