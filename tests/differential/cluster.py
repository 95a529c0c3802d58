"""A generated cluster, as plain data that can be printed, shrunk and kept as a test.

family: dual                    # of the pods: ipv4 (the default), ipv6 or dual. Nodes have both.
domain: cluster.local
coredns: [BLOCK]                # one pod runs on each node
node_cache: [BLOCK]             # optional; on each node's own network
nodes:
- resolv_conf: [127.0.0.1]      # the servers in /etc/resolv.conf
  kubelet_file: [192.0.2.1]     # optional; a file of the kubelet's own, or "resolved" for the uplink file
  by_flag: true                 # optional; --resolv-conf names the file, and the configuration a harmless one
  resolvers:
  - program: dnsmasq            # or unbound, or resolved
    listen: [127.0.0.1]         # "*" for every address
    port: 53
    forwards: {.: ["192.0.2.1#5353"]}
    local: [lab.example]        # zones that it answers itself
    data: [...]                 # lines that put records into them; `kind` is unbound's type of local-zone
    options: [strict-order]     # or reads-resolv-conf, bogus-priv (dnsmasq); reverse-zones (unbound)

BLOCK: {zones: [.], port: 53, kubernetes: true, fallthrough: [in-addr.arpa], from: ., to: [/etc/resolv.conf],
        except: [lab.example], options: [sequential, force_tcp, snippet]}
"""

import ipaddress

MAX_NODES = 3
DOMAIN = "cluster.local"
ZONES = ("corp.example", "eu.corp.example", "lab.example")
REVERSE_ZONES = ("in-addr.arpa", "96.10.in-addr.arpa")

VERSIONS = {"ipv4": (4,), "ipv6": (6,), "dual": (4, 6)}
SERVICE_SUBNET = {4: "10.96.0.0/12", 6: "fd00:96::/112"}
POD_SUBNET = {4: "10.244.0.0/16", 6: "fd00:244::/56"}
CLUSTER_DNS = {4: "10.96.0.10", 6: "fd00:96::a"}
API_SERVICE = {4: "10.96.0.1", 6: "fd00:96::1"}
NODE_CACHE = "169.254.20.10"
INSIDE = {*CLUSTER_DNS.values(), NODE_CACHE}
OUTSIDE = {4: ("198.51.100.53", "198.51.100.54", "203.0.113.53"), 6: ("2001:db8:53::1", "2001:db8:53::2")}
OUTSIDE_PORTS = (53, 5353)
OUTSIDE_ANSWER = "192.0.2.80"
RESOLVED_STUB = "127.0.0.53"
POD_FILE = "/etc/resolv.conf"


def node_name(index):
    return f"node{index}"


def node_address(index, version):
    return f"198.18.1.{11 + index}" if version == 4 else f"2001:db8:1::{11 + index}"


def pod_address(index, version):
    return f"10.244.{index}.2" if version == 4 else f"fd00:244:0:{index + 1}::2"


def versions(cluster):
    return VERSIONS[cluster.get("family", "ipv4")]


def domain(cluster):
    return cluster.get("domain", DOMAIN)


def split_server(server):
    """Return the address and the port of "address" or "address#port"."""
    address, _, port = server.partition("#")
    return address, int(port or 53)


def is_local(address):
    parsed = ipaddress.ip_address(address)
    parsed = getattr(parsed, "ipv4_mapped", None) or parsed
    return parsed.is_loopback or parsed.is_unspecified


def listeners(index, resolver):
    """Return the servers, as "address#port", on which a node's resolver is meant to be reached."""
    everywhere = ["127.0.0.1", "::1", node_address(index, 4), node_address(index, 6)]
    addresses = everywhere if resolver["listen"] == ["*"] else resolver["listen"]
    port = resolver.get("port", 53)
    return [address if port == 53 else f"{address}#{port}" for address in addresses]


def is_complete(cluster):
    """Whether every part that must be there is, and every server that is named exists. Shrinking keeps this."""
    try:
        return all(_requirements(cluster))
    except (KeyError, IndexError):
        return False


def _requirements(cluster):
    nodes, caches = cluster["nodes"], cluster.get("node_cache", [])
    own = [[s for r in node.get("resolvers", []) for s in listeners(i, r)] for i, node in enumerate(nodes)]
    shared = {f"{a}#{port}".removesuffix("#53") for v in (4, 6) for a in OUTSIDE[v] for port in OUTSIDE_PORTS}
    shared |= {CLUSTER_DNS[version] for version in versions(cluster)} | ({NODE_CACHE} if caches else set())
    for index, servers in enumerate(own):
        shared |= {s for s in servers if split_server(s)[0] in (node_address(index, 4), node_address(index, 6))}
    yield nodes and cluster["coredns"][0]["kubernetes"] and cluster["coredns"][0]["zones"] == ["."]
    yield not caches or (4 in versions(cluster) and caches[0]["zones"] == ["."])
    ports = {block.get("port", 53) for block in cluster["coredns"]}
    for block in [*cluster["coredns"], *caches]:
        yield block["zones"] and block["to"]
        for server in set(block["to"]) - shared - {POD_FILE}:
            yield is_local(split_server(server)[0]) and split_server(server)[1] in ports
    for index, (node, servers) in enumerate(zip(nodes, own, strict=True)):
        resolvers, file = node.get("resolvers", []), node.get("kubelet_file", node["resolv_conf"])
        yield node["resolv_conf"] and set(node["resolv_conf"]) <= shared | set(servers)
        if file == "resolved":
            yield any(resolver["program"] == "resolved" for resolver in resolvers)
        else:
            yield file and all(server in shared or is_local(server) for server in file)
        for resolver in resolvers:
            yield resolver["program"] and resolver["listen"] and resolver["forwards"]["."]
            yield all(to and set(to) <= shared | set(servers) for to in resolver["forwards"].values())
            yield all(is_local(split_server(s)[0]) or s in shared for s in listeners(index, resolver))
        yield len(servers) == len(set(servers))
