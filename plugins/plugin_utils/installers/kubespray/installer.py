"""Kubespray: it renders everything from variables at each run, so the plan is variables too."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ....module_utils.paths import RESOLVED_UPLINK
from ....module_utils.repair.edit import Edit
from ...model.addresses import Network, Subnet, subnet_of
from ...model.cluster import Cluster, DnsServer, Facts, KubeletFile, Node, State, Workload
from ...model.documents import records_at, text_at
from ...model.errors import InvalidInput
from ...model.plan import Plan, Setting
from ...model.taints import CONTROL_PLANE, tolerates_uninitialized, tolerations_in
from ...model.variables import Variables
from ...reading.servers import STOCK_MANIFEST, Program, dns_server
from ...reading.settings import UPSTREAMS, read_upstreams
from ..base import Found, Installer, families, nth, subnets, variables_dns
from . import corefile, cures, hosts, workloads
from .cures import FORWARD_OPTIONS
from .defaults import ROLE_DEFAULTS, SUBNETS
from .hosts import FLAGS, overrides_inventory

if TYPE_CHECKING:
    from ...planner.draft import Draft


class Kubespray(Installer):
    name = "kubespray"
    variables = (
        *corefile.VARIABLES,
        *workloads.VARIABLES,
        *("dns_mode", "manual_dns_server", "skydns_server_secondary", "deploy_coredns", "dns_extra_tolerations"),
        *hosts.VARIABLES,
        FORWARD_OPTIONS,
    )

    def network(self, variables: Variables, found: Found) -> Network:
        defaults = replace(variables, values={**SUBNETS, **variables.values})
        services = subnets(defaults, "kube_service_addresses")
        pods = subnets(defaults, "kube_pods_subnet")
        if not services:
            raise InvalidInput("ipv4_stack and ipv6_stack are both off, or kube_service_addresses is empty.")
        if not variables.has("kube_service_addresses"):
            services = tuple(dict.fromkeys(found.service_subnets + services)) if found.service_subnets else services
        if not variables.has("kube_pods_subnet"):
            pods = found.pod_subnets or pods
        cluster_dns = tuple(dict.fromkeys(_coredns_addresses(variables, services[0]) + found.cluster_dns))
        if _mode(variables) == "manual":  # the server may be one of the site's own
            cluster_dns = tuple(address for address in cluster_dns if subnet_of(address, services + pods))
        # The cache's address stays on the list when it is off, since an earlier run may have left it in a file.
        cache = tuple(dict.fromkeys((_cache_address(variables), *found.node_cache)))
        return Network(cluster_dns, cache, services, pods, families(variables, pods + services, cluster_dns))

    def stock_corefiles(self, facts: Facts, plan: Plan) -> dict[Program, str]:
        variables = plan.variables(facts.variables)
        common = variables, facts.domain, read_upstreams(variables), variables.mapping(FORWARD_OPTIONS)
        corefiles: dict[Program, str] = {}
        if _mode(variables).startswith("coredns"):
            corefiles["coredns"] = corefile.coredns(*common)
        if _has_cache(variables) and _mode(variables) != "none":
            targets = _coredns_addresses(variables, facts.network.service_subnets[0])
            corefiles["node-cache"] = corefile.node_cache(*common, _cache_address(variables), targets)
        return corefiles

    def expected_workloads(self, facts: Facts, nodes: Sequence[Node]) -> list[Workload]:
        return [] if facts.objects.live else list(workloads.deployed_by_kubespray(facts))

    def servers(self, cluster: Cluster, plan: Plan) -> list[DnsServer]:
        rendered = {server.program: server for server in self._rendered(cluster, plan)}
        return [
            _with_kubesprays_tolerations(one, cluster.facts.variables) if one.config_map else rendered[one.program]
            for one in super().servers(cluster, plan)
        ]

    def predict(self, cluster: Cluster, now: State, plan: Plan) -> list[State]:
        facts = cluster.facts
        rendered = self._rendered(cluster, plan)
        if not facts.variables.boolean("deploy_coredns", True):
            rendered = [server for server in rendered if server.program != "coredns" or not now.coredns]
        kept = [server for server in now.servers if all(server.program != one.program for one in rendered)]
        own = [plan.applied_to(workload) for workload in workloads.deployed_by_kubespray(facts)]
        others = [
            workload for workload in now.workloads if workload.host or all(workload.key != one.key for one in own)
        ]
        state = super().predict(cluster, now, plan)[0]
        state = replace(
            state,
            hosts=tuple(_after_last_play(node, facts, plan) for node in state.hosts),
            servers=tuple(sorted([*rendered, *kept], key=lambda server: server.program)),
            workloads=(*own, *others),
        )
        # What was given for nodes with no pods yet is judged on the nodes as they will be.
        objects = [server.config_map for server in now.servers] + [workload.object for workload in now.workloads]
        given = not cluster.deployed and any(objects)
        return [state, replace(state, servers=now.servers, workloads=now.workloads)] if given else [state]

    def next_file(self, cluster: Cluster, node: Node, plan: Plan) -> KubeletFile:
        return hosts.kubelet_file(node)

    def rendered_from_ours(self, facts: Facts, servers: Sequence[DnsServer]) -> bool:
        """Only if nobody has edited them, and each is word for word what one list of upstreams gives."""
        real = [server for server in servers if server.config_map]
        named = cures.named_upstreams(real)
        if not named or any(_is_edited(server) for server in real):
            return False
        rendered = self.stock_corefiles(facts, Plan(settings={UPSTREAMS: Setting(list(named), None)}))
        return all(server.text.split() == rendered.get(server.program, "").split() for server in real)

    def cure_together(self, draft: Draft) -> None:
        cures.cure_together(draft)

    def finish(self, draft: Draft) -> None:
        cures.express_in_variables(draft)

    def search_domains(self, node: Node) -> tuple[str, ...]:
        return hosts.search_domains(node.variables)

    def air_gap_servers(self, facts: Facts) -> tuple[str, ...]:
        return facts.network.cluster_dns[:1]

    def kubelet_edits(self, cluster: Cluster, node: Node, path: str, plan: Plan) -> list[Edit]:
        """The bytes that Kubespray's next run renders, so that it restarts nothing again."""
        kubelet, current = node.snapshot["kubelet"], node.setup.next_start
        if not (node.deployed and kubelet and current) or current.path == path:
            return []
        edits = [
            Edit(op="yaml", path=config["path"], keys=["resolvConf"], value=path) for config in kubelet["configs"][:1]
        ]
        overridden = current.is_flag or not edits or len(kubelet["configs"]) > 1
        if overridden or FLAGS in plan.host_settings.get(node.name, {}):
            place = kubelet["flag_place"]
            edits.append(
                Edit(op="flag", path=place["path"], variable=place["variable"], name="resolv-conf", value=path)
            )
        return edits

    def ignored(self, cluster: Cluster) -> Iterator[tuple[str, str, str]]:
        variables = cluster.facts.variables
        for node in cluster.nodes.values():
            yield from ((node.name, *texts) for texts in _ignored_on(node, variables))
        if _has_cache(variables) and variables.has("coredns_external_zones"):
            cached = {zone for entry in cluster.facts.settings.zones["node-cache"] for zone in entry.zones}
            zones = [zone for entry in cluster.facts.settings.zones["coredns"] for zone in entry.zones]
            domain = cluster.facts.domain
            if missed := [zone for zone in zones if zone not in cached and not zone.endswith((".arpa", domain))]:
                why = (
                    f"coredns_external_zones has no effect for {', '.join(missed)}: the node cache sends outside "
                    "names past CoreDNS."
                )
                yield "", why, "Add the same zones to nodelocaldns_external_zones."
        if not _has_cache(variables) and variables.has("nodelocaldns_external_zones"):
            yield "", "nodelocaldns_external_zones has no effect without the node cache.", "Use coredns_external_zones."
        if variables.has("manual_dns_server") and _mode(variables) != "manual":
            yield "", "manual_dns_server has no effect unless dns_mode is manual.", "Set dns_mode, or remove it."
        if variables.has("external_cloud_provider") and variables.text("cloud_provider").lower() != "external":
            yield "", "external_cloud_provider has no effect unless cloud_provider is external.", "Set cloud_provider."

    def _rendered(self, cluster: Cluster, plan: Plan) -> list[DnsServer]:
        facts, servers = cluster.facts, []
        for program, text in self.stock_corefiles(facts, plan).items():
            server = dns_server(program, facts, (), text, "Kubespray's rendering of the inventory")
            servers.append(replace(_with_kubesprays_tolerations(server, facts.variables), editable=False))
        return servers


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


