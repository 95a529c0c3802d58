"""The Corefiles that Kubespray gives CoreDNS and the node cache for an inventory."""

from collections.abc import Mapping, Sequence
from functools import partial

from ...model.cluster import Program, Zone
from ...model.errors import InvalidInput
from ...model.messages import Location, message
from ...model.stock import REVERSE_ZONES, block, server
from ...model.variables import Variables
from ...reading.zones import external_zones, safe_line, safe_lines, safe_word, safe_words

FORWARD_OPTIONS = "dns_upstream_forward_extra_opts"
ADDITIONAL_LINES: dict[Program, str] = {
    "coredns": "coredns_additional_configs",
    "node-cache": "nodelocaldns_additional_configs",
}
STOCK_OPTIONS: dict[Program, tuple[str, ...]] = {"coredns": ("prefer_udp", "max_concurrent 1000"), "node-cache": ()}
_PORTS = {"nodelocaldns_prometheus_port": "9253", "nodelocaldns_health_port": "9254"}
_SECOND_PORTS = {"nodelocaldns_secondary_prometheus_port": "9255", "nodelocaldns_second_health_port": "9256"}
VARIABLES: tuple[str, ...] = (
    FORWARD_OPTIONS,
    "coredns_additional_configs",
    "coredns_additional_error_config",
    "coredns_default_zone_cache_block",
    "coredns_external_zones",
    "coredns_k8s_external_zone",
    "coredns_kubernetes_extra_domains",
    "coredns_kubernetes_extra_opts",
    "coredns_rewrite_block",
    "dns_etchosts",
    "enable_coredns_k8s_endpoint_pod_names",
    "enable_coredns_k8s_external",
    "enable_coredns_reverse_dns_lookups",
    "nodelocaldns_additional_configs",
    "nodelocaldns_bind_metrics_host_ip",
    "nodelocaldns_external_zones",
    "old_dns_domains",
    *_PORTS,
    *_SECOND_PORTS,
)
_narrow_block = partial(block, indent=2)
HOSTS = _narrow_block("hosts /etc/coredns/hosts", ["fallthrough"])


def coredns(variables: Variables, domain: str, upstreams: Sequence[str], forward_options: Mapping[str, object]) -> str:
    text = "".join(coredns_zone(variables, zone) for zone in external_zones(variables, "coredns_external_zones"))
    root = [
        *_snippet(variables, "coredns_additional_configs"),
        *_errors(variables),
        *block("health", ["lameduck 5s"]),
        *_snippet(variables, "coredns_rewrite_block"),
        *(f"rewrite name suffix {old} {domain} answer auto" for old in safe_words(variables, "old_dns_domains")),
        "ready",
        *_kubernetes(variables, domain),
        "prometheus :9153",
        *default_forward("coredns", upstreams, option_lines(forward_options)),
        *_k8s_external(variables),
        *_snippet(variables, "coredns_default_zone_cache_block", "cache 30\n"),
        "loop",
        "reload",
        "loadbalance",
        *_hosts(variables),
    ]
    return text + server([".:53"], root)


def coredns_zone(variables: Variables, zone: Zone) -> str:
    body = ["log", *_errors(variables), *_rewrites(zone), _forward(zone.nameservers), "loadbalance"]
    return server(zone.zones, [*body, f"cache {zone.cache or 5}", "reload", *_hosts(variables)])


def cache_zone(variables: Variables, zone: Zone, address: str, secondary: bool = False) -> str:
    body = ["errors", f"cache {zone.cache or 30}", "reload", *([] if secondary else _rewrites(zone))]
    body += ["loop", f"bind {address}", _forward(zone.nameservers), _metrics(variables, secondary), "log"]
    return server(zone.zones, [*body, *_hosts(variables)])


