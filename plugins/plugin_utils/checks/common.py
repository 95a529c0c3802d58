"""What several checks share."""

from collections.abc import Iterable, Iterator

from ...module_utils.formats.corefile.routing import Forward
from ...module_utils.formats.corefile.words import parse_target, zones_of
from ..model.addresses import canonical, has_no_route, why_unusable
from ..model.cluster import DnsServer, KubeletFile, Node, Settings, State
from ..model.findings import Finding
from ..model.hops import Hop
from ..model.messages import Location, Message, message, names_in
from ..reading.settings import UPSTREAMS, ZONE_VARIABLES
from ..trace.coredns.plugins.kubernetes import KubernetesDecision
from ..trace.paths import Path
from ..trace.topology import CLUSTER_DNS_PLACEHOLDER

PASSED_OVER_FIX = message("upstreams.passed-over-fix")


def moments(state: State) -> tuple[str, ...]:
    """A fault in where queries go is there after a reboot too."""
    return (state.moment, "cold-start")


def kubelet_file(node: Node) -> KubeletFile:
    if not node.kubelet:
        raise LookupError(f"{node.name} runs no pods")
    return node.kubelet


def file_fix(kubelet: KubeletFile, state: State) -> Message:
    if kubelet.variable:
        return message("files.variable-fix", variable=Location(kubelet.variable))
    return state.facts.installer.file_fix


def variable_fix(variable: str, address: str) -> Message:
    return message("upstreams.variable-fix", address=address, variable=Location(variable))


def variable_behind(settings: Settings, program: str, forward: Forward, word: str) -> str:
    """The inventory variable that asks for this target of a forward, or ""."""
    if forward.is_default and _endpoint(word) in map(_endpoint, settings.upstreams):
        return UPSTREAMS
    for zone in settings.zones[program]:
        same_zone = any(name in forward.zones for key in zone.zones for name in zones_of(key))
        if same_zone and _endpoint(word) in map(_endpoint, zone.nameservers):
            return ZONE_VARIABLES[program]
    return ""


def _endpoint(word: str) -> tuple[str, int]:
    target = parse_target(word)
    return canonical(target.host), target.port


def unproven(state: State, what: str | Message, paths: Iterable[Path], every: bool = False) -> Iterator[Finding]:
    """Files and resolvers that weren't read have findings of their own, so they count only with `every`."""
    for path in paths:
        if path.end == "unknown" and (every or path.cause.kind in ("plugin", "hosted")):
            yield Finding(
                code="not-inspected",
                summary=message("pods.unproven", what=what, end=last_word(path)),
                fix=message("pods.unproven-fix"),
                subject=(path.asked.name.rstrip("."), path.asked.client, *decider(path.hops[-1])),
                severity="warning",
                moments=moments(state),
                path=path.witness,
            )


def last_word(path: Path) -> Message:
    """The hop that ended a path, as a sentence."""
    last = path.hops[-1]
    if last.sources:
        return message("pods.ends-at-source", who=last.actor.name, source=last.sources, says=last.says)
    return message("pods.ends-at", who=last.actor.name, says=last.says)


def is_unsynced(path: Path) -> bool:
    """Whether it fails for want of a right, which the check of CoreDNS's role tells."""
    return any(hop.decision is KubernetesDecision.UNSYNCED for hop in path.hops)


def decider(hop: Hop) -> tuple[str, ...]:
    """For a finding's subject."""
    return (*names_in(hop.actor.name), *names_in(hop.sources), hop.decision.value)


def is_passed_over(state: State, address: str, among: Iterable[str]) -> bool:
    """Whether an unusable upstream costs no query, since CoreDNS goes on to a good one at once."""
    network = state.facts.network
    if not has_no_route(address, network) or all(why_unusable(other, network) for other in among):
        return False
    forwards = (forward for server in state.servers for forward in server.router.forwards)
    return not any(forward.has_option("max_connect_attempts") for forward in forwards)


def ways_to_coredns(state: State, cache: DnsServer) -> list[str]:
    """What the node cache can forward to in order to ask CoreDNS. An address that it takes itself comes last."""
    addresses = state.facts.objects.dns_addresses or state.facts.network.cluster_dns
    ways = [CLUSTER_DNS_PLACEHOLDER] if CLUSTER_DNS_PLACEHOLDER in cache.text else []
    ways += [address for address in addresses if address not in cache.router.binds]
    return list(dict.fromkeys([*ways, CLUSTER_DNS_PLACEHOLDER, *addresses]))
