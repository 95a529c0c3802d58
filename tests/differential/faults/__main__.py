"""Inject faults that no file shows, for probes to find. It needs root. See docs/contributing/differential.md."""

import argparse
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.differential.command import positive
from tests.differential.faults.comparison import FALSE_ALARM, MISSED, WRONG_HOP, run_one
from tests.differential.faults.stage import Stage
from tests.lab.tools import LabError, coredns_version

_LEAST_RIGHT = 0.95
_NOTEWORTHY = (MISSED, FALSE_ALARM, WRONG_HOP, "with several findings", "probes not run")


def run(seed, numbers):
    counts = Counter()
    with Stage() as stage:
        for number in numbers:
            own, story = run_one(stage, seed, number)
            counts += own
            if notes := [note for note in _NOTEWORTHY if own[note]]:
                print(f"cluster {number}, {', '.join(notes)}: {story}", flush=True)
    return counts


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.differential.faults", description=__doc__)
    parser.add_argument("--count", type=positive, default=100)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--first", type=int, default=0, metavar="N", help="start with cluster N of the seed")
    parser.add_argument("--jobs", type=positive, default=3, help="stages at a time; each mostly waits for replies")
    options, start = parser.parse_args(), time.monotonic()
    numbers, jobs = range(options.first, options.first + options.count), min(options.jobs, options.count)
    version = coredns_version()
    with ProcessPoolExecutor(jobs) as pool:
        shares = [pool.submit(run, options.seed, numbers[job::jobs]) for job in range(jobs)]
        counts = sum((share.result() for share in shares), Counter())
    print(f"CoreDNS {version}, seed {options.seed}, {time.monotonic() - start:.0f} s")
    print(f"{counts['broken']} broken and {counts['healthy']} healthy clusters, {counts['findings']} findings")
    print(", ".join(f"{counts[note]} {note}" for note in _NOTEWORTHY))
    return int(
        bool(counts[MISSED] or counts[FALSE_ALARM]) or counts[WRONG_HOP] > (1 - _LEAST_RIGHT) * counts["findings"]
    )


if __name__ == "__main__":
    try:
        sys.exit(main())
    except LabError as failure:
        sys.exit(f"error: {failure}")
