"""The Corefiles that Kubespray gives CoreDNS and the node cache for an inventory."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ...model.errors import InvalidInput
from ...model.variables import Variables

VARIABLES: tuple[str, ...] = (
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

_REVERSE_ZONES = ("in-addr.arpa", "ip6.arpa")
_WORD = re.compile(r'[^\s{}"#]+')


@dataclass(frozen=True)
class Zone:
    """One item of `coredns_external_zones` or `nodelocaldns_external_zones`."""

    zones: tuple[str, ...]  # as written: a key may have a port
    nameservers: tuple[str, ...]
    cache: str | None = None
    rewrite: tuple[str, ...] = ()


def external_zones(variables: Variables, name: str) -> list[Zone]:
    return [_zone(record, f"{name}[{index}]") for index, record in enumerate(variables.records(name))]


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
    for reverse in _REVERSE_ZONES:
        lines += _server([f"{reverse}:53"], ["errors", "cache 30", *to_cluster])
    forward = _block(_forward(upstreams), _options(forward_options)) if forward_options else [_forward(upstreams)]
    root = [*_snippet(variables, "nodelocaldns_additional_configs"), "errors", "cache 30", "reload", *bind]
    return _text(lines + _server([".:53"], [*root, *forward, metrics, *hosts]))


def _zone(record: Mapping[str, object], source: str) -> Zone:
    fields = Variables({f"{source}.{key}": value for key, value in record.items()})
    zones, nameservers = (_words(fields, f"{source}.{key}") for key in ("zones", "nameservers"))
    if not zones or not nameservers:
        raise InvalidInput(f"{source} needs both zones and nameservers.")
    cache = _line(fields.text(f"{source}.cache"), f"{source}.cache")
    return Zone(zones, nameservers, cache or None, tuple(_lines(fields, f"{source}.rewrite")))


def _words(variables: Variables, name: str) -> tuple[str, ...]:
    return tuple(_word(item, name) for item in variables.items(name, r"[ ,]+"))


def _word(value: object, source: str) -> str:
    word = str(value)
    if isinstance(value, (list, dict)) or not (_WORD.fullmatch(word) and word.isprintable()):
        raise InvalidInput(f"{source} holds {word!r}, which is not a single word.")
    return word


def _lines(variables: Variables, name: str) -> list[str]:
    items = variables.items(name, r"\n")
    if any(isinstance(item, (list, dict)) for item in items):
        raise InvalidInput(f"{name} must be a list of lines.")
    return [_line(str(item).strip(), name) for item in items]


def _line(text: str, source: str) -> str:
    """A regular expression may hold braces; one that stands alone would open or close a block."""
    if not text.replace("\t", " ").isprintable() or {"{", "}"} & set(text.split()):
        raise InvalidInput(f"{source} holds {text!r}, which is not one line of a Corefile.")
    return text


def _setting(variables: Variables, name: str, default: str) -> str:
    return _word(variables.text(name, default), name)


def _snippet(variables: Variables, name: str, default: str | None = None) -> list[str]:
    """Corefile syntax that the operator wrote, which Kubespray passes on as it is."""
    value = variables.raw(name, default)
    if isinstance(value, (list, dict)):
        raise InvalidInput(f"{name} must be text in Corefile syntax, not a list or a mapping.")
    return [] if value is None else str(value).split("\n")


def _old_domains(variables: Variables) -> tuple[str, ...]:
    return _words(variables, "old_dns_domains")


def _kubernetes(variables: Variables, domain: str) -> list[str]:
    reverse = _REVERSE_ZONES if variables.boolean("enable_coredns_reverse_dns_lookups", True) else ()
    extra = [
        _word(word, "coredns_kubernetes_extra_domains") for word in variables.words("coredns_kubernetes_extra_domains")
    ]
    options = ["pods insecure"]
    if variables.boolean("enable_coredns_k8s_endpoint_pod_names"):
        options.append("endpoint_pod_names")
    if reverse:
        options.append(" ".join(["fallthrough", *reverse]))
    options += _lines(variables, "coredns_kubernetes_extra_opts")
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
    return [_line(line, "dns_upstream_forward_extra_opts") for line in lines]


def _server(keys: Sequence[str], body: Iterable[str]) -> list[str]:
    return _block(" ".join(keys), body, indent=4)


def _block(head: str, body: Iterable[str], indent: int = 2) -> list[str]:
    return [f"{head} {{", *(" " * indent + line if line else "" for line in body), "}"]


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
