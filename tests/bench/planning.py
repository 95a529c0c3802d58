"""Checking, planning and reporting alone, for two sizes of each kind of fleet."""

import gc
import statistics
import time

from plugins.plugin_utils import pipeline
from plugins.plugin_utils.model.inputs import Inputs
from plugins.plugin_utils.outputs import report
from tests.bench.fleets import KINDS, gathered


def measure(size: int, rounds: int) -> dict:
    """The ratio is that of the kind which scales worst."""
    kinds = {kind: _measure_kind(kind, size, rounds) for kind in KINDS}
    return {f"plan_{size}_vs_{size // 10}": max(one["ratio"] for one in kinds.values()), "plan": kinds}


def _measure_kind(kind: str, size: int, rounds: int) -> dict:
    seconds = {size // 10: [], size: []}
    for _ in range(rounds):
        for count in seconds:
            seconds[count].append(_timed(gathered(kind, count), kind))
    small_time, large_time = map(statistics.median, seconds.values())
    print(f"planning {kind}: {small_time} s for {size // 10} nodes, {large_time} s for {size}", flush=True)
    return {"ratio": round(large_time / small_time, 2), "seconds": seconds}


def _timed(inputs: Inputs, kind: str) -> float:
    forget_caches()
    start = time.process_time()
    result = pipeline.run(inputs)
    written = report.build(result, "2000-01-01T00:00:00Z")
    seconds = round(time.process_time() - start, 3)
    assert len(written["plan"]["hosts"]) == len(inputs.hosts) and not result.refused
    assert (written["verdict"] == "errors") == (kind != "healthy")
    return seconds


def forget_caches() -> None:
    """A real run starts with none."""
    for one in gc.get_objects():
        if type(one).__name__ == "_lru_cache_wrapper" and one.__module__.startswith("plugins."):
            one.cache_clear()
    gc.collect()
