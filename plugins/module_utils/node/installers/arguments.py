"""Which arguments and variables of a control plane program may leave the node, and how much of each."""

from __future__ import annotations

import re
from typing import Callable, Iterator

from ...dns.addresses import origin, public_host
from ...formats.yaml.nodes import YamlNode
from ..reader import NodeReader

_PLAIN_FLAGS = (
    "advertise-address",
    "cloud-provider",
    "cluster-cidr",
    "cluster-domain",
    "external-hostname",
    "service-cluster-ip-range",
)
_HOST_FLAG = re.compile(
    r"(^|-)(urls?|uri|servers?|endpoints?|issuer|master|host|hostname|overrides)$|^initial-cluster$"
)
_HOST_VARIABLE = re.compile(r"(^|_)(host|hostname|urls?|servers?|endpoints?|addr|address)$|^https?_proxy$")
_SECRET = re.compile(r"token|secret|pass|credential|key(?!stone|cloak)")
_KUBECONFIGS = (
    "kubeconfig",
    "authentication-token-webhook-config-file",
    "authorization-webhook-config-file",
    "audit-webhook-config-file",
)
_AUTH_URL = re.compile(r"""(?mi)^[ \t]*auth[-_]url[ \t]*[=:][ \t]*["']?([^\s"';]+)""")


def auth_urls(reader: NodeReader, path: str) -> list[str]:
    """Keystone's, in a cloud.conf or a clouds.yaml."""
    return _AUTH_URL.findall(reader.text(path))


def flag_pairs(arguments: list[str]) -> list[tuple[str, str]]:
    """Name and value of each `--name=value` and `--name value`, also inside a shell script."""
    words = [word.strip("\"'") for argument in arguments for word in argument.split()]
    pairs = []
    for word, following in zip(words, [*words[1:], "-"]):
        name, equals, value = word.partition("=")
        if re.fullmatch(r"--?[a-z][a-z0-9-]*", name) and (equals or not following.startswith("-")):
            pairs.append((name.lstrip("-"), value.strip("\"'") if equals else following))
    return pairs


def public_flag(name: str, value: str) -> str:
    """What may be told of a flag's value, or ""."""
    if name in _PLAIN_FLAGS:
        return value if re.fullmatch(r"[\w.:/,-]+", value) else ""
    return _hosts(value) if _HOST_FLAG.search(name) and not _SECRET.search(name) else ""


def public_variable(name: str, value: str) -> str:
    return _hosts(value) if _HOST_VARIABLE.search(name.lower()) and not _SECRET.search(name.lower()) else ""


def _hosts(value: str) -> str:
    """Of URLs, the scheme, host and port. Other text passes only if it is a list of dotted names or addresses."""
    if "://" in value:
        urls = re.split(r"[,;](?=[^,;@:]*://)", value)
        return ",".join(filter(None, (origin(re.sub(r"^[\w./-]*[=#]", "", url)) for url in urls)))
    is_plain = re.fullmatch(r"[\w.:,\[\]-]+", value) and all("." in public_host(item) for item in value.split(","))
    return value if is_plain else ""


def servers_of(kubeconfig: YamlNode) -> list[str]:
    """The server of the current context; without one, of every cluster."""
    current = kubeconfig.get("current-context").text
    contexts = [each for each in kubeconfig.get("contexts").items if each.get("name").text == current]
    used = {context.get("context", "cluster").text for context in contexts}
    clusters = kubeconfig.get("clusters").items
    chosen = [cluster for cluster in clusters if cluster.get("name").text in used] or clusters
    return [cluster.get("cluster", "server").text for cluster in chosen]


def followed_flags(
    reader: NodeReader, pairs: list[tuple[str, str]], on_node: Callable[[str], str]
) -> list[tuple[str, str]]:
    """For each host in a kubeconfig, a cloud's or an authentication file, a made-up flag: the real one plus "-url"."""
    urls = [(name, origin(url)) for name, value in pairs for url in _urls(reader, name, value, on_node)]
    return [(f"{name}-url", url) for name, url in urls if url]


def _urls(reader: NodeReader, name: str, path: str, on_node: Callable[[str], str]) -> Iterator[str]:
    if name in _KUBECONFIGS:
        yield from servers_of(reader.yaml(on_node(path))[1])
    elif name == "cloud-config":
        named = re.findall(r"""(?mi)^[ \t]*clouds-file[ \t]*=[ \t]*["']?(/[^\s"';]+)""", reader.text(on_node(path)))
        in_clouds = [url for file in named for url in auth_urls(reader, on_node(file))]
        yield from auth_urls(reader, on_node(path)) or (in_clouds if len(set(in_clouds)) == 1 else [])
    elif name == "authentication-config":
        for authenticator in reader.yaml(on_node(path))[1].get("jwt").items:
            yield authenticator.get("issuer", "discoveryURL").text or authenticator.get("issuer", "url").text
    elif name == "authorization-config":
        for authorizer in reader.yaml(on_node(path))[1].get("authorizers").items:
            kubeconfig = authorizer.get("webhook", "connectionInfo", "kubeConfigFile").text
            yield from servers_of(reader.yaml(on_node(kubeconfig))[1]) if kubeconfig else []
