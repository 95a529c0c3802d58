"""Reading, checking and reporting on a repository with many Helm releases."""

import yaml

from plugins.plugin_utils.model.inputs import Inputs
from plugins.plugin_utils.reading.manifests import Manifests
from tests.bench.planning import scaling, timed

KINDS = ("own values", "namesakes")


def measure(size: int, rounds: int) -> dict:
    def seconds(kind: str, count: int) -> float:
        taken, _, written = timed(Inputs([], manifests=_repository(kind, count)))
        assert "bootstrap-deadlock" in {finding["code"] for finding in written["findings"]}, written["findings"]
        return taken

    return scaling("releases", KINDS, seconds, size, rounds)


def _repository(kind: str, count: int) -> Manifests:
    """Each release has a folder. The last one deadlocks through its values, which shows that they were found."""
    files = {}
    for number in range(count):
        is_last = number == count - 1
        holder = f"values-{number}" if kind == "own values" else "values"
        chart = {"chart": "openstack-cloud-controller-manager" if is_last else "app", "version": "2.36.0"}
        values = "dnsPolicy: ClusterFirstWithHostNet\n" if is_last else f"replicas: {number}\n"
        folder = f"/repository/apps/app-{number}"
        files[f"{folder}/release.yaml"] = {
            "apiVersion": "helm.toolkit.fluxcd.io/v2",
            "kind": "HelmRelease",
            "metadata": {"name": f"app-{number}"},
            "spec": {"chart": {"spec": chart}, "valuesFrom": [{"kind": "ConfigMap", "name": holder}]},
        }
        head = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": holder}}
        files[f"{folder}/config.yaml"] = {**head, "data": {"values.yaml": values}}
    return Manifests((path, yaml.dump(body, Dumper=yaml.CSafeDumper).encode()) for path, body in files.items())
