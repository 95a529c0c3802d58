"""Ways to break the checker on purpose, to show that the harness notices."""

import contextlib
from unittest import mock

from plugins.plugin_utils.trace import node_resolvers, topology
from plugins.plugin_utils.trace.coredns import answer, words


def _first_upstream_only():
    """As if a good first server made a forward safe."""
    endpoints = topology.Topology.endpoints
    return mock.patch.object(topology.Topology, "endpoints", lambda *args: iter(list(endpoints(*args))[:1]))


def _loopback_is_ipv4():
    return mock.patch.object(topology, "is_local", lambda address: address.startswith("127."))


def _resolvers_have_no_zones():
    """As if a resolver that sends the cluster domain back sent everything back."""
    return mock.patch.object(node_resolvers, "upstreams_for", lambda resolver, name: resolver["upstreams"])


def _loopback_has_no_ports():
    """As if CoreDNS's second port were its first."""
    locate = topology.Topology.locate

    def at_port_53(self, address, port, node, pod=None):
        return locate(self, address, 53 if pod is not None and topology.is_local(address) else port, node, pod)

    return mock.patch.object(topology.Topology, "locate", at_port_53)


def _nothing_falls_through():
    """As if the kubernetes plugin kept every reverse name."""
    return mock.patch.object(words, "fallthrough", lambda directive: ())


MUTATIONS = {
    "first-upstream-only": _first_upstream_only,
    "loopback-is-ipv4": _loopback_is_ipv4,
    "resolvers-have-no-zones": _resolvers_have_no_zones,
    "loopback-has-no-ports": _loopback_has_no_ports,
    "nothing-falls-through": _nothing_falls_through,
}


@contextlib.contextmanager
def mutated(name, mutations=MUTATIONS):
    """A context in which the checker is broken. No answer is remembered across its borders."""
    answer._process.cache_clear()
    try:
        with mutations[name]():
            yield
    finally:
        answer._process.cache_clear()
