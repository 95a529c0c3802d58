"""Talos's built-in CoreDNS, and what its files leave open."""

from collections.abc import Iterator
from dataclasses import replace

from ...model import stock
from ...model.addresses import subnet_of
from ...model.cluster import Cluster, DnsServer, Facts
from ...model.findings import MOMENTS, Finding
from ...model.installer import Prediction, not_read
from ...model.machine_configs import Key
from ...model.messages import Location, message
from ...model.plan import Plan
from ...model.releases import Rendered
from ...reading.servers import STOCK_MANIFEST
from .detect import cluster_dns_key, node_name, service_addresses
from .machines import Site, site_of


class TalosPrediction(Prediction):
    def stock_corefiles(self, facts: Facts, plan: Plan) -> stock.Corefiles:
        corefiles = super().stock_corefiles(facts, plan)
        if has_own_coredns(site_of(facts.objects)) is False:
            del corefiles["coredns"]
        return corefiles

    def servers(self, cluster: Cluster, plan: Plan) -> list[DnsServer]:
        """Its CoreDNS starts on a node that no cloud controller has initialised."""
        return [
            replace(server, workload=replace(server.workload, tolerates_uninitialized=True))
            if server.workload.source == STOCK_MANIFEST
            else server
            for server in super().servers(cluster, plan)
        ]

    def unread(self, cluster: Cluster) -> Iterator[Finding]:
        site = site_of(cluster.facts.objects)
        for key, places in site.disputed.items():
            summary = message("talos.disputed", setting=key.value, places=places)
            yield not_read(summary, message("talos.disputed-fix"), "talos", "disputed", key.value)
        settings = (pair for machine in site.machines for pair in machine.settings.items())
        for key, given in {
            key: given for key, given in settings if given.words is None and key is not Key.ENDPOINT
        }.items():
            summary = message("talos.open", setting=key.value, where=given.where)
            yield not_read(summary, message("talos.open-fix"), "talos", "open", key.value)
        switch = site.shared(Key.NO_COREDNS)
        if switch and not any(server.program == "coredns" for server in cluster.servers):
            yield not_read(
                message("talos.no-server", where=switch.where), message("talos.no-server-fix"), "talos", "dns"
            )

    def ignored(self, cluster: Cluster) -> Iterator[Finding]:
        site = site_of(cluster.facts.objects)
        if has_own_coredns(site):
            yield from _replaced_corefile(cluster)
            yield from _other_addresses(cluster, site)


def has_own_coredns(site: Site) -> bool | None:
    """None if only patches are given, and none of them tells."""
    switch = site.shared(Key.NO_COREDNS)
    return switch and switch.words != ("true",)


def _replaced_corefile(cluster: Cluster) -> Iterator[Finding]:
    for server in cluster.servers:
        router, found = server.router, server.config_map
        is_stock = len(router.blocks) == 1 and all(forward.reads_resolv_conf for forward in router.forwards)
        is_stock = is_stock and not any(map(router.uses, ("hosts", "rewrite", "template", "file")))
        if found and server.key == "kube-system/coredns" and (isinstance(found, Rendered) or not is_stock):
            summary, fix = message("talos.replaced", corefile=Location(server.source)), message("talos.replaced-fix")
            yield Finding(
                "lost-at-next-run", summary, fix, (), "warning", ("installed",), subject=(server.key, "talos")
            )


def _other_addresses(cluster: Cluster, site: Site) -> Iterator[Finding]:
    """Where the DNS Service was read, the trace shows this."""
    objects, network, served = cluster.facts.objects, cluster.facts.network, service_addresses(site)
    for machine in site.machines if served and not objects.dns_addresses else ():
        key = cluster_dns_key(machine)
        first = next(iter(machine.words(key)), "") if key else ""
        is_known = first in (*served, *objects.service_addresses, *network.node_cache)
        if key and subnet_of(first, network.service_subnets) and not is_known:
            yield Finding(
                code="cluster-dns-mismatch",
                summary=message("talos.other-address", where=machine.settings[key].where, given=first, served=served),
                fix=message("talos.other-address-fix"),
                hosts=(node_name(machine),),
                moments=MOMENTS,
                subject=("clusterDNS", first),
            )
