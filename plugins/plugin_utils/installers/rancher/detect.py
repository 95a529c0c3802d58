"""The settings of RKE2 and k3s: the command line beats files, which beat the environment."""

from collections.abc import Mapping

from ....module_utils.node.installers.rancher import KEY, Rancher
from ....module_utils.node.snapshot import Snapshot, section
from ....module_utils.paths import ADMIN_KUBECONFIGS, ETC_RESOLV_CONF, RESOLVED_UPLINK
from ...model.addresses import canonical, is_local, parse_address
from ...model.cluster import File, KubeletFile, KubeletSetup, NameUse, Node, Subnets
from ...model.documents import load_one, text_at, texts_at
from ...model.installer import Detection
from ...model.variables import parse_domain
from ...reading.kubelet import version_of

PUBLIC_FALLBACK = "/var/lib/rancher/{product}/agent/etc/resolv.conf"
_METADATA_RESOLVER = "169.254.169.254"
_TAKES_METADATA_RESOLVER = {31: 12, 32: 8, 33: 4}  # minor -> first patch release
_LISTS = ("tls-san", "cluster-dns", "service-cidr", "cluster-cidr", "node-ip", "disable")
_SUBNETS = {"service": "service-cidr", "pod": "cluster-cidr"}
_NAMES = {"tls-san": "API certificate", "server": "API endpoint", "system-default-registry": "registry"}

Options = dict[str, list[tuple[str, str]]]  # name -> values, each with its source


class RancherDetection(Detection):
    service_subnet = "10.43.0.0/16"
    pod_subnet = "10.42.0.0/16"
    domain_setting = "cluster-domain"

    def __init__(self) -> None:
        self.admin_kubeconfig = ADMIN_KUBECONFIGS[self.name]
        error = (
            f"is what {self.name} generates when neither {ETC_RESOLV_CONF} nor {RESOLVED_UPLINK} holds only global "
            "addresses: it names the public resolver 8.8.8.8, which doesn't know the site's names and gets to see them"
        )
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
        chosen = _chosen(found, rancher) or automatic_file(rancher["product"], rancher["version"], files)
        cluster_dns = ",".join(options.get("kubelet-cluster-dns") or options.get("cluster-dns", ()))
        return KubeletSetup(
            installer=rancher["product"],
            running=chosen,
            next_start=chosen,
            cluster_dns=tuple(canonical(address) for address in cluster_dns.split(",") if address),
            domain=parse_domain(options.get("cluster-domain", ("",))[-1], f"cluster-domain of {rancher['product']}"),
            external_cloud="external"
            in options.get("cloud-provider-name", ()) + options.get("kubelet-cloud-provider", ()),
            node_name=options.get("node-name", ("",))[-1].lower(),
            options=options,
            control_plane=rancher["server"],
            subnets={kind: Subnets(options.get(key, ()), key) for kind, key in _SUBNETS.items()},
            names=tuple(NameUse(name, use, key) for key, use in _NAMES.items() for name in options.get(key, ())),
            manifests=tuple(rancher["manifests"]),
        )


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
    return {name: values for name, values in {**options, **command_line}.items() if values}


def _chosen(options: Options, rancher: Rancher) -> KubeletFile | None:
    if "kubelet-resolv-conf" in options:
        path, source = options["kubelet-resolv-conf"][-1]
        return KubeletFile(path, f"kubelet-arg in {source}", is_flag=True)
    for excerpt in reversed(rancher["kubelet_configs"]):
        if path := text_at(load_one(excerpt["text"], excerpt["path"]), "resolvConf"):
            return KubeletFile(path, f"resolvConf in {excerpt['path']}", is_flag=True)
    path, source = options.get("resolv-conf", [("", "")])[-1]
    return KubeletFile(path, f"resolv-conf in {source}") if path else None


def automatic_file(product: str, version: str, files: Mapping[str, File]) -> KubeletFile:
    source = f"{product}'s own choice"
    for path in (ETC_RESOLV_CONF, RESOLVED_UPLINK):
        servers = files[path].conf.nameservers if path in files else ()
        if servers and all(_passes(server, version) for server in servers):
            return KubeletFile(path, source)
    return KubeletFile(PUBLIC_FALLBACK.format(product=product), source)


def _passes(server: str, version: str) -> bool:
    if server == _METADATA_RESOLVER:
        release = version_of(version)
        return release >= (1, 34) or release[2] >= _TAKES_METADATA_RESOLVER.get(release[1], 999)
    address = parse_address(server)
    return address is not None and not (is_local(server) or address.is_link_local or address.is_multicast)
