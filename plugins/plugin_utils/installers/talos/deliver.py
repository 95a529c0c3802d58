"""Nothing is written to a Talos machine. A fix is a part of its configuration, in changes/."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from ...checks.registry import check_state
from ...model.addresses import parse_address, subnet_of, why_unusable
from ...model.cluster import Cluster, Node
from ...model.installer import Fixes, WrittenChange
from ...model.machine_configs import KIND, Given, Key
from ...model.objects import KubeObject
from ...model.plan import ObjectChange, Plan
from ...model.values import nested
from ...model.yaml_writer import dump
from ...planner.draft import Draft
from ...planner.own_steps import OwnSteps
from ...reading.settings import plain_servers
from ...trace.topology import Topology
from .detect import cluster_dns_key, node_name, service_addresses, with_name_servers
from .machines import Machine, site_of
from .predict import has_own_coredns

_HEAD = "# Planned by noloop.dns, for the Talos machine configuration in {file}. Apply it with talosctl.\n"
_IN_PLACE = "# Put it in the place of the list at line {line}: as a further patch, it would only add to that list.\n"


class TalosFixes(Fixes, OwnSteps):
    def fix_cluster_wide(self, draft: Draft) -> None:
        """Each is tried on a copy of the cluster: it must end an error on that machine, and bring none."""
        state = draft.forecast.now.state
        before = _errors(draft.forecast.now)
        unserved = list(draft.forecast.installer.ignored(draft.cluster))
        for machine in site_of(state.facts.objects).machines:
            name = node_name(machine)
            for key, _, words in _candidates(draft.cluster, machine):
                hosts = (_changed(node, machine, key, words) if node.name == name else node for node in state.hosts)
                after = _errors(Topology(replace(state, hosts=tuple(hosts))))
                # The trace takes the kubelet's word for the address of a DNS Service that was not read.
                is_unseen = key is not Key.NAME_SERVERS and any(name in found.hosts for found in unserved)
                if after < before or (after == before and is_unseen):
                    draft.plan.own_fixes.add(f"{name} {key.value}")

    def other_changes(self, cluster: Cluster, plan: Plan) -> list[ObjectChange]:
        changes = (
            _change(key, given, words)
            for machine in site_of(cluster.facts.objects).machines
            for key, given, words in _candidates(cluster, machine)
            if f"{node_name(machine)} {key.value}" in plan.own_fixes
        )
        return list({change.key: change for change in changes}.values())


def _errors(topology: Topology) -> set[tuple[str, str]]:
    found = (finding for finding in check_state(topology) if finding.severity == "error")
    return {(finding.id, host) for finding in found for host in finding.hosts or ("",)}


def _candidates(cluster: Cluster, machine: Machine) -> Iterator[tuple[Key, Given, tuple[str, ...]]]:
    facts, site = cluster.facts, site_of(cluster.facts.objects)
    named = machine.words(Key.NAME_SERVERS)
    if named and all(map(parse_address, named)):  # an encrypted one has settings that were not kept
        usable = tuple(word for word in named if not why_unusable(word, facts.network))
        servers = plain_servers(facts.settings.upstreams) or usable
        if servers and servers != named:
            yield Key.NAME_SERVERS, machine.settings[Key.NAME_SERVERS], servers
    served = facts.objects.dns_addresses or (service_addresses(site) if has_own_coredns(site) else ())
    # A Service outside the subnet can't be created, so there the Service is what must change.
    served = tuple(address for address in served if subnet_of(address, facts.network.service_subnets))
    key = cluster_dns_key(machine)
    given = machine.settings.get(key or Key.SERVICES)
    asked = machine.words(key) if key else service_addresses(site)
    if (
        given
        and served
        and asked
        and asked[0] not in (*served, *facts.network.node_cache, *facts.objects.service_addresses)
    ):
        yield key or Key.CLUSTER_DNS, given if key else given._replace(words=()), served


def _changed(node: Node, machine: Machine, key: Key, words: Sequence[str]) -> Node:
    if key is Key.NAME_SERVERS:
        return with_name_servers(node, machine, words)
    return replace(node, setup=replace(node.setup, cluster_dns=tuple(words)))


def _change(key: Key, given: Given, words: Sequence[str]) -> WrittenChange:
    """In the form that the configuration already uses: Talos refuses a setting that stands in two documents."""
    patch: dict[str, Any] = nested(key.value.split("."), list(words))
    if given.document == "ResolverConfig":
        patch = {"apiVersion": "v1alpha1", "kind": given.document, "nameservers": [{"address": word} for word in words]}
    elif given.document in ("KubeletConfig", "KubeNetworkConfig"):
        keys = ["config", "clusterDNS"] if key is Key.CLUSTER_DNS_OVERRIDE else ["clusterDNS"]
        patch = {"apiVersion": "v1alpha1", "kind": "KubeletConfig", **nested(keys, list(words))}
    elif given.document == "talhelper" and key is Key.NAME_SERVERS:
        patch = {"nameservers": list(words)}
    path, setting = PurePath(str(given.where.source)), key.value.rpartition(".")[2]
    text = _HEAD.format(file=path.name) + (_IN_PLACE.format(line=given.where.line) if given.words else "") + dump(patch)
    name = f"{path.parent.name}/{path.stem}.{given.where.line}.{setting}"
    return WrittenChange("kubelet", "", KIND, name, patch, KubeObject({}, str(path)), text=text)
