"""What a client waits for while no DNS pod runs, read off the paths of its name."""

from collections.abc import Iterable

from ..model.hops import Origin
from ..model.messages import Location, Value
from .clients.client import Client
from .clients.special_names import has_left
from .network import CLUSTER_DNS
from .paths import ANSWERED, Path, by_host
from .topology import Topology
from .trace import trace


def waits(topology: Topology, client: Client, name: str) -> dict[str, Path]:
    """For each node on which only a pod could answer the name: a path that shows it."""
    paths = by_host(trace(topology, client, name, cold=True, once_started=True))
    stuck = {
        host: next((path for path in own if awaited_addresses(path)), None)
        for host, own in paths.items()
        if not any(path.end in (*ANSWERED, "unknown") or has_left(path) for path in own)
    }
    pinned = pinned_on(topology, client, name) if stuck else set()
    return {host: path for host, path in stuck.items() if path and host not in pinned}


def pinned_on(topology: Topology, client: Client, name: str) -> set[str]:
    """The nodes on which the client has a fixed address for the name, of either family."""
    paths = (
        path
        for record_type in ("A", "AAAA")
        for path in trace(topology, client, name, record_type, cold=True, once_started=True)
    )
    return {host for path in paths if path.end == "static" for host in path.hosts}


def awaited_addresses(path: Path) -> list[str]:
    return list(dict.fromkeys(cause.address for cause in path.causes if cause.kind in ("cold", "nobody")))


def awaited_servers(paths: Iterable[Path]) -> list[Value]:
    causes = (cause for path in paths for cause in path.causes if cause.kind in ("cold", "nobody"))
    return list(dict.fromkeys(Location(cause.holder) if cause.holder else CLUSTER_DNS.name for cause in causes))


def is_by_own_settings(path: Path) -> bool:
    """Whether the pod's spec makes it ask there, and nothing on its node."""
    return all(send.origin in (Origin.DNS_POLICY, Origin.DNS_CONFIG) for send in path.sends)
