"""One server block's plugins, in the order that is compiled into CoreDNS."""

from collections.abc import Iterator
from dataclasses import replace

from ...model.messages import Decision
from ...model.names import ROOT
from ...model.routing import FORWARDERS, Block
from . import others
from .acl import Acl
from .external import External
from .facts import ClusterFacts
from .forward import Forwards
from .hosts import Hosts
from .kubernetes import Kubernetes
from .outcomes import Outcome, Plugin, step_of
from .rewrite import Rewrite
from .template import Template
from .zone_file import zone_file

# These set the process up, and never see a question.
_SETTINGS = frozenset(
    ("bind", "debug", "health", "ready", "reload", "root", "pprof", "on", "tls", "timeouts", "multisocket", "quic",
     "https", "https3", "grpc_server", "proxyproto", "sign")
)  # fmt: skip
_AFTER_FILES = frozenset(("etcd", "loop", *FORWARDERS, "erratic", "whoami", "view", "nomad"))


class ChainDecision(Decision):
    LAST_FILE_REFUSES = "coredns.chain-last-file-refuses"
    UNANSWERED = "coredns.chain-unanswered"


class Chain:
    def __init__(self, block: Block, cluster: ClusterFacts) -> None:
        self.block, self.build = block, cluster.build
        self.names = {directive.name for directive in block.server.directives}
        self.is_empty = self.names <= _SETTINGS
        self.plugins = list(_plugins(block, cluster))

    def run(self, query: Outcome) -> Iterator[Outcome]:
        pending = [query]
        for plugin in self.plugins:
            results = [result for one in pending for result in plugin(one)]
            yield from (_attempts_first(result) for result in results if result.end)
            pending = [result for result in results if not result.end]
        yield from (_attempts_first(self._unanswered(one)) for one in pending)

    def _unanswered(self, query: Outcome) -> Outcome:
        last = self.block.named("file", "auto", "secondary") if self.names.isdisjoint(_AFTER_FILES) else []
        if last and self.build.does("last-file-refuses") and "minimal" not in self.names:  # which fails on that
            return query.ends("refused", step_of(last[-1], ChainDecision.LAST_FILE_REFUSES, plugin=last[-1].name))
        return query.ends("servfail", step_of(self.block.server, ChainDecision.UNANSWERED))


def _attempts_first(outcome: Outcome) -> Outcome:
    """An end behind forwards counts only if they all pass the question on."""
    if not outcome.attempts or outcome.end == "forwarded":
        return outcome
    then = replace(outcome, attempts=(), steps=outcome.steps[-1:])
    return replace(outcome, end="forwarded", steps=outcome.steps[:-1], then=then)


def _plugins(block: Block, cluster: ClusterFacts) -> Iterator[Plugin]:
    build, named = cluster.build, block.named
    custom = [(one, others.data_zones(one, block)) for one in block.server.directives if others.is_custom(one)]
    kubernetes = next((Kubernetes(one, block, cluster) for one in named("kubernetes")), None)
    acl = [Acl(block)] if named("acl") else []

    def back_ends(*plugins: str) -> list[Plugin]:
        return [others.opaque(one, others.data_zones(one, block)) for plugin in plugins for one in named(plugin)]

    yield from (others.local(one, build) for one in named("local"))
    yield from map(others.assumed, named("dns64", "tsig"))
    yield from others.with_open_zones(block, "acl", "rewrite", "template", "k8s_external", "kubernetes")
    yield from [] if build.does("acl-after-rewrite") else acl
    yield from map(others.any_type, named("any"))
    yield from [Rewrite(block, build)] if named("rewrite") else []
    yield from acl if build.does("acl-after-rewrite") else []
    yield from map(others.assumed, named("autopath"))
    yield from [Template(block, build)] if named("template") else []
    yield from (Hosts(one, block, cluster) for one in named("hosts")[:1])
    # A custom plugin's place is unknown. One for all names, such as a fallback, would hide too much this early.
    yield from (others.opaque(one, tuple(zone for zone in zones if zone != ROOT)) for one, zones in custom)
    yield from back_ends(*others.CLOUDS)
    yield from (External(one, block, kubernetes) for one in named("k8s_external")[-1:])
    yield from [kubernetes] if kubernetes else []
    yield from (zone_file(one, block, cluster) for one in named("file"))
    yield from back_ends("auto", "secondary", "etcd")
    yield from (others.opaque(one, zones) if ROOT in zones else others.assumed(one) for one, zones in custom)
    yield from others.with_open_zones(block, *FORWARDERS)
    yield Forwards(block.forwards, build)
    yield from back_ends("erratic")
    yield from map(others.whoami, named("whoami"))
    yield from back_ends("nomad")
