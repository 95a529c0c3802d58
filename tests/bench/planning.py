"""Checking, planning and reporting alone, for two sizes of each kind of fleet and of Corefile."""

import gc
import statistics
import time
from collections.abc import Callable

from plugins.plugin_utils import pipeline
from plugins.plugin_utils.model.inputs import Inputs
from plugins.plugin_utils.report import report_json
from tests.bench.fleets import KINDS, ZONE_KINDS, gathered, with_zones


def measure_nodes(size: int, rounds: int) -> dict:
    def seconds(kind: str, count: int) -> float:
        taken, _, written = timed(gathered(kind, count))
        assert len(written["plan"]["hosts"]) == count and (written["verdict"] == "errors") == (kind != "healthy")
        return taken

    return scaling("plan", KINDS, seconds, size, rounds)


def measure_zones(size: int, rounds: int) -> dict:
    def seconds(kind: str, count: int) -> float:
        taken, result, _ = timed(with_zones(kind, count))
        (corefile,) = result.planning.draft.plan.corefiles.values()
        assert corefile.count("forward . 203.0.113.53\n") == count
        return taken

    return scaling("zones", ZONE_KINDS, seconds, size, rounds)


def scaling(name: str, kinds, seconds: Callable[[str, int], float], size: int, rounds: int) -> dict:
    """The ratio is that of the kind which scales worst."""
    results = {}
    for kind in kinds:
        turns = [(_mean_of_ten(seconds, kind, size // 10), seconds(kind, size)) for _ in range(rounds)]
        small, large = zip(*turns, strict=True)
        medians = statistics.median(small), statistics.median(large)
        print(f"{name}, {kind}: {medians[0]} s for {size // 10}, {medians[1]} s for {size}", flush=True)
        results[kind] = {"ratio": round(medians[1] / medians[0], 2), "seconds": {size // 10: small, size: large}}
    return {f"{name}_{size}_vs_{size // 10}": max(one["ratio"] for one in results.values()), name: results}


def _mean_of_ten(seconds: Callable[[str, int], float], kind: str, size: int) -> float:
    """As much work as one large run, so that the machine's changes of speed touch both alike."""
    return round(statistics.mean(seconds(kind, size) for _ in range(10)), 3)


def timed(inputs: Inputs, may_be_refused: bool = False) -> tuple[float, pipeline.Result, dict]:
    forget_caches()
    start = time.process_time()
    result = pipeline.run(inputs)
    written = report_json.build(result, "2000-01-01T00:00:00Z")
    seconds = round(time.process_time() - start, 3)
    assert may_be_refused or not result.refused
    return seconds, result, written


def forget_caches() -> None:
    """A real run starts with none."""
    for one in gc.get_objects():
        if type(one).__name__ == "_lru_cache_wrapper" and one.__module__.startswith("plugins."):
            one.cache_clear()
    gc.collect()
