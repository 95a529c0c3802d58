"""The whole of cluster.yml on noloop_root hosts: its time, and the controller's peak memory."""

import os
import re
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from tests.bench.fleets import KINDS, LargeFleet


def measure(size: int) -> dict:
    return {"whole": {count: _measure_one(count) for count in (size // 10, size)}}


def _measure_one(size: int) -> dict:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
        fleet = LargeFleet(Path(folder), size, KINDS["kubespray_defaults"])
        start, cpu_before, peak = time.perf_counter(), _cpu_of_children(), 0
        job = pool.submit(fleet.by_playbook, "cluster", "--forks", "20")
        while wait([job], timeout=0.5).not_done:
            peak = max(peak, sum(map(_kibibytes_below, _children(os.getpid()))))
        seconds, run = round(time.perf_counter() - start, 1), job.result()
    assert run.passed and len(run.report["plan"]["hosts"]) == size, run.log[-3000:]
    print(f"cluster.yml on {size} noloop_root hosts: {seconds} s, {peak // 1024} MiB", flush=True)
    return {"seconds": seconds, "cpu_seconds": round(_cpu_of_children() - cpu_before, 1), "peak_mib": peak // 1024}


def _cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _children(pid: int) -> list[int]:
    return [int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()]


def _kibibytes_below(pid: int) -> int:
    """Proportional set sizes, so that the pages which forked workers share count once."""
    try:
        own = re.search(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
        return (int(own[1]) if own else 0) + sum(map(_kibibytes_below, _children(pid)))
    except OSError:  # it has ended
        return 0
