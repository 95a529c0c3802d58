"""Ways to break the trace on purpose, to show that the comparison notices."""

from unittest import mock

from plugins.plugin_utils.trace import dns_pods, node_resolvers
from plugins.plugin_utils.trace.coredns.plugins import rewrite
from plugins.plugin_utils.trace.network import Network
from plugins.plugin_utils.trace.processes import Process


def _name_is_lost():
    real = Network.query

    def query(self, sender, place, name, record_type):
        return real(self, sender, place, name if sender.actor.kind == "client" else "a.example", record_type)

    return mock.patch.object(Network, "query", query)


FAULTS = {
    "every-corefile-starts": lambda: mock.patch.object(Process, "start_errors", []),
    "refused-is-nxdomain": lambda: mock.patch.dict(dns_pods._ENDS, {"refused": "nxdomain"}),
    "resolvers-have-no-zones": lambda: mock.patch.object(
        node_resolvers,
        "upstreams_for",
        lambda resolver, _: [one for one in resolver["upstreams"] if one["zone"] == "."],
    ),
    "the-name-is-lost-between-servers": _name_is_lost,
    "rewrites-do-nothing": lambda: mock.patch.object(rewrite, "_applied", lambda *_: None),
}
