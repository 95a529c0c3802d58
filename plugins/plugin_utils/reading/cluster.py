"""Put the inventory, the nodes and the objects together. Each fact comes from the first of them that has it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from ipaddress import IPv4Network, IPv6Network, collapse_addresses

from ..installers.base import OCCM, Found, api_server, api_server_needs, keystone
from ..installers.kubeadm import installer as kubeadm
from ..installers.registry import installer_named
from ..model.addresses import Subnet, canonical, parse_address
from ..model.cluster import Cluster, DnsServer, Facts, Node, Workload
from ..model.documents import load_one, records_at, text_at, texts_at
from ..model.errors import InvalidInput
from ..model.inputs import Inputs
from ..model.objects import KubeObject, Objects
from ..model.plan import Plan
from ..model.taints import UNINITIALIZED
from ..model.variables import parse_domain, parse_subnets
from .servers import cache_binds, corefile_maps, dns_server, dns_services, usual_cache_address
from .settings import Settings, read_settings
from .workloads import admission_needs, cluster_workloads, static_pods

_READ_IN_PART = "the cluster"  # in the place of a manifest's path


def read_objects(inputs: Inputs, nodes: Sequence[Node]) -> Objects:
    """What was read of a cluster in part is judged as a manifest is, and so never written to."""
    for file in inputs.files:
        if file.error:
            raise file.error
    live = inputs.live is not None and inputs.live.whole
    on_nodes = (
        KubeObject(load_one(excerpt["text"], excerpt["path"]), f"{excerpt['path']} on {node.name}")
        for node in nodes
        if node.snapshot["rancher"] and not live
        for excerpt in node.snapshot["rancher"]["manifests"]
    )
    served = (KubeObject(body, "" if live else _READ_IN_PART) for body in (inputs.live.objects if inputs.live else ()))
    return Objects([*on_nodes, *(found for file in inputs.files for found in file.objects), *served], live)


def read_cluster(inputs: Inputs, nodes: Sequence[Node], objects: Objects) -> Cluster:
    """`nodes` are in the inventory's order, and there is at least one."""
    settings = read_settings(inputs.variables, [host.name for host in inputs.hosts])
    writable = inputs.grouped or settings.installer != "auto"
    if not writable and any(node.setup.installer for node in nodes):
        nodes = [replace(node, member=bool(node.setup.installer)) for node in nodes]
    members = [node for node in nodes if node.member]
    if not members:
        raise InvalidInput("No host is a node of Kubespray, kubeadm, RKE2 or k3s.", "Give an inventory that has one.")
    lead = max(members, key=lambda node: (node.control_plane, node.deployed))
    members.sort(key=lambda node: (not node.control_plane, node.name))
    workloads = [*cluster_workloads(objects), *(pod for node in members for pod in static_pods(node, objects))]
    facts = _facts(inputs, settings, members, objects, workloads)
    known = {workload.key for workload in workloads}
    workloads += [
        one for one in installer_named(facts.installer).expected_workloads(facts, members) if one.key not in known
    ]
    workloads = list(_with_described_needs(facts, workloads))
    servers = tuple(_servers(facts, workloads))
    running = any(node.deployed and not node.variables.has("noloop_root") for node in members)
    # With no kubeconfig to try, nothing says that the Kubespray run that follows can't render the Corefiles.
    follows = facts.installer == "kubespray" and inputs.live is None
    given = any(server.config_map and server.config_map.path != _READ_IN_PART for server in servers)
    return Cluster(
        facts=facts,
        hosts=tuple(sorted(nodes, key=lambda node: node.name)),
        lead=lead,
        servers=servers,
        workloads=tuple(workloads),
        absent=tuple(sorted({host.name for host in inputs.hosts} - {node.name for node in nodes})),
        left_out=len(inputs.hosts) > len(nodes) + sum(host.absence == "excluded" for host in inputs.hosts),
        unread=running and not (objects.live or follows or given),
        writable=writable,
    )


