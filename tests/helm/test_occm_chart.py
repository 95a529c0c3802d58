"""Real Helm renders the OCCM chart in $OCCM_CHART_DIR, without our overlay and with it."""

import functools
import os
import shutil

import pytest
import yaml

from tests.cases.fleet import Fleet
from tests.helm.checkouts import stand_in_for_common
from tests.lab.tools import call, tool

CASE = {
    "hosts": {"cp1": {"is": ["debian", "plain", "kubeadm"]}},
    "vars": {"cloud_provider": "external", "external_cloud_provider": "openstack"},
}
KEYSTONE_SERVICE = {"object": "service", "name": "keystone", "namespace": "openstack", "cluster_ip": "10.96.0.50"}
OWN_ALIAS = {"ip": "192.0.2.9", "hostnames": ["nova.example"]}


@pytest.fixture
def render(tmp_path):
    chart = shutil.copytree(os.environ["OCCM_CHART_DIR"], tmp_path / "chart")
    stand_in_for_common(chart)
    return functools.partial(template, chart)


def template(chart, *values):
    options = [word for file in values for word in ("--values", file)]
    return call(tool("helm"), "template", "occm", chart, "--namespace", "kube-system", *options)


def pod_spec(rendered):
    (daemon_set,) = [item for item in yaml.safe_load_all(rendered) if item and item["kind"] == "DaemonSet"]
    return daemon_set["spec"]["template"]["spec"]


@pytest.mark.parametrize(
    ("keystone", "aliases"),
    [
        ("keystone.cloud.example", []),
        (
            "keystone.openstack.svc.cluster.local",
            [{"ip": "10.96.0.50", "hostnames": ["keystone.openstack.svc.cluster.local"]}],
        ),
    ],
)
def test_the_overlay_cures_the_deadlock_and_changes_nothing_else(tmp_path, render, keystone, aliases):
    own, overlay = tmp_path / "own.yaml", tmp_path / "overlay.yaml"
    cloud = {"global": {"auth-url": f"https://{keystone}:5000/v3", "password": "SECRET-password"}}
    own.write_text(
        yaml.safe_dump({"dnsPolicy": "ClusterFirstWithHostNet", "hostAliases": [OWN_ALIAS], "cloudConfig": cloud})
    )
    fleet = Fleet(tmp_path, CASE | {"manifests": [{"text": render(own)}, KEYSTONE_SERVICE]})
    faulty = fleet.by_playbook("audit")
    assert "bootstrap-deadlock" in faulty.codes()
    assert "SECRET-" not in faulty.log + "".join(faulty.outputs.values())

    overlay.write_text(faulty.outputs["occm-values.yaml"])
    cured = render(own, overlay)
    assert pod_spec(cured) == pod_spec(render(own)) | {"dnsPolicy": "Default", "hostAliases": [OWN_ALIAS, *aliases]}
    fleet.use_manifests([{"text": cured}, KEYSTONE_SERVICE])
    assert fleet.by_playbook("audit").passed
