"""The settings of RKE2 and k3s: the command line beats files or adds to their lists. Both beat the environment."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ....module_utils.node.installers.rancher import Rancher
from ....module_utils.node.installers.rancher_signs import KEY
from ....module_utils.node.snapshot import Snapshot, section, with_section
from ....module_utils.paths import ADMIN_KUBECONFIGS, ETC_RESOLV_CONF, RESOLVED_UPLINK
from ...model.addresses import canonical, is_local, parse_address
from ...model.cluster import File, Ignored, KubeletFile, KubeletSetup, NameUse, Node, Subnets
from ...model.documents import load_one, text_at, texts_at
from ...model.installer import Detection
from ...model.messages import Location, message
from ...model.objects import Objects
from ...model.variables import parse_domain
from ...reading.kubelet import version_of

PUBLIC_FALLBACK = "/var/lib/rancher/{product}/agent/etc/resolv.conf"
_METADATA_RESOLVER = "169.254.169.254"
_TAKES_METADATA_RESOLVER = {31: 12, 32: 8, 33: 4}  # minor -> first patch release
_NEWER_FALLBACK = "2001:4860:4860::8888"  # the same releases added it to the file that they generate
_HEEDS_KUBELET_CONFIG = (1, 32)
_LISTS = ("tls-san", "cluster-dns", "service-cidr", "cluster-cidr", "node-ip", "disable")
_REPEATABLE = (*_LISTS, "kubelet-arg", "kube-apiserver-arg", "node-taint")
_SUBNETS = {"service": "service-cidr", "pod": "cluster-cidr"}
_NAMES = {"tls-san": "API certificate", "server": "API endpoint", "system-default-registry": "registry"}

Options = dict[str, list[tuple[str, str]]]  # name -> values, each with its source


class RancherDetection(Detection):
    service_subnet = "10.43.0.0/16"
    pod_subnet = "10.42.0.0/16"
    domain_setting = "cluster-domain"

    def __init__(self) -> None:
        self.admin_kubeconfig = ADMIN_KUBECONFIGS[self.name]
        error = message("model.public-fallback", product=self.name, host_file=ETC_RESOLV_CONF, uplink=RESOLVED_UPLINK)
        self.generated_files = {PUBLIC_FALLBACK.format(product=self.name): File(error=error, substitutes=("8.8.8.8",))}

    def recognises(self, snapshot: Snapshot) -> bool:
        return text_at(snapshot, KEY, "product") == self.name

    def read_setup(self, snapshot: Snapshot, files: Mapping[str, File]) -> KubeletSetup:
        rancher: Rancher = section(snapshot, KEY)
        found = _options(rancher)
        for argument, source in found.get("kubelet-arg", []):
            name, _, value = argument.lstrip("-").partition("=")
            found[f"kubelet-{name}"] = [(value, source)]
        options = {
            name: tuple(part.strip() for text, _ in values for part in (text.split(",") if name in _LISTS else [text]))
            for name, values in found.items()
        }
        configured = _in_kubelet_config(rancher)
        ignored = []
        if configured and version_of(rancher["version"]) < _HEEDS_KUBELET_CONFIG:
            why = message("model.config-ignored", setting=configured.source, product=self.title)
            ignored = [Ignored(("resolvConf", self.name), why)]
            configured = None
        chosen = _chosen(found, configured) or automatic_file(
            self.name, files, rancher["version"], rancher["generated"]
        )
        cluster_dns = ",".join(options.get("kubelet-cluster-dns") or options.get("cluster-dns", ()))
        domains = options.get("kubelet-cluster-domain") or options.get("cluster-domain", ("",))
        return KubeletSetup(
            installer=rancher["product"],
            running=chosen,
            next_start=chosen,
            cluster_dns=tuple(canonical(address) for address in cluster_dns.split(",") if address),
            domain=parse_domain(domains[-1], message("model.setting-of", author=self.name, key="cluster-domain")),
            external_cloud="external"
            in options.get("cloud-provider-name", ()) + options.get("kubelet-cloud-provider", ()),
            node_name=options.get("node-name", ("",))[-1].lower(),
            options=options,
            ignored=tuple(ignored),
            control_plane=rancher["server"],
            subnets={kind: Subnets(options.get(key, ()), key) for kind, key in _SUBNETS.items()},
            names=tuple(NameUse(name, use, key) for key, use in _NAMES.items() for name in options.get(key, ())),
            manifests=tuple(rancher["manifests"]),
        )

    def with_objects(self, node: Node, objects: Objects) -> Node:
        """Where the files don't tell its version, its Node does."""
        rancher = rancher_on(node)
        if not (rancher and node.deployed) or rancher["version"]:
            return node
        names = (node.setup.node_name or node.snapshot["hostname"].lower(), node.name)
        found = next(filter(None, (objects.get("Node", name) for name in names)), None)
        version = text_at(found.body, "status", "nodeInfo", "kubeletVersion") if found else ""
        if not version:
            return node
        setup = self.read_setup(with_section(node.snapshot, KEY, {**rancher, "version": version}), node.files)
        return replace(node, setup=setup, kubelet=setup.running)