def _mode(variables: Variables) -> str:
    return variables.choice("dns_mode", ("coredns", "coredns_dual", "manual", "none"))


def _has_cache(variables: Variables) -> bool:
    return variables.boolean("enable_nodelocaldns", True)


def _cache_address(variables: Variables) -> str:
    return next(iter(variables.addresses("nodelocaldns_ip")), str(ROLE_DEFAULTS["nodelocaldns_ip"]))


def _coredns_addresses(variables: Variables, services: Subnet) -> tuple[str, ...]:
    if _mode(variables) == "manual":
        if not variables.addresses("manual_dns_server"):
            raise InvalidInput("dns_mode is manual, but manual_dns_server is empty.")
        return variables.addresses("manual_dns_server")
    first = variables_dns(variables) or (nth(services, 3),)
    second = variables_dns(variables, "skydns_server_secondary") or (nth(services, 4),)
    return first + second if _mode(variables) == "coredns_dual" else first


def _after_last_play(node: Node, facts: Facts, plan: Plan) -> Node:
    variables = facts.variables
    if not node.member or _mode(variables) == "none" or not hosts.rewrites_resolver(node.variables):
        return node
    cluster_dns = (
        (_cache_address(variables),)
        if _has_cache(variables)
        else _coredns_addresses(variables, facts.network.service_subnets[0])
    )
    nameservers = plan.variables(node.variables, node.name).addresses("nameservers")
    return hosts.after_last_play(node, cluster_dns, nameservers)


