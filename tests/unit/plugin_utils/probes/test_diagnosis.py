"""From patterns of replies to causes. tests/differential/faults does the same with real packets."""

from dataclasses import replace

import pytest

from plugins.plugin_utils.model.measurements import LOOKUP, Measurement, Probe, Sender, Server
from plugins.plugin_utils.probes.diagnosis import diagnose
from plugins.plugin_utils.probes.findings import finding
from plugins.plugin_utils.report.sentences import render

NODES = ("a", "b", "c")
INSIDE, OUTSIDE, SEARCHED = "kubernetes.default.svc.cluster.local", "example.com", "noloop-any.example.corp.test"
SERVICE, CACHE = Server("service", "10.96.0.10"), Server("node-cache", "169.254.20.10")
PODS = [Server("dns-pod", f"10.244.{n}.2", 53, node, f"kube-system/coredns-{node}") for n, node in enumerate("ab")]
UPSTREAMS = [Server("upstream", "198.51.100.53"), Server("upstream", "198.51.100.54")]


def tally(ms=1, **statuses):
    return {"statuses": statuses, "ms": ms, "answers": ["10.96.0.1"] * ("answer" in statuses)}


SOUND = {"udp": tally(answer=32), "pair": tally(answer=16), "tcp": tally(answer=5)}
SILENT = {"udp": tally(timeout=32), "pair": tally(timeout=16), "tcp": tally(timeout=5)}
HALF = {**SOUND, "udp": tally(answer=16, timeout=16), "pair": tally(answer=5, timeout=11)}
NO_TCP = {**SOUND, "tcp": tally(timeout=5)}
SERVFAIL = {"udp": tally(servfail=32), "pair": tally(servfail=16), "tcp": tally(servfail=5)}


def probes():
    for node in NODES:
        client = Sender("client", node, (f"default/web-{node}",), "pod")
        yield from (Probe(client, server, INSIDE, "inside", effort="thorough") for server in (CACHE, SERVICE, *PODS))
        yield Probe(client, SERVICE, OUTSIDE, "outside")
    for pod in PODS:
        sender = Sender("dns-pod", pod.node, (pod.pod,))
        yield Probe(sender, pod, INSIDE, "inside", effort="thorough")
        yield Probe(sender, pod, OUTSIDE, "outside")
        for upstream in UPSTREAMS:
            yield Probe(sender, upstream, OUTSIDE, "outside", effort="thorough")
            yield Probe(sender, upstream, SEARCHED, "search")
            yield Probe(Sender("node", pod.node), upstream, OUTSIDE, "control")


def measured(*rules):
    """Each rule is a test of a probe, and the tallies of those that meet it."""
    return [Measurement(probe, next((own for test, own in rules if test(probe)), SOUND)) for probe in probes()]


def front(probe):
    return probe.server in (CACHE, SERVICE)


def remote(probe):
    return probe.server in PODS and probe.server.node != probe.sender.node


def from_c(probe):
    return probe.sender.node == "c"


def outside(probe):
    return probe.name == OUTSIDE


PATTERNS = {
    "kube-proxy": ([(lambda p: front(p) and from_c(p), SILENT)], ("kube-proxy", "service", "silent", ["c"])),
    "stale endpoint": ([(front, HALF)], ("kube-proxy", "service", "loss", [*NODES])),
    "conntrack race": (
        [(front, {**SOUND, "pair": tally(answer=10, timeout=6)})],
        ("kube-proxy", "service", "pair", [*NODES]),
    ),
    "overlay": ([(remote, SILENT), (front, HALF)], ("overlay", "dns-pod", "silent", [*NODES])),
    "one node cut off": ([(from_c, SILENT)], ("overlay", "dns-pod", "silent", ["c"])),
    "no forwarding": (
        [(lambda p: p.sender.kind == "client" or (p.sender.pods and p.server in UPSTREAMS), SILENT)],
        ("pod-network", "dns-pod", "silent", [*NODES]),
    ),
    "one pod": ([(lambda p: p.server == PODS[0], SERVFAIL), (front, HALF)], ("dns-pod", "dns-pod", "error", [*NODES])),
    "one pod's firewall": (
        [(lambda p: p.server == PODS[0] and p.sender.kind == "client", NO_TCP), (front, NO_TCP)],
        ("dns-pod", "dns-pod", "tcp", [*NODES]),
    ),
    "one pod's old resolv.conf": (
        [(lambda p: outside(p) and p.server in (PODS[1], SERVICE), SERVFAIL)],
        ("name", "dns-pod", "error", ["b"]),
    ),
    "node cache": (
        [(lambda p: p.server == CACHE and from_c(p), SILENT)],
        ("node-cache", "node-cache", "silent", ["c"]),
    ),
    "dead upstreams": ([(lambda p: p.name != INSIDE, SILENT)], ("server", "upstream", "silent", ["a", "b"])),
    "slow upstream": (
        [(lambda p: p.server == UPSTREAMS[0], {**SOUND, "udp": tally(1500, answer=32)})],
        ("server", "upstream", "slow", ["a", "b"]),
    ),
    "no UDP": (
        [(lambda p: p.server == UPSTREAMS[0], {**SILENT, "tcp": tally(answer=5)})],
        ("server", "upstream", "udp", ["a", "b"]),
    ),
    "no masquerading": (
        [(lambda p: p.name != INSIDE and p.sender.pods, SILENT)],
        ("egress", "upstream", "silent", ["a", "b"]),
    ),
    "one node's route": (
        [(lambda p: p.server in UPSTREAMS and p.sender.node == "b", SILENT)],
        ("route", "upstream", "silent", ["b"]),
    ),
    "search domain": ([(lambda p: p.name == SEARCHED, SERVFAIL)], ("search-domain", "upstream", "error", ["a", "b"])),
}


