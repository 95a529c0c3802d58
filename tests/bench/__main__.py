"""`make bench`. docs/performance.md has the method."""

import argparse
import json
import os
import platform
import sys
from importlib.metadata import version
from pathlib import Path

from tests.bench import over_ssh, planning, whole

LIMITS = {"audit_vs_ping": 2.0, "unchanged_vs_ping": 2.5, "plan_5000_vs_500": 12}
MOST_MIB = 1024


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description="Measure speed and memory.")
    parser.add_argument("--only", choices=("ssh", "plan", "whole"), help="run one part")
    parser.add_argument("--rounds", type=int, default=3, help="runs behind each median")
    parser.add_argument("--ssh-hosts", type=int, default=100)
    parser.add_argument("--plan-nodes", type=int, default=5000)
    parser.add_argument("--root-hosts", type=int, default=1000)
    parser.add_argument("--output", type=Path, default=Path("build/bench.json"))
    options = parser.parse_args()
    parts = {
        "ssh": lambda: over_ssh.measure(options.ssh_hosts, options.rounds),
        "plan": lambda: planning.measure(options.plan_nodes, options.rounds),
        "whole": lambda: whole.measure(options.root_hosts),
    }
    machine = {"cores": len(os.sched_getaffinity(0)), "load_before": round(os.getloadavg()[0], 1)}
    results = {"machine": {**machine, "python": platform.python_version(), "ansible_core": version("ansible-core")}}
    options.output.parent.mkdir(parents=True, exist_ok=True)
    options.output.unlink(missing_ok=True)
    for name in [options.only] if options.only else parts:
        results.update(parts[name]())
        options.output.write_text(json.dumps(results, indent=2) + "\n")
    return 0 if _within_limits(results) else 1


def _within_limits(results: dict) -> bool:
    rows = [(name, results[name], limit) for name, limit in LIMITS.items() if name in results]
    rows += [(f"peak_mib at {size} hosts", one["peak_mib"], MOST_MIB) for size, one in results.get("whole", {}).items()]
    for name, value, limit in rows:
        print(f"{name}: {value} ({'within' if value <= limit else 'OVER'} the limit of {limit})")
    return all(value <= limit for _, value, limit in rows)


if __name__ == "__main__":
    sys.exit(main())