def _ignored_on(node: Node, shared: Variables) -> Iterator[tuple[str, str]]:
    variables = node.variables
    chosen = variables.text("kube_resolv_conf", RESOLVED_UPLINK)
    is_operators = not variables.is_exported("kube_resolv_conf") and "kube_resolv_conf" not in variables.forced
    if overrides_inventory(node) and chosen != RESOLVED_UPLINK and is_operators:
        yield (
            f"kube_resolv_conf has no effect here: on this distribution Kubespray overrides it with {RESOLVED_UPLINK}.",
            f"Put --resolv-conf={chosen} in {FLAGS} instead.",
        )
    if read_upstreams(variables) != read_upstreams(shared):
        yield (
            f"This host's {UPSTREAMS} reaches no Corefile: Kubespray renders both with the first control plane node's.",
            "Give all nodes one list, or none: each node's pods then use its own resolvers.",
        )
    if variables.has("searchdomains") and variables.text("resolvconf_mode") == "none":
        yield "searchdomains has no effect while resolvconf_mode is none.", "Set the search list on the hosts."
    for name in ("nameservers", "disable_host_nameservers"):
        if not (variables.boolean(name) if name.startswith("disable") else variables.has(name)):
            continue
        if not hosts.rewrites_resolver(variables):
            yield f"{name} has no effect unless resolvconf_mode is host_resolvconf.", "Remove it."
        elif node.manager("systemd-resolved") and not node.manager("dhclient"):
            why = "Kubespray's drop-in for systemd-resolved keeps the links' servers, and has only a fallback list"
            yield f"{name} has no lasting effect here: {why}, which its own DNS= switches off.", "Set the link's DNS."
