"""A pod on each node must reach a Service by its short and its full name, and get an outside name's answer."""

from collections.abc import Iterator, Sequence

from ....module_utils.formats.corefile.parser import Directive
from ...model.addresses import is_local, subnet_of
from ...model.cluster import DnsServer, State
from ...model.findings import Blame, Finding, listing
from ...model.messages import Message, message
from ...model.names import ANY, ROOT, describe, zone_name
from ...trace.askers import POD
from ...trace.asks import AskGraph
from ...trace.coredns.outcomes import Outcome
from ...trace.paths import End, Path
from ...trace.resolve import resolve
from ...trace.tracer import line_in
from ..common import moments, unproven
from .diverted import diversion
from .dns_service import check_service
from .kubelet_dns import check_settings, wrong_address, wrong_domain

_API = "kubernetes.default"
_NO_FORWARD = (
    "Add `forward . /etc/resolv.conf` to a server block for the root zone, or set noloop_air_gapped if the site has no "
    "upstream."
)


def check_pods(graph: AskGraph) -> Iterator[Finding]:
    """Loops, dead upstreams and servers that don't start end paths too. The checks that can cure them tell those."""
    state = graph.state
    if not state.coredns:
        return
    yield from check_service(state, state.coredns)
    yield from (settings := list(check_settings(graph)))
    told = {host for finding in settings if _stands_alone(finding) for host in finding.hosts}
    domains = {node.name: node.setup.domain or state.facts.domain for node in state.nodes.values()}
    for domain in dict.fromkeys(domains.values()):
        is_trusted = state.coredns.config_map or domain == state.facts.domain or state.facts.domain in domains.values()
        hosts = {host for host, own in domains.items() if own == domain and is_trusted} - told
        for name in (f"{_API}.svc.{domain}.", _API):
            paths = [path.on(hosts) for path in resolve(graph, POD, name) if not hosts.isdisjoint(path.hosts)]
            yield from unproven(state, "a Service's name", paths)
            yield from (wrong_address(state, path) for path in paths if any(c.kind == "nobody" for c in path.causes))
            yield from (found := [*_wrong_services(graph, domain, zone_name(name), _failed(paths, "service"))])
            yield from _sent_to_unread_files(state, domain, paths)
            if any(path.end in ("loop", "timeout") for path in paths) and (diverted := diversion(graph)):
                yield diverted  # the other fault's cure would only lay it bare
            if found or any(path.end != "service" for path in paths):
                break
    if not state.facts.settings.air_gapped:
        paths = resolve(graph, POD, f"{ANY}.")
        yield from unproven(state, describe(ANY), paths)
        for path in _failed(paths, "upstream"):
            if path.cause.server and path.cause.outcome:
                yield _swallowed(state, path, path.cause.server, path.cause.outcome)
            elif path.cause.kind == "kept" and path.programs:
                yield _kept(state, path)


def _stands_alone(finding: Finding) -> bool:
    """Whether a finding about a kubelet's settings says all that its pods' failed paths would."""
    return finding.severity == "error" or finding.code == "not-inspected"


def _failed(paths: Sequence[Path], wanted: End) -> list[Path]:
    """A view or an acl may keep some askers out on purpose."""
    passes = {host for path in paths if path.end in (wanted, "unknown") for host in path.hosts}
    wrong = (path for path in paths if path.end not in (wanted, "unknown", "loop"))
    return [path for path in wrong if not (path.conditional and passes.issuperset(path.hosts))]


def _wrong_services(graph: AskGraph, domain: str, name: str, paths: Sequence[Path]) -> Iterator[Finding]:
    state = graph.state
    for path in paths:
        cause = path.causes[-2] if path.cause.kind == "kept" and path.programs else path.cause
        server, outcome = cause.server, cause.outcome
        if not path.programs and path.end != "timeout":
            yield wrong_address(state, path)
        elif not (server and outcome) or _is_namespaced(outcome) or _is_astray(graph, path):
            continue
        elif served := _other_domains(state, domain):
            yield wrong_domain(state, path, domain, served)
        elif diverted := diversion(graph):
            yield diverted
        else:
            yield _swallowed(state, path, server, outcome, name)


def _is_astray(graph: AskGraph, path: Path) -> bool:
    """A forward to an address of the service subnet that no Service has is told as upstream-unreachable."""
    return bool(path.servers) and all(subnet_of(one, graph.network.service_subnets) for one in path.servers)


