"""A sample on real CoreDNS. `make differential-answers` runs any number."""

from tests.differential.answers.bench import Bench
from tests.differential.answers.generator import generate
from tests.differential.answers.judge import Tally


def test_coredns_starts_and_answers_as_predicted():
    tally = Tally()
    with Bench() as bench:
        for number in range(40):
            case = generate(2, number, bench.version)
            tally.add(case, bench.run(case), bench.version)
    assert not tally.disagreements, "\n\n".join(tally.disagreements)
    assert 15 < tally.started < tally.corefiles
