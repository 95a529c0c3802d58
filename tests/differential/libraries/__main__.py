"""Compare the trace's look-ups with those of real glibc, musl and Go. It needs root."""

import argparse
import sys
from collections import Counter

from tests.differential.libraries.generator import generate
from tests.differential.libraries.judge import Bench, judge
from tests.lab.tools import LabError


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.differential.libraries", description=__doc__)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    arguments, totals = parser.parse_args(), Counter()
    with Bench() as bench:
        for number in range(arguments.count):
            counts, disagreements = judge(bench, generate(arguments.seed, number))
            totals.update(counts, disagreements=len(disagreements))
            for disagreement in disagreements:
                print(f"Corefile {number}: {disagreement}", flush=True)
    print(", ".join(f"{what}: {count}" for what, count in totals.items()))
    return 1 if totals["disagreements"] else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except LabError as failure:
        sys.exit(f"error: {failure}")
