"""Which plugins, options and habits each release of CoreDNS and of the node cache has.

The source is the history of `plugin.cfg` and each plugin's `setup.go` in coredns/coredns, from 1.2.0, and of the
plugins that kubernetes/dns links into the node cache. `word>=A` came with release A, and `word<B` went with B.
"""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ...model.messages import Message, message

Version = tuple[int, ...]
NEWEST, NEWEST_NODE_CACHE = (1, 14, 7), (1, 26, 7)

# A plugin, and its options where we know them all.
_PLUGINS = {
    "acl>=1.6.4": "allow block filter>=1.8.2 drop>=1.10.1",
    "bind": "except>=1.8.4",
    "cache": "success denial prefetch serve_stale>=1.6.6 disable>=1.9.4 servfail>=1.9.4 keepttl>=1.10.1 "
    "serve_stale_policy>=1.14.7",
    "errors": "consolidate>=1.2.6 stacktrace>=1.9.3",
    "forward": "except expire force_tcp health_check max_fails policy prefer_udp tls tls_servername "
    "max_concurrent>=1.6.8 next>=1.11.4 failfast_all_unhealthy_upstreams>=1.12.1 failover>=1.13.0 "
    "max_connect_attempts>=1.13.2 max_idle_conns>=1.14.1 max_age>=1.14.3 next_on_nodata>=1.14.4 resolver>=1.14.4 "
    "doh_method>=1.14.5 read_timeout>=1.14.5 source_address>=1.14.6",
    "grpc>=1.5.0": "except policy tls tls_servername fallthrough>=1.12.3",
    "health": "lameduck",
    "hosts": "fallthrough no_reverse>=1.4.0 reload>=1.4.0 ttl>=1.4.0 fallthrough_unsupported>=1.14.7",
    "k8s_external>=1.3.0": "apex ttl headless>=1.9.4 fallthrough>=1.11.0",
    "kubernetes": "endpoint endpoint_pod_names fallthrough ignore labels namespaces noendpoints pods tls ttl "
    "resyncperiod<1.7.0 upstream<1.7.0 transfer<1.8.0 kubeconfig>=1.2.3 namespace_labels>=1.5.0 multicluster>=1.12.2 "
    "startup_timeout>=1.12.3 apiserver_burst>=1.14.0 apiserver_max_inflight>=1.14.0 apiserver_qps>=1.14.0 "
    "zonal>=1.14.7",
    "log": "class",
    "ready>=1.5.0": "monitor>=1.12.2",
    "rewrite": "class edns0 name type ttl>=1.2.3 cname>=1.11.0 rcode>=1.11.3",  # the kinds of rule
    "template": "additional answer authority fallthrough match rcode upstream ederror>=1.10.1",
    "view>=1.10.0": "expr",
}
_OTHER_PLUGINS = """
    any>=1.5.1 auto autopath azure>=1.6.2 bufsize>=1.6.6 cancel>=1.5.0 chaos clouddns>=1.6.3 debug dns64>=1.7.0 dnssec
    dnstap erratic etcd federation<1.7.0 file geoip>=1.8.5 grpc_server>=1.14.0 header>=1.8.5 https>=1.14.0
    https3>=1.14.0 loadbalance local>=1.8.1 loop>=1.2.1 metadata minimal>=1.8.4 multisocket>=1.12.0 nomad>=1.13.0 nsid
    on pprof prometheus proxy<1.5.0 proxyproto>=1.14.3 quic>=1.12.2 reload root route53 secondary shed>=1.14.7
    sign>=1.6.3 timeouts>=1.10.1 tls trace transfer>=1.6.5 tsig>=1.9.4 whoami
"""
_HABITS = """
    several-forwards>=1.9.4 named-upstreams>=1.14.4 https-upstreams>=1.14.5 any-upstream-scheme<1.7.0
    quic-servers>=1.11.0 https3-servers>=1.13.2 acl-after-rewrite>=1.14.2 answer-auto>=1.8.4
    template-miss-is-servfail>=1.9.3 hosts-miss-is-servfail>=1.6.1 hosts-wildcards>=1.14.5
    service-wildcards<1.9.0 txt-can-be-nxdomain>=1.10.1 alias-has-no-subdomains>=1.11.0
    external-alone-starts<1.11.0 external-reverse>=1.9.4 last-file-refuses>=1.12.3 localhost-subdomains>=1.14.5
    keys-in-any-case>=1.14.7 dotted-keys-start<1.8.7 noendpoints-fails<1.11.0 failover-goes-round<1.14.7
    late-views-start>=1.14.3 stop-keeps-new-question>=1.8.4<1.8.5
"""
# By the node cache's own releases.
_NODE_CACHE_PLUGINS = """
    bind cache debug errors forward health log loop prometheus reload dnstap>=1.15.8 metadata>=1.15.8 pprof>=1.15.8
    loadbalance>=1.15.10 whoami>=1.15.10 template>=1.15.13 hosts>=1.17.0 rewrite>=1.17.0 trace>=1.17.0 dns64>=1.21.3
    bufsize>=1.22.7 timeouts>=1.26.8
"""
_COREDNS_IN_NODE_CACHE = {
    "0.0.0": "1.2.6", "1.15.8": "1.6.4", "1.15.10": "1.6.7", "1.16.0": "1.7.0", "1.20.0": "1.8.3", "1.21.0": "1.7.0",
    "1.22.14": "1.10.0", "1.24.0": "1.11.3", "1.26.5": "1.12.2", "1.26.6": "1.13.1", "1.26.8": "1.13.2",
}  # fmt: skip

