"""What a move to new resolvers asks first, in which order it goes, and what it writes on nodes."""

import pytest

from plugins.module_utils.paths import OWN_RESOLV_CONF
from plugins.plugin_utils import pipeline
from plugins.plugin_utils.repair import handover
from tests.cases.fleet import Fleet
from tests.cases.running import NODES_OWN, Running

NEW, ZONES = "203.0.113.53", "203.0.113.54"


def orders(folder, installer, dns_pods=(), **variables):
    """As if the objects were live, and the folder a running machine."""
    cluster = Running(folder, installer)
    cluster.fleet.case["live"] = True
    inputs = cluster.inputs(variables)
    inputs.hosts[0].snapshot.update(pods=[], dns_pods=list(dns_pods))
    result = pipeline.run(inputs)
    assert not result.refused
    return handover.work(result, result.planning, "", "", "")


def asked(work):
    return {(trial.server, trial.probes[0].name, trial.must_resolve) for trial in work["nodes"]["cp1"]["trials"]}


@pytest.mark.parametrize(
    ("installer", "first"), [("kubeadm", True), ("kubespray", True), ("rke2", True), ("k3s", False)]
)
def test_each_new_server_is_asked_for_the_names_that_it_will_get(tmp_path, installer, first):
    work = orders(
        tmp_path,
        installer,
        upstream_dns_servers=[NODES_OWN, NEW],
        coredns_external_zones=[{"zones": ["lab.example"], "nameservers": [ZONES]}],
        nodelocaldns_external_zones=[{"zones": ["lab.example"], "nameservers": [ZONES]}],
        noloop_expect=["db.lab.example", "git.example.org", "kubernetes.default"],
    )
    guessed = "registry.k8s.io" if installer == "kubespray" else "example.com"
    assert asked(work) == {(ZONES, "db.lab.example", True), (NEW, "git.example.org", True), (NEW, guessed, False)}
    assert work["corefiles_first"] == first


def test_naming_the_servers_in_use_is_no_move_and_with_probes_off_none_is_asked(tmp_path):
    assert not orders(tmp_path / "same", "rke2", upstream_dns_servers=[NODES_OWN])["new_resolvers"]
    work = orders(tmp_path / "off", "rke2", upstream_dns_servers=[NEW], noloop_probe=False)
    assert work["new_resolvers"] == [NEW] and not asked(work)


@pytest.mark.parametrize("installer", ["kubeadm", "kubespray", "k3s", "rke2"])
def test_a_nodes_file_keeps_the_declared_servers_until_the_list_is_emptied(tmp_path, installer):
    fleet = Fleet(tmp_path, {"hosts": {"cp1": {"is": ["debian", "dnsmasq", installer]}}})

    def servers_after(**variables):
        fleet.variables = {"enable_nodelocaldns": False, **variables}
        assert fleet.in_process("cluster").passed
        lines = (fleet.root("cp1") / OWN_RESOLV_CONF.lstrip("/")).read_text().splitlines()
        return [line.split()[1] for line in lines if line.startswith("nameserver")]

    assert servers_after() == [NODES_OWN]
    assert servers_after(upstream_dns_servers=[NEW]) == [NEW]
    moved = fleet.contents()
    assert servers_after() == [NEW] and fleet.contents() == moved
    assert servers_after(upstream_dns_servers=[]) == [NODES_OWN]


def test_a_node_cache_with_an_old_resolv_conf_reloads_and_is_not_recreated(tmp_path):
    """The nodes have moved before the variable."""
    cluster = Running(tmp_path, "kubeadm")
    inputs = cluster.inputs({"upstream_dns_servers": [NODES_OWN]})
    inputs.hosts[0].snapshot["dns_pods"] = [{"program": "node-cache", "name": "cache", "uid": "", "nameservers": [NEW]}]
    corefiles = pipeline.run(inputs).planning.draft.plan.corefiles
    assert list(corefiles) == ["kube-system/node-local-dns"] and f"forward . {NODES_OWN}" in corefiles.popitem()[1]
