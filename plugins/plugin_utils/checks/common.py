"""Wording that several checks share."""

from ...module_utils.formats.corefile.words import parse_target, zones_of
from ..model.addresses import canonical
from ..model.cluster import DnsServer, KubeletFile, Node, Settings, State
from ..model.routing import Forward
from ..reading.settings import UPSTREAMS, ZONE_VARIABLES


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
    return state.facts.installer.file_fix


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
