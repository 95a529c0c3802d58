"""What the collection's filters do. They take and give plain data, and lists may be typed as strings."""

from collections.abc import Mapping
from typing import Any

from ..module_utils.formats import resolv_conf
from ..module_utils.formats.corefile import parser
from ..module_utils.formats.corefile.forwards import describe_forwards, set_forward
from .model.addresses import Network, canonical, why_unusable
from .model.variables import Variables

_FAMILIES = {"4": 4, "ipv4": 4, "6": 6, "ipv6": 6}


def parse_resolv_conf(text: str) -> dict[str, list[str]]:
    conf = resolv_conf.parse(_text(text))
    if conf.error:
        raise ValueError(f"line {conf.error_line}: {conf.error}")
    return {"nameservers": list(conf.nameservers), "search": list(conf.search), "options": list(conf.options)}


def usable_upstreams(
    servers: Any,
    cluster_dns: Any = None,
    node_cache: Any = None,
    service_subnets: Any = None,
    pod_subnets: Any = None,
    families: Any = None,
) -> list[str]:
    given = Variables(
        {
            "the input": servers,
            "cluster_dns": cluster_dns,
            "node_cache": node_cache,
            "service_subnets": service_subnets,
            "pod_subnets": pod_subnets,
            "families": families,
        }
    )
    services, pods = given.subnets("service_subnets"), given.subnets("pod_subnets")
    versions = _versions(given.words("families")) or tuple(subnet.version for subnet in pods or services) or (4, 6)
    network = Network(given.addresses("cluster_dns"), given.addresses("node_cache"), services, pods, versions)
    usable = [canonical(word) for word in given.words("the input") if not why_unusable(word, network)]
    return list(dict.fromkeys(usable))


def corefile_forwards(
    text: str, imports: Mapping[str, str] | None = None, env: Mapping[str, Any] | None = None
) -> list[dict[str, Any]]:
    given = Variables({"imports": imports, "env": env})
    files = {path: _text(content) for path, content in given.mapping("imports").items()}
    values = {name: str(value) for name, value in given.mapping("env").items()}
    return describe_forwards(parser.parse(_text(text), files, values))


def set_corefile_forward(text: str, upstreams: Any, zone: str = ".", port: int = 53) -> str:
    words = Variables({"upstreams": upstreams}).words("upstreams") if isinstance(upstreams, str) else upstreams
    if not isinstance(words, list):
        raise TypeError("upstreams must be a list")
    return set_forward(_text(text), [_text(word) for word in words], _text(zone), int(port))


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected a string, not {type(value).__name__}")
    return value


def _versions(words: list[str]) -> tuple[int, ...]:
    for word in words:
        if word.lower() not in _FAMILIES:
            raise ValueError(f"families holds {word!r}, which is neither ipv4 nor ipv6")
    return tuple(_FAMILIES[word.lower()] for word in words)
