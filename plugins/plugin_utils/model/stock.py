"""Stock Corefiles, for a cluster whose own was not given. They use no syntax that CoreDNS 1.7 lacks."""

from collections.abc import Iterable, Sequence

from .addresses import Network
from .cluster import Program

Corefiles = dict[Program, str]
REVERSE_ZONES = ("in-addr.arpa", "ip6.arpa")
NO_SUCH_NAME = ("template ANY ANY {", "    rcode NXDOMAIN", "}")
# For a forward that must stay. `file` runs just before it, where `template` would hide `hosts` and `kubernetes` too.
CUSTOM = "/etc/coredns/custom"
EMPTY_ROOT_FILE = f"{CUSTOM}/noloop.db"
EMPTY_ROOT = ". 30 IN SOA noloop.invalid. noloop.invalid. 1 7200 1800 86400 30\n"
SERVE_EMPTY_ROOT = f"file {EMPTY_ROOT_FILE} ."


def block(head: str, body: Iterable[str], indent: int = 4) -> list[str]:
    return [f"{head} {{", *(" " * indent + line if line else "" for line in body), "}"]


def server(keys: Sequence[str], body: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in block(" ".join(keys), body))


def coredns(domain: str) -> str:
    root = [
        "errors",
        *block("health", ["lameduck 5s"]),
        "ready",
        *kubernetes(domain, "ttl 30"),
        "prometheus :9153",
        *block("forward . /etc/resolv.conf", ["max_concurrent 1000"]),
        *("cache 30", "loop", "reload", "loadbalance"),
    ]
    return server([".:53"], root)


def node_cache(domain: str, network: Network) -> str:
    common = ["errors", "cache 30", "reload", "loop", f"bind {' '.join(network.node_cache)}"]
    inside = [*common, *block(f"forward . {network.cluster_dns[0]}", ["force_tcp"])]
    zones = [server([f"{zone}:53"], inside) for zone in (domain, *REVERSE_ZONES)]
    return "".join([*zones, server([".:53"], [*common, "forward . /etc/resolv.conf"])])


def kubernetes(domain: str, *options: str) -> list[str]:
    reverse = " ".join(REVERSE_ZONES)
    return block(f"kubernetes {domain} {reverse}", ["pods insecure", f"fallthrough {reverse}", *options])
