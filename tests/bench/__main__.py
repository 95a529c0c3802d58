"""`make bench`. docs/contributing/performance.md has the method."""

import argparse
import json
import os
import platform
import sys
from importlib.metadata import version
from pathlib import Path

from tests.bench import manifests, over_ssh, planning, policies, probed, releases, repair, repository, whole

LIMITS_AND_GOALS = {
    "audit_vs_ping": (1.3, 1.1),
    "probed_audit_vs_ping": (2.5, 1.5),
    "silent_extra_seconds": (30, 30),
    "unchanged_vs_ping": (1.5, 1.1),
    "plan_5000_vs_500": (11, 6),
    "repair_vs_ping": (4, 2.5),
    "zones_500_vs_50": (15, 6),
    "releases_2000_vs_200": (12, 12),
    "policies_5000_vs_500": (11, 6),
    "dump_peak_mib": (400, 100),
    "manifests_vs_empty": (2.5, 1.5),
    "cli_vs_empty": (0.7, 0.4),
    "repo_vs_render": (1.5, 1.1),
    "whole_peak_mib": (1024, 1024),
}
PARTS = {
    "plan": lambda options: planning.measure_nodes(options.plan_nodes, options.rounds),
    "zones": lambda options: planning.measure_zones(options.zones, options.rounds),
    "releases": lambda options: releases.measure(options.releases, options.rounds),
    "policies": lambda options: policies.measure(options.workloads, options.rounds),
    "dump": lambda options: manifests.measure_dump(options.dump_pods),
    "chart": lambda options: manifests.measure_chart(options.rounds),
    "repo": lambda options: repository.measure(options.repo_files, options.rounds),
    "repair": lambda options: repair.measure(options.repair_hosts, options.rounds),
    "ssh": lambda options: over_ssh.measure(options.ssh_hosts, options.ssh_rounds),
    "probed": lambda options: probed.measure(options.ssh_hosts, options.rounds),
    "mitogen": lambda options: over_ssh.measure_with_mitogen(options.ssh_hosts, options.rounds),
    "whole": lambda options: whole.measure(options.root_hosts),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description="Measure speed and memory.")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS, help="run these parts")
    parser.add_argument("--rounds", type=int, default=3, help="runs behind each figure")
    parser.add_argument("--ssh-rounds", type=int, default=5, help="the same for `ssh`, whose limits are close")
    parser.add_argument("--ssh-hosts", type=int, default=100)
    parser.add_argument("--plan-nodes", type=int, default=5000)
    parser.add_argument("--zones", type=int, default=500)
    parser.add_argument("--releases", type=int, default=2000)
    parser.add_argument("--workloads", type=int, default=5000)
    parser.add_argument("--repo-files", type=int, default=1500)
    parser.add_argument("--dump-pods", type=int, default=5000)
    parser.add_argument("--repair-hosts", type=int, default=100)
    parser.add_argument("--root-hosts", type=int, default=1000)
    parser.add_argument("--output", type=Path, default=Path("build/bench.json"))
    options = parser.parse_args()
    machine = {"cores": len(os.sched_getaffinity(0)), "load_before": round(os.getloadavg()[0], 1)}
    results = {"machine": {**machine, "python": platform.python_version(), "ansible_core": version("ansible-core")}}
    options.output.parent.mkdir(parents=True, exist_ok=True)
    options.output.unlink(missing_ok=True)
    for name in options.only:
        results.update(PARTS[name](options))
        options.output.write_text(json.dumps(results, indent=2) + "\n")
    return 0 if _within_limits(results) else 1


def _within_limits(results: dict) -> bool:
    rows = [(name, results[name], *bounds) for name, bounds in LIMITS_AND_GOALS.items() if name in results]
    for name, value, limit, goal in rows:
        verdict = "OVER its limit" if value > limit else "within its limit" if value > goal else "meets its goal"
        print(f"{name}: {value}, {verdict} (limit {limit}, goal {goal})")
    return all(value <= limit for _, value, limit, _ in rows)


if __name__ == "__main__":
    sys.exit(main())
