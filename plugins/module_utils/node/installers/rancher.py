"""RKE2 and k3s. Their configuration files hold the join token, so only named keys leave the node."""

from __future__ import annotations

import json
import posixpath
from functools import partial
from typing import TypedDict

from ...dns.addresses import origin
from ...formats import resolv_conf
from ...formats.yaml.nodes import Scalar, Sequence, YamlNode
from ...formats.yaml.outline import Rule, keys, word, words
from ...paths import ADMIN_KUBECONFIGS, ETC_RESOLV_CONF, OWN_RANCHER_DROP_IN, RESOLVED_UPLINK
from .. import machine
from ..reader import NodeReader
from ..snapshot import Bundle, Excerpt, Flag
from ..systemd import Service, drop_in_paths, flags_in, last_value, unit_path
from . import kubelet, kubelet_config, rancher_manifests
from .arguments import followed_flags, public_flag
from .rancher_signs import UNITS, config_paths, is_enabled

_SERVER_KEYS = (
    "tls-san",
    "cluster-domain",
    "cluster-dns",
    "service-cidr",
    "cluster-cidr",
    "disable",
    "https-listen-port",
)
_SWITCHES = ("disable-network-policy",)  # as flags they take no value
_NODE_KEYS = ("resolv-conf", "node-name", "node-ip", "node-taint", "cloud-provider-name", "system-default-registry")
_FILTERED_KEYS = ("server", "kubelet-arg", "kube-apiserver-arg")
_VARIABLES = {
    "RESOLV_CONF": "resolv-conf",
    "URL": "server",
    "NODE_NAME": "node-name",
    "CLOUD_PROVIDER_NAME": "cloud-provider-name",
    "SYSTEM_DEFAULT_REGISTRY": "system-default-registry",
}


class Rancher(TypedDict):
    """RKE2 or k3s."""

    product: str  # "rke2" or "k3s"
    service: str  # the unit, such as "rke2-server"; "" if none is installed
    server: bool
    version: str  # such as "1.31.12", or ""
    configs: list[Excerpt]  # config.yaml, then its drop-ins in order
    environment: list[Flag]  # K3S_RESOLV_CONF and the like, under the flag's name; files beat them
    flags: list[Flag]  # the unit's command line, which beats files and adds to their lists
    manifests: list[Excerpt]  # the CoreDNS HelmChartConfig and coredns-custom in server/manifests, if any
    skipped: list[str]  # the add-ons there that a .skip file keeps from being applied
    generated: list[str]  # the servers in the resolv.conf that it made up, unless that is known to be out of use
    kubelet_configs: list[Excerpt]  # the operator's KubeletConfiguration files, in order; flags beat them
    drop_in: str  # where the drop-in belongs: OWN_RANCHER_DROP_IN, unless the unit names another --config


def read(reader: NodeReader, product: str) -> Bundle:
    default_config = f"/etc/rancher/{product}/config.yaml"
    unit = _choose_unit(reader, product, default_config)
    service = _service(reader, unit)
    command = service.command()
    prefix = f"{product.upper()}_"
    variables = {name[len(prefix) :]: value for name, value in service.environment.items() if name.startswith(prefix)}
    places = flags_in(command, ("config", "c", "data-dir", "d"))
    flagged = last_value(places, "config", last_value(places, "c"))
    config = (variables["CONFIG_FILE"].text if "CONFIG_FILE" in variables else flagged) or default_config
    parsed = {path: reader.yaml(path) for path in config_paths(reader, config)}
    data_dirs = [f"/var/lib/rancher/{product}", *(document.get("data-dir").text for _, document in parsed.values())]
    data_dir = last_value(places, "data-dir", last_value(places, "d", [each for each in data_dirs if each][-1]))
    configs = [reader.excerpt(path, each, _config_rule(reader)) for path, each in parsed.items()]
    named = [
        Flag(name=_VARIABLES[name], value=each.text, source=each.source)
        for name, each in variables.items()
        if name in _VARIABLES
    ]
    environment = _public_flags(reader, [flag for flag in named if flag["value"]])
    flags = _public_flags(reader, flags_in(command, _SERVER_KEYS + _NODE_KEYS + _FILTERED_KEYS))
    for each in command:
        name, _, value = each.text.lstrip("-").partition("=")
        flags += [Flag(name=name, value=value or "true", source=each.source)] if name in _SWITCHES else []
    settings = _settings(configs) + [(flag["name"], flag["value"]) for flag in environment + flags]
    roles = [each.text for each in command if each.text in ("server", "agent")]
    is_server = roles[0] == "server" if roles else unit == UNITS[product][0]
    drop_in = f"{config}.d/{posixpath.basename(OWN_RANCHER_DROP_IN)}"
    reader.digest(drop_in)
    manifests = rancher_manifests.read(reader, f"{data_dir}/server/manifests", product) if is_server else None
    kubelet_configs = _follow(reader, settings, data_dir)
    program = command[0].text if command and _version_matters(reader, kubelet_configs) else ""
    rancher = Rancher(
        product=product,
        service=unit if unit_path(reader, unit) else "",
        server=is_server,
        version=_version(reader, product, data_dir, program),
        configs=configs,
        environment=environment,
        flags=flags,
        manifests=manifests.excerpts if manifests else [],
        skipped=manifests.skipped if manifests else [],
        generated=_generated(reader, product, data_dir),
        kubelet_configs=kubelet_configs,
        drop_in=drop_in,
    )
    return Bundle(
        section=rancher,
        service=rancher["service"],
        flags=environment + flags,
        configs=configs + rancher["kubelet_configs"],
        static_pod_path=f"{data_dir}/agent/pod-manifests",
        admin_kubeconfig=ADMIN_KUBECONFIGS[product],
        registries=f"/etc/rancher/{product}/registries.yaml",
    )


