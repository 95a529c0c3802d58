"""Compare the trace's Service records with those of real CoreDNS beside a real API server. It needs root."""

import argparse
import sys

from tests.differential.records.bench import bench
from tests.differential.records.judge import judge
from tests.lab.tools import LabError


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.differential.records", description=__doc__)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with bench() as running:
        tally = judge(running, arguments.seed, arguments.count)
    counts = [f"{what}: {count}" for what, count in sorted(tally.counts.items())]
    print(*tally.disagreements, *counts, f"disagreements: {len(tally.disagreements)}", sep="\n")
    return 1 if tally.disagreements else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except LabError as failure:
        sys.exit(f"error: {failure}")
