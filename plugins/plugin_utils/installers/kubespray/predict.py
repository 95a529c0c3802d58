"""The cluster as Kubespray's next run will leave it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...model.cluster import Cluster, DnsServer, Facts, KubeletFile, Node, State, Workload
from ...model.documents import records_at, text_at
from ...model.findings import Finding
from ...model.installer import Prediction
from ...model.messages import message
from ...model.objects import KubeObject
from ...model.plan import Plan, Setting
from ...model.stock import Corefiles
from ...model.taints import CONTROL_PLANE, tolerates_uninitialized, tolerations_in
from ...model.variables import Variables
from ...reading.servers import STOCK_MANIFEST, dns_server
from ...reading.settings import UPSTREAMS, read_upstreams
from . import corefile, hosts, secondary, workloads
from .corefile import FORWARD_OPTIONS
from .detect import cache_address, coredns_addresses, dns_mode, has_cache, pinned_image
from .hosts_key import with_records
from .ignored import ignored_settings
from .pins import named_policy, named_upstreams


class KubesprayPrediction(Prediction):
    def stock_corefiles(self, facts: Facts, plan: Plan) -> Corefiles:
        variables = plan.variables(facts.variables)
        corefiles: Corefiles = {}
        if dns_mode(variables).startswith("coredns"):
            corefiles["coredns"] = corefile.coredns(*_common(facts, variables))
        if has_cache(variables) and dns_mode(variables) != "none":
            corefiles["node-cache"] = _cache_corefile(facts, variables)
        return corefiles

    def expected_workloads(self, facts: Facts, nodes: Sequence[Node]) -> list[Workload]:
        return [] if facts.objects.live else list(workloads.deployed_by_kubespray(facts))

    def servers(self, cluster: Cluster, plan: Plan) -> list[DnsServer]:
        rendered = {server.program: server for server in self._rendered(cluster, plan)}
        return [
            with_records(_with_kubesprays_tolerations(server, cluster.facts.variables), plan.side_files.get(server.key))
            if server.config_map
            else rendered[server.program]
            for server in super().servers(cluster, plan)
        ]

    def predict(self, cluster: Cluster, now: State, plan: Plan) -> list[State]:
        facts = cluster.facts
        rendered = self._rendered(cluster, plan)
        if not facts.variables.boolean("deploy_coredns", True):
            rendered = [server for server in rendered if server.program != "coredns" or not now.coredns]
        kept = [server for server in now.servers if all(server.program != new.program for new in rendered)]
        own = [plan.applied_to(workload) for workload in workloads.deployed_by_kubespray(facts)]
        others = [other for other in now.workloads if other.host or all(other.key != new.key for new in own)]
        state = super().predict(cluster, now, plan)[0]
        state = replace(
            state,
            hosts=tuple(_after_last_play(node, facts, plan) for node in state.hosts),
            servers=tuple(sorted([*rendered, *kept], key=lambda server: server.program)),
            workloads=(*own, *others),
        )
        # What was given for nodes with no pods yet is checked on the nodes as they will be.
        objects = [server.config_map for server in now.servers] + [workload.object for workload in now.workloads]
        given = not cluster.deployed and any(objects)
        servers = tuple({server.program: server for server in (*state.servers, *now.servers)}.values())
        states = [state, replace(state, servers=servers, workloads=now.workloads)] if given else [state]
        variables = plan.variables(facts.variables)
        second = _cache_corefile(facts, variables, is_second=True) if variables.boolean(secondary.SWITCH) else ""
        return states + [other for first in (now, *states) for other in secondary.states(first, second)]

    def next_file(self, cluster: Cluster, node: Node, plan: Plan) -> KubeletFile:
        return hosts.kubelet_file(node)

    def rendered_from_plan(self, facts: Facts, servers: Sequence[DnsServer]) -> bool:
        """Only if nobody has edited them, and each is word for word what one list of upstreams gives."""
        real = [server for server in servers if server.config_map]
        named = named_upstreams(real)
        if not named or any(_is_edited(server) for server in real):
            return False
        settings = {UPSTREAMS: Setting(list(named), None)}
        if facts.settings.repairs and named_policy(real) == "sequential":  # as a plan sets it on request
            options = {**facts.variables.mapping(FORWARD_OPTIONS), "policy": "sequential"}
            settings[FORWARD_OPTIONS] = Setting(options, None)
        rendered = self.stock_corefiles(facts, Plan(settings=settings))
        return all(server.text.split() == rendered.get(server.program, "").split() for server in real)

    def search_domains(self, node: Node) -> tuple[str, ...]:
        return hosts.search_domains(node.variables)

    def air_gap_servers(self, facts: Facts) -> tuple[str, ...]:
        return facts.network.cluster_dns[:1]

    def ignored(self, cluster: Cluster) -> Iterator[Finding]:
        return ignored_settings(cluster)

    def _rendered(self, cluster: Cluster, plan: Plan) -> list[DnsServer]:
        facts, servers = cluster.facts, []
        for program, text in self.stock_corefiles(facts, plan).items():
            server = dns_server(program, facts, (), text, message("kubespray.rendering"))
            server = _with_pinned_image(with_records(server, facts.settings.hosts_file), facts.variables)
            servers.append(replace(_with_kubesprays_tolerations(server, facts.variables), editable=False))
        return servers


def _common(facts: Facts, variables: Variables) -> tuple[Variables, str, tuple[str, ...], dict[str, object]]:
    return variables, facts.domain, read_upstreams(variables), variables.mapping(FORWARD_OPTIONS)


def _cache_corefile(facts: Facts, variables: Variables, is_second: bool = False) -> str:
    targets = coredns_addresses(variables, facts.network.service_subnets[0])
    return corefile.node_cache(*_common(facts, variables), cache_address(variables), targets, is_second)


def _with_pinned_image(server: DnsServer, variables: Variables) -> DnsServer:
    """So that its Corefile is checked by the release that the inventory names."""
    image = pinned_image(server.program, variables)
    if not image:
        return server
    pod = KubeObject({"kind": "Pod", "spec": {"containers": [{"image": image}]}}, "the inventory")
    return replace(server, workload=replace(server.workload, object=pod))


def _with_kubesprays_tolerations(server: DnsServer, variables: Variables) -> DnsServer:
    """Unless an object shows those that its pods really have."""
    if server.workload.source != STOCK_MANIFEST:
        return server
    extra = [*variables.records("dns_extra_tolerations")]
    tolerates, tolerations = tolerates_uninitialized(extra), (CONTROL_PLANE, *tolerations_in(extra))
    workload = replace(server.workload, tolerates_uninitialized=tolerates, tolerations=tolerations)
    return replace(server, workload=workload)


def _is_edited(server: DnsServer) -> bool:
    """Kubespray applies its objects."""
    entries = records_at(server.config_map.body, "metadata", "managedFields") if server.config_map else []
    return any(text_at(entry, "manager") in ("kubectl-edit", "kubectl-patch", "kubectl-replace") for entry in entries)


def _after_last_play(node: Node, facts: Facts, plan: Plan) -> Node:
    variables = facts.variables
    if not (node.member and node.read) or dns_mode(variables) == "none":
        return node
    services = facts.network.service_subnets[0]
    cluster_dns = (cache_address(variables),) if has_cache(variables) else coredns_addresses(variables, services)
    node = replace(node, setup=replace(node.setup, cluster_dns=cluster_dns, domain=facts.domain))
    if not hosts.rewrites_resolver(node.variables):
        return node
    nameservers = plan.variables(node.variables, node.name).addresses("nameservers")
    return hosts.after_last_play(node, cluster_dns, nameservers)
