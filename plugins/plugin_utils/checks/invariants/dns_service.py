"""The DNS Service must hand queries over UDP to CoreDNS's pods, at a port that their Corefile serves."""

from collections.abc import Iterator

from ...model.cluster import DnsServer, State
from ...model.documents import mapping_at, records_at, text_at
from ...model.findings import Finding, listing
from ...model.objects import KubeObject
from ...trace.dns_service import services_of, unserved_ports
from ..common import moments


def check_service(state: State, server: DnsServer) -> Iterator[Finding]:
    if server.program == "coredns":
        yield from _headless(state)
    yield from _scaled_to_none(state, server)
    for service in services_of(state, server):
        every = records_at(service.body, "spec", "ports")
        ports = [one for one in every if text_at(one, "port") == "53"]
        is_moved = any(text_at(one, "protocol") == "UDP" or text_at(one, "targetPort") == "53" for one in every)
        is_whole = service.live or is_moved  # a patch lists only the ports that it adds
        if every and is_whole and not ports and all(text_at(one, "port").isdecimal() for one in every):
            summary = f"{service.source} has no port 53, which is the only one that pods ask."
            yield Finding("cluster-dns-mismatch", summary, "Add port 53 for UDP and TCP.", moments=moments(state))
        elif ports and all(text_at(port, "protocol") == "TCP" for port in ports):
            summary = f"{service.source} has port 53 only for TCP, but pods ask over UDP."
            yield Finding("cluster-dns-mismatch", summary, "Add port 53 for UDP to it.", moments=moments(state))
        yield from _selects_nothing(state, server, service)
        for _, target in unserved_ports(server, service):
            yield _misses_the_port(state, server, service, target)


def _headless(state: State) -> Iterator[Finding]:
    """With another DNS Service beside it, it may be there only for the metrics."""
    objects = state.facts.objects
    service = objects.get("Service", "kube-dns")
    if service and text_at(service.body, "spec", "clusterIP") == "None" and not objects.dns_addresses:
        summary = f"{service.source} is headless, so nothing answers at the address that pods ask."
        fix = "Create it again, with the kubelets' clusterDNS as its clusterIP."
        yield Finding("cluster-dns-mismatch", summary, fix, moments=moments(state))


def _scaled_to_none(state: State, server: DnsServer) -> Iterator[Finding]:
    """With a status it is dns-down."""
    found = server.workload.object
    if found and text_at(found.body, "spec", "replicas") == "0" and not (server.down or found.body.get("status")):
        summary = f"{found.source} has replicas 0, so it is not proven that a pod of {server.title} runs."
        fix = "Give it replicas. If an autoscaler does, accept the finding."
        yield Finding("not-inspected", summary, fix, severity="warning", moments=moments(state))


def _selects_nothing(state: State, server: DnsServer, service: KubeObject) -> Iterator[Finding]:
    selector, workload = mapping_at(service.body, "spec", "selector"), server.workload.object
    if not (selector and workload and _labels(workload)):
        return
    others = state.facts.objects.of_kind("Deployment", "DaemonSet", "StatefulSet", "Pod")
    labels = (_labels(one) for one in others if one.namespace == service.namespace)
    if not any(selector.items() <= own.items() for own in labels):
        wanted = ",".join(f"{key}={value}" for key, value in selector.items())
        summary = f"{service.source} selects pods by {wanted}, which those of {workload.source} don't have."
        fix = "Make the Service's selector fit the pods' labels. Until then it has no endpoint."
        yield Finding("cluster-dns-mismatch", summary, fix, moments=moments(state))


def _labels(found: KubeObject) -> dict[str, object]:
    return dict(mapping_at(found.body, *(() if found.kind == "Pod" else ("spec", "template")), "metadata", "labels"))


def _misses_the_port(state: State, server: DnsServer, service: KubeObject, target: str) -> Finding:
    summary = (
        f"{service.source} hands queries to port {target} of the pods, but the Corefile in {server.source} "
        f"listens on {listing(map(str, sorted(server.router.ports)))}."
    )
    fix = f"Serve port {target} in the Corefile, or set that targetPort to {server.router.main_port}."
    if not target.isdecimal():
        summary = f"{service.source} hands queries to the port {target}, but {server.workload.source} names none so."
        fix = f"Set that targetPort to {server.router.main_port}."
    return Finding("corefile-broken", summary, fix, moments=moments(state))
