"""Findings that only probes give, with real dnsmasq and CoreDNS as the servers whose files we can't read."""

import itertools
from dataclasses import replace

import pytest

from plugins.module_utils.node import probing
from plugins.module_utils.node.collect import collect
from plugins.module_utils.node.root import Root
from plugins.plugin_utils import pipeline
from plugins.plugin_utils.model.inputs import HostInput, Inputs
from plugins.plugin_utils.model.variables import Variables
from plugins.plugin_utils.probes.orders import measure
from plugins.plugin_utils.report.sentences import full_text, render
from tests.cases.fleet import Fleet
from tests.differential import cluster as c
from tests.differential import files, wire
from tests.differential.judge import prepare
from tests.differential.stage import Stage
from tests.lab.ansible import Ansible
from tests.lab.inside import inside
from tests.lab.network import Lab
from tests.lab.tools import tool

CLOSED = "198.18.0.99"
KEYSTONE = {"external_openstack_auth_url": "https://keystone.corp.example:5000/v3"}
DOMAIN = {"dns_domain": "k8s.example"}
UNSHADOWED = {**DOMAIN, "noloop_unshadow": True, "apiserver_loadbalancer_domain_name": "lb.k8s.example"}
_numbers = itertools.count(10)


@pytest.fixture(scope="module")
def lab():
    with Lab() as lab:
        lab.add_hub_address(CLOSED)
        yield lab


def dnsmasq(lab, *options, denies_the_rest=True):
    """Start a site's resolver, and return its address."""
    address = f"198.18.0.{next(_numbers)}"
    lab.add_hub_address(address)
    common = ["-d", "--conf-file=/dev/null", "--no-resolv", "--no-hosts", "--bind-interfaces"]
    rest = ["--local=/#/"] * denies_the_rest
    lab.hub.spawn(tool("dnsmasq"), *common, f"--listen-address={address}", *options, *rest).wait_for_log("started")
    return address


def probed(place, inputs, sent=None):
    """Run the pipeline with noloop_probe: true. Each folder stands for a machine with no pod, on `place`'s network."""

    def as_machine(host):
        variables = Variables({**host.variables.values, "noloop_root": None, "noloop_probe": True})
        return replace(host, snapshot={**host.snapshot, "pods": []}, variables=variables)

    def send(orders):
        with inside(place):
            return probing.run(orders)

    variables = Variables({**inputs.variables.values, "noloop_probe": True})
    inputs = replace(inputs, hosts=list(map(as_machine, inputs.hosts)), variables=variables)
    measurements = [found for own in pipeline.probes_for(inputs).values() for found in measure(own, send)]
    (sent if sent is not None else []).extend({found.probe.server.address for found in measurements})
    return pipeline.run(replace(inputs, measurements=measurements))


def node(*servers, layers=("plain", "kubeadm")):
    return {"is": ["debian", *layers], "dns": list(servers)}


def fleet(folder, *nodes, variables=None, corefile=None):
    manifests = [{"object": "coredns", "corefile": corefile}] if corefile else []
    hosts = {f"cp{number}": host for number, host in enumerate(nodes, start=1)}
    return Fleet(folder, {"hosts": hosts, "vars": variables or {}, "manifests": manifests}).inputs()


def seen(result):
    return sorted({(one.severity, one.code) for one in result.reported if one.evidence == "probed"})


def said(result):
    return " ".join(
        full_text(finding) + render(finding.fix) for finding in result.reported if finding.evidence == "probed"
    )


def test_a_healthy_site_gets_no_finding_and_only_named_usable_servers_are_asked(lab, tmp_path):
    one, two = (dnsmasq(lab, f"--host-record=keystone.corp.example,10.0.0.{n}") for n in (1, 2))
    sent = []
    host = node(one, two, "10.96.0.10", layers=("resolved", "kubeadm"))
    host["files"] = {"/etc/pods.conf": f"nameserver {one}\nnameserver {two}\n"}
    result = probed(lab.hub, fleet(tmp_path, host | {"resolv_conf": "/etc/pods.conf"}, variables=KEYSTONE), sent)
    assert (seen(result), result.errors) == ([], [])
    assert sorted(sent) == [one, two]


@pytest.mark.parametrize(
    ("start", "reason"),
    [
        (lambda lab: CLOSED, "could not be reached"),
        (lambda lab: dnsmasq(lab, denies_the_rest=False), "refused every query"),
        (lambda lab: dnsmasq(lab, f"--server={CLOSED}", denies_the_rest=False), "gave no reply"),
    ],
    ids=["closed", "refusing", "silent"],
)
def test_a_dead_upstream_is_found_and_left_out_of_the_plan(lab, tmp_path, start, reason):
    dead, good = start(lab), dnsmasq(lab)
    inputs = fleet(tmp_path, node(dead, good))
    assert pipeline.run(inputs).errors == []
    result = probed(lab.hub, inputs)
    assert (seen(result), result.refused) == ([("error", "upstream-unreachable")], False)
    assert f"{dead}, which {reason}" in said(result)
    content = result.planning.draft.plan.files["cp1"].content
    assert good in content and dead not in content


def test_a_dead_upstream_is_not_chosen_to_cure_a_loop(lab, tmp_path):
    good = dnsmasq(lab)
    looping = f". {{\n  kubernetes cluster.local\n  forward . 10.96.0.10 {CLOSED}\n}}\n"
    inputs = fleet(tmp_path, node(CLOSED, good), corefile=looping)
    result = probed(lab.hub, inputs)
    (corefile,) = result.planning.draft.plan.corefiles.values()
    assert not result.refused
    assert f"forward . {good}" in corefile and CLOSED not in corefile


