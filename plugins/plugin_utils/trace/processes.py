"""A DNS server of the cluster as a running program: its build, what it knows, and what it does with a name."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

from ..model.addresses import Subnet
from ..model.cluster import DnsServer, State
from ..model.documents import records_at, text_at
from ..model.messages import Message
from ..model.objects import SYSTEM, KubeObject, Objects
from .coredns.answer import answer
from .coredns.facts import ClusterFacts, Service
from .coredns.outcomes import Outcome, Question
from .coredns.problems import Problem
from .coredns.start import start_errors
from .coredns.versions import Build, build_of
from .mounts import why_absent

_HEED_THE_TYPE = ("template", "view", "acl", "hosts", "rewrite")


class Process:
    def __init__(self, server: DnsServer, state: State | None = None) -> None:
        """Without a state it knows no Service and no node."""
        self.server, self.build = server, _build(server)
        self._state = state
        self._objects = state.facts.objects if state else None
        nodes = state.hosts if state and server.router.uses("hosts") else ()
        self.facts = _facts(
            self.build,
            tuple((path, "" if self.why_absent(path) else text) for path, text in server.imports.items()),
            self._objects,
            tuple((node.setup.node_name or node.snapshot["hostname"].lower(), node.addresses) for node in nodes),
        )
        self.files_read = bool(state and _all_volumes_read(server, state.facts.objects))

    def why_absent(self, path: str) -> Message | None:
        """Why its pods lack the file. None if they may have it."""
        return why_absent(self.server, self._objects, path, self.build.stock) if self._objects else None

    @cached_property
    def start_errors(self) -> list[Problem]:
        """An assumed Corefile is taken to suit the image. What an installer will render says nothing about now."""
        build, state = self.build, self._state
        if state and not self.server.config_map:
            if state.facts.installer.keeps_corefile_edits:
                build = Build(node_cache=build.node_cache, stock=build.stock)
            elif state.moment == "now":
                return []
        return start_errors(self.server.router, build, self.files_read)

    @cached_property
    def types(self) -> tuple[str, ...]:
        """One record type for each way in which it may treat types."""
        return ("A", "AAAA", "MX") if any(map(self.server.router.uses, _HEED_THE_TYPE)) else ("A",)

    def outcomes(self, name: str, kind: str = "A", port: int = 0, client: tuple[Subnet, ...] = ()) -> Sequence[Outcome]:
        return answer(self.server.router, Question(name, kind, client), port, self.facts)


def with_aliases(outcome: Outcome | None) -> Iterator[Outcome]:
    """The outcome, and the look-ups that the process makes for the CNAMEs in it."""
    while outcome:
        yield outcome
        outcome = outcome.then if outcome.end == "alias" else None


def _all_volumes_read(server: DnsServer, objects: Objects) -> bool:
    """Else a file that it imports may be missing only from what we were given."""
    found = server.workload.object
    names = [text_at(one, "configMap", "name") for one in records_at(found.pod_spec, "volumes")] if found else []
    return bool(found and names) and all(objects.get("ConfigMap", name, server.key.partition("/")[0]) for name in names)


def _build(server: DnsServer) -> Build:
    """Pods that weren't read are taken to run the stock image, in any release."""
    is_cache = server.program == "node-cache"
    containers = records_at(server.workload.object.pod_spec, "containers") if server.workload.object else []
    builds = [build_of(text_at(container, "image")) for container in containers]
    best = max(builds, key=lambda build: (build.stock, bool(build.version)), default=Build(node_cache=is_cache))
    return best if best.node_cache or not is_cache else Build(best.version, stock=False)


@lru_cache(maxsize=16)
def _facts(
    build: Build,
    files: tuple[tuple[str, str], ...],
    objects: Objects | None,
    nodes: tuple[tuple[str, frozenset[str]], ...],
) -> ClusterFacts:
    """Equal servers share one, and so the answers that are remembered for it."""
    services = [_service(one) for one in objects.of_kind("Service")] if objects else []
    addresses: Mapping[str, Sequence[str]] = {name: sorted(own) for name, own in nodes}
    complete = bool(objects and objects.live)
    services.insert(0, Service("default", "kubernetes"))
    return ClusterFacts(build, services, complete, (SYSTEM,), dict(files), addresses)


def _service(found: KubeObject) -> Service:
    ports = records_at(found.body, "spec", "ports")
    return Service(
        found.namespace,
        found.name,
        found.cluster_ips(),
        headless=text_at(found.body, "spec", "clusterIP") == "None",
        external_name=text_at(found.body, "spec", "externalName"),
        external_addresses=found.external_ips(),
        ports=tuple((text_at(port, "name"), text_at(port, "protocol") or "TCP") for port in ports) or None,
    )
