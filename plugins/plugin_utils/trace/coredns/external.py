"""The k8s_external plugin: SERVICE.NAMESPACE.ZONE stands for a Service's external addresses."""

from collections.abc import Iterator

from ....module_utils.formats.corefile.parser import Directive
from ...model.addresses import parse_address
from ...model.names import longest_match
from ...model.routing import Block, zones_in
from . import words
from .kubernetes import Found, Kubernetes, has_port, typed
from .outcomes import Outcome


class External:
    def __init__(self, directive: Directive, block: Block, kubernetes: Kubernetes | None) -> None:
        self.directive, self.kubernetes = directive, kubernetes
        self.zones = zones_in(directive.args) or block.zones
        self.apex = (words.values(directive, "apex") or ["dns"])[-1]

    def __call__(self, query: Outcome) -> Iterator[Outcome]:
        zone = longest_match(query.name, self.zones)
        if not (zone and self.kubernetes):  # old releases start without that plugin, and pass everything on
            yield query
        elif own := self._own_name(words.labels_below(query.name, zone), query.type):
            yield query.ends(own.end, self.directive, f"{own.says}.")
        else:
            found = self._find(self.kubernetes, query, zone)
            yield self.kubernetes.concluded(query, found, self.directive)

    def _own_name(self, labels: list[str], kind: str) -> Found | None:
        """The zone's apex and its name server, which never fall through."""
        if labels and labels[-1] != self.apex:
            return None
        if labels == ["ns1", self.apex] or (not labels and kind == "NS" and not self.kubernetes):
            return Found("unknown", "The name stands for the external addresses of CoreDNS itself")
        if len(labels) > 1:
            return Found("nxdomain", f"k8s_external keeps the names under {self.apex} for itself")
        return Found("static" if not labels and kind in ("SOA", "NS") else "nodata", "The name is the zone's own")

    def _find(self, kubernetes: Kubernetes, query: Outcome, zone: str) -> Found:
        owner = kubernetes.cluster.by_external_reverse_name.get(query.name)
        if owner and query.type == "PTR" and kubernetes.build.does("external-reverse"):
            if kubernetes.hidden(owner.namespace):
                return Found("nxdomain", f"The option namespaces leaves out {owner.namespace}")
            return Found("service", f"The address belongs to the Service {owner}")
        *front, namespace = words.labels_below(query.name, zone)
        if hidden := kubernetes.hidden(namespace):
            return hidden
        if not front:
            return Found("nodata", f"The name stands for the namespace {namespace}, and has no address")
        service = kubernetes.cluster.by_name.get((namespace, front.pop()))
        if not service:
            return kubernetes.absent("Service", f"{namespace}/{words.labels_below(query.name, zone)[-2]}")
        if len(front) == 1 and not kubernetes.build.does("external-reverse"):
            return Found("nxdomain", "k8s_external has no names for endpoints")
        if len(front) > 2 or (len(front) == 2 and not has_port(service, *front)):
            return Found("nxdomain", f"The Service {service} has no such port")
        outside = service.external_addresses or ((service.external_name,) if service.external_name else ())
        if not outside and words.options(self.directive, "headless") and (service.headless or len(front) == 1):
            return typed(kubernetes.endpoints(service, front[0] if len(front) == 1 else ""), query.type)
        if not outside:
            return Found("nxdomain", f"The Service {service} has no external address")
        if not all(map(parse_address, outside)):
            return Found("unknown", f"The Service {service} has a name for its external address")
        return typed(Found("service", f"It is the Service {service}, from outside", outside), query.type)