def test_without_a_live_upstream_or_with_a_dead_one_in_the_inventory_the_plan_is_refused(lab, tmp_path):
    result = probed(lab.hub, fleet(tmp_path / "none", node(CLOSED)))
    assert result.refused and ("error", "no-upstream") in seen(result)
    pinned = fleet(tmp_path / "pinned", node(dnsmasq(lab)), variables={"upstream_dns_servers": [CLOSED]})
    result = probed(lab.hub, pinned)
    assert result.refused and f"Take {CLOSED} out of upstream_dns_servers" in said(result)


@pytest.mark.parametrize("on_one_node", [True, False])
@pytest.mark.parametrize(
    ("record", "view"), [("other.example,10.0.0.1", "no answer"), ("{},192.88.99.1", "a public address")]
)
def test_upstreams_that_disagree_about_a_needed_name(lab, tmp_path, on_one_node, record, view):
    name = "keystone.corp.example"
    knows, other = dnsmasq(lab, f"--host-record={name},10.0.0.1"), dnsmasq(lab, f"--host-record={record.format(name)}")
    nodes = [node(knows, other)] if on_one_node else [node(knows), node(other)]
    result = probed(lab.hub, fleet(tmp_path, *nodes, variables=KEYSTONE))
    assert seen(result) == [("warning", "upstreams-disagree")]
    assert f"a private address from {knows}" in said(result) and f"{view} from {other}" in said(result)


@pytest.mark.parametrize(
    ("option", "words"),
    [("--host-record=k8s.example,10.0.0.1", "has real names"), ("--address=/k8s.example/10.0.0.1", "has a wildcard")],
)
def test_outside_names_under_the_cluster_domain(lab, tmp_path, option, words):
    result = probed(lab.hub, fleet(tmp_path, node(dnsmasq(lab, option)), variables=DOMAIN))
    assert seen(result) == [("warning", "domain-shadowed")]
    assert words in said(result)


def test_a_wildcard_stops_the_plan_from_freeing_the_cluster_domain(lab, tmp_path):
    exact, wild = dnsmasq(lab, "--host-record=lb.k8s.example,10.0.0.1"), dnsmasq(lab, "--address=/k8s.example/10.0.0.1")
    assert not probed(lab.hub, fleet(tmp_path / "exact", node(exact), variables=UNSHADOWED)).refused
    result = probed(lab.hub, fleet(tmp_path / "wild", node(wild), variables=UNSHADOWED))
    assert result.refused and ("error", "unshadow-limit") in seen(result)


def test_a_search_domain_that_captures_outside_names(lab, tmp_path):
    result = probed(lab.hub, fleet(tmp_path, node(dnsmasq(lab, "--address=/corp.example/10.0.0.1"))))
    assert seen(result) == [("warning", "search-list")]
    assert "search domain corp.example" in said(result)


@pytest.mark.parametrize(
    ("zones", "loops"),
    [([c.DOMAIN], False), ([c.DOMAIN, "in-addr.arpa"], True), (["."], True)],
    ids=["cluster-domain", "reverse-zone", "everything"],
)
def test_an_outside_resolver_that_sends_names_back(zones, loops):
    """node1's dnsmasq is the site's resolver: it isn't in the inventory, and only node0's CoreDNS asks it."""
    site, outside = c.node_address(1, 4), c.OUTSIDE[4][0]
    forwards = {".": [outside]} | {zone: [c.CLUSTER_DNS[4]] for zone in zones}
    resolver = {"program": "dnsmasq", "listen": [site], "forwards": forwards}
    cluster = {
        "nodes": [{"resolv_conf": [site, outside]}, {"resolv_conf": [outside], "resolvers": [resolver]}],
        "coredns": [{"zones": ["."], "kubernetes": True, "fallthrough": ["in-addr.arpa"], "to": [c.POD_FILE]}],
    }
    with Stage() as stage:
        corefiles = prepare(stage, cluster)
        stage.start(cluster, {"coredns": corefiles["coredns"].replace("    loop\n", "")})
        host = HostInput("node0", collect(Root(str(stage.roots[0])), []), Variables())
        inputs = Inputs([host], manifests=[("cluster.yaml", files.manifests(cluster, corefiles).encode())])
        result = probed(stage.nodes[0], inputs)
        assert bool(wire.observe(stage, cluster).loop) == loops
    assert pipeline.run(inputs).errors == []
    assert [(error.code, error.evidence) for error in result.errors] == [("forward-loop", "probed")] * loops
    if loops:
        assert f"The resolver {site} sends" in said(result)
        assert site not in result.planning.draft.plan.files["node0"].content


def test_a_host_without_pods_is_probed_only_when_asked_and_a_folder_never(lab, tmp_path):
    good = dnsmasq(lab, "--log-queries")
    log = max(lab.logs.glob("hub-dnsmasq-*"), key=lambda path: int(path.stem.rpartition("-")[2]))
    host = lab.host("cp1")
    host.write("/etc/resolv.conf", f"nameserver {CLOSED}\nnameserver {good}\n")
    ansible = Ansible(lab, {"kube_control_plane": [host]}, {"noloop_installer": "kubeadm"})

    def findings(**variables):
        ansible.playbook("noloop.dns.audit", extra_vars=variables, check=False)
        return [(one["code"], one["evidence"]) for one in ansible.report()["findings"]]

    assert findings() == []
    assert findings(noloop_probe=True, noloop_root="/") == [("setting-ignored", "inferred")]
    assert "query[" not in log.read_text()
    assert findings(noloop_probe="yes") == [("upstream-unreachable", "probed")]
    assert f"query[A] example.com from {host.address}" in log.read_text()
