"""Faults that no file shows. Each is injected into a running cluster, and returns where it is.

Each lies on a path that the cluster uses. A node cache asks cluster DNS over TCP alone, so there UDP is on none.
"""

import signal
from collections.abc import Set
from typing import NamedTuple

from tests.differential.faults import cluster as c
from tests.differential.faults.stage import MANNERS
from tests.lab.pods import CLUSTER_DNS, POD_SUBNET

_DNS = "meta l4proto { udp, tcp } th dport 53"
_NO_SUCH_POD = "10.244.0.99"


class Place(NamedTuple):
    """Its hop, and what a finding may name there."""

    hop: str  # "service", "network", "dns-pod", "node-cache" or "upstream"
    names: Set[str]  # nodes; or for "dns-pod" and "upstream", the servers


def _trouble(chance, tcp_only=False):
    """What a firewall or a bad link does to DNS."""
    lossy = f"{_DNS} numgen random mod 100 < {chance.randint(30, 60)} drop"
    rules = [f"{_DNS} drop", f"{_DNS} reject", "tcp dport 53 drop", lossy]
    aaaa = "udp dport 53 udp length {} @th,{},16 28 drop"  # the type is the last word but one of a query
    lengths = (12 + len(name) + 2 + 4 + 8 for name in _PAIRED_NAMES)
    no_aaaa = "\n".join(aaaa.format(length, (length - 4) * 8) for length in lengths)
    return chance.choice(rules if tcp_only else [*rules, "udp dport 53 drop", no_aaaa])


_PAIRED_NAMES = ("kubernetes.default.svc.cluster.local", "example.com", f"noloop-any.{c.ZONE}")


def _some(chance, items):
    return chance.sample(items, chance.choice([1, 1, len(items)]))


def wrong_service_rule(stage, chance):
    nodes, endpoints = _some(chance, stage.cluster.client_nodes), stage.endpoints
    wrong = chance.choice([([],), ([_NO_SUCH_POD],), ([*endpoints[:1], _NO_SUCH_POD],), (endpoints, "udp")])
    for node in nodes:
        stage.network.serve(stage.hosts[node], *wrong)
    return Place("service", set(nodes))


def service_aims_at_another_port(stage, chance):
    node = chance.choice(stage.cluster.client_nodes)
    for hook in ("prerouting", "output"):
        stage.rule(stage.hosts[node], hook, f"ip daddr {CLUSTER_DNS} {_DNS} dnat to {stage.endpoints[0]}:54", "nat")
    return Place("service", {node})


def _link(stage, chance):
    cluster = stage.cluster
    return chance.choice([(start, end) for start in cluster.client_nodes for end in cluster.dns_nodes if start != end])


def _from_node(stage, node):
    host = stage.hosts[node]
    return f"ip saddr {{ {host.address}, {stage.network.subnet(host)} }}"


def _prefixed(match, rules):
    return "\n".join(f"{match} {rule}" for rule in rules.split("\n"))


def bad_link_between_two_nodes(stage, chance):
    start, end = _link(stage, chance)
    match = f"{_from_node(stage, start)} ip daddr {stage.network.subnet(stage.hosts[end])}"
    stage.rule(stage.lab.hub, "forward", _prefixed(match, _trouble(chance, stage.cluster.has_cache)))
    return Place("network", {start, end})


def node_off_the_overlay(stage, chance):
    node = chance.choice(_link(stage, chance))
    subnet = stage.network.subnet(stage.hosts[node])
    stage.rule(stage.lab.hub, "forward", f"{_from_node(stage, node)} drop\nip daddr {subnet} drop")
    return Place("network", {node})


def overlay_down(stage, chance):
    stage.rule(stage.lab.hub, "forward", chance.choice(["drop", _trouble(chance, stage.cluster.has_cache)]))
    return Place("network", set(stage.cluster.nodes))


def node_forwards_nothing(stage, chance):
    node = _link(stage, chance)[1]
    stage.rule(stage.hosts[node], "forward", "drop")
    return Place("network", {node})


def bad_dns_pod(stage, chance):
    node = chance.choice(stage.cluster.dns_nodes)
    stage.rule(stage.dns_sandboxes[node], "input", _trouble(chance, stage.cluster.has_cache))
    return Place("dns-pod", {c.dns_pod(node)})


def hung_dns_pod(stage, chance):
    node = chance.choice(stage.cluster.dns_nodes)
    stage.pods[c.dns_pod(node)].send_signal(signal.SIGSTOP)
    return Place("dns-pod", {c.dns_pod(node)})


