"""A sample on real CoreDNS and a real API server. `make differential-records` runs any number."""

from tests.differential.records.bench import bench
from tests.differential.records.judge import judge


def test_the_records_are_those_of_the_real_plugin():
    with bench() as running:
        tally = judge(running, seed=1, count=6)
    assert not tally.disagreements, "\n".join(tally.disagreements)
    assert tally.counts["live answers with records"] > 100 and tally.counts["manifests answers with records"] > 10
