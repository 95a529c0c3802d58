"""What Kubespray's last play does to a host's resolver files, and which file it gives the kubelet."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ....module_utils.dns.addresses import Upstream
from ....module_utils.node.snapshot import Resolver
from ....module_utils.paths import ETC_RESOLV_CONF, RESOLVED_STUB_FILE, RESOLVED_UPLINK
from ...model.addresses import is_local, parse_address
from ...model.cluster import File, KubeletFile, Node
from ...model.messages import message
from ...model.variables import EXPORTED, Variables, parse_domain
from ...reading.kubelet import EXTRA_ARGS
from .defaults import for_reading

FLAGS = "kubelet_custom_flags"
# Up to Kubespray 2.26, each has a twin for kube_node that is written after it.
WORKER_ONLY = ("kubelet_node_custom_flags", "kubelet_node_config_extra_args")
_FLAG_LISTS, _CONFIG_MAPS = (WORKER_ONLY[0], FLAGS), (WORKER_ONLY[1], EXTRA_ARGS)
VARIABLES = (
    *_FLAG_LISTS,
    *_CONFIG_MAPS,
    *("resolvconf_mode", "nameservers", "cloud_resolver", "disable_host_nameservers", "searchdomains"),
    "systemd_resolved_disable_stub_listener",
)
NM_DNSMASQ = "NetworkManager's dnsmasq"

_RESOLVED = "systemd-resolved"
_DROP_IN = "/etc/systemd/resolved.conf.d/kubespray.conf"
_GLOBAL_DNS = "/etc/NetworkManager/conf.d/dns.conf"
_SUPERSEDE = "Kubespray's supersede in dhclient.conf"
_IN_TREE_CLOUDS = {"gce": ("169.254.169.254",), "aws": ("169.254.169.253",)}


def overrides_inventory(node: Node) -> bool:
    """Whether Kubespray's own variables for this distribution beat kube_resolv_conf in the inventory."""
    release = node.snapshot["os_release"]
    major = release.get("VERSION_ID", "").partition(".")[0]
    is_fedora = release.get("ID") == "fedora"
    return is_fedora or (release.get("ID") == "ubuntu" and major in ("18", "20", "22", "24"))


def custom_flags(variables: Variables, name: str = FLAGS) -> list[str]:
    return [str(flag) for flag in variables.items(name, r"\s+(?=-)")]


def chosen_paths(variables: Variables) -> list[str]:
    """Each file that the inventory may give the kubelet, so that it is read with the rest."""
    text = " ".join(str(variables.values.get(name, "")) for name in (*_FLAG_LISTS, *_CONFIG_MAPS))
    found = re.findall(r"(?:--resolv-conf|resolvConf)[=: \"',]+(/[^\s\"',\]}]*)", text)
    return [*found, str(variables.values.get("kube_resolv_conf", "")).strip()]


def kubelet_file(node: Node) -> KubeletFile:
    variables = for_reading(node.variables)
    for name in _FLAG_LISTS:
        if paths := re.findall(r"--resolv-conf[= ][\"']?([^\s\"']*)", " ".join(custom_flags(variables, name))):
            return _chosen(paths[-1], name, variables)
    for name in _CONFIG_MAPS:
        if "resolvConf" in variables.mapping(name):
            return _chosen(str(variables.mapping(name)["resolvConf"] or ""), name, variables)
    if overrides_inventory(node) and "kube_resolv_conf" not in variables.forced:
        return KubeletFile(RESOLVED_UPLINK, message("kubespray.for-distribution"))
    if variables.raw("kube_resolv_conf") is not None:
        return _chosen(variables.path("kube_resolv_conf"), "kube_resolv_conf", variables)
    return KubeletFile(ETC_RESOLV_CONF, message("kubespray.default"))


def _chosen(path: str, name: str, variables: Variables) -> KubeletFile:
    exported = path and path in str(variables.values.get(EXPORTED + name, ""))
    if exported:
        return KubeletFile(path, message("kubespray.exported", name=name))
    return KubeletFile(path, message("kubespray.in-inventory", name=name), name)


def rewrites_resolver(variables: Variables) -> bool:
    return variables.choice("resolvconf_mode", ("host_resolvconf", "none", "docker_dns")) == "host_resolvconf"


def search_domains(variables: Variables) -> tuple[str, ...]:
    """The operator's, which reach pods by way of the host's files."""
    words = variables.words("searchdomains") if rewrites_resolver(variables) else []
    return tuple(filter(None, (parse_domain(word, "searchdomains") for word in words if word != ".")))


def loses_leased_servers(node: Node) -> bool:
    """Whether Kubespray's copy of /etc/resolv.conf, which may hold only a local stub, will replace DHCP's servers."""
    return bool(node.manager("dhclient")) or any(resolver["name"] == NM_DNSMASQ for resolver in node.resolvers)


