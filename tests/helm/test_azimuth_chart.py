"""Real Helm renders Azimuth's openstack-cluster chart in $AZIMUTH_CHARTS_DIR, with a fault and with our values."""

import os
import shutil
from pathlib import Path

import pytest
import yaml

from tests.cases.fleet import Fleet
from tests.lab.tools import call, tool

OWN = {
    "kubernetesVersion": "1.34.3",
    "machineImage": "ubuntu",
    "controlPlane": {"machineFlavor": "small"},
    "nodeGroups": [{"name": "workers", "machineFlavor": "small", "machineCount": 1}],
    "clouds": {
        "openstack": {
            "auth": {"auth_url": "https://keystone.cloud.example:5000", "application_credential_secret": "SECRET-cloud"}
        }
    },
}
OCCM = {"addons": {"openstack": {"ccm": {"values": {"dnsPolicy": "ClusterFirstWithHostNet"}}}}}
SUBNET = {"clusterNetworking": {"internalNetwork": {"dnsNameservers": ["172.24.0.53", "198.51.100.53"]}}}


def kubelets(path):
    section = {"nodeRegistration": {"kubeletExtraArgs": {"resolv-conf": path}}}
    return {
        "controlPlane": {"kubeadmConfigSpec": {"initConfiguration": section, "joinConfiguration": section}},
        "nodeGroupDefaults": {"kubeadmConfigSpec": {"joinConfiguration": section}},
    }


@pytest.fixture
def audit(tmp_path):
    """The chart's one dependency lies beside it in the checkout."""
    charts = Path(os.environ["AZIMUTH_CHARTS_DIR"], "charts")
    chart = shutil.copytree(charts / "openstack-cluster", tmp_path / "chart")
    shutil.copytree(charts / "cluster-addons", chart / "charts/cluster-addons", dirs_exist_ok=True)

    def run(*layers, playbook=False):
        options = []
        for number, values in enumerate((OWN, *layers)):
            (tmp_path / f"{number}.yaml").write_text(yaml.safe_dump(values))
            options += ["--values", tmp_path / f"{number}.yaml"]
        rendered = call(tool("helm"), "template", "dev", chart, *options)
        fleet = Fleet(tmp_path / f"run{len(layers)}", {"manifests": [{"text": rendered}]})
        found = fleet.by_playbook("audit") if playbook else fleet.in_process("audit")
        assert "SECRET-" not in found.log + "".join(found.outputs.values())
        return found

    return run


def test_the_charts_defaults_raise_no_alarm(audit):
    run = audit()
    assert (run.report["installer"], run.report["verdict"]) == ("cluster-api", "incomplete")
    assert {one["code"] for one in run.report["findings"]} == {"not-inspected"}


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (OCCM, "bootstrap-deadlock"),
        (SUBNET, "upstream-unreachable"),
        (kubelets("/run/systemd/resolve/stub-resolv.conf"), "forward-loop"),
        (kubelets(""), "resolv-conf-unusable"),
    ],
)
def test_a_fault_is_caught_and_our_values_cure_it(audit, fault, code):
    faulty = audit(fault, playbook=fault is OCCM)
    assert code in faulty.codes() and not faulty.passed
    cured = audit(fault, yaml.safe_load(faulty.outputs["changes/values.default.dev.yaml"]), playbook=fault is OCCM)
    assert cured.passed and cured.codes() == []
