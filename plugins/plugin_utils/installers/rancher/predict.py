"""What RKE2 and k3s set up at each start."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace

from ...model import stock
from ...model.cluster import Cluster, DnsServer, Facts, KubeletFile, Node, Workload
from ...model.documents import text_at
from ...model.installer import Prediction
from ...model.objects import KubeObject
from ...model.plan import Plan
from ...reading.workloads import api_server
from . import rke2_values
from .detect import automatic_file

CHART = "rke2-coredns"
OUR_KEYS = ("noloop.server", "noloop.override", posixpath.basename(stock.EMPTY_ROOT_FILE))


class RancherPrediction(Prediction):
    def expected_workloads(self, facts: Facts, nodes: Sequence[Node]) -> list[Workload]:
        workloads = []
        for node in nodes:
            pairs = (argument.partition("=") for argument in node.setup.options.get("kube-apiserver-arg", ()))
            flags = [(f"--{name.lstrip('-')}", value) for name, _, value in pairs]
            workloads += [replace(api_server("kube-apiserver-arg", flags), host=node.name)] if flags else []
        return workloads

    def next_file(self, cluster: Cluster, node: Node, plan: Plan) -> KubeletFile:
        return node.setup.next_start or automatic_file(self.name, "", node.files)


class Rke2Prediction(RancherPrediction):
    def stock_corefiles(self, facts: Facts, plan: Plan) -> stock.Corefiles:
        text = rke2_values.corefile_from_values(chart_values(facts.objects.get("HelmChartConfig", CHART)), facts.domain)
        return {**super().stock_corefiles(facts, plan), "coredns": text}


class K3sPrediction(RancherPrediction):
    def stock_corefiles(self, facts: Facts, plan: Plan) -> stock.Corefiles:
        return {**super().stock_corefiles(facts, plan), "coredns": k3s_corefile(facts.domain)}

    def air_gap_servers(self, facts: Facts) -> tuple[str, ...]:
        return facts.network.cluster_dns[:1]

    def servers(self, cluster: Cluster, plan: Plan) -> list[DnsServer]:
        """A planned Corefile holds what our keys will, so it doesn't import them too."""
        servers = super().servers(cluster, plan)
        return [replace(one, imports=_planned_imports(one)) if one.key in plan.corefiles else one for one in servers]


def k3s_corefile(domain: str) -> str:
    root = [
        *("errors", "health", "ready"),
        *stock.kubernetes(domain),
        *stock.block("hosts /etc/coredns/NodeHosts", ["ttl 60", "reload 15s", "fallthrough"]),
        *("prometheus :9153", "cache 30", "loop", "reload", "loadbalance"),
        f"import {stock.CUSTOM}/*.override",
        "forward . /etc/resolv.conf",
    ]
    return stock.server([".:53"], root) + f"import {stock.CUSTOM}/*.server\n"


def chart_values(config: KubeObject | None) -> str:
    return text_at(config.body, "spec", "valuesContent") if config else ""


def without_ours(server: DnsServer) -> dict[str, str]:
    return {path: text for path, text in server.imports.items() if posixpath.basename(path) not in OUR_KEYS}


def _planned_imports(server: DnsServer) -> dict[str, str]:
    zone = {stock.EMPTY_ROOT_FILE: stock.EMPTY_ROOT} if stock.SERVE_EMPTY_ROOT in server.text else {}
    return without_ours(server) | zone