def rancher_on(node: Node) -> Rancher | None:
    found: Rancher | None = section(node.snapshot, KEY)
    return found


def _options(rancher: Rancher) -> Options:
    options: Options = {flag["name"]: [(flag["value"], flag["source"])] for flag in rancher["environment"]}
    for excerpt in rancher["configs"]:
        config = load_one(excerpt["text"], excerpt["path"])
        for key in map(str, config):
            kept = options.get(key[:-1], []) if key.endswith("+") else []
            options[key.rstrip("+")] = kept + [(value, excerpt["path"]) for value in texts_at(config, key)]
    command_line: Options = {}
    for flag in rancher["flags"]:
        command_line.setdefault(flag["name"], []).append((flag["value"], flag["source"]))
    for name, values in command_line.items():
        kept = options.get(name, []) if name in _REPEATABLE else []
        options[name] = kept + values
    return {name: values for name, values in options.items() if values}


def _in_kubelet_config(rancher: Rancher) -> KubeletFile | None:
    for excerpt in reversed(rancher["kubelet_configs"]):
        if path := text_at(load_one(excerpt["text"], excerpt["path"]), "resolvConf"):
            return KubeletFile(path, Location(excerpt["path"], field="resolvConf"), is_flag=True)
    return None


def _chosen(options: Options, configured: KubeletFile | None) -> KubeletFile | None:
    if "kubelet-resolv-conf" in options:
        path, source = options["kubelet-resolv-conf"][-1]
        return KubeletFile(path, Location(source, field="kubelet-arg"), is_flag=True)
    path, source = options.get("resolv-conf", [("", "")])[-1]
    return configured or (KubeletFile(path, Location(source, field="resolv-conf")) if path else None)


def automatic_file(
    product: str, files: Mapping[str, File], version: str = "", generated: Sequence[str] = ()
) -> KubeletFile:
    source, takes_metadata = message("model.own-choice", product=product), _takes_metadata_resolver(version, generated)
    for path in (ETC_RESOLV_CONF, RESOLVED_UPLINK):
        servers = files[path].conf.nameservers if path in files else ()
        if servers and all(
            takes_metadata if server == _METADATA_RESOLVER else _is_global(server) for server in servers
        ):
            return KubeletFile(path, source)
    return KubeletFile(PUBLIC_FALLBACK.format(product=product), source)


def _takes_metadata_resolver(version: str, generated: Sequence[str]) -> bool:
    if not version:
        return not generated or _NEWER_FALLBACK in generated
    release = version_of(version)
    return release >= (1, 34) or release[2] >= _TAKES_METADATA_RESOLVER.get(release[1], 999)


def _is_global(server: str) -> bool:
    address = parse_address(server)
    return address is not None and not (is_local(server) or address.is_link_local or address.is_multicast)