def _facts(inputs: Inputs, settings: Settings, nodes: list[Node], objects: Objects, workloads: list[Workload]) -> Facts:
    variables = inputs.variables
    installer = installer_named(_installer(settings, nodes, objects))
    configuration = kubeadm.cluster_configuration(objects)
    domain, domain_source = next(filter(lambda pair: pair[0], _domains(inputs, installer.name, nodes, objects)))
    taints = (taint for node in objects.of_kind("Node") for taint in records_at(node.body, "spec", "taints"))
    return Facts(
        installer=installer.name,
        settings=settings,
        variables=variables,
        network=installer.network(variables, _found(nodes, objects)),
        domain=domain,
        domain_source=domain_source,
        objects=objects,
        kubeadm=configuration,
        external_cloud=variables.text("cloud_provider").lower() == "external"
        or any(node.setup.external_cloud for node in nodes)
        or kubeadm.registration_arguments(objects).get("cloud-provider") == "external"
        or any(text_at(taint, "key") == UNINITIALIZED for taint in taints),
        openstack=variables.text("external_cloud_provider").lower() == "openstack"
        or any(workload.openstack for workload in workloads),
    )


def _with_described_needs(facts: Facts, workloads: list[Workload]) -> Iterator[Workload]:
    """The inventory and other objects name hosts that a workload's own manifest doesn't, or stand in for it."""
    webhooks, auth_url = tuple(admission_needs(facts.objects)), keystone(facts.variables)
    for workload in workloads:
        if workload.role == "API server":
            yield replace(workload, needs=workload.needs + webhooks)
        elif workload.openstack and all(need.source != "auth-url" for need in workload.needs):
            yield replace(workload, needs=workload.needs + auth_url)
        else:
            yield workload
    needs = api_server_needs(facts.variables) + webhooks
    if needs and all(workload.role != "API server" for workload in workloads):
        yield replace(api_server("as the inventory and the manifests describe it", []), needs=needs)
    if auth_url and facts.openstack and not any(workload.openstack for workload in workloads):
        occm = Workload(OCCM, "cloud controller", "its chart, with the overlay", host_network=True, needs=auth_url)
        yield replace(occm, dns_policy="Default", tolerates_uninitialized=True, openstack=True)


def _installer(settings: Settings, nodes: list[Node], objects: Objects) -> str:
    if settings.installer != "auto":
        for node in (node for node in nodes if node.deployed):
            pair = {settings.installer, node.setup.installer}
            if len(pair) > 1 and not pair.isdisjoint(("rke2", "k3s")):  # its files would be written, and never read
                raise InvalidInput(
                    f"noloop_installer is {settings.installer}, but {node.name} was set up by {node.setup.installer}.",
                    "Correct noloop_installer, or remove what the other installer has left on the node.",
                )
        return settings.installer
    found = Counter(node.setup.installer for node in nodes if node.deployed)
    found = found or Counter(node.setup.installer for node in nodes if node.setup.installer)
    if len(found) > 1:
        examples = {node.setup.installer: node.name for node in reversed(nodes)}
        which = ", ".join(f"{name} ({examples[name]})" for name in sorted(found))
        raise InvalidInput(
            f"The nodes were set up by different installers: {which}.",
            "Run each cluster on its own, or set noloop_installer.",
        )
    return next(iter(found), "kubespray")


def _domains(inputs: Inputs, installer: str, nodes: list[Node], objects: Objects) -> Iterator[tuple[str, str]]:
    yield inputs.variables.domain("dns_domain"), "dns_domain"
    if installer == "kubespray":
        yield inputs.variables.domain("cluster_name"), "cluster_name"
    setting = "cluster-domain" if installer in ("rke2", "k3s") else "the kubelet's clusterDomain"
    yield from ((node.setup.domain, setting) for node in nodes)
    domain = text_at(kubeadm.cluster_configuration(objects), "networking", "dnsDomain")
    yield parse_domain(domain, "networking.dnsDomain"), "kubeadm's networking.dnsDomain"
    yield parse_domain(text_at(kubeadm.kubelet_configuration(objects)[0], "clusterDomain"), "clusterDomain"), setting
    yield "cluster.local", "the default"


