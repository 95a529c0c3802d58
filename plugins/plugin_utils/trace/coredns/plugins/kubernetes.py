"""The kubernetes plugin: Services, their endpoints, pods, and the reverse names of their addresses.

If the list of Services isn't complete, one that it lacks counts as absent, and the step says that it assumes so.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from .....module_utils.formats.corefile.parser import Directive
from .....module_utils.formats.corefile.routing import Block, zones_in
from ....model.addresses import parse_address
from ....model.messages import Decision, Location, Value, message
from ....model.names import longest_match, zone_name
from ....model.stock import REVERSE_ZONES
from .. import arguments, words
from ..arguments import Form
from ..endpoints import has_port, label_of, serves, why_not_among
from ..facts import ClusterFacts, Service
from ..outcomes import CommonDecision, End, Handler, Outcome, Step, step_of
from ..plugin import Plugin, open_zones
from ..problems import Problem
from ..versions import Build, releases

_NOENDPOINTS_FAILS = releases("<1.11.0")
_TXT_CAN_BE_NXDOMAIN = releases(">=1.10.1")
EXTERNAL_REVERSE = releases(">=1.9.4")
_SERVICE_WILDCARDS = releases("<1.9.0")
_ALIAS_HAS_NO_SUBDOMAINS = releases(">=1.11.0")
_MAX_ALIASES = 10


class KubernetesDecision(Decision):
    SERVICE = "coredns.kubernetes-service"
    ASSUMED_READY = "coredns.kubernetes-assumed-ready"
    ASSUMED_VISIBLE = "coredns.kubernetes-assumed-visible"
    ENDPOINTS = "coredns.kubernetes-endpoints"
    ASSUMED_ENDPOINT = "coredns.kubernetes-assumed-endpoint"
    ADDRESS_OF_SERVICE = "coredns.kubernetes-address-of-service"
    POD = "coredns.kubernetes-pod"
    ALIAS = "coredns.kubernetes-alias"
    ALIAS_FOLLOWED = "coredns.kubernetes-alias-followed"
    ALIAS_LOOP = "coredns.kubernetes-alias-loop"
    ALIAS_EMPTY = "coredns.kubernetes-alias-empty"
    OWN_ZONE = "coredns.kubernetes-own-zone"
    PART_OF_ZONE = "coredns.kubernetes-part-of-zone"
    NAMESPACE = "coredns.kubernetes-namespace"
    LACKS_TYPE = "coredns.kubernetes-lacks-type"
    FOUND_WITHOUT_TYPE = "coredns.kubernetes-found-without-type"
    ABSENT = "coredns.kubernetes-absent"
    ASSUMED_ABSENT = "coredns.kubernetes-assumed-absent"
    NO_SUCH_ADDRESS = "coredns.kubernetes-no-such-address"
    NO_SUCH_PORT = "coredns.kubernetes-no-such-port"
    NO_SUCH_ENDPOINT = "coredns.kubernetes-no-such-endpoint"
    EMPTY_SERVICE = "coredns.kubernetes-empty-service"
    ALIAS_IS_ADDRESS = "coredns.kubernetes-alias-is-address"
    BELOW_ALIAS = "coredns.kubernetes-below-alias"
    FOREIGN_NAME = "coredns.kubernetes-foreign-name"
    TOO_MANY_LABELS = "coredns.kubernetes-too-many-labels"
    NO_TXT = "coredns.kubernetes-no-txt"
    PODS_DISABLED = "coredns.kubernetes-pods-disabled"
    NO_POD_ADDRESS = "coredns.kubernetes-no-pod-address"
    POD_UNVERIFIED = "coredns.kubernetes-pod-unverified"
    TRANSFER = "coredns.kubernetes-transfer"
    NOENDPOINTS_FAILS = "coredns.kubernetes-noendpoints-fails"
    NOENDPOINTS_UNRELIABLE = "coredns.kubernetes-noendpoints-unreliable"
    OWN_ADDRESSES = "coredns.kubernetes-own-addresses"
    NOT_FOLLOWED = "coredns.kubernetes-not-followed"
    FALLS_THROUGH = "coredns.kubernetes-falls-through"
    MEMBER = "records.member"
    NO_MEMBER = "records.no-member"
    UNSYNCED = "records.unsynced"


class Found(NamedTuple):
    """What the cluster has under a name, whatever the type. `end` is nodata for a name without records."""

    end: End
    step: Step  # without its source
    addresses: tuple[str, ...] = ()
    target: str = ""
    has_ports: bool = True  # without one, there is no SRV record


def finds(end: End, decision: Decision, /, assumes: str = "", **values: Value) -> Found:
    return Found(end, step_of(None, decision, assumes, **values))


class Kubernetes:
    def __init__(self, directive: Directive, block: Block, cluster: ClusterFacts) -> None:
        self.directive, self.cluster, self.build = directive, cluster, cluster.build
        self.zones = words.zones_after(0, directive, block)
        self.falls_through = words.fallthrough(directive)
        self.flags = {option.name for option in words.options(directive)}
        self.pods = (words.values(directive, "pods") or ["disabled"])[-1]
        self.namespaces = words.values(directive, "namespaces")
        # What a look at the endpoints gives, where that option makes it fail.
        fails = "noendpoints" in self.flags and self.build.does(_NOENDPOINTS_FAILS)
        self.failure = (
            finds("servfail", KubernetesDecision.NOENDPOINTS_FAILS, build=self.build.title) if fails else None
        )
        self.unlisted = () if self.flags & {"kubeconfig", "endpoint"} else cluster.unlisted
        self.sees_endpoints = "noendpoints" not in self.flags and {"endpoints", "endpointslices"}.isdisjoint(
            self.unlisted
        )
        self.other_clusters = zones_in(words.values(directive, "multicluster"))

    def __call__(self, query: Outcome) -> Iterator[Outcome]:
        zone = longest_match(query.name, self.zones)
        yield self.concluded(query, self._reply(query.name, query.type, zone)) if zone else query

    def concluded(self, query: Outcome, found: Found, directive: Directive | None = None) -> Outcome:
        source = directive or self.directive
        step = found.step._replace(plugin=source.name, source=source)
        if found.end == "nxdomain" and longest_match(query.name, words.fallthrough(source)):
            return query.after(step).after(step_of(source, KubernetesDecision.FALLS_THROUGH, plugin=source.name))
        if found.end == "nxdomain" and self.unlisted and not directive:
            return query.ends("servfail", step_of(source, KubernetesDecision.UNSYNCED, resources=self.unlisted))
        return query.ends(found.end, step, found.addresses, found.target)

    def _reply(self, name: str, kind: str, zone: str, depth: int = 0) -> Found:
        labels = words.labels_below(name, zone)
        empty = finds("nodata", KubernetesDecision.LACKS_TYPE, type=kind)
        if kind in ("AXFR", "IXFR"):
            return finds("refused", KubernetesDecision.TRANSFER)
        if not labels and kind == "NS" and self.failure:
            return finds("unknown", KubernetesDecision.NOENDPOINTS_UNRELIABLE, build=self.build.title)
        if (not labels and kind in ("SOA", "NS")) or (labels == ["dns-version"] and kind == "TXT"):
            return finds("static", KubernetesDecision.OWN_ZONE, zone=zone)
        if kind == "SOA" or (kind == "TXT" and not self.build.does(_TXT_CAN_BE_NXDOMAIN)):
            return empty
        if kind == "PTR" and name.endswith(REVERSE_ZONES) and _is_whole_address(name):
            return self._reverse(name)
        if labels == ["ns", "dns"] and kind not in ("TXT", "PTR"):
            return finds("unknown", KubernetesDecision.OWN_ADDRESSES)
        found = self._find(labels, zone)
        if kind == "TXT" and found.end == "nodata":
            return finds("nxdomain", KubernetesDecision.NO_TXT)
        if found.end == "alias" and kind in ("A", "AAAA"):
            return self._followed(found, name, kind, zone, depth)
        if found.end == "alias":
            return Found("service", found.step) if kind == "CNAME" else empty
        return typed(found, kind)

    def _followed(self, alias: Found, name: str, kind: str, zone: str, depth: int) -> Found:
        """A target in its own zone is looked up here, and without records there the CNAME is left out too."""
        if longest_match(alias.target, [name]) or depth > _MAX_ALIASES:
            return finds("nodata", KubernetesDecision.ALIAS_LOOP, alias=alias.step.says)
        if not longest_match(alias.target, [zone]):
            return alias
        found = self._reply(alias.target, kind, zone, depth + 1)
        if found.end in ("nxdomain", "nodata"):
            return finds("nodata", KubernetesDecision.ALIAS_EMPTY, found.step.assumes, alias=alias.step.says)
        target = alias.target if found.end in ("service", "static") else found.target
        step = step_of(
            None, KubernetesDecision.ALIAS_FOLLOWED, found.step.assumes, alias=alias.step.says, then=found.step.says
        )
        return found._replace(step=step, target=target)

    def _reverse(self, name: str) -> Found:
        outside = {} if self.build.does(EXTERNAL_REVERSE) else self.cluster.by_external_reverse_name
        service = self.cluster.by_reverse_name.get(name) or outside.get(name)
        if service and (not self.namespaces or service.namespace in self.namespaces):
            own = name in outside or name in map(words.reverse_name, service.addresses)
            if ("services" not in self.unlisted) if own else self.sees_endpoints:
                return finds("service", KubernetesDecision.ADDRESS_OF_SERVICE, service=str(service))
        return self.failure or finds("nxdomain", KubernetesDecision.NO_SUCH_ADDRESS)

    def _find(self, labels: list[str], zone: str) -> Found:
        if labels in ([], ["svc"], ["pod"]):
            return finds("nodata", KubernetesDecision.PART_OF_ZONE, zone=zone)
        if labels[-1] not in ("svc", "pod") or zone.endswith(REVERSE_ZONES):
            return finds("nxdomain", KubernetesDecision.FOREIGN_NAME, zone=zone)
        *front, namespace, kind = labels
        wild = self.build.does(_SERVICE_WILDCARDS) and not {"*", "any"}.isdisjoint(labels)
        if wild or longest_match(zone, self.other_clusters) or ("zonal" in self.flags and "_zone" in front):
            return finds("unknown", KubernetesDecision.NOT_FOLLOWED)
        if len(front) > 3:
            return finds("nxdomain", KubernetesDecision.TOO_MANY_LABELS)
        if hidden := self.hidden(namespace):
            return hidden
        if kind == "pod" and self.pods == "disabled":
            return finds("nxdomain", KubernetesDecision.PODS_DISABLED)
        if not front:
            return finds("nodata", KubernetesDecision.NAMESPACE, namespace=namespace)
        return self._pod(front[-1]) if kind == "pod" else self._service(namespace, front[-1], front[:-1])

    def hidden(self, namespace: str) -> Found | None:
        if self.namespaces and namespace not in self.namespaces:
            return finds("nxdomain", CommonDecision.NAMESPACE_HIDDEN, namespace=namespace)
        is_known = namespace in self.cluster.known_namespaces and "namespaces" not in self.unlisted
        return None if is_known else self.absent("namespace", namespace)

    def absent(self, kind: str, name: str) -> Found:
        if self.cluster.complete:
            return finds("nxdomain", KubernetesDecision.ABSENT, kind=kind, name=name)
        return finds("nxdomain", KubernetesDecision.ASSUMED_ABSENT, f"{kind} {name}", kind=kind, name=name)

    def _pod(self, label: str) -> Found:
        address = label.replace("-", "." if label.count("-") == 3 and "--" not in label else ":")
        if not parse_address(address):
            return finds("nxdomain", KubernetesDecision.NO_POD_ADDRESS, label=label)
        if self.pods == "verified":
            return finds("unknown", KubernetesDecision.POD_UNVERIFIED, address=address)
        return Found("static", step_of(None, KubernetesDecision.POD), (address,))

    def _service(self, namespace: str, name: str, front: list[str]) -> Found:
        service = self.cluster.by_name.get((namespace, name))
        if not service or "services" in self.unlisted:
            return self.absent("Service", f"{namespace}/{name}")
        if service.external_name:
            if parse_address(service.external_name):
                return finds(
                    "nxdomain", KubernetesDecision.ALIAS_IS_ADDRESS, service=str(service), address=service.external_name
                )
            if front and self.build.does(_ALIAS_HAS_NO_SUBDOMAINS):
                return finds("nxdomain", KubernetesDecision.BELOW_ALIAS, service=str(service))
            target = zone_name(service.external_name)
            return Found(
                "alias", step_of(None, KubernetesDecision.ALIAS, service=str(service), target=target), target=target
            )
        if service.headless and self.failure:
            return self.failure
        if len(front) == 2 and not (service.headless and service.endpoints) and not has_port(service, *front):
            return finds("nxdomain", KubernetesDecision.NO_SUCH_PORT, service=str(service))
        if service.headless or len(front) == 1:
            return self.endpoints(service, front[0] if len(front) == 1 else "", front if front[1:] else ())
        if "ignore" in self.flags and (service.endpoints == () or not self.sees_endpoints):
            return self.failure or finds("nxdomain", KubernetesDecision.EMPTY_SERVICE, service=str(service))
        step = step_of(None, KubernetesDecision.SERVICE, service=str(service))
        if "ignore" in self.flags and service.endpoints is None:
            step = step_of(None, KubernetesDecision.ASSUMED_READY, f"Service {service}", service=str(service))
        elif limits := sorted(self.flags & {"labels", "namespace_labels", "kubeconfig", "endpoint"}):
            assumes = f"kubernetes {limits[0]}"
            step = step_of(None, KubernetesDecision.ASSUMED_VISIBLE, assumes, service=str(service), option=limits[0])
        return Found("service", step, service.addresses)

    def endpoints(self, service: Service, host: str, port: Sequence[str] = ()) -> Found:
        """`port` is a name and a protocol."""
        if not self.sees_endpoints:
            return self.failure or finds("nxdomain", KubernetesDecision.NO_SUCH_ENDPOINT, service=str(service))
        by_pod = "endpoint_pod_names" in self.flags
        named = (entry for entry in service.endpoints or () if host in ("", label_of(entry, by_pod, self.build)))
        if ready := [entry for entry in named if serves(entry, service, port)]:
            step = step_of(None, KubernetesDecision.ENDPOINTS, service=str(service))
            addresses = tuple(dict.fromkeys(entry.address for entry in ready))
            return Found("service", step, addresses, has_ports=any(entry.ports != () for entry in ready))
        members = [group for group in service.members if not host or group.claims(host)]
        faults = [why_not_among(group, host, by_pod) for group in members]
        if faults and all(faults):
            return finds("nxdomain", KubernetesDecision.NO_MEMBER, service=str(service), why=faults[0] or "")
        if service.endpoints is not None:
            return finds("nxdomain", KubernetesDecision.NO_SUCH_ENDPOINT, service=str(service))
        if host and members:
            workload = Location(members[faults.index(None)].source)
            assumes = f"Service {service}"
            return finds("service", KubernetesDecision.MEMBER, assumes, service=str(service), workload=workload)
        if host and (service.members or not service.headless) and not parse_address(host.replace("-", ".")):
            return self.absent("endpoint", f"{service}/{host}")
        return finds("service", KubernetesDecision.ASSUMED_ENDPOINT, f"Service {service}", service=str(service))


def typed(found: Found, kind: str) -> Found:
    """What is left of a Service's or a pod's records for one type of question."""
    if found.end not in ("service", "static"):
        return found
    addresses = words.of_type(found.addresses, kind)
    if addresses or (kind == "SRV" and found.has_ports) or (kind in ("A", "AAAA") and not found.addresses):
        return found._replace(addresses=addresses)
    return finds("nodata", KubernetesDecision.FOUND_WITHOUT_TYPE, found.step.assumes, found=found.step.says, type=kind)


def _is_whole_address(name: str) -> bool:
    return name.count(".") == (33 if name.endswith("ip6.arpa") else 5)


def _handlers(block: Block, cluster: ClusterFacts) -> list[Handler]:
    directives = block.named("kubernetes")
    return [*open_zones(directives), Kubernetes(directives[0], block, cluster)]


def _start_errors(block: Block, build: Build) -> Iterator[Problem]:
    reverse = tuple(f".{zone}" for zone in REVERSE_ZONES)
    for kubernetes in block.named("kubernetes"):
        if all(zone.endswith(reverse) for zone in words.zones_after(0, kubernetes, block)):
            says = message("coredns-start.only-reverse-zones")
            yield Problem("bad-arguments", kubernetes, says, message("coredns-start.only-reverse-zones-fix"))
        if words.options(kubernetes, "namespaces") and words.options(kubernetes, "namespace_labels"):
            says = message("coredns-start.both-namespace-options")
            yield Problem("bad-arguments", kubernetes, says, message("coredns-start.keep-one-fix"))


PLUGIN = Plugin(
    "kubernetes",
    options="endpoint endpoint_pod_names fallthrough ignore labels namespaces noendpoints pods tls ttl "
    "resyncperiod<1.7.0 upstream<1.7.0 transfer<1.8.0 kubeconfig>=1.2.3 namespace_labels>=1.5.0 multicluster>=1.12.2 "
    "startup_timeout>=1.12.3 apiserver_burst>=1.14.0 apiserver_max_inflight>=1.14.0 apiserver_qps>=1.14.0 "
    "zonal>=1.14.7",
    forms={
        "endpoint_pod_names": arguments.NOTHING,
        "ignore": Form("(empty_service<MORE>)?", "coredns-start.takes-ignore"),
        "namespaces": arguments.SOME,
        "noendpoints": arguments.NOTHING,
        "pods": Form("disabled|insecure|verified", "coredns-start.takes-pods"),
        "ttl": arguments.TTL,
    },
    once="",
    handlers=_handlers,
    start_errors=_start_errors,
    zones=partial(words.zones_after, 0),
)
