"""What `resolver_facts` says about one node: the contract between nodes and the controller.

Paths are as the node sees them, without `noloop_root`. Zones are lower case with no trailing dot, and the root
zone is ".". Nothing here may hold a secret: connection plugins log it whole at -vvv.
"""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple, TypedDict, cast

from ..dns.addresses import Upstream

FORWARDED = "forwarded"  # a resolver has addresses for every name in the zone, and servers for other questions


class Problem(TypedDict):
    """A file that matters and that could not be read ("unreadable") or understood ("invalid")."""

    kind: str
    path: str
    line: int  # 0 if it concerns the whole file
    message: str


class ResolvFile(TypedDict):
    """A file in resolv.conf format."""

    error: str  # "" if it was read; else why a kubelet can't read it either, such as "does not exist"
    withheld: bool  # a sosreport doesn't hold it, so `error` says nothing about the node
    target: str  # the path once links are followed
    text: str  # its nameserver, search, domain and options lines; other lines are blank, so numbers hold
    ours: bool  # it is the file that this collection writes
    origin: str  # if `ours`: the earlier resolvConf file, if it derives from that (a key of `files`); else ""
    declared: bool  # if `ours`: its servers are the operator's


class Listener(TypedDict):
    address: str  # "*" for every address of the node
    port: int


class Socket(TypedDict):
    """A port that a program listens on, in the node's own network."""

    address: str  # "*" for every address of the node
    port: int
    protocol: str  # "tcp" or "udp"
    program: str  # "" if it is not known
    source: str  # the program's configuration, if that tells of it and the kernel wasn't asked


class BootHosts(TypedDict):
    """/etc/hosts as cloud-init will write it at the next boot."""

    setting: str  # the file with manage_etc_hosts
    template: str
    hosts: dict[str, list[str]]


class Record(TypedDict):
    """A record in a resolver's own configuration."""

    name: str
    type: str
    address: str  # "" unless the type is A or AAAA


class LocalZone(TypedDict):
    """What a resolver replies in a zone that it keeps to itself."""

    records: list[Record]
    catch_all: bool  # the records of the zone's own name stand for every name in it
    otherwise: str  # the reply where no record fits: "nxdomain", "servfail", "timeout", "unknown", or FORWARDED
    ptr_only: bool  # all this holds for PTR questions alone
    source: str  # the file that says so, or "" for the program's default


class Resolver(TypedDict):
    """A DNS daemon that runs on the node. A query goes to the upstreams of its longest matching zone."""

    name: str  # "systemd-resolved", "dnsmasq", "NetworkManager's dnsmasq" or "unbound"
    listeners: list[Listener]
    upstreams: list[Upstream]  # in the daemon's order
    local_zones: list[str]  # zones that it answers or refuses itself; a longer upstream zone wins
    local_data: dict[str, LocalZone]  # for those of `local_zones` whose data was read, and each FORWARDED zone
    recursive: bool  # it resolves from the root what no upstream takes


class Manager(TypedDict):
    """A running program that writes resolver files."""

    name: str  # "systemd-resolved", "NetworkManager", "resolvconf", "openresolv", "netconfig", "dnsmasq" or "dhclient"
    upstream_file: str  # the resolv.conf of real upstreams that it keeps current (a key of `files`), or ""
    upstreams: list[Upstream]  # what the network gave it, such as DHCP leases
    search: list[str]
    fallback: bool  # its servers are only systemd-resolved's FallbackDNS=, which any DNS= switches off
    hands_off: bool  # NetworkManager is told to leave /etc/resolv.conf alone


class Excerpt(TypedDict):
    """The needed keys from a YAML or JSON file, as JSON text with each key on its old line.

    Repeated keys stay. A file that can't be read or parsed gives a Problem and "{}".
    """

    path: str
    text: str


class Flag(TypedDict):
    """One command line flag that bears on DNS."""

    name: str  # without dashes
    value: str
    source: str  # the file that sets it


class FlagPlace(TypedDict):
    """Where a kubelet flag beats every other, and lasts."""

    path: str  # an environment file, which need not exist yet; or noloop.dns's systemd drop-in
    variable: str  # "" for the drop-in


