"""Upstreams that somebody wrote into a Corefile by hand. Kubespray's next run knows only its variables."""

from collections.abc import Iterator, Sequence

from ....module_utils.formats.corefile.routing import Forward
from ...model.cluster import DnsServer


def named_upstreams(servers: Sequence[DnsServer]) -> tuple[str, ...]:
    """Those of the first such forward."""
    return next((tuple(forward.targets) for _, forward in _pins(servers)), ())


def named_policy(servers: Sequence[DnsServer]) -> str:
    """How that forward chooses among them, or ""."""
    options = next((forward.directive.children for _, forward in _pins(servers)), ())
    return next((" ".join(option.args) for option in options if option.name == "policy"), "")


def _pins(servers: Sequence[DnsServer]) -> Iterator[tuple[DnsServer, Forward]]:
    """Each default forward that names outside servers itself, in a Corefile that was read."""
    inside = {address for server in servers for address in server.addresses}
    for server in servers:
        for forward in server.router.forwards if server.config_map else ():
            targets = forward.targets.values()
            if forward.is_default and all(target.kind == "address" and target.host not in inside for target in targets):
                yield server, forward
