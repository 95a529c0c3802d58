"""What Kubespray's last play does to a host's resolver files, and which file it gives the kubelet."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from ...module_utils.paths import ETC_RESOLV_CONF, RESOLVED_UPLINK
from ...module_utils.snapshot import Resolver, Upstream
from ..addresses import is_local, parse_address
from ..model import File, KubeletFile, Node
from ..variables import EXPORTED, Variables

FLAGS = "kubelet_custom_flags"
_DROP_IN = "/etc/systemd/resolved.conf.d/kubespray.conf"
_GLOBAL_DNS = "/etc/NetworkManager/conf.d/dns.conf"
NM_DNSMASQ = "NetworkManager's dnsmasq"


def overrides_inventory(node: Node) -> bool:
    """Whether Kubespray's own variables for this distribution beat kube_resolv_conf in the inventory."""
    release = node.snapshot["os_release"]
    major = release.get("VERSION_ID", "").partition(".")[0]
    is_fedora = release.get("ID") == "fedora"
    return is_fedora or (release.get("ID") == "ubuntu" and major in ("18", "20", "22", "24"))


def custom_flags(variables: Variables) -> list[str]:
    return [str(flag) for flag in variables.items(FLAGS, r"\s+(?=-)")]


def chosen_paths(variables: Variables) -> list[str]:
    """Each file that the inventory may give the kubelet, so that it is read with the rest."""
    names = (FLAGS, "kubelet_config_extra_args", "kubelet_node_config_extra_args")
    text = " ".join(str(variables.values.get(name, "")) for name in names)
    found = re.findall(r"(?:--resolv-conf|resolvConf)[=: \"',]+(/[^\s\"',\]}]*)", text)
    return [*found, str(variables.values.get("kube_resolv_conf", "")).strip()]


def kubelet_file(node: Node) -> KubeletFile:
    variables = node.variables
    by_flag = re.findall(r"--resolv-conf[= ][\"']?([^\s\"']*)", " ".join(custom_flags(variables)))
    if by_flag:
        return _chosen(by_flag[-1], FLAGS, variables)
    for name in ("kubelet_node_config_extra_args", "kubelet_config_extra_args"):
        if (name == "kubelet_config_extra_args" or not node.control_plane) and "resolvConf" in variables.mapping(name):
            return _chosen(str(variables.mapping(name)["resolvConf"] or ""), name, variables)
    if overrides_inventory(node) and "kube_resolv_conf" not in variables.forced:
        return KubeletFile(RESOLVED_UPLINK, "Kubespray, for this distribution")
    if variables.raw("kube_resolv_conf") is not None:
        return _chosen(variables.text("kube_resolv_conf"), "kube_resolv_conf", variables)
    return KubeletFile(ETC_RESOLV_CONF, "Kubespray's default")


def _chosen(path: str, name: str, variables: Variables) -> KubeletFile:
    exported = path and path in str(variables.values.get(EXPORTED + name, ""))
    return KubeletFile(path, f"{name} in the {'exported ' if exported else ''}inventory", "" if exported else name)


def rewrites_resolver(variables: Variables) -> bool:
    return variables.choice("resolvconf_mode", ("host_resolvconf", "none", "docker_dns")) == "host_resolvconf"


def after_last_play(node: Node, cluster_dns: Sequence[str], nameservers: Sequence[str]) -> Node:
    """`nameservers` is that variable under the plan."""
    held = [server for server in node.host_file.conf.nameservers if parse_address(server)]
    held = [] if node.variables.boolean("disable_host_nameservers") else held
    entries = _unique([*cluster_dns, *nameservers, *node.variables.addresses("cloud_resolver"), *held])
    resolved, network_manager = node.manager("systemd-resolved"), node.manager("NetworkManager")
    if network_manager and not (resolved and "127.0.0.53" in entries):
        node = _with_servers(node, network_manager["upstream_file"], entries)
        if any(resolver["name"] == NM_DNSMASQ for resolver in node.resolvers):
            node = _with_upstreams(node, NM_DNSMASQ, [one for one in entries if not is_local(one)], _GLOBAL_DNS)
        elif not resolved:
            node = _with_servers(node, ETC_RESOLV_CONF, entries)
    if resolved:
        links = () if resolved["fallback"] else node.file(RESOLVED_UPLINK).conf.nameservers
        node = _with_servers(node, RESOLVED_UPLINK, _unique([*cluster_dns, *links]))
        node = _with_upstreams(node, "systemd-resolved", cluster_dns, _DROP_IN, keep=not resolved["fallback"])
    elif not network_manager:
        node = _with_servers(node, ETC_RESOLV_CONF, entries)
    return node


def _unique(servers: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(servers))


def _with_servers(node: Node, path: str, servers: tuple[str, ...]) -> Node:
    """Also under each other name of the same file, and in each resolver that reads it."""
    old = node.file(path)
    new = File(replace(old.conf, nameservers=servers, error=""), target=old.target or path)
    same = {name for name, file in node.files.items() if file.target == new.target and not file.ours} | {path}
    node = replace(node, files={**node.files, **dict.fromkeys(same, new)})
    for resolver in node.resolvers:
        if "dnsmasq" in resolver["name"] and any(one["source"] in same for one in resolver["upstreams"]):
            node = _with_upstreams(
                node, resolver["name"], [one for one in servers if not is_local(one)], path, keep=True
            )
    return node


def _with_upstreams(node: Node, name: str, servers: Sequence[str], source: str, keep: bool = False) -> Node:
    def changed(resolver: Resolver) -> Resolver:
        kept = [one for one in resolver["upstreams"] if keep or one["zone"] != "."]
        known = {one["address"] for one in kept if one["zone"] == "."}
        added = [
            Upstream(address=one, port=53, zone=".", tls=False, source=source) for one in servers if one not in known
        ]
        return {**resolver, "upstreams": added + kept}

    return replace(node, resolvers=tuple(changed(one) if one["name"] == name else one for one in node.resolvers))
