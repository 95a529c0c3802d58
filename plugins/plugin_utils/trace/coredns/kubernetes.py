"""The kubernetes plugin: Services, their endpoints, pods, and the reverse names of their addresses.

If the list of Services isn't complete, one that it lacks counts as absent, and the step says that it assumes so.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ....module_utils.formats.corefile.parser import Directive
from ...model.addresses import canonical, parse_address
from ...model.names import longest_match, zone_name
from ...model.routing import Block, zones_in
from ...model.stock import REVERSE_ZONES
from . import words
from .facts import ClusterFacts, Service
from .outcomes import End, Outcome

_MAX_ALIASES = 10


class Found(NamedTuple):
    """What the cluster has under a name, whatever the type. `end` is nodata for a name without records."""

    end: End
    says: str
    addresses: tuple[str, ...] = ()
    target: str = ""
    assumes: str = ""


class Kubernetes:
    def __init__(self, directive: Directive, block: Block, cluster: ClusterFacts) -> None:
        self.directive, self.cluster, self.build = directive, cluster, cluster.build
        self.zones = zones_in(directive.args) or block.zones
        self.falls_through = words.fallthrough(directive)
        self.flags = {option.name for option in words.options(directive)}
        self.pods = (words.values(directive, "pods") or ["disabled"])[-1]
        self.namespaces = words.values(directive, "namespaces")
        # What a look at the endpoints gives, where that option makes it fail.
        fails = "noendpoints" in self.flags and self.build.does("noendpoints-fails")
        self.failure = Found("servfail", f"With noendpoints, {self.build} fails on this name") if fails else None
        self.other_clusters = zones_in(words.values(directive, "multicluster"))

    def __call__(self, query: Outcome) -> Iterator[Outcome]:
        zone = longest_match(query.name, self.zones)
        yield self.concluded(query, self._reply(query.name, query.type, zone)) if zone else query

    def concluded(self, query: Outcome, found: Found, directive: Directive | None = None) -> Outcome:
        source = directive or self.directive
        if found.end == "nxdomain" and longest_match(query.name, words.fallthrough(source)):
            return query.after(source, f"{found.says}, so {source.name} falls through.", found.assumes)
        return replace(query.ends(found.end, source, f"{found.says}.", found.addresses, found.assumes),
                       target=found.target)  # fmt: skip

    def _reply(self, name: str, kind: str, zone: str, depth: int = 0) -> Found:
        labels = words.labels_below(name, zone)
        empty = Found("nodata", f"The name has no record of type {kind}")
        if kind in ("AXFR", "IXFR"):
            return Found("refused", "It is a zone transfer")
        if not labels and kind == "NS" and self.failure:
            return Found("unknown", f"With noendpoints, {self.build} has no reliable reply for its own name servers")
        if (not labels and kind in ("SOA", "NS")) or (labels == ["dns-version"] and kind == "TXT"):
            return Found("static", f"kubernetes answers for {zone} itself")
        if kind == "SOA" or (kind == "TXT" and not self.build.does("txt-can-be-nxdomain")):
            return empty
        if kind == "PTR" and name.endswith(REVERSE_ZONES) and _is_whole_address(name):
            return self._reverse(name)
        if labels == ["ns", "dns"] and kind not in ("TXT", "PTR"):
            return Found("unknown", "The name stands for the addresses of CoreDNS itself")
        found = self._find(labels, zone)
        if kind == "TXT" and found.end == "nodata":
            return Found("nxdomain", "Only Services and pods exist for a question of type TXT")
        if found.end == "alias" and kind in ("A", "AAAA"):
            return self._followed(found, name, kind, zone, depth)
        if found.end == "alias":
            return Found("service", found.says) if kind == "CNAME" else empty
        return typed(found, kind)

    def _followed(self, alias: Found, name: str, kind: str, zone: str, depth: int) -> Found:
        """A target in its own zone is looked up here, and without records there the CNAME is left out too."""
        if longest_match(alias.target, [name]) or depth > _MAX_ALIASES:
            return Found("nodata", f"{alias.says}, which leads back to it")
        if not longest_match(alias.target, [zone]):
            return alias
        found = self._reply(alias.target, kind, zone, depth + 1)
        if found.end in ("nxdomain", "nodata"):
            return Found("nodata", f"{alias.says}, which has no such record", assumes=found.assumes)
        target = alias.target if found.end in ("service", "static") else found.target
        return found._replace(says=f"{alias.says}. {found.says}", target=target)

    def _reverse(self, name: str) -> Found:
        outside = {} if self.build.does("external-reverse") else self.cluster.by_external_reverse_name
        service = self.cluster.by_reverse_name.get(name) or outside.get(name)
        if service and (not self.namespaces or service.namespace in self.namespaces):
            own = name in outside or name in map(words.reverse_name, service.addresses)
            if own or "noendpoints" not in self.flags:
                return Found("service", f"The address belongs to the Service {service}")
        return self.failure or Found("nxdomain", "No Service that we know has the address")

    def _find(self, labels: list[str], zone: str) -> Found:
        if labels in ([], ["svc"], ["pod"]):
            return Found("nodata", f"The name is part of the zone {zone} itself, and has no address")
        if labels[-1] not in ("svc", "pod") or zone.endswith(REVERSE_ZONES):
            return Found("nxdomain", f"kubernetes holds the zone {zone}, where only Services and pods have names")
        *front, namespace, kind = labels
        wild = self.build.does("service-wildcards") and not {"*", "any"}.isdisjoint(labels)
        if wild or longest_match(zone, self.other_clusters) or ("zonal" in self.flags and "_zone" in front):
            return Found("unknown", "We don't follow wildcards, topology zones or other clusters' Services")
        if len(front) > 3:
            return Found("nxdomain", "The name has too many labels for a Service or a pod")
        if hidden := self.hidden(namespace):
            return hidden
        if kind == "pod" and self.pods == "disabled":
            return Found("nxdomain", "Pods have no names without the option pods")
        if not front:
            return Found("nodata", f"The name stands for the namespace {namespace}, and has no address")
        return self._pod(front[-1]) if kind == "pod" else self._service(namespace, front[-1], front[:-1])

    def hidden(self, namespace: str) -> Found | None:
        if self.namespaces and namespace not in self.namespaces:
            return Found("nxdomain", f"The option namespaces leaves out {namespace}")
        return None if namespace in self.cluster.known_namespaces else self.absent("namespace", namespace)

    def absent(self, kind: str, name: str) -> Found:
        if self.cluster.complete:
            return Found("nxdomain", f"There is no {kind} {name}")
        return Found("nxdomain", f"We know no {kind} {name}, and assume that there is none", assumes=f"{kind} {name}")

    def _pod(self, label: str) -> Found:
        address = label.replace("-", "." if label.count("-") == 3 and "--" not in label else ":")
        if not parse_address(address):
            return Found("nxdomain", f"{label} spells no pod's address")
        if self.pods == "verified":
            return Found("unknown", f"The name exists only while a pod of that namespace has the address {address}")
        return Found("static", "The name spells a pod's address", (address,))

    def _service(self, namespace: str, name: str, front: list[str]) -> Found:
        service = self.cluster.by_name.get((namespace, name))
        if not service:
            return self.absent("Service", f"{namespace}/{name}")
        if service.external_name:
            if parse_address(service.external_name):
                says = f"The Service {service} has the address {service.external_name} as its externalName"
                return Found("nxdomain", f"{says}, where only a name gives a record")
            if front and self.build.does("alias-has-no-subdomains"):
                return Found("nxdomain", f"The Service {service} is an ExternalName, which gives no such record")
            target = zone_name(service.external_name)
            return Found("alias", f"The Service {service} is another name for {target}", target=target)
        if service.headless and self.failure:
            return self.failure
        if len(front) == 2 and not has_port(service, *front):
            return Found("nxdomain", f"The Service {service} has no such port")
        if service.headless or len(front) == 1:
            return self.endpoints(service, front[0] if len(front) == 1 else "")
        if "ignore" in self.flags and (service.endpoints == () or "noendpoints" in self.flags):
            return self.failure or Found("nxdomain", f"The Service {service} is ignored, as it has no ready endpoint")
        found = Found("service", f"It is the Service {service}", service.addresses)
        if "ignore" in self.flags and service.endpoints is None:
            says = f"{found.says}. We assume that it has a ready endpoint, without which it is ignored"
            return found._replace(says=says, assumes=f"Service {service}")
        if limits := sorted(self.flags & {"labels", "namespace_labels", "kubeconfig", "endpoint"}):
            says = f"{found.says}. We assume that the option {limits[0]} doesn't hide it"
            return found._replace(says=says, assumes=f"kubernetes {limits[0]}")
        return found

    def endpoints(self, service: Service, host: str) -> Found:
        ready = () if "noendpoints" in self.flags else service.endpoints
        if ready is None and host and not service.headless and not parse_address(host.replace("-", ".")):
            return self.absent("endpoint", f"{host} of {service}")
        if ready is None:
            says = f"It belongs to the Service {service}. We assume that it has such an endpoint, and a ready one"
            return Found("service", says, assumes=f"Service {service}")
        addresses = tuple(address for name, address in ready if host in ("", name or _dashed(address)))
        if not addresses:
            return self.failure or Found("nxdomain", f"The Service {service} has no such ready endpoint")
        return Found("service", f"It stands for endpoints of the Service {service}", addresses)


def typed(found: Found, kind: str) -> Found:
    """What is left of a Service's or a pod's records for one type of question."""
    if found.end not in ("service", "static"):
        return found
    addresses = words.of_type(found.addresses, kind)
    if addresses or kind == "SRV" or (kind in ("A", "AAAA") and not found.addresses):
        return found._replace(addresses=addresses)
    return Found("nodata", f"{found.says}, but has no record of type {kind}", assumes=found.assumes)


def has_port(service: Service, port: str, protocol: str) -> bool:
    """A name with two labels before the Service's. Without the ports, only one that is spelt as a port's counts."""
    if service.ports is None:
        return port.startswith("_") and protocol in ("_tcp", "_udp", "_sctp")
    wanted = (port.removeprefix("_"), protocol.removeprefix("_"))
    return any((name.lower(), its_protocol.lower()) == wanted for name, its_protocol in service.ports)


def _dashed(address: str) -> str:
    label = canonical(address).replace(".", "-").replace(":", "-")
    return f"{label}0" if label.endswith("-") else label


def _is_whole_address(name: str) -> bool:
    return name.count(".") == (33 if name.endswith("ip6.arpa") else 5)
