"""What several checks share."""

from collections.abc import Iterable, Iterator

from ...module_utils.formats.corefile.words import parse_target, zones_of
from ..model.addresses import canonical, has_no_route, why_unusable
from ..model.cluster import DnsServer, KubeletFile, Node, Settings, State
from ..model.findings import Finding
from ..model.messages import Message, message
from ..model.routing import Forward
from ..reading.settings import UPSTREAMS, ZONE_VARIABLES
from ..trace.paths import Path

PASSED_OVER_FIX = "Queries go on to another upstream at once. To have it taken out, name this finding in noloop_repair."


def moments(state: State) -> tuple[str, ...]:
    """A fault in who asks whom is there after a cold start too."""
    return (state.moment, "cold-start")


def kubelet_file(node: Node) -> KubeletFile:
    if not node.kubelet:
        raise LookupError(f"{node.name} runs no pods")
    return node.kubelet


def file_fix(kubelet: KubeletFile, state: State) -> str:
    if kubelet.variable:
        return f"Correct {kubelet.variable} in the inventory, or remove it and let noloop.dns.cluster pick the file."
    return str(state.facts.installer.file_fix)


def line_of(server: DnsServer, forward: Forward) -> str:
    imported = f"{forward.directive.origin}, imported by " if forward.directive.origin else ""
    return f"line {forward.directive.line} of {imported}the Corefile in {server.source}"


def variable_fix(variable: str, address: str) -> str:
    return f"Take {address} out of {variable}, and name a resolver outside the cluster."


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


def unproven(state: State, what: str, paths: Iterable[Path], every: bool = False) -> Iterator[Finding]:
    """Files and resolvers that weren't read have findings of their own, so they count only with `every`."""
    for path in paths:
        if path.end == "unknown" and (every or path.cause.kind in ("plugin", "hosted")):
            yield Finding(
                code="not-inspected",
                summary=last_word(f"It is not proven that {what} resolves.", path),
                fix="Run noloop.dns.verify to send real queries. If it works, accept the finding.",
                severity="warning",
                moments=moments(state),
                path=path.steps,
            )


def last_word(opening: str, path: Path) -> Message:
    """The hop that ended a path, as a sentence."""
    last = path.steps[-1]
    where = f"It ends at {last.who}{f' ({last.source})' if last.source else ''}:"
    return message("coredns.sentences", parts=(opening, where, last.says))


def is_passed_over(state: State, address: str, among: Iterable[str]) -> bool:
    """Whether an unusable upstream costs no query, since CoreDNS goes on to a good one at once."""
    network = state.facts.network
    if not has_no_route(address, network) or all(why_unusable(other, network) for other in among):
        return False
    forwards = (forward for server in state.servers for forward in server.router.forwards)
    return not any(option.name == "max_connect_attempts" for one in forwards for option in one.directive.children)
