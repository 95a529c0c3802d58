"""Compare the trace with whole generated clusters. It needs root. See docs/contributing/differential.md."""

import argparse
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from typing import get_args

from plugins.plugin_utils.trace.paths import End
from tests.differential.command import positive
from tests.differential.ends.bench import Bench
from tests.differential.ends.generator import generate
from tests.differential.ends.judge import described, judge
from tests.lab.tools import LabError, coredns_version


def run(seed, numbers):
    counts = Counter()
    with Bench() as bench:
        for number in numbers:
            case = generate(seed, number, coredns_version())
            verdict = judge(bench, case)
            counts.update(verdict.counts, disagreements=int(bool(verdict.faults)))
            if verdict.faults:
                print(f"--- Cluster {number}\n{described(case, verdict.faults)}", flush=True)
    return counts


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.differential.ends", description=__doc__)
    parser.add_argument("--count", type=positive, default=100)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--first", type=int, default=0, metavar="N", help="start with cluster N of the seed")
    parser.add_argument("--jobs", type=positive, default=2)
    options, start = parser.parse_args(), time.monotonic()
    numbers = range(options.first, options.first + options.count)
    with ProcessPoolExecutor(options.jobs) as pool:
        shares = [pool.submit(run, options.seed, numbers[job :: options.jobs]) for job in range(options.jobs)]
        counts = sum((share.result() for share in shares), Counter())
    print(f"CoreDNS {coredns_version()}, seed {options.seed}, {time.monotonic() - start:.0f} s")
    print(f"{counts['answers']} answers: " + ", ".join(f"{counts[end]} {end}" for end in get_args(End)))
    print(f"{counts['assumed']} went against a stated assumption; {counts['several']} had more than one possible end")
    print(f"{counts['clusters']} clusters, {counts['started']} started: {counts['disagreements']} with a disagreement")
    return 1 if counts["disagreements"] else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except LabError as failure:
        sys.exit(f"error: {failure}")
