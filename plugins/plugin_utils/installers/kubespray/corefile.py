"""The Corefiles that Kubespray gives CoreDNS and the node cache for an inventory."""

from collections.abc import Iterable, Mapping, Sequence

from ...model.cluster import Zone
from ...model.errors import InvalidInput
from ...model.stock import REVERSE_ZONES
from ...model.variables import Variables
from ...reading.zones import external_zones, safe_line, safe_lines, safe_word, safe_words

FORWARD_OPTIONS = "dns_upstream_forward_extra_opts"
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
    "nodelocaldns_health_port",
    "nodelocaldns_prometheus_port",
    "old_dns_domains",
)


def coredns(variables: Variables, domain: str, upstreams: Sequence[str], forward_options: Mapping[str, object]) -> str:
    errors = _block("errors", _snippet(variables, "coredns_additional_error_config"))
    lines = []
    for zone in external_zones(variables, "coredns_external_zones"):
        body = ["log", *errors, *_rewrites(zone), _forward(zone.nameservers), "loadbalance"]
        lines += _server(zone.zones, [*body, f"cache {zone.cache or 5}", "reload", *_hosts(variables)])
    root = [
        *_snippet(variables, "coredns_additional_configs"),
        *errors,
        *_block("health", ["lameduck 5s"], indent=4),
        *_snippet(variables, "coredns_rewrite_block"),
        *(f"rewrite name suffix {old} {domain} answer auto" for old in _old_domains(variables)),
        "ready",
        *_kubernetes(variables, domain),
        "prometheus :9153",
        *_block(_forward(upstreams), ["prefer_udp", "max_concurrent 1000", *_options(forward_options)]),
        *_k8s_external(variables),
        *_snippet(variables, "coredns_default_zone_cache_block", "cache 30\n"),
        "loop",
        "reload",
        "loadbalance",
        *_hosts(variables),
    ]
    return _text(lines + _server([".:53"], root))


def node_cache(
    variables: Variables,
    domain: str,
    upstreams: Sequence[str],
    forward_options: Mapping[str, object],
    address: str,
    cluster_dns: Sequence[str],
) -> str:
    hosts, bind = _hosts(variables), ["loop", f"bind {address}"]
    metrics_host = "{$MY_HOST_IP}" if variables.boolean("nodelocaldns_bind_metrics_host_ip") else ""
    metrics = f"prometheus {metrics_host}:{_setting(variables, 'nodelocaldns_prometheus_port', '9253')}"
    health_host = f"[{address}]" if ":" in address else address
    health = f"health {health_host}:{_setting(variables, 'nodelocaldns_health_port', '9254')}"
    to_cluster = ["reload", *bind, *_block(f"forward . {' '.join(cluster_dns)}", ["force_tcp"], indent=4), metrics]

    lines = []
    for zone in external_zones(variables, "nodelocaldns_external_zones"):
        body = ["errors", f"cache {zone.cache or 30}", "reload", *_rewrites(zone), *bind, _forward(zone.nameservers)]
        lines += _server(zone.zones, [*body, metrics, "log", *hosts])
    cache = _block("cache", ["success 9984 30", "denial 9984 5"], indent=4)
    *others, last = (domain, *_old_domains(variables))
    lines += _server([*others, f"{last}:53"], ["errors", *cache, *to_cluster, health, *hosts])
    for reverse in REVERSE_ZONES:
        lines += _server([f"{reverse}:53"], ["errors", "cache 30", *to_cluster])
    forward = _block(_forward(upstreams), _options(forward_options)) if forward_options else [_forward(upstreams)]
    root = [*_snippet(variables, "nodelocaldns_additional_configs"), "errors", "cache 30", "reload", *bind]
    return _text(lines + _server([".:53"], [*root, *forward, metrics, *hosts]))


def _setting(variables: Variables, name: str, default: str) -> str:
    return safe_word(variables.text(name, default), name)


def _snippet(variables: Variables, name: str, default: str | None = None) -> list[str]:
    """Corefile syntax that the operator wrote, which Kubespray passes on as it is."""
    value = variables.raw(name, default)
    if isinstance(value, (list, dict)):
        raise InvalidInput(f"{name} must be text in Corefile syntax, not a list or a mapping.")
    return [] if value is None else str(value).split("\n")


def _old_domains(variables: Variables) -> tuple[str, ...]:
    return safe_words(variables, "old_dns_domains")


def _kubernetes(variables: Variables, domain: str) -> list[str]:
    reverse = REVERSE_ZONES if variables.boolean("enable_coredns_reverse_dns_lookups", True) else ()
    extra = [
        safe_word(word, "coredns_kubernetes_extra_domains")
        for word in variables.words("coredns_kubernetes_extra_domains")
    ]
    options = ["pods insecure"]
    if variables.boolean("enable_coredns_k8s_endpoint_pod_names"):
        options.append("endpoint_pod_names")
    if reverse:
        options.append(" ".join(["fallthrough", *reverse]))
    options += safe_lines(variables, "coredns_kubernetes_extra_opts")
    return _block(" ".join(["kubernetes", domain, *extra, *reverse]), options)


def _k8s_external(variables: Variables) -> list[str]:
    if not variables.boolean("enable_coredns_k8s_external"):
        return []
    return [f"k8s_external {_setting(variables, 'coredns_k8s_external_zone', 'k8s_external.local')}"]


def _hosts(variables: Variables) -> list[str]:
    is_set = "dns_etchosts" in variables.broken or variables.has("dns_etchosts")  # often built from facts
    return _block("hosts /etc/coredns/hosts", ["fallthrough"]) if is_set else []


def _rewrites(zone: Zone) -> list[str]:
    return [f"rewrite {rule}" for rule in zone.rewrite]


def _forward(targets: Sequence[str]) -> str:
    return f"forward . {' '.join(targets) or '/etc/resolv.conf'}"


def _options(options: Mapping[str, object]) -> list[str]:
    lines = (f"{name} {'' if value is None else value}".strip() for name, value in options.items())
    return [safe_line(line, FORWARD_OPTIONS) for line in lines]


def _server(keys: Sequence[str], body: Iterable[str]) -> list[str]:
    return _block(" ".join(keys), body, indent=4)


def _block(head: str, body: Iterable[str], indent: int = 2) -> list[str]:
    return [f"{head} {{", *(" " * indent + line if line else "" for line in body), "}"]


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
