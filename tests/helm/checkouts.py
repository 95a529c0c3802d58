"""Each released version of a chart, from a git clone of its repository, and real Helm to render it."""

import functools
import io
import os
import re
import subprocess
import tarfile
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from tests.lab.tools import call, tool


class Home(NamedTuple):
    repository: str  # on GitHub
    folder: str
    tag: str = ""  # what comes before the version. Without tags, the commit that sets a version releases it


HOMES = {
    "openstack-cloud-controller-manager": Home(
        "kubernetes/cloud-provider-openstack",
        "charts/openstack-cloud-controller-manager",
        "openstack-cloud-controller-manager-",
    ),
    "aws-cloud-controller-manager": Home(
        "kubernetes/cloud-provider-aws",
        "charts/aws-cloud-controller-manager",
        "helm-chart-aws-cloud-controller-manager-",
    ),
    "cloud-provider-azure": Home("kubernetes-sigs/cloud-provider-azure", "helm/cloud-provider-azure"),
    "vsphere-cpi": Home("kubernetes/cloud-provider-vsphere", "charts/vsphere-cpi"),
    "hcloud-cloud-controller-manager": Home("hetznercloud/hcloud-cloud-controller-manager", "chart", "v"),
    "cilium": Home("cilium/cilium", "install/kubernetes/cilium", "v"),
    "tigera-operator": Home("projectcalico/calico", "charts/tigera-operator", "v"),
    "flannel": Home("flannel-io/flannel", "chart/kube-flannel", "v"),
    "coredns": Home("coredns/helm", "charts/coredns", "coredns-"),
    "node-local-dns": Home("deliveryhero/helm-charts", "stable/node-local-dns"),
}
UNUSABLE = {  # Helm fails on them, or their template is broken
    "cloud-provider-azure": ["1.25.3"],  # only for Kubernetes before 1.26
    "vsphere-cpi": ["1.23.1", "1.24.0"],  # read a value that they don't define
    "coredns": ["1.27.0"],  # indents extraContainers wrongly
    "node-local-dns": ["2.0.5"],  # joins two lines under bindIp
}
_VERSION = r"\d+\.\d+\.\d+"
_COMMON = """\
{{- define "common.labels.standard" -}}app.kubernetes.io/managed-by: Helm{{- end -}}
{{- define "common.capabilities.rbac.apiVersion" -}}rbac.authorization.k8s.io/v1{{- end -}}
"""


def clone_of(chart: str) -> Path:
    return Path(os.environ.get("CHART_CLONES", ""), HOMES[chart].repository)


@functools.cache
def releases(chart: str) -> dict[str, str]:
    """The commit or tag of each version, oldest first."""
    home, git = HOMES[chart], functools.partial(call, "git", "-C", clone_of(chart))
    found: dict[str, str] = {}
    if home.tag:
        tags = re.findall(rf"(?m)^{home.tag}({_VERSION})$", git("tag"))
        asked = "".join(f"{home.tag}{version}:{home.folder}/Chart.yaml\n" for version in tags)
        answers = git("cat-file", "--batch-check", input=asked).splitlines()
        found = {version: home.tag + version for version, line in zip(tags, answers, strict=True) if " blob " in line}
    else:
        log = git("log", "--first-parent", "--patch", "--format=%x00%H", "--", f"{home.folder}/Chart.yaml")
        for commit in log.split("\0"):
            if version := re.search(rf"(?m)^\+version: \"?v?({_VERSION})\"?$", commit):
                found[version[1]] = commit.split()[0]
    return {version: found[version] for version in sorted(found, key=numbers) if version not in UNUSABLE.get(chart, ())}


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def unpack(chart: str, version: str, folder: Path) -> Path:
    """Without its CRDs, which are large, and hold no template."""
    command = ("git", "-C", clone_of(chart), "archive", f"{releases(chart)[version]}:{HOMES[chart].folder}")
    with tarfile.open(fileobj=io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout)) as archive:
        for member in archive:
            if member.isfile() and not member.name.startswith("crds/"):
                (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                (folder / member.name).write_bytes(archive.extractfile(member).read())
    stand_in_for_common(folder)
    return folder


def stand_in_for_common(chart: Path) -> None:
    """A checkout lacks Bitnami's library chart, from which these charts take only labels and API versions."""
    for dependency in next(yaml.safe_load_all((chart / "Chart.yaml").read_text())).get("dependencies") or ():
        if dependency["name"] == "common" and not any(chart.glob("charts/common*")):
            (chart / "charts/common/templates").mkdir(parents=True)
            about = {"apiVersion": "v2", "name": "common", "type": "library", "version": "2.14.1"}
            (chart / "charts/common/Chart.yaml").write_text(yaml.safe_dump(about))
            (chart / "charts/common/templates/_stand_in.tpl").write_text(_COMMON)


def template(chart: Path, name: str, namespace: str, values: dict[str, Any]) -> list[dict[str, Any]]:
    command = ("template", name, chart, "--namespace", namespace, "--values", "-")
    output = call(tool("helm"), *command, input=yaml.safe_dump(values))
    return list(filter(None, yaml.load_all(output, yaml.CSafeLoader)))
