"""What every generated Corefile runs among: a few Services, mounted files, upstreams and askers."""

from plugins.plugin_utils.trace.coredns.facts import ClusterFacts, Endpoint, Service
from plugins.plugin_utils.trace.coredns.versions import Build

SERVERS = ("198.18.1.1", "198.18.2.1")  # the two addresses of CoreDNS's pod
CLIENTS = ("198.18.0.100", "198.18.0.200")
# What each upstream replies, to any question.
UPSTREAMS = {
    "198.18.0.11": "NOERROR", "198.18.0.12": "NOERROR", "198.18.0.13": "NOERROR",
    "198.18.0.21": "NXDOMAIN", "198.18.0.22": "NODATA", "198.18.0.23": "SERVFAIL", "198.18.0.24": "REFUSED",
}  # fmt: skip
NAMED_UPSTREAMS = {"/etc/resolv.conf": "198.18.0.11", "ns.corp.example": "198.18.0.12"}
FILES = {
    "/etc/resolv.conf": "nameserver 198.18.0.11\n",
    "/etc/hosts": "127.0.0.1 localhost\n198.18.0.12 ns.corp.example\n",
    "/etc/coredns/NodeHosts": "192.0.2.1 cp1\n",
    "/etc/coredns/site.hosts": "# site\n192.0.2.7 Git.Lab.Example www.corp.example. # two\n2001:db8::7 example.com\n",
    "/etc/coredns/custom/a.override": "rewrite name wiki.corp.example db.shop.svc.cluster.local\n",
    "/etc/coredns/custom/a.server": "imported.example:53 {\n    forward . 198.18.0.13\n}\n",
    "/etc/coredns/zone.db": "@ 60 IN SOA ns admin 1 60 60 60 60\n",
    "/etc/coredns/full.db": "@ 60 IN SOA ns admin 1 60 60 60 60\nwww 60 IN A 192.0.2.90\n",
}
_PORTS = (("sql", "TCP"),)
SERVICES = (
    Service("default", "kubernetes", ("10.96.0.1",), ports=(("https", "TCP"),), endpoints=(Endpoint("", "192.0.2.1"),)),
    Service("shop", "db", ("10.96.4.4", "fd00::44"), ports=_PORTS, endpoints=(Endpoint("", "10.244.0.4"),)),
    Service("shop", "web", ("10.96.4.5",), external_addresses=("203.0.113.5",), ports=_PORTS, endpoints=()),
    Service(
        "shop",
        "set",
        headless=True,
        ports=_PORTS,
        endpoints=(Endpoint("set-0", "10.244.0.6"), Endpoint("", "10.244.0.7")),
    ),
    Service("shop", "idle", headless=True, ports=_PORTS, endpoints=()),
    Service("shop", "out", external_name="www.corp.example", ports=(), endpoints=()),
    Service("shop", "near", external_name="db.shop.svc.cluster.local", ports=(), endpoints=()),
    Service("shop", "lost", external_name="gone.shop.svc.cluster.local", ports=(), endpoints=()),
    Service("shop", "number", external_name="192.0.2.9", ports=(), endpoints=()),
)
NAMESPACES = ("default", "shop", "empty")


def facts(version):
    """NodeHosts is left unread, as it is in an audit."""
    files = {path: text for path, text in FILES.items() if not path.endswith("NodeHosts")}
    return ClusterFacts(Build(version), SERVICES, True, NAMESPACES, files, {"cp1": ["192.0.2.1"]})