class Kubelet(TypedDict):
    """A stand-alone kubelet, as its unit would start it."""

    installer: str  # "kubespray", "kubeadm", or "" if nothing tells
    configured: bool  # false while the packages are there, but no installer has written the configuration
    has_service: bool  # else only its process shows it, and it can be neither set up nor restarted
    withheld: str  # its --config file, if a sosreport doesn't hold that; else ""
    version: str  # such as "1.34.3", or ""
    flags: list[Flag]  # in command line order: the last wins
    running_flags: list[Flag]  # those of the running process; empty if there is none, and under noloop_root
    configs: list[Excerpt]  # --config first, if it exists, then each file of --config-dir in the kubelet's order
    drop_in_dir: str  # --config-dir, or ""
    flag_place: FlagPlace


class Bundle(NamedTuple):
    """An installer that brings its own kubelet, as its reader found it."""

    section: Mapping[str, Any]  # goes into the snapshot, for its own folder on the controller
    service: str
    flags: list[Flag]  # with `configs`: all settings that may name a resolv.conf
    configs: list[Excerpt]
    static_pod_path: str = ""
    admin_kubeconfig: str = ""
    registries: str = ""  # a YAML file with `mirrors`


class Unmanaged(TypedDict):
    """A kubelet that no supported installer manages."""

    product: str  # "k0s", "MicroK8s", "Talos" or "another installer"
    evidence: str  # the file or process that shows it
    setting: str  # a sentence on where its resolv.conf is chosen


class NameInUse(TypedDict):
    """A host name that the node itself must resolve."""

    name: str
    purpose: str  # "API endpoint", "registry" or "Keystone"
    source: str


class DnsPod(TypedDict):
    """A CoreDNS or node cache pod on this node, and its own copy of resolv.conf."""

    program: str  # "coredns" or "node-cache"
    name: str  # the pod's name or ""; at least one of name and uid is known
    uid: str
    nameservers: list[str]


class RunningPod(TypedDict):
    """A pod with a process on this node."""

    key: str  # "NAMESPACE/NAME", or "/UID" if the kubelet's log folder doesn't tell
    host_network: bool
    nameservers: list[str]  # in its own resolv.conf
    program: str  # "coredns" or "node-cache" if it runs one of them, else ""
    addresses: list[str]  # only of such a pod, and only on the pod network


class PlanMark(TypedDict):
    """The plan that last wrote to a node, as its journal remembers it."""

    id: str
    steps: list[str]  # the digests of the node's own steps, and of the cluster's


class MayBeMarked(TypedDict, total=False):
    plan: PlanMark


class MayBeRunning(TypedDict, total=False):
    pods: list[RunningPod]  # a folder has none


class WhereFound(TypedDict, total=False):
    sockets: list[Socket]
    boot_hosts: BootHosts
    not_started: dict[str, str]  # the daemons that write under /run and won't start at boot: "masked" or "disabled"


class Snapshot(MayBeMarked, MayBeRunning, WhereFound):
    """It also has a section, or None, under each key of installers/registry.py."""

    hostname: str
    machine_id: str
    addresses: list[str]  # not loopback; under noloop_root, those that /etc/hosts gives for the host name
    os_release: dict[str, str]  # ID, ID_LIKE and VERSION_ID
    hosts: dict[str, list[str]]  # /etc/hosts: lower-case name -> addresses
    files: dict[str, ResolvFile]  # /etc/resolv.conf, resolved's file, noloop-resolv.conf, and each that anything names
    resolvers: list[Resolver]
    managers: list[Manager]
    kubelet: Kubelet | None
    unmanaged: Unmanaged | None  # if set, neither `kubelet` nor a section describes what runs
    static_pods: list[Excerpt]  # each file that the kubelet would run, whatever its extension
    names: list[NameInUse]
    kubeconfig: str  # an administrator's kubeconfig on this node, or ""
    dns_pods: list[DnsPod]
    digests: dict[str, str]  # SHA-256 of each file that a plan may edit or create; no key if it is missing
    unfinished: bool  # the journal holds a step that an earlier run did not finish
    extra_args_file: str  # where this distribution's kubeadm package reads KUBELET_EXTRA_ARGS, installed or not
    problems: list[Problem]
    lacks: list[str]  # of a sosreport: what matters and is not in it, in words


def section(snapshot: Snapshot, key: str) -> Any:
    return snapshot.get(key)


def with_section(snapshot: Snapshot, key: str, content: Mapping[str, Any] | None) -> Snapshot:
    return cast(Snapshot, {**snapshot, key: content})
