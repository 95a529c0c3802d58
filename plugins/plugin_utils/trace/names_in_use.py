"""The outside names that a cluster really depends on."""

from collections.abc import Iterator

from ...module_utils.dns.addresses import is_within
from ..model.cluster import Cluster, Facts, NameUse, Node
from ..model.messages import message
from ..model.names import host_of, is_name
from ..model.variables import Variables

LOAD_BALANCER = "loadbalancer_apiserver"
# Variables that hold one name, URL or image repository, or a list of them.
NAME_VARIABLES = {
    "external_openstack_auth_url": "Keystone",
    "apiserver_loadbalancer_domain_name": "API endpoint",
    "supplementary_addresses_in_ssl_keys": "API certificate",
    **dict.fromkeys(("kube_image_repo", "gcr_image_repo", "docker_image_repo", "quay_image_repo"), "registry"),
}


def names_in_use(cluster: Cluster) -> list[NameUse]:
    """Without the cluster's own Service and pod names."""
    uses = (use._replace(name=host_of(use.name)) for use in _uses(cluster))
    own = [f"{kind}.{cluster.facts.domain}" for kind in ("svc", "pod")]
    outside = (use for use in uses if is_name(use.name) and "." in use.name and not use.name.endswith(".svc"))
    return list(dict.fromkeys(use for use in outside if not any(is_within(use.name, zone) for zone in own)))


def names_to_start(facts: Facts) -> list[str]:
    """The registries and API endpoints that the settings give every node."""
    purposes = ("registry",) if facts.installer.pins_own_names else ("registry", "API endpoint")
    names = [host_of(use.name) for use in _in_settings(facts) if use.purpose in purposes]
    return names + [name for name in _load_balancer(facts.variables) if name not in names_maybe_pinned(facts)]


def names_maybe_pinned(facts: Facts) -> list[str]:
    """The API endpoint, if only older releases of the installer put it in a new node's /etc/hosts."""
    given = facts.variables.values.get(LOAD_BALANCER)
    has_address = not isinstance(given, dict) or "address" in given
    return _load_balancer(facts.variables) if facts.installer.pins_own_names and has_address else []


def names_to_start_on(node: Node) -> list[str]:
    """Without its runtime's mirrors: a pull goes on to the next."""
    endpoints = [use["name"] for use in node.snapshot["names"] if use["purpose"] == "API endpoint"]
    endpoints += _load_balancer(node.variables) if node.deployed else []  # it would have been pinned by now
    return endpoints + [host_of(use.name) for use in node.setup.names if use.purpose != "API certificate"]


def _load_balancer(variables: Variables) -> list[str]:
    """Its name counts only where the inventory has one in front of the API servers."""
    name = "apiserver_loadbalancer_domain_name"
    is_used = LOAD_BALANCER in variables.broken or variables.has(LOAD_BALANCER)
    return [host_of(word) for word in variables.words(name)] if is_used and name not in variables.broken else []


def _in_settings(facts: Facts) -> Iterator[NameUse]:
    for name, purpose in NAME_VARIABLES.items():
        if name not in facts.variables.broken:
            yield from (NameUse(word, purpose, name) for word in facts.variables.words(name))
    for use in facts.declared.names:
        if not (facts.installer.pins_own_names and use.purpose == "API certificate"):
            yield use


def _uses(cluster: Cluster) -> Iterator[NameUse]:
    facts = cluster.facts
    yield from _in_settings(facts)
    for workload in cluster.workloads:
        for need in workload.needs:
            if need.source == "auth-url":
                yield NameUse(need.host, "Keystone", need.source, workload.host)
            else:
                source = message("model.needed-by", workload=workload.name, source=need.source)
                yield NameUse(need.host, "need", source, workload.host)
        image = message("model.image-of", workload=workload.name)
        yield from (NameUse(name, "registry", image, workload.host) for name in workload.registries)
    yield from (NameUse(node.name, "node", "") for node in facts.objects.of_kind("Node"))
    yield from (NameUse(name, "node", "") for name in cluster.absent)
    for node in cluster.nodes.values():
        yield from _uses_on(node)


def _uses_on(node: Node) -> Iterator[NameUse]:
    for name in (
        node.name,
        node.snapshot["hostname"],
        node.setup.node_name,
        str(node.variables.values.get("ansible_host", "")),
    ):
        yield NameUse(name, "node", "", node.name)
    yield from (NameUse(use["name"], use["purpose"], use["source"], node.name) for use in node.snapshot["names"])
    yield from (use._replace(host=node.name) for use in node.setup.names)
