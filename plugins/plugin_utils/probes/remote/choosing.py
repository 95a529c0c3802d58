"""Of the probes that nodes would send, those that a tunnel or a probe pod can."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...model.addresses import is_local
from ...model.cluster import Node, Workload
from ...model.measurements import Measurement, Probe, Sender
from ...trace.clients.client import POD, Client, pods_of
from ...trace.topology import Topology
from ..choosing import Chooser
from ..diagnosis import is_fault
from .jobs import LABEL

BY_SOURCE = ("acl", "view")  # these plugins may treat a tunnel's 127.0.0.1 in another way than a pod's address


def probes(topology: Topology, namespace: str, name: str = "", clients: Sequence[Client] = ()) -> list[Probe]:
    """Those of an audit, or those for a name and its clients. `namespace` is that of the probe pods."""
    chooser, distinct = _ThroughTheApi(topology, namespace), dict[object, Probe]()
    for node in topology.state.hosts:
        wanted = chooser.of_question(node, name, clients) if name else chooser.of_node(node)
        for probe in chooser.rerouted(node, list(wanted)):
            distinct.setdefault((probe.sender, probe.server, probe.name, probe.types), probe)
    return list(distinct.values())


def trusted(measurements: Sequence[Measurement]) -> list[Measurement]:
    """A probe pod may be kept from a server that DNS pods reach. So that counts only if they fail for the name too."""
    failing = {found.probe.name for found in measurements if is_fault(found)}
    return [
        replace(found, probe=found.probe._replace(sender=found.probe.sender._replace(restricted=False)))
        if found.probe.sender.kind == "stand-in" and found.probe.name in failing
        else found
        for found in measurements
    ]


class _ThroughTheApi(Chooser):
    def __init__(self, topology: Topology, namespace: str) -> None:
        super().__init__(topology)
        self._pod = Workload(f"{namespace}/noloop-probe", "", "a probe pod", labels=((LABEL, ""),))

    def sender(self, client: Client, node: Node) -> Sender | None:
        """A probe pod speaks only for an ordinary pod. A policy that stops it is no fault of the cluster."""
        if not (own := self.stand_in(POD, node) if client.name == POD.name and node.shown else None):
            return None
        is_free = self.hops.predicted(pods_of(self._pod), node.name, self.inside) == "works"
        is_restricted = self._pod.namespace in self.restricted or not is_free
        return own._replace(kind="client", pods=(f"{self._pod.key}-{node.name}",), restricted=is_restricted)

    def rerouted(self, node: Node, wanted: list[Probe]) -> Iterator[Probe]:
        pod, server = self.sender(POD, node), self.state.coredns
        is_by_source = server is not None and any(map(server.router.uses, BY_SOURCE))
        tunnelled = {probe.server for probe in wanted if probe.server.pod in probe.sender.pods}
        for probe in (*self.of_dns_pods(node, [self.inside] if tunnelled else []), *wanted):  # a tunnel's first query
            if probe.server.pod in probe.sender.pods:
                tunnel = Sender("tunnel", probe.server.node, probe.sender.pods, restricted=is_by_source)
                yield probe._replace(sender=tunnel, effort="brief-tcp", only_tcp=True)
            elif probe.sender.kind == "client":
                yield probe
            elif pod and not (probe.sender.kind == "node" or pod.restricted or is_local(probe.server.address)):
                yield probe._replace(sender=Sender("stand-in", node.name, pod.pods, restricted=True))