def dns_pod_on_an_old_corefile(stage, chance):
    node, corefile = chance.choice(stage.cluster.dns_nodes), stage.cluster.corefiles["coredns"]
    old = [
        ("kubernetes cluster.local", "kubernetes old.local"),
        ("  cache 30", "  template ANY ANY example.com {\nrcode SERVFAIL\n}"),
    ]
    stage.start_dns_pod(node, corefile.replace(*chance.choice(old[: 1 if stage.cluster.has_cache else 2])))
    stage.wait_for_pods()
    return Place("dns-pod", {c.dns_pod(node)})


def bad_node_cache(stage, chance):
    nodes = _some(chance, stage.cluster.client_nodes)
    rules = _prefixed(f"ip daddr {c.NODE_CACHE}", _trouble(chance))
    for node in nodes:
        stage.rule(stage.hosts[node], "input", rules)
    return Place("node-cache", set(nodes))


def dead_node_cache(stage, chance):
    node = chance.choice(stage.cluster.client_nodes)
    stage.end_pods([stage.cache_pod(node)])
    return Place("node-cache", {node})


def _upstreams(stage, chance):
    is_zones = stage.cluster.has_zone and chance.random() < 0.4
    return [c.ZONE_SERVER] if is_zones else _some(chance, stage.cluster.upstreams)


def _to(servers):
    return f"ip daddr {{ {', '.join(servers)} }}"


def _behave(stage, servers, manner):
    rules = (f"ip daddr {server} {_DNS} dnat to {server}:{MANNERS[manner]}" for server in servers)
    stage.rule(stage.lab.hub, "prerouting", "\n".join(rules), "nat")
    return Place("upstream", set(servers))


def bad_link_to_an_upstream(stage, chance):
    servers = _upstreams(stage, chance)
    stage.rule(stage.lab.hub, "input", _prefixed(_to(servers), _trouble(chance)))
    return Place("upstream", set(servers))


def sick_upstream(stage, chance):
    return _behave(stage, _upstreams(stage, chance), chance.choice(["slow", "slow", "servfail", "refusing"]))


def upstream_fails_under_the_search_domain(stage, chance):
    return _behave(stage, _some(chance, stage.cluster.upstreams), "search-servfail")


def upstream_shuts_out_one_node(stage, chance):
    node, servers = chance.choice(stage.cluster.dns_nodes), _upstreams(stage, chance)
    stage.rule(stage.lab.hub, "input", f"ip saddr {stage.hosts[node].address} {_to(servers)} drop")
    return Place("upstream", set(servers))


def pods_may_not_leave(stage, chance):
    for node in _some(chance, stage.cluster.dns_nodes):
        stage.rule(stage.hosts[node], "forward", f"ip saddr {POD_SUBNET} ip daddr 198.18.0.0/24 {_DNS} drop")
    return Place("upstream", {*stage.cluster.upstreams, c.ZONE_SERVER})


def nothing(stage, chance):
    return None


def one_lost_packet(stage, chance):
    for host in (stage.lab.hub, *stage.hosts.values()):
        stage.rule(host, "prerouting", "udp dport 53 limit rate 1/day burst 1 packets drop")


def firewall_for_other_traffic(stage, chance):
    stage.rule(
        stage.lab.hub, "prerouting", f"ip daddr {c.UNUSED_SERVER} drop\ntcp dport 8080 drop\nip protocol icmp drop"
    )


def one_pod_is_isolated(stage, chance):
    """As by a policy that was not read."""
    node = chance.choice(stage.cluster.client_nodes)
    stage.rule(stage.hosts[node], "prerouting", f"ip saddr {stage.sandboxes[c.client_pods(node)[0]].address} drop")


def distant_upstream(stage, chance):
    _behave(stage, stage.cluster.upstreams, "leisurely")


HARMLESS = (nothing, one_lost_packet, firewall_for_other_traffic, one_pod_is_isolated, distant_upstream)


def possible_in(cluster):
    links = [bad_link_between_two_nodes, node_off_the_overlay, overlay_down, node_forwards_nothing]
    return [
        *(wrong_service_rule, wrong_service_rule, service_aims_at_another_port, *links),
        *(bad_dns_pod, hung_dns_pod, dns_pod_on_an_old_corefile),
        *(bad_link_to_an_upstream, bad_link_to_an_upstream, sick_upstream, upstream_shuts_out_one_node),
        *[pods_may_not_leave] * (not cluster.has_cache),
        *[bad_node_cache, bad_node_cache, dead_node_cache] * cluster.has_cache,
        *[upstream_fails_under_the_search_domain] * cluster.has_search,
    ]
