"""The operator's variables that have no effect under Kubespray."""

from collections.abc import Iterator

from ....module_utils.paths import RESOLVED_UPLINK
from ...model.cluster import Cluster, Facts, Node
from ...model.findings import Finding
from ...model.installer import setting_ignored
from ...model.messages import Location, message
from ...model.variables import Variables
from ...reading.settings import UPSTREAMS, read_upstreams
from ...reading.zones import RECORDS
from . import hosts_key, secondary
from .detect import dns_mode, has_cache
from .hosts import FLAGS, overrides_inventory, rewrites_resolver


def ignored_settings(cluster: Cluster) -> Iterator[Finding]:
    variables = cluster.facts.variables
    for node in cluster.nodes.values():
        yield from _on_node(node, variables)
        yield from (_overridden_by_export(node, name) for name in node.variables.outdated_exports)
    if has_cache(variables):
        yield from _with_node_cache(cluster.facts)
    elif variables.has("nodelocaldns_external_zones"):
        yield setting_ignored("kubespray.no-cache", "nodelocaldns_external_zones")
    lines = (cluster.facts.settings.hosts_file or "").splitlines()
    if numbers := tuple(number for number, line in enumerate(lines, 1) if hosts_key.is_passed_over(line)):
        yield setting_ignored("declared.passed-over", RECORDS, numbers=numbers)
    if variables.has("manual_dns_server") and dns_mode(variables) != "manual":
        yield setting_ignored("kubespray.not-manual", "manual_dns_server")
    if variables.has("external_cloud_provider") and variables.text("cloud_provider").lower() != "external":
        yield setting_ignored("kubespray.not-external", "external_cloud_provider")


def _overridden_by_export(node: Node, name: str) -> Finding:
    """Upstreams that the operator has replaced may be retired, so those are an error."""
    variable, fix = Location(name), message("declared.export-wins-fix")
    if name != UPSTREAMS:
        summary = message("declared.export-wins-whole", variable=variable)
        return Finding(
            "setting-ignored", summary, fix, (node.name,), "warning", ("installed",), subject=(name, "export")
        )
    own, exported = read_upstreams(node.variables.without_exported()), read_upstreams(node.variables)
    summary = message("declared.export-wins", variable=variable, own=own or [message("drift.none")], exported=exported)
    return Finding("upstream-drift", summary, fix, (node.name,), moments=("installed",), subject=(name, "export"))


def _with_node_cache(facts: Facts) -> Iterator[Finding]:
    variables, zones = facts.variables, facts.settings.zones
    cached = {zone for entry in zones["node-cache"] for zone in entry.zones}
    missed = [zone for entry in zones["coredns"] for zone in entry.zones if zone not in cached]
    if outside := tuple(zone for zone in missed if not zone.endswith((".arpa", facts.domain))):
        yield setting_ignored("kubespray.zones-bypassed", "coredns_external_zones", zones=outside)
    if variables.boolean(secondary.SWITCH):
        if any(entry.rewrite for entry in zones["node-cache"]):
            yield setting_ignored("kubespray.secondary-rewrite", "nodelocaldns_external_zones", switch=secondary.SWITCH)
        if variables.has("old_dns_domains"):
            yield setting_ignored("kubespray.secondary-lacks", "old_dns_domains", switch=secondary.SWITCH)


def _on_node(node: Node, shared: Variables) -> Iterator[Finding]:
    variables = node.variables
    chosen = variables.path("kube_resolv_conf", RESOLVED_UPLINK)
    is_operators = not variables.is_exported("kube_resolv_conf") and "kube_resolv_conf" not in variables.forced
    if overrides_inventory(node) and chosen != RESOLVED_UPLINK and is_operators:
        yield setting_ignored(
            "kubespray.file-overridden", "kube_resolv_conf", node.name, path=RESOLVED_UPLINK, chosen=chosen, flags=FLAGS
        )
    if read_upstreams(variables) != read_upstreams(shared):
        yield setting_ignored("kubespray.own-upstreams", UPSTREAMS, node.name)
    if variables.has("searchdomains") and variables.text("resolvconf_mode") == "none":
        yield setting_ignored("kubespray.search-unused", "searchdomains", node.name)
    for name in ("nameservers", "disable_host_nameservers"):
        if not (variables.boolean(name) if name.startswith("disable") else variables.has(name)):
            continue
        if not rewrites_resolver(variables):
            yield setting_ignored("kubespray.resolver-left-alone", name, node.name)
        elif node.manager("systemd-resolved") and not node.manager("dhclient"):
            yield setting_ignored("kubespray.only-fallback", name, node.name)