def _found(nodes: list[Node], objects: Objects) -> Found:
    configuration = kubeadm.cluster_configuration(objects)
    given = [address for node in nodes for address in node.setup.cluster_dns]
    given += [address for node in nodes for address in node.setup.options.get("cluster-dns", ())]
    given = given or texts_at(kubeadm.kubelet_configuration(objects)[0], "clusterDNS")
    parsed = [address for address in map(parse_address, dict.fromkeys(given)) if address]
    services = dns_services(objects)
    cache = [address for address in map(canonical, cache_binds(objects)) if address not in (*services, "0.0.0.0")]
    cluster_dns = [str(address) for address in parsed if not address.is_link_local and str(address) not in cache]
    if not cluster_dns:  # the cache has taken CoreDNS's address too
        cluster_dns = [address for address in cache[1:] if address in given]
    cache += [str(address) for address in parsed if address.is_link_local]
    cache = cache or usual_cache_address(objects)
    node_ranges = (text for node in objects.of_kind("Node") for text in texts_at(node.body, "spec", "podCIDRs"))
    return Found(
        service_subnets=_subnets(nodes, "service-cidr", "service-cluster-ip-range")
        or _split(text_at(configuration, "networking", "serviceSubnet"), "kubeadm's serviceSubnet"),
        pod_subnets=_subnets(nodes, "cluster-cidr", "cluster-cidr")
        or _split(text_at(configuration, "networking", "podSubnet"), "kubeadm's podSubnet")
        or _collapsed(parse_subnets(list(node_ranges), "a Node's podCIDRs")),
        cluster_dns=tuple(dict.fromkeys([*cluster_dns, *services])),
        node_cache=tuple(address for address in dict.fromkeys(cache) if address not in cluster_dns),
    )


def _subnets(nodes: list[Node], option: str, flag: str) -> tuple[Subnet, ...]:
    for node in nodes:
        if node.setup.options.get(option):
            return parse_subnets(node.setup.options[option], f"{option} on {node.name}")
        for excerpt in node.snapshot["static_pods"]:
            for container in records_at(load_one(excerpt["text"], excerpt["path"]), "spec", "containers"):
                for word in texts_at(container, "command") + texts_at(container, "args"):
                    if word.startswith(f"--{flag}="):
                        return _split(word.partition("=")[2], f"--{flag} in {excerpt['path']}")
    return ()


def _split(text: str, source: str) -> tuple[Subnet, ...]:
    return parse_subnets(text.replace(",", " ").split(), source)


def _collapsed(subnets: Sequence[Subnet]) -> tuple[Subnet, ...]:
    ipv4 = [subnet for subnet in subnets if isinstance(subnet, IPv4Network)]
    ipv6 = [subnet for subnet in subnets if isinstance(subnet, IPv6Network)]
    return (*collapse_addresses(ipv4), *collapse_addresses(ipv6))


def _servers(facts: Facts, workloads: list[Workload]) -> Iterator[DnsServer]:
    given = corefile_maps(facts.objects)
    stock = installer_named(facts.installer).stock_corefiles(facts, Plan())
    if "coredns" in given:
        yield dns_server("coredns", facts, workloads)
    elif "coredns" in stock:
        yield dns_server("coredns", facts, workloads, stock["coredns"], f"{facts.installer}'s stock set-up")
    if "node-cache" in given:
        yield dns_server("node-cache", facts, workloads)
    elif "node-cache" in stock and not facts.objects.live:
        yield dns_server("node-cache", facts, workloads, stock["node-cache"], "the node cache's stock set-up")
