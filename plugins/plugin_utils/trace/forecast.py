"""A cluster now and after the next install, with or without a plan: what checks look at."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from ...module_utils.formats import resolv_conf
from ..model.addresses import canonical, why_unusable
from ..model.cluster import Cluster, File, KubeletFile, Node, State
from ..model.installer import Installer
from ..model.messages import message
from ..model.names import ANY
from ..model.plan import Plan
from .node_resolvers import upstreams_for
from .paths import Path
from .topology import Topology
from .trace import trace_to


class Forecast:
    def __init__(self, cluster: Cluster, installer: Installer, plan: Plan | None = None) -> None:
        """Without a plan, the cluster as found."""
        self.cluster, self.installer, self.planned = cluster, installer, plan is not None
        plan = plan or Plan()
        servers = self.installer.servers(cluster, plan)
        now = State(
            "now",
            cluster.facts,
            tuple(_under_plan(node, plan) for node in cluster.hosts),
            tuple(replace(server, workload=plan.applied_to(server.workload)) for server in servers),
            tuple(map(plan.applied_to, cluster.workloads)),
        )
        self.topologies = [Topology(state) for state in (now, *self.installer.predict(cluster, now, plan))]
        self.now, self.installed = self.topologies[0], self.topologies[1]
        self._upstreams: dict[str, tuple[str, ...]] = {}

    def upstreams(self, host: str) -> tuple[str, ...]:
        """The usable upstreams that the host's own set-up names, behind any local resolvers."""
        if host not in self._upstreams:
            node = self.now.hosts[host]
            self._upstreams[host] = next(filter(None, map(tuple, map(dict.fromkeys, self._sources(node)))), ())
        return self._upstreams[host]

    def own_files(self, host: str) -> set[str]:
        """The files that noloop.dns wrote, and that the host's kubelet reads now or after the next install."""
        kubelets = (topology.hosts[host].kubelet for topology in self.topologies)
        return {kubelet.path for kubelet in kubelets if kubelet and self.now.hosts[host].file(kubelet.path).ours}

    def origin(self, host: str) -> str:
        """The kubelet's own file, if nothing else names the host's upstreams. The next run must read it again."""
        node = self.now.hosts[host]
        *better, weakest = map(list, self._sources(node))
        return kubelets_own_file(node) if weakest and not any(better) else ""

    @cached_property
    def agreed_upstreams(self) -> tuple[str, ...]:
        """The upstreams that all nodes have, if all were inspected and none has others."""
        lists = [self.upstreams(host) for host in self.cluster.nodes]
        return lists[0] if not self.cluster.absent and len(set(map(frozenset, lists))) == 1 else ()

    def behind(self, address: str, host: str, names: list[str], asked: str = ANY) -> Iterator[str]:
        """The address if it is usable for these names, else the usable upstreams behind it."""
        return self._usable(self.now, address, host, names, asked)

    def sends_back(self, address: str, host: str, names: list[str]) -> bool:
        """Whether a query to the address can reach the cluster's DNS, or go round among the nodes' resolvers."""
        return any(
            _leads_back(topology, path)
            for topology in self.topologies
            if topology.locate(address, 53, topology.hosts[host])
            for name in names
            for path in trace_to(topology, topology.hosts[host], address, name)
        )

    @cached_property
    def outside_names(self) -> list[str]:
        """The names that a default forward, or the kubelet's `resolvConf` file, can be given."""
        found = (
            topology.names_to(lambda forward: forward.is_default or forward.reads_resolv_conf)
            for topology in self.topologies
        )
        return list(dict.fromkeys([ANY, *(name for names in found for name in names)]))

    def _sources(self, node: Node) -> Iterator[Iterator[str]]:
        """From the best evidence to the weakest. What the installer will leave is the same before and after it."""
        coming = self.installed.hosts[node.name]
        if (coming.host_file, coming.resolvers) != (node.host_file, node.resolvers):
            yield self._behind_all(self.installed, coming.host_file.conf.nameservers, node.name)
        lists = [node.host_file.conf.nameservers if not node.host_file.ours else ()]
        for manager in node.snapshot["managers"]:
            plain = (
                upstream["address"]
                for upstream in manager["upstreams"]
                if (upstream["zone"], upstream["port"], upstream["tls"]) == (".", 53, False)
            )
            lists.append(node.file(manager["upstream_file"]).conf.nameservers or tuple(plain))
        lists.append(node.file(kubelets_own_file(node)).conf.nameservers)
        for servers in lists:
            yield self._behind_all(self.now, servers, node.name)

    def _behind_all(self, topology: Topology, servers: tuple[str, ...], host: str) -> Iterator[str]:
        for server in servers:
            yield from self._usable(topology, server, host, self.outside_names, ANY)

    def _usable(self, topology: Topology, server: str, host: str, names: list[str], asked: str) -> Iterator[str]:
        pending, seen = [(server, topology.host_server(server, topology.hosts[host]))], set()
        while pending:
            address, place = pending.pop(0)
            unusable = why_unusable(address, self.now.network) or self.now.hosts[host].probes.why_dead(address)
            if not unusable and not self.sends_back(address, host, names):
                yield canonical(address)
            elif place and place.kind == "resolver" and place not in seen:
                seen.add(place)
                pending[:0] = [  # no resolv.conf can name a port or TLS, so only what lies behind those counts
                    (
                        upstream["address"] if upstream["port"] == 53 and not upstream["tls"] else "",
                        topology.locate(upstream["address"], upstream["port"], topology.hosts[place.host]),
                    )
                    for upstream in upstreams_for(topology.resolver(place), asked)
                ]


def _leads_back(topology: Topology, path: Path) -> bool:
    return path.end == "loop" or any(
        (send.target and send.target.place.kind != "resolver") or topology.network.serves_dns(send.address)
        for send in (*path.sends, *path.unanswered)
    )


def kubelets_own_file(node: Node) -> str:
    """The one that it has, or had before it got that of noloop.dns; "" if none is known."""
    path = node.setup.running.path if node.setup.running else ""
    path = node.file(path).origin or path
    return "" if node.file(path).ours else path


def _under_plan(node: Node, plan: Plan) -> Node:
    choice = plan.files.get(node.name)
    if choice is None:
        return node
    files = node.files
    if choice.content is not None:
        conf, origin = resolv_conf.parse(choice.content), resolv_conf.origin(choice.content)
        declared = resolv_conf.is_declared(choice.content)
        files = {**files, choice.path: File(conf, target=choice.path, ours=True, origin=origin, declared=declared)}
    return replace(node, files=files, kubelet=node.kubelet and KubeletFile(choice.path, message("model.plan")))
