"""Each Talos machine as a node: its resolver files, its host DNS and its kubelet's settings."""

from collections.abc import Sequence
from dataclasses import replace

from ....module_utils.dns.addresses import upstream
from ....module_utils.formats.resolv_conf import ResolvConf
from ....module_utils.node.managers.found import listeners, resolver
from ....module_utils.paths import ETC_RESOLV_CONF
from ...model.addresses import canonical, parse_address
from ...model.cluster import Declared, File, KubeletFile, KubeletSetup, NameUse, Node, Subnets
from ...model.errors import InvalidInput
from ...model.installer import Detection, Installer
from ...model.machine_configs import Key
from ...model.messages import message
from ...model.networks import nth
from ...model.objects import Objects
from ...model.variables import Variables, parse_domain, parse_subnets
from ...reading.stand_ins import described
from .machines import Machine, Site, site_of

PODS_FILE = "/system/resolved/resolv.conf"
_FOR_HOST, _FOR_PODS = "127.0.0.53", "169.254.116.108"  # host DNS's addresses
_HOST_DNS = "Talos's host DNS"


class TalosDetection(Detection):
    def shown_by(self, objects: Objects, installers: Sequence[Installer]) -> Installer | None:
        return self if isinstance(self, Installer) and site_of(objects).machines else None

    def planned_nodes(self, objects: Objects, variables: Variables) -> list[Node]:
        site = site_of(objects)
        return [_node(site, machine, variables) for machine in site.machines]

    def declared(self, objects: Objects) -> Declared | None:
        site = site_of(objects)
        if not site.machines:
            return None
        subnets = {"service": site.shared(Key.SERVICES), "pod": site.shared(Key.PODS)}
        endpoints = (name for machine in site.machines for name in machine.words(Key.ENDPOINT))
        domain = site.shared(Key.DOMAIN)
        return Declared(
            author="Talos",
            domain=("".join(domain.words or ()) if domain else "", Key.DOMAIN.value),
            subnets={
                kind: Subnets(given.words or (), message("talos.setting", where=given.where))
                for kind, given in subnets.items()
                if given
            },
            names=tuple(NameUse(name, "API endpoint", Key.ENDPOINT.value) for name in dict.fromkeys(endpoints)),
        )


def node_name(machine: Machine) -> str:
    return f"Talos/{machine.name}"


def service_addresses(site: Site) -> tuple[str, ...]:
    """Those that Talos gives CoreDNS's Service, and by default its kubelets: the tenth of each subnet."""
    given = site.shared(Key.SERVICES)
    subnets = parse_subnets(given.words or (), message("talos.setting", where=given.where)) if given else ()
    return tuple(nth(subnet, 10) for subnet in subnets)


def cluster_dns_key(machine: Machine) -> Key | None:
    """The setting that names the kubelet's clusterDNS, if one does."""
    keys = (key for key in (Key.CLUSTER_DNS_OVERRIDE, Key.CLUSTER_DNS) if key in machine.settings)
    return next((key for key in keys if machine.settings[key].words != ()), None)


def _node(site: Site, machine: Machine, variables: Variables) -> Node:
    key, domain = cluster_dns_key(machine), site.shared(Key.DOMAIN)
    derived = () if site.disputed else service_addresses(site)
    given = machine.settings.get(Key.NAME_SERVERS)
    source = message("talos.from-servers", where=given.where) if given else message("talos.always")
    setup = KubeletSetup(
        running=KubeletFile(PODS_FILE, source),
        cluster_dns=tuple(map(canonical, machine.words(key))) if key else derived,
        domain=parse_domain("".join(domain.words or ()), Key.DOMAIN.value) if domain else "",
        external_cloud=machine.is_on(Key.EXTERNAL_CLOUD),
        control_plane=machine.role != "worker",
    )
    node = described(node_name(machine), variables, setup, {}, message("talos.predicted"))
    hosts: dict[str, list[str]] = {}
    for address, _, name in (entry.partition(" ") for entry in machine.words(Key.HOSTS)):
        hosts.setdefault(name.lower(), []).append(address)
    node = replace(node, snapshot={**node.snapshot, "hosts": {"localhost": ["127.0.0.1"], **hosts}})
    return with_name_servers(node, machine, name_servers(machine))


def name_servers(machine: Machine) -> tuple[str, ...]:
    for word in machine.words(Key.NAME_SERVERS):
        if not parse_address(word.rpartition(" ")[2]):
            raise InvalidInput(message("talos.no-address", where=machine.settings[Key.NAME_SERVERS].where, value=word))
    return machine.words(Key.NAME_SERVERS)


def with_name_servers(node: Node, machine: Machine, servers: Sequence[str]) -> Node:
    """With none, DHCP or the platform names them, and the files stay unread."""
    if not servers:
        return node
    has_host_dns = machine.is_on(Key.HOST_DNS, machine.is_generated)
    pods_ask_host = has_host_dns and machine.is_on(Key.PODS_ASK_HOST, machine.is_generated)
    plain = tuple(canonical(word) for word in servers if " " not in word)
    files = {
        path: File(ResolvConf((own,) if asks_host else plain, machine.words(Key.SEARCH)))
        for path, own, asks_host in ((ETC_RESOLV_CONF, _FOR_HOST, has_host_dns), (PODS_FILE, _FOR_PODS, pods_ask_host))
    }
    source = str(machine.settings[Key.NAME_SERVERS].where.source)
    upstreams = [
        upstream(address, source, port={"DoT": 853, "DoH": 443}.get(protocol, 53), tls=bool(protocol))
        for protocol, _, address in (word.rpartition(" ") for word in servers)
    ]
    bound = listeners((address, 53) for address in (_FOR_HOST, _FOR_PODS)[: 1 + pods_ask_host])
    host_dns = resolver(_HOST_DNS, bound, upstreams, {}, recursive=False)
    return replace(node, files=files, resolvers=(host_dns,) if has_host_dns else ())
