"""What RKE2 and k3s set up at each start."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....module_utils.paths import ETC_RESOLV_CONF
from ...model import stock
from ...model.cluster import Cluster, DnsServer, Facts, KubeletFile, Node, State, Workload
from ...model.documents import mapping_at, records_at
from ...model.findings import Finding
from ...model.installer import Prediction, not_read
from ...model.messages import message, names_in
from ...model.objects import SYSTEM
from ...model.plan import Plan
from ...model.taints import CONTROL_PLANE, Toleration, tolerates_uninitialized, tolerations_in
from ...model.yaml_writer import dump
from ...planner.forward_edits import Targets, set_targets
from ...reading.servers import STOCK_MANIFEST
from ...reading.workloads import api_server
from . import addons, rke2_values
from .chart_config import CHART, Values, chart_spec, secret_values, values_of
from .detect import automatic_file
from .k3s_upstreams import with_override

_ETCD = Toleration("node-role.kubernetes.io/etcd", effect="NoExecute")
ADDED_KEYS = ("noloop.server", "noloop.override", posixpath.basename(stock.EMPTY_ROOT_FILE))


class RancherPrediction(Prediction):
    def expected_workloads(self, facts: Facts, nodes: Sequence[Node]) -> list[Workload]:
        workloads = []
        for node in nodes:
            pairs = (argument.partition("=") for argument in node.setup.options.get("kube-apiserver-arg", ()))
            flags = [(f"--{name.lstrip('-')}", value) for name, _, value in pairs]
            workloads += [replace(api_server("kube-apiserver-arg", flags), host=node.name)] if flags else []
        return workloads

    def next_file(self, cluster: Cluster, node: Node, plan: Plan) -> KubeletFile:
        return node.setup.next_start or automatic_file(self.name, node.files)

    def predict(self, cluster: Cluster, now: State, plan: Plan) -> list[State]:
        (state,) = super().predict(cluster, now, plan)
        servers = (
            self.applied_again(cluster, server, plan) if server is now.coredns else server for server in now.servers
        )
        return [replace(state, servers=tuple(servers))]

    def applied_again(self, cluster: Cluster, coredns: DnsServer, plan: Plan) -> DnsServer:
        """CoreDNS once a server has started, and has undone what was changed in the cluster alone."""
        raise NotImplementedError


class Rke2Prediction(RancherPrediction):
    def stock_corefiles(self, facts: Facts, plan: Plan) -> stock.Corefiles:
        return {**super().stock_corefiles(facts, plan), "coredns": _rendered(chart_spec(facts.objects), facts)}

    def servers(self, cluster: Cluster, plan: Plan) -> list[DnsServer]:
        values = values_of(chart_spec(cluster.facts.objects), cluster.facts.objects)
        return [_with_charts_tolerations(server, values) for server in super().servers(cluster, plan)]

    def applied_again(self, cluster: Cluster, coredns: DnsServer, plan: Plan) -> DnsServer:
        facts, file = cluster.facts, addons.in_files(cluster, "HelmChartConfig", f"{SYSTEM}/{CHART}")
        if file is None or coredns.key in plan.corefiles:
            return coredns
        spec = chart_spec(facts.objects)
        text = _rendered({**spec, **mapping_at(file.body, "spec")}, facts)
        is_same = text == _rendered(spec, facts)
        return coredns if is_same else replace(coredns, text=text, source=file.path, editable=False)

    def unread(self, cluster: Cluster) -> Iterator[Finding]:
        objects = cluster.facts.objects
        is_assumed = any(server.program == "coredns" and not server.config_map for server in cluster.servers)
        for place, values in secret_values(chart_spec(objects), objects) if is_assumed else ():
            if values is None:
                why = message("rancher.secret-unread", place=place)
                yield not_read(why, message("rancher.secret-unread-fix"), *names_in(place))


class K3sPrediction(RancherPrediction):
    def stock_corefiles(self, facts: Facts, plan: Plan) -> stock.Corefiles:
        return {**super().stock_corefiles(facts, plan), "coredns": k3s_corefile(facts.domain)}

    def applied_again(self, cluster: Cluster, coredns: DnsServer, plan: Plan) -> DnsServer:
        if not is_packaged(cluster, coredns):
            return coredns
        named = {
            index: Targets([ETC_RESOLV_CONF])
            for index, forward in enumerate(coredns.router.forwards)
            if forward.is_default and not (forward.directive.origin or forward.reads_resolv_conf)
        }
        source = message("model.k3s-manifest")
        return replace(set_targets(coredns, named), source=source, editable=False) if named else coredns

    def air_gap_servers(self, facts: Facts) -> tuple[str, ...]:
        return facts.network.cluster_dns[:1]

    def servers(self, cluster: Cluster, plan: Plan) -> list[DnsServer]:
        """A planned Corefile holds what the added keys will, so it doesn't import them too."""
        servers = (with_override(server, plan.side_files.get(server.key)) for server in super().servers(cluster, plan))
        return [
            replace(server, imports=_planned_imports(server)) if server.key in plan.corefiles else server
            for server in servers
        ]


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


def is_packaged(cluster: Cluster, coredns: DnsServer) -> bool:
    """Whether its ConfigMap comes from the manifest that k3s itself writes."""
    return addons.addon_of(coredns.config_map) == "coredns" and not addons.is_skipped(cluster, "coredns")


def _rendered(spec: Values, facts: Facts) -> str:
    return rke2_values.corefile_from_values(dump(values_of(spec, facts.objects)), facts.domain)


def _with_charts_tolerations(server: DnsServer, values: Values) -> DnsServer:
    """Unless an object shows those that its pods really have."""
    if server.program != "coredns" or server.workload.source != STOCK_MANIFEST:
        return server
    given = records_at(values, "tolerations")
    own = tolerations_in(given) if "tolerations" in values else (CONTROL_PLANE, _ETCD)
    workload = replace(
        server.workload,
        tolerates_uninitialized=tolerates_uninitialized(given),
        tolerations=(Toleration("CriticalAddonsOnly"), *own),
    )
    return replace(server, workload=workload)


def without_added_keys(server: DnsServer) -> dict[str, str]:
    return {path: text for path, text in server.imports.items() if posixpath.basename(path) not in ADDED_KEYS}


def _planned_imports(server: DnsServer) -> dict[str, str]:
    zone = {stock.EMPTY_ROOT_FILE: stock.EMPTY_ROOT} if stock.SERVE_EMPTY_ROOT in server.text else {}
    return without_added_keys(server) | zone