_STOCK_IMAGE = re.compile(
    r"(^|[/.])(coredns/coredns|(mirrored-)?coredns-coredns|hardened-coredns|eks/coredns|k8s(\.gcr)?\.io/coredns"
    r"|google[_-]containers/coredns|k8s-dns-node-cache(-\w+)?|hardened-dns-node-cache)$"
)
_STOCK_TAG = re.compile(r"(v?\d+\.\d+\.\d+(-(eksbuild\.\d+|build\d+|gke\.\d+))?|latest)?")


def _version(text: str) -> Version:
    found = re.match(r"v?(\d+)\.(\d+)\.(\d+)", text)
    return tuple(map(int, found.groups())) if found else ()


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


@dataclass(frozen=True)
class Releases:
    """From `first` up to, but without, `gone`. Either is empty if there is no such limit."""

    first: Version = ()
    gone: Version = ()

    def __contains__(self, version: Version) -> bool:
        return version >= self.first and (not self.gone or version < self.gone)


def _table(text: str) -> dict[str, Releases]:
    rows = re.findall(r"([\w-]+)(?:>=([\d.]+))?(?:<([\d.]+))?", text)
    return {word: Releases(_version(first), _version(gone)) for word, first, gone in rows}


PLUGINS = _table(" ".join([*_PLUGINS, _OTHER_PLUGINS]))
OPTIONS = {plugin.partition(">")[0]: _table(options) for plugin, options in _PLUGINS.items()}
HABITS = _table(_HABITS)
NODE_CACHE_PLUGINS = _table(_NODE_CACHE_PLUGINS)


@dataclass(frozen=True)
class Build:
    """The program that runs. A version that is empty or unreadable counts as any release."""

    version: str = ""  # the node cache's own, for a node cache
    stock: bool = True
    node_cache: bool = False

    @property
    def title(self) -> Message:
        program = message("coredns.node-cache") if self.node_cache else "CoreDNS"
        return message("coredns.build", words=(program, dotted(self.release)))

    @cached_property
    def release(self) -> Version:
        return _version(self.version)

    @cached_property
    def coredns(self) -> Version:
        """The release of CoreDNS that it is, or that it holds."""
        if not (self.node_cache and self.release):
            return self.release
        inside = [held for first, held in _COREDNS_IN_NODE_CACHE.items() if _version(first) <= self.release]
        return _version(inside[-1])

    @property
    def is_newer_than_table(self) -> bool:
        return self.release > (NEWEST_NODE_CACHE if self.node_cache else NEWEST)

    def admits(self, releases: Releases) -> bool:
        """Whether its CoreDNS may be among those releases."""
        if self.node_cache and self.is_newer_than_table and not releases.gone:
            return True
        return not self.coredns or self.coredns in releases

    def may(self, habit: str) -> bool:
        return self.admits(HABITS[habit])

    def does(self, habit: str) -> bool:
        """Where one answer is needed, an unknown version behaves as the newest."""
        return (self.coredns or NEWEST) in HABITS[habit]


def build_of(image: str) -> Build:
    """What an image's name tells. A copy under a name of its own is not known to be stock."""
    folder, slash, last = image.partition("@")[0].rpartition("/")
    program, _, tag = last.partition(":")
    node_cache = "node-cache" in program
    versioned = (node_cache or "coredns" in program) and re.match(r"v?1\.", tag)
    stock = _STOCK_IMAGE.search(folder + slash + program) and _STOCK_TAG.fullmatch(tag)
    return Build(dotted(_version(tag)) if versioned else "", bool(stock), node_cache)


@lru_cache(maxsize=4096)
def has(build: Build, plugin: str, option: str = "") -> bool:
    """False only if the build is known to lack it. Options that the table doesn't list for a plugin count as had."""
    if build.stock and build.node_cache:
        linked = NODE_CACHE_PLUGINS.get(plugin)
        if not linked or (build.release and build.release not in linked):
            return False
    elif build.stock and not (plugin in PLUGINS and build.admits(PLUGINS[plugin])):
        return False
    if not option or plugin not in OPTIONS:
        return True
    return option in OPTIONS[plugin] and build.admits(OPTIONS[plugin][option])