def _choose_unit(reader: NodeReader, product: str, config: str) -> str:
    """RKE2 installs the units of both roles, and an image may have neither."""
    server, agent = units = UNITS[product]
    for sign in (is_enabled, unit_path):
        found = [unit for unit in units if sign(reader, unit)]
        if len(found) == 1:
            return found[0]
    documents = [reader.yaml(path)[1] for path in config_paths(reader, config)]
    named = {key.text.rstrip("+") for document in documents for key, _ in document.entries()}
    has_served = reader.root.is_dir(f"/var/lib/rancher/{product}/server/db")
    return agent if "server" in named and not named.intersection(_SERVER_KEYS) and not has_served else server


def _service(reader: NodeReader, unit: str) -> Service:
    path = unit_path(reader, unit)
    stock = [f"/etc/default/{unit}", f"/etc/sysconfig/{unit}", f"/etc/systemd/system/{unit}.service.env"]
    text = reader.short_text(path) if path else "[Service]\n" + "".join(f"EnvironmentFile=-{each}\n" for each in stock)
    return Service(reader, [(path, text), *((each, reader.short_text(each)) for each in drop_in_paths(reader, unit))])


def _public(reader: NodeReader, key: str, value: str) -> list[str]:
    """What may be told of one value of a setting."""
    name, _, argument = value.lstrip("-").partition("=")
    if key == "server":
        return [origin(value)]
    if key == "kubelet-arg":
        return [value] if name in kubelet.FLAGS and len(value.split()) == 1 else []
    if key == "kube-apiserver-arg":
        pairs = [(name, public_flag(name, argument)), *followed_flags(reader, [(name, argument)], str)]
        return [f"{flag}={text}" for flag, text in pairs if text]
    return [value]


def _public_flags(reader: NodeReader, flags: list[Flag]) -> list[Flag]:
    return [
        Flag(name=flag["name"], value=value, source=flag["source"])
        for flag in flags
        for value in _public(reader, flag["name"], flag["value"])
    ]


def _config_rule(reader: NodeReader) -> Rule:
    def filtered(key: str, node: YamlNode) -> YamlNode:
        if key == "server":
            return Scalar(origin(word(node).text), node.start, node.end, '"')
        kept = Sequence(node.start)
        for item in node.items or [node]:
            kept.items += [Scalar(text, item.start, item.end, '"') for text in _public(reader, key, item.text.strip())]
        return kept

    rules: dict[str, Rule] = dict.fromkeys(_SERVER_KEYS + _NODE_KEYS + _SWITCHES, words)
    rules.update({key: partial(filtered, key) for key in _FILTERED_KEYS})
    return keys({key + suffix: rule for key, rule in rules.items() for suffix in ("", "+")})


def _settings(configs: list[Excerpt]) -> list[tuple[str, str]]:
    """Every key and text value of the excerpts, overridden or not."""
    pairs = [pair for config in configs for pair in json.loads(config["text"], object_pairs_hook=list)]
    values = [(key, item) for key, value in pairs for item in (value if isinstance(value, list) else [value])]
    return [(key.rstrip("+"), value) for key, value in values if isinstance(value, str)]


def _follow(reader: NodeReader, settings: list[tuple[str, str]], data_dir: str) -> list[Excerpt]:
    """Read each resolv.conf and each kubelet configuration that the settings name."""
    arguments = [value.lstrip("-").partition("=")[::2] for key, value in settings if key == "kubelet-arg"]
    for key, value in settings + arguments:
        if key == "resolv-conf" and value:
            reader.resolv_file(value)
    last = dict(arguments)
    paths = [*filter(None, [last.get("config")]), *kubelet_config.drop_ins(reader, last.get("config-dir", ""))]
    for path in kubelet_config.drop_ins(reader, f"{data_dir}/agent/etc/kubelet.conf.d"):
        if not posixpath.basename(path).startswith(("00-k3s-", "00-rke2-", "10-cli-config")) and "/20-cli-" not in path:
            paths.append(path)  # the others are written at each start, from what was read above
    return kubelet_config.read(reader, paths).excerpts


def _generated(reader: NodeReader, product: str, data_dir: str) -> list[str]:
    """The file is never removed. From 1.32, the kubelet's defaults tell whether the last start chose it."""
    path = f"{data_dir}/agent/etc/resolv.conf"
    defaults = reader.optional_text(f"{data_dir}/agent/etc/kubelet.conf.d/00-{product}-defaults.conf")
    is_left_over = "resolvConf" in defaults and "agent/etc/resolv.conf" not in defaults
    return [] if is_left_over else list(resolv_conf.parse(reader.optional_text(path)).nameservers)


def _version_matters(reader: NodeReader, kubelet_configs: list[Excerpt]) -> bool:
    """Older versions reject one resolver, and override a kubelet's configuration files."""
    return any("resolvConf" in config["text"] for config in kubelet_configs) or any(
        "169.254.169.254" in reader.resolv_file(path).nameservers for path in (ETC_RESOLV_CONF, RESOLVED_UPLINK)
    )


def _version(reader: NodeReader, product: str, data_dir: str, program: str) -> str:
    binaries = f"{data_dir}/bin"
    release = posixpath.dirname(reader.root.resolve(binaries)) if reader.root.is_dir(binaries) else ""
    version = machine.version_in(posixpath.basename(release))
    if not version and reader.root.live and posixpath.basename(program) == product:
        return machine.program_version(program)
    return version