def after_last_play(node: Node, cluster_dns: Sequence[str], nameservers: Sequence[str]) -> Node:
    """And after the next DHCP lease. `nameservers` is that variable under the plan."""
    variables = node.variables
    if node.host_file.unread or (node.manager(_RESOLVED) and node.file(RESOLVED_UPLINK).unread):
        return node  # a sosreport lacks what Kubespray would add to
    held = [server for server in node.host_file.conf.nameservers if parse_address(server)]
    held = [] if variables.boolean("disable_host_nameservers") else held
    cloud = variables.addresses("cloud_resolver") or _IN_TREE_CLOUDS.get(variables.text("cloud_provider"), ())
    entries = _unique([*cluster_dns, *nameservers, *cloud, *held])
    resolved, network_manager = node.manager(_RESOLVED), node.manager("NetworkManager")
    if network_manager and not (resolved and "127.0.0.53" in entries):
        if network_manager["upstream_file"]:
            node = _with_servers(node, network_manager["upstream_file"], entries)
        if any(resolver["name"] == NM_DNSMASQ for resolver in node.resolvers):
            node = _with_upstreams(node, NM_DNSMASQ, _remote(entries), _GLOBAL_DNS)
        elif not (resolved or network_manager["hands_off"]):
            node = _with_servers(node, ETC_RESOLV_CONF, entries)
    elif not network_manager:
        node = _superseded(node, entries)
    if resolved:
        return _with_drop_in(node, cluster_dns, resolved["fallback"])
    return node if network_manager else _with_servers(node, ETC_RESOLV_CONF, entries)


def _superseded(node: Node, entries: tuple[str, ...]) -> Node:
    """Whatever follows dhclient's leases gets Kubespray's list in their place."""
    for resolver in node.resolvers if node.manager("dhclient") else ():
        default = [upstream for upstream in resolver["upstreams"] if upstream["zone"] == "."]
        gone = {
            upstream["address"]
            for upstream in default
            if re.match(r"(/var)?/run/(?!systemd/netif/)", upstream["source"])
        }
        if gone:
            servers = _unique(
                [*(upstream["address"] for upstream in default if upstream["address"] not in gone), *entries]
            )
            node = _with_upstreams(node, resolver["name"], _remote(servers), _SUPERSEDE)
            if resolver["name"] == _RESOLVED:
                node = _with_servers(node, RESOLVED_UPLINK, servers)
    return node


def _with_drop_in(node: Node, cluster_dns: Sequence[str], is_fallback: bool) -> Node:
    """Each DNS= adds to those in earlier files, and the links' servers come last."""
    upstreams = [
        upstream for resolver in node.resolvers if resolver["name"] == _RESOLVED for upstream in resolver["upstreams"]
    ]
    sources = {upstream["address"]: upstream["source"] for upstream in upstreams if upstream["zone"] == "."}
    listed = () if is_fallback or _copies_host_file(node, sources) else node.file(RESOLVED_UPLINK).conf.nameservers
    others = [server for server in listed if sources.get(server) != _DROP_IN]
    earlier = [server for server in others if _precedes_drop_in(sources.get(server, ""))]
    servers = _unique([*earlier, *cluster_dns, *others])
    node = _with_servers(node, RESOLVED_UPLINK, servers)
    node = _with_upstreams(node, _RESOLVED, cluster_dns, _DROP_IN, keep=bool(listed))
    is_flatcar = node.snapshot["os_release"].get("ID") == "flatcar"
    loses_stub = node.variables.boolean("systemd_resolved_disable_stub_listener", is_flatcar)
    return (
        _with_servers(node, ETC_RESOLV_CONF, servers)
        if loses_stub and node.host_file.target == RESOLVED_STUB_FILE
        else node
    )


def _copies_host_file(node: Node, sources: Mapping[str, str]) -> bool:
    """systemd-resolved takes servers from a foreign /etc/resolv.conf only while no DNS= names any."""
    if node.variables.has("noloop_root"):  # a copy of a node may lack the links' state
        return False
    is_foreign = not node.host_file.target.startswith("/run/systemd/")
    is_only_source = set(sources.values()) == {RESOLVED_UPLINK}
    return is_foreign and is_only_source and set(sources) <= set(node.host_file.conf.nameservers)


def _precedes_drop_in(source: str) -> bool:
    folder, name = posixpath.split(source)
    return name == "resolved.conf" or (folder.endswith("/resolved.conf.d") and name < posixpath.basename(_DROP_IN))


def _remote(servers: Sequence[str]) -> list[str]:
    return [server for server in servers if not is_local(server)]


def _unique(servers: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(servers))


def _with_servers(node: Node, path: str, servers: tuple[str, ...]) -> Node:
    """Also under each other name of the same file, and in each resolver that reads it."""
    old = node.file(path)
    search = _unique([*old.conf.search, *search_domains(node.variables)])
    new = File(replace(old.conf, nameservers=servers, search=search, error=""), target=old.target or path)
    same = {name for name, file in node.files.items() if file.target == new.target and not file.ours} | {path}
    node = replace(node, files={**node.files, **dict.fromkeys(same, new)})
    for resolver in node.resolvers:
        if "dnsmasq" in resolver["name"] and any(upstream["source"] in same for upstream in resolver["upstreams"]):
            node = _with_upstreams(node, resolver["name"], _remote(servers), path, keep=True)
    return node


def _with_upstreams(node: Node, name: str, servers: Sequence[str], source: str, keep: bool = False) -> Node:
    def changed(resolver: Resolver) -> Resolver:
        kept = [upstream for upstream in resolver["upstreams"] if keep or upstream["zone"] != "."]
        known = {upstream["address"] for upstream in kept if upstream["zone"] == "."}
        added = [
            Upstream(address=address, port=53, zone=".", tls=False, source=source)
            for address in servers
            if address not in known
        ]
        return {**resolver, "upstreams": added + kept}

    return replace(
        node,
        resolvers=tuple(changed(resolver) if resolver["name"] == name else resolver for resolver in node.resolvers),
    )
