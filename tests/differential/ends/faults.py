"""Ways to break `resolve` on purpose, to show that the comparison notices."""

from unittest import mock

from plugins.plugin_utils.trace import asks, tracer
from plugins.plugin_utils.trace.coredns.plugins import rewrite
from plugins.plugin_utils.trace.processes import Process


def _name_is_lost():
    real = tracer.Tracer._hop
    return mock.patch.object(
        tracer.Tracer,
        "_hop",
        lambda self, sender, hop, _, kind, source: real(self, sender, hop, "a.example", kind, source),
    )


FAULTS = {
    "every-corefile-starts": lambda: mock.patch.object(Process, "start_errors", []),
    "refused-is-nxdomain": lambda: mock.patch.dict(tracer._ENDS, {"refused": "nxdomain"}),
    "resolvers-have-no-zones": lambda: mock.patch.object(
        asks, "upstreams_for", lambda resolver, _: [one for one in resolver["upstreams"] if one["zone"] == "."]
    ),
    "the-name-is-lost-between-servers": _name_is_lost,
    "rewrites-do-nothing": lambda: mock.patch.object(rewrite, "_applied", lambda *_: None),
}
