"""A later run plans what the first did, whether or not Kubespray has run or the export was committed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.plugin_utils import pipeline
from tests.cases.fleet import Fleet
from tests.cases.test_remaining import holding_now
from tests.properties.test_plans import clusters, laid_out, quick

OURS = "/etc/kubernetes/noloop-resolv.conf"
NODE, HAND = "198.51.100.53", "198.51.100.99"
LOOPING = {"cp1": {"is": ["debian", "plain", "kubespray"], "dns": ["169.254.25.10", NODE]}}


def planned(run):
    hosts = {host: (one["resolv_conf"], one["kubespray"]) for host, one in run.report["plan"]["hosts"].items()}
    return hosts, run.report["plan"]["kubespray"], run.outputs["Corefile"], run.outputs.get("Corefile.nodelocal")


@quick
@given(clusters() | clusters(["kubespray"]), st.sampled_from(["host_resolvconf", "none"]), st.booleans())
def test_with_only_the_nodes_changed(case, mode, has_corefile):
    case["vars"]["resolvconf_mode"] = mode
    with laid_out(case if has_corefile else case | {"manifests": []}) as fleet:
        first = fleet.in_process("cluster")
        settled, second = fleet.contents(), fleet.in_process("cluster")
        assert first.report["remaining"] == holding_now(second.report)
        assert second.passed == first.passed
        if first.passed:
            assert planned(second) == planned(first)
            assert fleet.contents() == settled


def rendered(tmp_path, variables):
    """The ConfigMaps that Kubespray makes of these variables."""
    outputs = Fleet(tmp_path / "rendered", {"hosts": LOOPING, "vars": variables}).in_process("audit").outputs
    return [
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"Corefile": outputs[file]}}
        for name, file in (("coredns", "Corefile"), ("nodelocaldns", "Corefile.nodelocal"))
    ]


def upstreams_and_drift(fleet):
    report = fleet.in_process("audit").report
    drift = {one["severity"] for one in report["findings"] if one["code"] == "upstream-drift"}
    return report["plan"]["kubespray"]["upstream_dns_servers"], drift


def test_what_kubespray_rendered_from_our_variable_follows_the_resolver(tmp_path):
    manifests = rendered(tmp_path, {"upstream_dns_servers": [HAND]})
    assert upstreams_and_drift(Fleet(tmp_path, {"hosts": LOOPING, "manifests": manifests})) == ([NODE], {"error"})


def test_the_same_text_from_kubectl_edit_is_the_operators(tmp_path):
    manifests = rendered(tmp_path, {"upstream_dns_servers": [HAND]})
    manifests[0]["metadata"]["managedFields"] = [{"manager": "kubectl-edit"}]
    assert upstreams_and_drift(Fleet(tmp_path, {"hosts": LOOPING, "manifests": manifests})) == ([HAND], {"warning"})


@pytest.mark.parametrize("then", ["our Corefiles", "Kubespray", "the export", "Kubespray and the export"])
def test_a_carried_pin_stays_the_operators(then, tmp_path):
    manifests = rendered(tmp_path, {"upstream_dns_servers": [HAND]})
    manifests[1]["data"]["Corefile"] = manifests[1]["data"]["Corefile"].replace(HAND, "/etc/resolv.conf")
    fleet = Fleet(tmp_path, {"hosts": LOOPING, "manifests": manifests})
    run = fleet.in_process("audit")
    settings = run.report["plan"]["kubespray"]
    manifests[1]["data"]["Corefile"] = run.outputs["Corefile.nodelocal"]
    fleet.use_manifests(rendered(tmp_path, settings) if "Kubespray" in then else [] if "export" in then else manifests)
    if "export" in then:
        fleet.variables |= settings | {f"noloop_exported_{name}": value for name, value in settings.items()}
    assert upstreams_and_drift(fleet) == ([HAND], {"warning"} if fleet.manifests else set())
    assert fleet.in_process("audit").report["plan"]["kubespray"] == settings


def test_a_file_with_an_earlier_header_is_recognised_and_restarts_nothing(tmp_path):
    header = "# Written by noloop.dns for the kubelet. Each run of cluster.yml derives it again, so don't edit it."
    text = f"{header}\nnameserver {NODE}\nsearch corp.example\n"
    files = {OURS: text, "/etc/default/kubelet": f"KUBELET_EXTRA_ARGS=--resolv-conf={OURS}\n"}
    fleet = Fleet(tmp_path, {"hosts": {"cp1": {"is": ["debian", "dnsmasq", "kubeadm"], "files": files}}})
    planned = fleet.in_process("cluster").report["plan"]["hosts"]["cp1"]
    assert (planned["resolv_conf"], planned["writes"], planned["restart"]) == (OURS, [], False)
    assert pipeline.run(fleet.inputs()).planning.found.cluster.lead.file(OURS).ours
