"""Which endpoints of a Service a name stands for."""

from collections.abc import Sequence

from ...model.addresses import canonical
from ...model.messages import Location, Message, message
from .facts import Endpoint, Members, Ports, Service
from .versions import Build, releases

_LABELS_END_IN_A_DIGIT = releases(">=1.12.3")


def label_of(endpoint: Endpoint, by_pod_names: bool, build: Build) -> str:
    """The one before its Service's name."""
    if name := endpoint.hostname or (endpoint.pod if by_pod_names and len(endpoint.pod) < 64 else ""):
        return name
    label = canonical(endpoint.address).replace(".", "-").replace(":", "-")
    return f"{label}0" if label.endswith("-") and build.does(_LABELS_END_IN_A_DIGIT) else label


def why_not_among(members: Members, host: str, by_pod_names: bool) -> Message | None:
    """Why none of these pods is an endpoint with the name. An empty one stands for any."""
    numbers = members.ordinals
    if not members.is_selected or (host and members.fault and not (by_pod_names and numbers is not None)):
        return members.fault
    if host and numbers and int(host.rpartition("-")[2]) not in numbers:
        where = Location(members.source, field="replicas")
        return message("records.other-ordinals", workload=where, first=numbers[0], last=numbers[-1])
    return None


def has_port(service: Service, port: str, protocol: str) -> bool:
    """A name with two labels before the Service's. Without the ports, only one that is spelt as a port's counts."""
    if service.ports is None:
        return port.startswith("_") and protocol in ("_tcp", "_udp", "_sctp")
    return _is_among(service.ports, port, protocol)


def serves(endpoint: Endpoint, service: Service, port: Sequence[str]) -> bool:
    """`port` is a name and a protocol, or empty for any."""
    return not port or (has_port(service, *port) if endpoint.ports is None else _is_among(endpoint.ports, *port))


def _is_among(ports: Ports, port: str, protocol: str) -> bool:
    wanted = (port.removeprefix("_"), protocol.removeprefix("_"))
    return any((name.lower(), its_protocol.lower()) == wanted for name, its_protocol in ports)
