"""Judge the model of CoreDNS by the real program, on generated Corefiles. It needs root.

NOLOOP_COREDNS names another binary than the lab's.
"""

import argparse
import sys
import time

from tests.differential.answers import recording
from tests.differential.answers.bench import Bench
from tests.differential.answers.generator import generate
from tests.differential.answers.judge import Tally
from tests.lab.tools import LabError


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.differential.answers", description=__doc__)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--record", action="store_true", help=f"write what CoreDNS did to {recording.PATH.name}")
    arguments = parser.parse_args()
    tally, results, start = Tally(), [], time.monotonic()
    with Bench() as bench:
        for number in range(arguments.count):
            case, before = generate(arguments.seed, number, bench.version), len(tally.disagreements)
            replies = bench.run(case)
            results.append((case, replies))
            tally.add(case, replies, bench.version)
            for disagreement in tally.disagreements[before:]:
                print(f"--- Corefile {number}\n{disagreement}\n{'' if replies else bench.log[-300:]}", flush=True)
    if arguments.record:
        recording.write(bench.version, arguments.seed, results)
    print(f"CoreDNS {bench.version}, seed {arguments.seed}, {time.monotonic() - start:.0f} s: {tally}")
    return 1 if tally.disagreements else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except LabError as failure:
        sys.exit(f"error: {failure}")