def node_cache(
    variables: Variables,
    domain: str,
    upstreams: Sequence[str],
    forward_options: Mapping[str, object],
    address: str,
    cluster_dns: Sequence[str],
    secondary: bool = False,
) -> str:
    """The secondary cache has ports of its own, and gets neither rewrites nor old domains."""
    hosts, bind = _hosts(variables), ["loop", f"bind {address}"]
    metrics, health_port = _metrics(variables, secondary), _ports(variables, secondary)[1]
    health_host = f"[{address}]" if ":" in address else address
    health = f"health {health_host}:{health_port}"
    to_cluster = ["reload", *bind, *block(f"forward . {' '.join(cluster_dns)}", ["force_tcp"]), metrics]

    zones = external_zones(variables, "nodelocaldns_external_zones")
    text = "".join(cache_zone(variables, zone, address, secondary) for zone in zones)
    cache = block("cache", ["success 9984 30", "denial 9984 5"])
    *others, last = (domain, *(() if secondary else safe_words(variables, "old_dns_domains")))
    text += server([*others, f"{last}:53"], ["errors", *cache, *to_cluster, health, *hosts])
    for reverse in REVERSE_ZONES:
        text += server([f"{reverse}:53"], ["errors", "cache 30", *to_cluster])
    forward = default_forward("node-cache", upstreams, option_lines(forward_options))
    root = [*_snippet(variables, "nodelocaldns_additional_configs"), "errors", "cache 30", "reload", *bind]
    return text + server([".:53"], [*root, *forward, metrics, *hosts])


def default_forward(program: Program, upstreams: Sequence[str], options: Sequence[str]) -> list[str]:
    """After each option, a comment in the template leaves its indentation to the next line."""
    own = STOCK_OPTIONS[program]
    if not (own or options):
        return [_forward(upstreams)]
    lines = _narrow_block(_forward(upstreams), [*own, *options])
    shifted = len(own) + 2
    return [*lines[:shifted], *(" " * 10 + line for line in lines[shifted:])]


def _errors(variables: Variables) -> list[str]:
    return _narrow_block("errors", _snippet(variables, "coredns_additional_error_config"))


def _metrics(variables: Variables, secondary: bool) -> str:
    host = "{$MY_HOST_IP}" if variables.boolean("nodelocaldns_bind_metrics_host_ip") else ""
    return f"prometheus {host}:{_ports(variables, secondary)[0]}"


def _ports(variables: Variables, secondary: bool) -> list[str]:
    return [_setting(variables, *port) for port in (_SECOND_PORTS if secondary else _PORTS).items()]


def _setting(variables: Variables, name: str, default: str) -> str:
    return safe_word(variables.text(name, default), name)


def _snippet(variables: Variables, name: str, default: str | None = None) -> list[str]:
    """Corefile syntax that the operator wrote, which Kubespray passes on as it is."""
    value = variables.raw(name, default)
    if isinstance(value, (list, dict)):
        raise InvalidInput(message("input.not-corefile-text", where=Location(name)))
    return [] if value is None else str(value).split("\n")


def _kubernetes(variables: Variables, domain: str) -> list[str]:
    reverse = REVERSE_ZONES if variables.boolean("enable_coredns_reverse_dns_lookups", True) else ()
    name = "coredns_kubernetes_extra_domains"
    extra = [safe_word(word, name) for word in variables.words(name)]
    options = ["pods insecure"]
    if variables.boolean("enable_coredns_k8s_endpoint_pod_names"):
        options.append("endpoint_pod_names")
    if reverse:
        options.append(" ".join(["fallthrough", *reverse]))
    options += safe_lines(variables, "coredns_kubernetes_extra_opts")
    return _narrow_block(" ".join(["kubernetes", domain, *extra, *reverse]), options)


def _k8s_external(variables: Variables) -> list[str]:
    if not variables.boolean("enable_coredns_k8s_external"):
        return []
    return [f"k8s_external {_setting(variables, 'coredns_k8s_external_zone', 'k8s_external.local')}"]


def _hosts(variables: Variables) -> list[str]:
    is_set = "dns_etchosts" in variables.broken or variables.has("dns_etchosts")  # often built from facts
    return HOSTS if is_set else []


def _rewrites(zone: Zone) -> list[str]:
    return [f"rewrite {rule}" for rule in zone.rewrite]


def _forward(targets: Sequence[str]) -> str:
    return f"forward . {' '.join(targets) or '/etc/resolv.conf'}"


def option_lines(options: Mapping[str, object]) -> list[str]:
    lines = (f"{name} {'' if value is None else value}".strip() for name, value in options.items())
    return [safe_line(line, FORWARD_OPTIONS) for line in lines]
