"""The audit of a Flux repository, against rendering it with the same programs and running an empty playbook."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import yaml

from plugins.plugin_utils.reading.deploy.programs import GO_SETTINGS
from tests.bench.cost import cost_of, in_turns, ratio
from tests.bench.fleets import STOCK_COREFILE
from tests.cases.fleet import Fleet
from tests.lab.tools import tool

_EMPTY = [{"hosts": "localhost", "gather_facts": False, "tasks": [{"ansible.builtin.debug": {"msg": "nothing"}}]}]
_FILES_PER_APP = 8


def measure(size: int, rounds: int) -> dict:
    """Each application has a base, an overlay with a patch, and a Flux Kustomization. Every tenth has a chart too."""
    apps = [f"app-{number}" for number in range(size // _FILES_PER_APP)]
    files = dict(_repository(apps))
    with tempfile.TemporaryDirectory() as folder:
        case = {"vars": {"noloop_manifests": ["repo"]}, "files": files | {"empty.yml": yaml.safe_dump(_EMPTY)}}
        fleet = Fleet(Path(folder), case)
        runs = {"render": partial(_render, fleet, apps), "repo": partial(_audit, fleet)}
        costs = in_turns({name: partial(cost_of, run) for name, run in runs.items()}, rounds)
    return {"repo_vs_render": ratio(costs, "repo", "render"), "repo": {"files": len(files), **costs}}


def _render(fleet: Fleet, apps: list[str]) -> None:
    commands = [[tool("kustomize"), "build", f"apps/{app}/live"] for app in ("dns", *apps)]
    commands += [[tool("helm"), "template", app, "charts/worker"] for app in apps[::10]]
    for command in [[tool("kustomize"), "build", "clusters/main"], *commands]:
        subprocess.run(
            command, cwd=fleet.folder / "repo", check=True, stdout=subprocess.DEVNULL, env=os.environ | GO_SETTINGS
        )
    assert fleet.launch("empty.yml", "--forks", "5").passed


def _audit(fleet: Fleet) -> None:
    """The loop comes from one of Flux's variables, which shows that the repository was rendered."""
    run = fleet.by_playbook("audit", "--forks", "5")
    assert {finding["code"] for finding in run.report["findings"] if finding["severity"] == "error"} == {"forward-loop"}
    assert {entry["state"] for entry in run.report["coverage"] if entry["kind"] == "file"} == {"judged"}


def _repository(apps: list[str]) -> Iterator[tuple[str, object]]:
    yield "repo/clusters/main/kustomization.yaml", {"resources": [f"{app}.yaml" for app in ("dns", *apps)]}
    yield "repo/clusters/main/dns.yaml", _flux("dns", "kube-system")
    yield "repo/apps/dns/live/kustomization.yaml", {"resources": ["coredns.yaml"]}
    corefile = STOCK_COREFILE.replace("/etc/resolv.conf", "${UPSTREAM}")
    yield "repo/apps/dns/live/coredns.yaml", _object("v1", "ConfigMap", "coredns", data={"Corefile": corefile})
    yield "repo/charts/worker/Chart.yaml", {"apiVersion": "v2", "name": "worker", "version": "1.0.0"}
    yield (
        "repo/charts/worker/templates/worker.yaml",
        yaml.safe_dump(_deployment("NAME-worker")).replace("NAME", "{{ .Release.Name }}"),
    )
    for number, app in enumerate(apps):
        base = {
            "deployment.yaml": _deployment(app),
            "service.yaml": _object("v1", "Service", app, spec={"selector": {"app": app}, "ports": [{"port": 80}]}),
            "settings.yaml": _object("v1", "ConfigMap", app, data={f"key-{key}": "${UPSTREAM}" for key in range(10)}),
            "account.yaml": _object("v1", "ServiceAccount", app),
        }
        if number % 10 == 0:
            chart = {"chart": "./charts/worker", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
            base["release.yaml"] = _object(
                "helm.toolkit.fluxcd.io/v2", "HelmRelease", app, spec={"chart": {"spec": chart}}
            )
        yield from ((f"repo/apps/{app}/base/{name}", body) for name, body in base.items())
        yield f"repo/apps/{app}/base/kustomization.yaml", {"resources": list(base)}
        yield f"repo/apps/{app}/live/kustomization.yaml", {"resources": ["../base"], "patches": [{"path": "size.yaml"}]}
        yield f"repo/apps/{app}/live/size.yaml", _object("apps/v1", "Deployment", app, spec={"replicas": 3})
        yield f"repo/clusters/main/{app}.yaml", _flux(app, app)


def _object(version: str, kind: str, name: str, **body: object) -> dict:
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, **body}


def _flux(app: str, namespace: str) -> dict:
    spec = {
        "path": f"./apps/{app}/live",
        "targetNamespace": namespace,
        "sourceRef": {"kind": "GitRepository", "name": "flux-system"},
        "postBuild": {"substitute": {"UPSTREAM": "127.0.0.1"}},
    }
    return _object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", app, spec=spec)


def _deployment(name: str) -> dict:
    container = {
        "name": "main",
        "image": "registry.example/team/app:1.0",
        "env": [{"name": f"SETTING_{key}", "value": f"value-{key}"} for key in range(8)],
        "resources": {"limits": {"memory": "256Mi"}, "requests": {"cpu": "100m", "memory": "128Mi"}},
    }
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}}
    return _object(
        "apps/v1", "Deployment", name, spec={"selector": {"matchLabels": {"app": name}}, "template": template}
    )
