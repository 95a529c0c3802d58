"""Upstreams that somebody wrote into a Corefile by hand. Kubespray's next run knows only its variables."""

from collections.abc import Iterator, Sequence

from ...model.cluster import DnsServer
from ...model.findings import listing
from ...model.routing import Forward
from ...reading.settings import UPSTREAMS


def named_upstreams(servers: Sequence[DnsServer]) -> tuple[str, ...]:
    """Those of the first such forward."""
    return next((tuple(forward.targets) for _, forward in _pins(servers)), ())


def named_policy(servers: Sequence[DnsServer]) -> str:
    """How that forward chooses among them, or ""."""
    options = next((forward.directive.children for _, forward in _pins(servers)), ())
    return next((" ".join(option.args) for option in options if option.name == "policy"), "")


def lost_pins(servers: Sequence[DnsServer]) -> Iterator[tuple[str, str]]:
    """What can't be carried over, and what to do."""
    kept = named_upstreams(servers)
    for server, forward in _pins(servers):
        if tuple(forward.targets) != kept:
            yield (
                f"The forward to {listing(forward.targets)} in {server.source} will not outlast Kubespray's next run: "
                f"it renders all Corefiles from one list, and another forward names {listing(kept)}.",
                f"Name the servers that both shall use in {UPSTREAMS}.",
            )


def _pins(servers: Sequence[DnsServer]) -> Iterator[tuple[DnsServer, Forward]]:
    """Each default forward that names outside servers itself, in a Corefile that was read."""
    inside = {address for server in servers for address in server.addresses}
    for server in servers:
        for forward in server.router.forwards if server.config_map else ():
            targets = forward.targets.values()
            if forward.is_default and all(target.kind == "address" and target.host not in inside for target in targets):
                yield server, forward
