"""The k8s_external plugin: SERVICE.NAMESPACE.ZONE stands for a Service's external addresses."""

from collections.abc import Iterator
from functools import partial

from .....module_utils.formats.corefile.parser import Directive
from .....module_utils.formats.corefile.routing import Block
from ....model.addresses import parse_address
from ....model.messages import Decision, message
from ....model.names import longest_match
from .. import arguments, words
from ..endpoints import has_port
from ..facts import ClusterFacts
from ..outcomes import CommonDecision, Handler, Outcome, step_of
from ..plugin import Plugin, open_zones
from ..problems import Problem
from ..versions import Build, releases
from .kubernetes import EXTERNAL_REVERSE, Found, Kubernetes, KubernetesDecision, finds, typed

_EXTERNAL_ALONE_STARTS = releases("<1.11.0")


class ExternalDecision(Decision):
    SERVICE = "coredns.external-service"
    APEX = "coredns.external-apex"
    BELOW_APEX = "coredns.external-below-apex"
    OWN_ADDRESSES = "coredns.external-own-addresses"
    NO_ENDPOINT_NAMES = "coredns.external-no-endpoint-names"
    NO_ADDRESS = "coredns.external-no-address"
    NAMED_ADDRESS = "coredns.external-named-address"


class External:
    def __init__(self, directive: Directive, block: Block, cluster: ClusterFacts) -> None:
        self.directive = directive
        self.kubernetes = next((Kubernetes(line, block, cluster) for line in block.named("kubernetes")), None)
        self.zones = words.zones_after(0, directive, block)
        self.apex = (words.values(directive, "apex") or ["dns"])[-1]

    def __call__(self, query: Outcome) -> Iterator[Outcome]:
        zone = longest_match(query.name, self.zones)
        if not (zone and self.kubernetes):  # old releases start without that plugin, and pass everything on
            yield query
        elif own := self._own_name(words.labels_below(query.name, zone), query.type):
            yield query.ends(own.end, own.step._replace(plugin=self.directive.name, source=self.directive))
        else:
            found = self._find(self.kubernetes, query, zone)
            yield self.kubernetes.concluded(query, found, self.directive)

    def _own_name(self, labels: list[str], kind: str) -> Found | None:
        """The zone's apex and its name server, which never fall through."""
        if labels and labels[-1] != self.apex:
            return None
        if labels == ["ns1", self.apex] or (not labels and kind == "NS" and not self.kubernetes):
            return finds("unknown", ExternalDecision.OWN_ADDRESSES)
        if len(labels) > 1:
            return finds("nxdomain", ExternalDecision.BELOW_APEX, apex=self.apex)
        return finds("static" if not labels and kind in ("SOA", "NS") else "nodata", ExternalDecision.APEX)

    def _find(self, kubernetes: Kubernetes, query: Outcome, zone: str) -> Found:
        owner = kubernetes.cluster.by_external_reverse_name.get(query.name)
        if owner and query.type == "PTR" and kubernetes.build.does(EXTERNAL_REVERSE):
            if kubernetes.hidden(owner.namespace):
                return finds("nxdomain", CommonDecision.NAMESPACE_HIDDEN, namespace=owner.namespace)
            return finds("service", KubernetesDecision.ADDRESS_OF_SERVICE, service=str(owner))
        *front, namespace = words.labels_below(query.name, zone)
        if hidden := kubernetes.hidden(namespace):
            return hidden
        if not front:
            return finds("nodata", KubernetesDecision.NAMESPACE, namespace=namespace)
        service = kubernetes.cluster.by_name.get((namespace, front.pop()))
        if not service:
            return kubernetes.absent("Service", f"{namespace}/{words.labels_below(query.name, zone)[-2]}")
        if len(front) == 1 and not kubernetes.build.does(EXTERNAL_REVERSE):
            return finds("nxdomain", ExternalDecision.NO_ENDPOINT_NAMES)
        if len(front) > 2 or (len(front) == 2 and not has_port(service, *front)):
            return finds("nxdomain", KubernetesDecision.NO_SUCH_PORT, service=str(service))
        outside = service.external_addresses or ((service.external_name,) if service.external_name else ())
        if not outside and words.options(self.directive, "headless") and (service.headless or len(front) == 1):
            return typed(kubernetes.endpoints(service, front[0] if len(front) == 1 else ""), query.type)
        if not outside:
            return finds("nxdomain", ExternalDecision.NO_ADDRESS, service=str(service))
        if not all(map(parse_address, outside)):
            return finds("unknown", ExternalDecision.NAMED_ADDRESS, service=str(service))
        return typed(
            Found("service", step_of(None, ExternalDecision.SERVICE, service=str(service)), outside), query.type
        )


def _handlers(block: Block, cluster: ClusterFacts) -> list[Handler]:
    directives = block.named("k8s_external")
    return [*open_zones(directives), External(directives[-1], block, cluster)]


def _start_errors(block: Block, build: Build) -> Iterator[Problem]:
    if not block.named("kubernetes") and not build.may(_EXTERNAL_ALONE_STARTS) and build.stock:
        for external in block.named("k8s_external"):
            says = message("coredns-start.external-alone")
            yield Problem("bad-arguments", external, says, message("coredns-start.external-alone-fix"))


PLUGIN = Plugin(
    "k8s_external",
    releases=">=1.3.0",
    options="apex ttl headless>=1.9.4 fallthrough>=1.11.0",
    forms={"ttl": arguments.TTL},
    handlers=_handlers,
    start_errors=_start_errors,
    zones=partial(words.zones_after, 0),
)