@pytest.mark.parametrize(("rules", "expected"), PATTERNS.values(), ids=PATTERNS)
def test_one_fault_is_one_error_at_its_first_hop(rules, expected):
    (cause,) = diagnose(measured(*rules))
    assert (cause.kind, cause.hop, cause.symptom, cause.nodes) == expected
    told = finding(cause)
    assert told.fatal and render(told.fix) and cause.nodes[0] in " ".join(told.hosts)
    assert cause.kind == "overlay" or cause.servers[0].address in render(told.summary)


def test_a_lost_packet_in_every_way_at_every_hop_is_no_fault():
    unlucky = {
        "udp": tally(answer=31, timeout=1),
        "pair": tally(answer=15, timeout=1),
        "tcp": tally(answer=4, timeout=1),
    }
    assert diagnose(measured((bool, unlucky))) == []


def test_two_faults_are_two_causes():
    rules = [(lambda p: p.server == UPSTREAMS[0], SILENT), (lambda p: front(p) and from_c(p), SILENT)]
    assert [cause.kind for cause in diagnose(measured(*rules))] == ["server", "kube-proxy"]


def test_a_site_without_public_names_gets_a_warning_unless_one_upstream_has_them():
    (closed,) = diagnose(measured((outside, SERVFAIL)))
    (broken,) = diagnose(measured((lambda p: outside(p) and p.server == UPSTREAMS[0], SERVFAIL)))
    assert [finding(cause).severity for cause in (closed, broken)] == ["warning", "error"]


@pytest.mark.parametrize(
    "excuse",
    [
        lambda found: replace(found, tallies={}, not_run="deadline"),
        lambda found: replace(found, probe=found.probe._replace(predicted="fails")),
        lambda found: replace(found, probe=found.probe._replace(sender=found.probe.sender._replace(restricted=True))),
    ],
    ids=["not run", "predicted", "under a policy"],
)
def test_what_is_no_failure(excuse):
    assert diagnose(map(excuse, measured((bool, SILENT)))) == []


def test_a_missing_name_is_blamed_on_the_upstream_that_denies_it():
    name, client = "db.corp.test", Sender("client", "a", ("shop/api-0",), "shop/api")
    step = {"server": SERVICE.address, "name": name, "status": "nxdomain", "addresses": []}
    lookup = Measurement(Probe(client, LOOKUP, name, "expect"), lookup={"steps": [step], "result": step})
    denial = Measurement(Probe(Sender("dns-pod", "a"), UPSTREAMS[0], name, "control"), {"udp": tally(nxdomain=1)})
    assert diagnose([*measured(), denial]) == []
    (cause,) = diagnose([*measured(), lookup, denial])
    assert cause.servers == UPSTREAMS[:1]
    assert f"the reply for {name} is NXDOMAIN" in render(finding(cause).summary)


def test_the_id_outlasts_the_pods_and_nodes_but_not_the_symptom():
    def id_of(test, tallies):
        return finding(*diagnose(measured((test, tallies)))).id

    assert id_of(lambda p: p.server == PODS[0], SILENT) == id_of(lambda p: p.server == PODS[1], SILENT)
    assert id_of(lambda p: p.server == UPSTREAMS[0], SILENT) != id_of(lambda p: p.server == UPSTREAMS[0], NO_TCP)
