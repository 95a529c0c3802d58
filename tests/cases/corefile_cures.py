"""Plans for one node and a given Corefile, for the tests of Corefile cures."""

import yaml

from plugins.plugin_utils.installers.rancher.predict import k3s_corefile
from tests.cases.fleet import Fleet

AIR_GAP = {"noloop_air_gapped": True}
K3S = k3s_corefile("cluster.local")
_HOSTS = {
    "k3s": {"is": ["debian", "plain"], "files": {"/etc/rancher/k3s/config.yaml": "debug: false\n"}},
    "rke2": {"is": ["debian", "plain"], "files": {"/etc/rancher/rke2/config.yaml": "debug: false\n"}},
    "kubeadm": {"is": ["debian", "plain", "kubeadm"]},
    "kubespray": {"is": ["debian", "plain"]},
}


def zones(*names, server="203.0.113.53", variable="coredns_external_zones"):
    return {variable: [{"zones": list(names), "nameservers": [server]}]}


def fleet(folder, installer, variables, corefile="", custom=None):
    manifests = [{"object": "coredns", "corefile": corefile}] if corefile else []
    if custom is not None:
        metadata = {"name": "coredns-custom", "namespace": "kube-system"}
        manifests.append({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": custom})
    return Fleet(folder, {"hosts": {"cp1": _HOSTS[installer]}, "vars": variables, "manifests": manifests})


def audit(*arguments):
    return fleet(*arguments).in_process("audit")


def custom_after(run, custom):
    """coredns-custom's data with the run's patch."""
    assert not run.report["refused"], run.report["findings"]
    patch = yaml.safe_load(run.outputs.get("changes/configmap.kube-system.coredns-custom.yaml", "data: {}"))["data"]
    return {key: value for key, value in (custom | patch).items() if value is not None}
