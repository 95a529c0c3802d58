"""A repair that changes every host, beside a bare ping, on noloop_root hosts."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from tests.bench.cost import Cost, cost_of, in_turns, ratio
from tests.bench.fleets import KINDS, PING, LargeFleet


def measure(size: int, rounds: int) -> dict:
    costs = in_turns(
        {"ping": partial(_on_new_hosts, _ping, size), "repair": partial(_on_new_hosts, _repair, size)}, rounds
    )
    return {"repair_vs_ping": ratio(costs, "repair", "ping"), "repair": {"hosts": size, **costs}}


def _on_new_hosts(run, size: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        return cost_of(partial(run, LargeFleet(Path(folder), size, KINDS["looping"])))


def _ping(fleet: LargeFleet) -> None:
    run = fleet.launch(Path(shutil.copy(PING, fleet.folder)).name, "--forks", "20")
    assert run.passed and run.log.count(" ok=1 ") == len(fleet.hosts), run.log[-3000:]


def _repair(fleet: LargeFleet) -> None:
    run = fleet.by_playbook("cluster", "--forks", "20")
    assert run.passed and run.log.count(" changed=") == len(fleet.hosts), run.log[-3000:]
    assert " changed=0 " not in run.log, run.log[-3000:]
