"""Audits of manifests alone: the time for one chart's output, and the memory for a dump of a whole cluster."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import yaml

from tests.bench.cost import cost_of, in_turns, ratio
from tests.bench.fleets import STOCK_COREFILE
from tests.cases.fleet import Fleet
from tests.lab.ansible import VENV

_EMPTY = [{"hosts": "localhost", "gather_facts": False, "tasks": [{"ansible.builtin.debug": {"msg": "nothing"}}]}]
_PEAK = """
import json, resource, sys
from tests.cases import product
run = product.audit(product.gather([], {"noloop_manifests": [sys.argv[1]]}))
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(json.dumps([int(peak.split()[1]) // 1024, resource.getrusage(resource.RUSAGE_SELF).ru_utime, run.report]))
"""


def measure_chart(rounds: int) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        fleet = Fleet(Path(folder), {"manifests": [_chart()], "files": {"empty.yml": yaml.safe_dump(_EMPTY)}})
        runs = {"empty": partial(_empty, fleet), "manifests": partial(_audit, fleet), "cli": partial(_command, fleet)}
        _command(fleet)  # the first run compiles it, as an install does
        costs = in_turns({name: partial(cost_of, run) for name, run in runs.items()}, rounds)
    return {f"{name}_vs_empty": ratio(costs, name, "empty") for name in ("manifests", "cli")} | {"chart": costs}


def _empty(fleet: Fleet) -> None:
    assert fleet.launch("empty.yml", "--forks", "5").passed


def _audit(fleet: Fleet) -> None:
    run = fleet.by_playbook("audit", "--forks", "5")
    assert "forward-loop" in {finding["code"] for finding in run.report["findings"]}, run.log


def _command(fleet: Fleet) -> None:
    done = subprocess.run([VENV / "bin/noloop", "audit", fleet.folder / "manifests"], capture_output=True, check=False)
    assert done.returncode == 1 and b"forward-loop" in done.stdout, done


def _chart() -> dict:
    """The kinds of object that CoreDNS's chart renders. The Corefile loops, which shows that it was read."""
    named = {"metadata": {"name": "coredns", "namespace": "kube-system"}}
    labels = {"k8s-app": "kube-dns"}
    pod = {
        "dnsPolicy": "Default",
        "containers": [{"name": "coredns", "image": "registry.example/coredns/coredns:v1.12.0"}],
        "volumes": [{"name": "config-volume", "configMap": {"name": "coredns"}}],
    }
    rbac = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": "coredns"}}
    objects = [
        _looping_corefile(),
        {**rbac, "kind": "ClusterRole", "rules": [{"resources": ["services"], "verbs": ["list", "watch"]}]},
        {**rbac, "kind": "ClusterRoleBinding", "roleRef": {"kind": "ClusterRole", "name": "coredns"}},
        {**named, "apiVersion": "v1", "kind": "Service", "spec": {"clusterIP": "10.96.0.10", "selector": labels}},
        {
            **named,
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "spec": {"template": {"metadata": {"labels": labels}, "spec": pod}},
        },
    ]
    return {"text": yaml.safe_dump_all(objects)}


def _looping_corefile() -> dict:
    data = {"Corefile": STOCK_COREFILE.replace("/etc/resolv.conf", "127.0.0.1")}
    metadata = {"name": "coredns", "namespace": "kube-system"}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


def measure_dump(pods: int) -> dict:
    """A new process reads, judges and reports. The Corefile is the List's last item."""
    items = [*map(_pod, range(pods)), *map(_config_map, range(pods * 2 // 5)), _looping_corefile()]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "dump.yaml")
        path.write_text(yaml.dump({"apiVersion": "v1", "items": items, "kind": "List"}, Dumper=yaml.CSafeDumper))
        megabytes = round(path.stat().st_size / 1e6, 1)
        output = subprocess.run([sys.executable, "-c", _PEAK, path], check=True, stdout=subprocess.PIPE).stdout
    peak, seconds, report = json.loads(output)
    assert "forward-loop" in {finding["code"] for finding in report["findings"]}, report["findings"]
    print(f"a dump of {megabytes} MB: {peak} MiB, {seconds:.1f} s of CPU", flush=True)
    return {"dump_peak_mib": peak, "dump": {"pods": pods, "megabytes": megabytes, "cpu_seconds": round(seconds, 1)}}


def _pod(number: int) -> dict:
    name = f"app-{number}"
    containers = [
        {
            "name": f"part-{part}",
            "image": f"registry.example/team/app:{number % 50}.{part}",
            "env": [{"name": f"SETTING_{key}", "value": f"value-{number}-{key}"} for key in range(14)],
            "resources": {"limits": {"memory": "256Mi"}, "requests": {"cpu": "100m", "memory": "128Mi"}},
            "volumeMounts": [{"name": "settings", "mountPath": "/etc/app", "readOnly": True}],
        }
        for part in range(2)
    ]
    conditions = [
        {"type": kind, "status": "True", "lastTransitionTime": "2000-01-01T00:00:00Z"}
        for kind in ("Initialized", "Ready", "ContainersReady", "PodScheduled")
    ]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "namespace": f"team-{number % 40}", "labels": {"app": name}, "uid": f"{number:036}"},
        "spec": {
            "containers": containers,
            "dnsPolicy": "ClusterFirst",
            "nodeName": f"node{number % 200:04}",
            "volumes": [{"name": "settings", "configMap": {"name": f"settings-{number % 2000}"}}],
        },
        "status": {"phase": "Running", "conditions": conditions},
    }


def _config_map(number: int) -> dict:
    data = {f"part-{part}.conf": " ".join(f"key{key}={number}" for key in range(100)) for part in range(5)}
    metadata = {"name": f"settings-{number}", "namespace": f"team-{number % 40}"}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}