def _sent_to_unread_files(state: State, domain: str, paths: Sequence[Path]) -> Iterator[Finding]:
    """Whatever servers such a file names, a Service's name that CoreDNS sends there has left the cluster."""
    for path in paths:
        node, is_forwarded = state.nodes[path.hosts[0]], "coredns" in path.programs and not path.cause.server
        is_lost = path.end == "unknown" and path.cause.kind == "other" and is_forwarded
        if is_lost and node.basis and node.setup.domain and (served := _other_domains(state, domain)):
            yield wrong_domain(state, path, domain, served)


def _is_namespaced(outcome: Outcome) -> bool:
    """A server that shows only some namespaces hides the API server's Service on purpose."""
    return any(step.plugin == "kubernetes" and step.hides_namespace for step in outcome.steps)


def _other_domains(state: State, domain: str) -> list[str]:
    """Those whose Services CoreDNS serves, if this one is not among them."""
    blocks = state.coredns.router.blocks if state.coredns else []
    zones = [zone for block in blocks for zone in block.zones_of("kubernetes") if not zone.endswith(".arpa")]
    return [] if domain in zones or ROOT in zones else list(dict.fromkeys(zones))


def _swallowed(state: State, path: Path, server: DnsServer, outcome: Outcome, service: str = "") -> Finding:
    """One line is one finding, whichever names it keeps."""
    step = outcome.steps[-1]
    summary: str | Message
    rewrite = next((one for one in outcome.steps if one.plugin == "rewrite"), None)
    if rewrite and step.plugin != "rewrite" and outcome.name not in (service, ANY) and not step.lacks_fallthrough:
        summary = (
            f"The rewrite on {line_in(server, rewrite.file, rewrite.line)} also takes "
            f"{service or describe(ANY)}, so pods get another name's answer or none."
        )
        fix = "Narrow the rule to the names that it is meant for."
        return Finding("corefile-broken", summary, fix, moments=moments(state), path=path.steps)
    where = line_in(server, step.file, step.line)
    blames: tuple[Blame, ...] = ()
    keeps = f"{step.plugin} on {where} keeps names that are not its own, so pods can't resolve them."
    summary = message("coredns.sentences", parts=(keeps, step.says))
    if step.lacks_fallthrough:
        fix = f"Add the line `fallthrough` to {step.plugin}, so that other names go on."
        if isinstance(step.source, Directive) and any(line.name == "fallthrough" for line in step.source.children):
            fix = "Take the zones off its `fallthrough`: they say which names go on, not which it keeps."
        blames = (Blame("fallthrough", server.key, line=step.line),) if step.file == "Corefile" else ()
    elif outcome.attempts:
        summary = f"The forward on {where} sends the names of Services, such as {service}, out of the cluster."
        fix = f"Give the block that takes these names the plugin `kubernetes {state.facts.domain}`."
        if server.program == "node-cache":
            fix = f"Forward the zone {state.facts.domain} to {listing(state.facts.network.cluster_dns[:1])}."
    elif step.plugin == "server" and server.router.binds and all(map(is_local, server.router.binds)):
        summary = message(
            "coredns.sentences",
            parts=(f"The Corefile in {server.source} binds only {listing(sorted(server.router.binds))}.", step.says),
        )
        fix = "Remove the `bind` line: pods ask at the address of the server's pod."
    elif step.plugin == "server":
        summary = message(
            "coredns.sentences",
            parts=(f"Nothing in the Corefile in {server.source} answers {service or describe(ANY)}.", step.says),
        )
        fix = f"Give their block the plugin `kubernetes {state.facts.domain}`." if service else _NO_FORWARD
    else:
        fix = f"Name only the zones that {step.plugin} is meant for, on that line."
        fix += "" if service else " If the site has no upstream, set noloop_air_gapped."
    return Finding("corefile-broken", summary, fix, moments=moments(state), path=path.steps, blames=blames)


def _kept(state: State, path: Path) -> Finding:
    last = path.steps[-1]
    kept = f"Pods get no outside name's answer, since their queries end at a node's {last.who}."
    summary = message("coredns.sentences", parts=(kept, last.says))
    fix = "Forward to a resolver that answers such names, or set noloop_air_gapped if the site has none."
    return Finding("name-unresolved", summary, fix, moments=moments(state), path=path.steps)
