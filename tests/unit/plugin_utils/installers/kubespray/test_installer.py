"""The plan through a cluster's life under Kubespray, and the operator's own values in it."""

import pytest

from plugins.plugin_utils import pipeline
from plugins.plugin_utils.installers.kubespray import export
from plugins.plugin_utils.installers.kubespray.defaults import without_foreign_items
from plugins.plugin_utils.model.variables import EXPORTED
from plugins.plugin_utils.repair import handover
from plugins.plugin_utils.report import artifacts
from plugins.plugin_utils.report.sentences import full_text, render
from tests.cases.fleet import Fleet

U, OTHER, CACHE = "198.51.100.53", "203.0.113.53", "169.254.25.10"
FLEETS = {
    "one site": {"cp1": {"is": ["ubuntu", "resolved"], "dns": [U]}, "w1": {"is": ["debian", "plain"], "dns": [U]}},
    "two sites": {"cp1": {"is": ["ubuntu", "resolved"], "dns": [U]}, "w1": {"is": ["debian", "plain"], "dns": [OTHER]}},
}


def planned(fleet):
    result = pipeline.run(fleet.inputs())
    assert not result.refused, [full_text(finding) for finding in result.errors]
    return result


def outputs(fleet):
    planning = planned(fleet).planning
    return artifacts.files(planning) | export.inventory(planning.draft, export.Own(), {}, render)


def facts(fleet):
    result = planned(fleet)
    return handover.work(result, result.planning, "", "", "")["kubespray"]


def install(fleet):
    """As Kubespray leaves the nodes when it runs after us."""
    for name, plan in fleet.in_process("cluster").report["plan"]["hosts"].items():
        host = fleet.case["hosts"][name]
        changes = {"is": [*host["is"], "kubespray"], "dns": [CACHE, *host["dns"]], "cluster_dns": CACHE}
        fleet.lay_out(name, host | changes | {"resolv_conf": plan["resolv_conf"]})


@pytest.mark.parametrize("hosts", FLEETS.values(), ids=FLEETS)
def test_install_upgrade_and_reset_get_the_same_bytes(tmp_path, hosts):
    fleet = Fleet(tmp_path / "life", {"hosts": hosts, "vars": {"searchdomains": ["apps.example"]}})
    first = outputs(fleet)
    install(fleet)
    corefiles = {"coredns": first["Corefile"], "node-cache": first["Corefile.nodelocal"]}
    fleet.use_manifests([{"object": name, "corefile": text} for name, text in corefiles.items()])
    assert outputs(fleet) == first
    assert not any(change.edits for change in planned(fleet).planning.delivery.nodes.values())
    reset = {**hosts, "w1": hosts["w1"] | {"dns": [CACHE, *hosts["w1"]["dns"]]}}  # a plain file keeps the cache
    assert outputs(Fleet(tmp_path / "reset", fleet.case | {"hosts": reset})) == first


@pytest.mark.parametrize("left_out", [[], ["cp1", "w1"]])
def test_a_new_node_changes_no_corefile(tmp_path, left_out):
    fleet = Fleet(tmp_path, {"hosts": {**FLEETS["one site"], "w2": {"is": ["rocky", "nm"], "dns": [U]}}})
    first = facts(fleet)
    fleet.manifests = Fleet(
        tmp_path / "live", {"hosts": {}, "manifests": [{"object": "coredns", "corefile": outputs(fleet)["Corefile"]}]}
    ).manifests
    fleet.case = fleet.case | {"hosts": FLEETS["one site"]}
    install(fleet)
    fleet.case = {"hosts": {**FLEETS["one site"], "w2": {}}, "live": True, "left_out": left_out}
    assert facts(fleet) == first == {"": {"upstream_dns_servers": [U], EXPORTED + "upstream_dns_servers": [U]}}


@pytest.mark.parametrize(
    "variables",
    [
        {
            "noloop_air_gapped": True,
            "coredns_additional_configs": "whoami",
            "dns_upstream_forward_extra_opts": {"max_fails": 1},
        },
        {"resolvconf_mode": "host_resolvconf"},
    ],
)
def test_our_own_values_in_the_inventory_give_the_same_plan(tmp_path, variables):
    fleet = Fleet(tmp_path, {"hosts": FLEETS["one site"], "vars": variables})
    first = outputs(fleet)
    fleet.variables |= facts(fleet)[""]
    assert outputs(fleet) == first


def test_behind_networkmanagers_dnsmasq_the_host_keeps_its_upstream(tmp_path):
    fleet = Fleet(tmp_path, {"hosts": {"cp1": {"is": ["rocky", "nm-dnsmasq"]}}})
    assert facts(fleet)["cp1"]["nameservers"] == [U]


def test_a_lease_that_has_moved_beats_the_server_that_we_named(tmp_path):
    lease = "lease {\n  option domain-name-servers %s;\n}\n"
    files = {"/run/dhclient.pid": "1", "/var/lib/dhcp/dhclient.leases": lease % U + lease % OTHER}
    fleet = Fleet(tmp_path, {"hosts": {"cp1": {"is": ["ubuntu", "resolved"], "dns": [CACHE, U], "files": files}}})
    assert facts(fleet)["cp1"]["nameservers"] == facts(fleet)[""]["upstream_dns_servers"] == [OTHER]


def test_each_node_keeps_its_own_kubeadm_patches(tmp_path):
    def own(name):
        return {"target": "kube-apiserver", "patch": {"metadata": {"labels": {"node": name}}}}

    service = {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"name": "dex", "namespace": "auth"},
        "spec": {"clusterIP": "10.233.0.77"},
    }
    hosts = {name: {"is": ["debian", "plain"], "vars": {"kubeadm_patches": [own(name)]}} for name in ("cp1", "cp2")}
    variables = {"kube_oidc_auth": True, "kube_oidc_url": "https://dex.auth.svc.cluster.local"}
    given = facts(Fleet(tmp_path, {"hosts": hosts, "vars": variables, "manifests": [service]}))
    ours = given[""][EXPORTED + "kubeadm_patches"]
    assert given[""]["kubeadm_patches"] == [own("cp1"), *ours]
    assert given["cp2"]["kubeadm_patches"] == [own("cp2"), *ours]


@pytest.mark.parametrize(
    ("name", "raw", "kept"),
    [
        ("kubelet_custom_flags", ["--a=?", "--b=1"], ["--b=1"]),
        ("kubelet_custom_flags", ["--resolv-conf=?", "?"], ["--resolv-conf=?", "?"]),
        ("kubelet_config_extra_args", {"providerID": "?", "resolvConf": "?"}, {"resolvConf": "?"}),
        (
            "kubeadm_patches",
            [{"patch": {"spec": {"dnsPolicy": "?", "x": "?"}}}],
            [{"patch": {"spec": {"dnsPolicy": "?"}}}],
        ),
        ("upstream_dns_servers", ["?"], ["?"]),
    ],
)
def test_only_items_that_say_nothing_about_dns_may_be_undefined(name, raw, kept):
    assert without_foreign_items(name, raw, lambda value: "?" in str(value)) == kept
