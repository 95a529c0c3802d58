"""Compare the records that the trace takes from objects with the real kubernetes plugin's replies."""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from plugins.module_utils.kube import reading
from plugins.module_utils.kube.objects import dig
from tests.cases import product
from tests.differential.product import graph_of
from tests.differential.records.bench import corefile
from tests.differential.records.generator import generate, questions, thing
from tests.lab.tools import coredns_version

AUDIT_ROLE = Path(__file__).parents[3] / "deploy/audit-role.yaml"
_WATCHED = {"services": "", "namespaces": "", "endpointslices": "discovery.k8s.io"}
# For each CoreDNS: its option, and the resource and verb that its role lacks.
SERVERS = {
    "plain": ("", ()),
    "pod-names": ("endpoint_pod_names", ()),
    "ignore-empty": ("ignore empty_service", ()),
    "no-watch": ("", ("endpointslices", "watch")),
    **{f"no-{resource}": ("", (resource, "list")) for resource in _WATCHED},
}


@dataclass
class Tally:
    counts: Counter = field(default_factory=Counter)
    disagreements: list[str] = field(default_factory=list)

    def add(self, source, question, real, outcome):
        """From manifests, no pod's address is known, and no Service's."""
        addresses = set(outcome.addresses) if source == "live" else real[1]
        self.counts[f"{source} answers"] += 1
        if (outcome.end, addresses) == real:
            self.counts[f"{source} answers with records"] += real[0] == "service"
        elif source == "manifests" and outcome.steps[-1].assumes:
            self.counts[f"against a stated assumption ({outcome.steps[-1].decision.name})"] += 1
        else:
            self.disagreements.append(f"{source} {question}: {real}, not {outcome.end} {outcome.addresses}")


def judge(bench, seed, count):
    objects, tally = [item for number in range(count) for item in generate(seed, number)], Tally()
    unready = bench.apply(objects, seed)
    kubeconfigs = {name: bench.account(name, _rules(lacks)) for name, (_, lacks) in SERVERS.items()}
    audit = bench.account(
        "audit", next(item["rules"] for item in yaml.safe_load_all(AUDIT_ROLE.read_text()) if "rules" in item)
    )
    for name in SERVERS:
        bench.plane.put(_deployment(name))
    running = {name: bench.start(SERVERS[name][0], path) for name, path in kubeconfigs.items()}
    facts = reading.read(str(audit))
    assert not facts["error"] and not facts["forbidden"], facts["error"] or facts["forbidden"]
    asked = _questions(bench, objects)
    for name, (port, daemon) in running.items():
        daemon.wait_for_log("CoreDNS-")
        option, lacks = SERVERS[name]
        config_map = thing("v1", "ConfigMap", "kube-system", "coredns", data={"Corefile": corefile(option)})
        own = [item for item in facts["objects"] if item["kind"] != "Deployment" or item["metadata"]["name"] == name]
        live = graph_of(product.gather([], {}, [*own, config_map])).processes[0]
        (path := bench.lab.dir / "objects.json").write_text(json.dumps([*objects, config_map, _deployment(name)]))
        written = graph_of(product.gather([], {"noloop_manifests": [str(path)]})).processes[0]
        for namespace, question in asked:
            real = bench.ask(port, *question)
            tally.add("live", (name, *question), real, *live.outcomes(*question))
            if not lacks and namespace not in unready and question[1] == "A" and not question[0][0].isdecimal():
                tally.add("manifests", (name, *question), real, *written.outcomes(*question))
        daemon.stop()
    return tally


def _rules(lacks):
    return [
        {"apiGroups": [group], "resources": [resource], "verbs": [verb]}
        for resource, group in _WATCHED.items()
        for verb in ("list", "watch")
        if (resource, verb) != lacks
    ]


def _deployment(name):
    """It only tells the audit the image and the account."""
    labels, container = {"server": name}, {"name": "coredns", "image": f"coredns/coredns:{coredns_version()}"}
    template = {"metadata": {"labels": labels}, "spec": {"serviceAccountName": name, "containers": [container]}}
    spec = {"replicas": 0, "selector": {"matchLabels": labels}, "template": template}
    return thing("apps/v1", "Deployment", "kube-system", name, spec=spec)


def _questions(bench, objects):
    addresses = {item["metadata"]["name"]: [] for item in objects if item["kind"] == "Namespace"}
    for item in bench.all("v1", "Service") + bench.all("discovery.k8s.io/v1", "EndpointSlice"):
        name = dig(item, "metadata", "labels", "kubernetes.io/service-name") or item["metadata"]["name"]
        own = [dig(item, "spec", "clusterIP"), *(entry["addresses"][0] for entry in item.get("endpoints") or ())]
        addresses.get(item["metadata"]["namespace"], []).extend((ip, name) for ip in own if ip not in (None, "None"))
    return [(namespace, question) for namespace, own in addresses.items() for question in questions(namespace, own)]
