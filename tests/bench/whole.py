"""The whole of cluster.yml on noloop_root hosts: its time, and the controller's peak memory."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from tests.bench.cost import cost_of, kibibytes_below
from tests.bench.fleets import KINDS, LargeFleet


def measure(size: int) -> dict:
    runs = {count: _measure_one(count) for count in (size // 10, size)}
    return {"whole_peak_mib": max(run["peak_mib"] for run in runs.values()), "whole": runs}


def _measure_one(size: int) -> dict:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
        fleet = LargeFleet(Path(folder), size, KINDS["kubespray_defaults"])

        def run() -> None:
            done = fleet.by_playbook("cluster", "--forks", "20")
            assert done.passed and len(done.report["plan"]["hosts"]) == size, done.log[-3000:]

        job, peak = pool.submit(cost_of, run), 0
        while wait([job], timeout=0.5).not_done:
            peak = max(peak, kibibytes_below(os.getpid()) // 1024)
    print(f"cluster.yml on {size} noloop_root hosts: {job.result().seconds} s, {peak} MiB", flush=True)
    return {**job.result()._asdict(), "peak_mib": peak}
