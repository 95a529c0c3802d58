"""The table of charts against real Helm, for each chart that has a clone at $CHART_CLONES/OWNER/NAME."""

import os
import re

import pytest

from plugins.plugin_utils.model.charts import CHARTS
from plugins.plugin_utils.model.documents import mapping_at, records_at, text_at, texts_at
from plugins.plugin_utils.model.objects import KubeObject, Objects
from plugins.plugin_utils.model.taints import UNINITIALIZED, Taint, tolerates
from plugins.plugin_utils.model.values import merged
from plugins.plugin_utils.reading.releases.kinds import releases_in
from plugins.plugin_utils.reading.releases.rendering import render
from plugins.plugin_utils.reading.workloads import KINDS, read_workload
from tests.cases.test_chart_versions import KEYSTONE, UPSTREAM, ZONE, audit, new_values, release
from tests.helm.checkouts import HOMES, clone_of, numbers, releases, template, unpack
from tests.helm.generated_values import CHOICES, generated

COUNT, SEED = int(os.environ.get("COUNT") or 3), os.environ.get("SEED") or "1"
TAINTS = (Taint(UNINITIALIZED, "true"), Taint("node-role.kubernetes.io/control-plane"))
WISHES = {"node-local-dns": ZONE | UPSTREAM, "coredns": UPSTREAM}  # so that there is a Corefile to change
VERSIONS = [
    (chart, version)
    for chart in HOMES
    if clone_of(chart).is_dir()
    for version in releases(chart)
    if numbers(version) >= CHARTS[chart].known_from
]


def test_each_chart_of_the_table_can_be_compared():
    assert set(CHARTS) == set(HOMES) == set(CHOICES)
    assert VERSIONS, f"CHART_CLONES must hold a clone of one of {[home.repository for home in HOMES.values()]}"


@pytest.mark.parametrize(("chart", "version"), VERSIONS)
def test_the_table_gives_what_helm_renders(tmp_path, chart, version):
    folder = unpack(chart, version, tmp_path / "chart")

    def compared(values, step, **variables):
        """The audits of the release and of its rendering."""
        given, rendered = release(chart, version, values), template(folder, chart, "kube-system", values)
        rendered = [body for body in rendered if body["kind"] in (*KINDS, "ConfigMap", "Secret", "Service")]
        rendered = [merged({"metadata": {"namespace": "kube-system"}}, body) for body in rendered]
        (read,) = releases_in([KubeObject(given)], {})
        assert facts(list(render(read)), chart) == facts(list(map(KubeObject, rendered)), chart), values
        return [
            audit(tmp_path / f"{step}-{name}", *objects, KEYSTONE, **variables)
            for name, objects in (("release", [given]), ("rendering", rendered))
        ]

    for number, values in enumerate(generated(chart, f"{SEED} {chart} {version}", COUNT)):
        wishes = WISHES.get(chart, {}) if number % 2 == 0 else {}
        predicted, real = compared(values, f"{number}-before", **wishes)
        assert errors(predicted) == errors(real), values
        if fix := new_values(predicted):
            again, real = compared(merged(values, fix), f"{number}-after", **wishes)
            assert errors(real) <= errors(predicted, only_unfixed=True), (values, fix)
            assert not new_values(again), (values, fix)
            planned = "Corefile.nodelocal" if chart == "node-local-dns" else "Corefile"
            assert words(real.outputs[planned]) == words(predicted.outputs[planned]), (values, fix)


def errors(run, only_unfixed=False):
    """Without those about delivering a fix, which a rendering doesn't have."""
    found = (finding for finding in run.report["findings"] if finding["severity"] == "error")
    codes = {finding["code"] for finding in found if not (only_unfixed and finding["fixed_by_plan"])}
    return codes - {"change-blocked"}


def facts(given, chart):
    """What decides DNS in the chart's main workload, as the product's own readers see it."""
    objects, named = Objects(given), CHARTS[chart].workload
    workloads = [workload for found in given if found.kind in KINDS if (workload := read_workload(found, objects))]
    if not workloads:
        return None
    workload = next((workload for workload in workloads if workload.name == named), workloads[0])
    return {
        "object": (workload.object.kind, workload.key, workload.role),
        "host network": workload.host_network,
        "policy": workload.dns_policy,
        "dnsConfig": workload.dns_config,
        "hostAliases": workload.host_aliases,
        "needs": {need.host for need in workload.needs},
        "tolerates": [tolerates(workload.tolerations, taint) for taint in TAINTS[: 1 + (workload.role == "DNS")]],
        **(server_facts(workload.object.pod_spec, objects, chart) if workload.role == "DNS" else {}),
    }


def server_facts(spec, objects, chart):
    container, *sidecars = records_at(spec, "containers")
    requests = {probe: mapping_at(container, probe, "httpGet") for probe in ("livenessProbe", "readinessProbe")}
    volumes = {volume["name"]: text_at(volume, "configMap", "name") for volume in records_at(spec, "volumes")}
    mounts = {mount["mountPath"]: volumes.get(mount["name"]) for mount in records_at(container, "volumeMounts")}
    return {
        "image": container["image"],
        "sidecars": len(sidecars),
        "env": container.get("env") or [],
        "-localip": re.findall(r"-localip (\S+)", " ".join(texts_at(container, "args"))),
        "probes": {probe: (request.get("path"), str(request.get("port"))) for probe, request in requests.items()},
        "mounts": mounts if chart == "coredns" else mounts["/etc/coredns"],
        "files": {
            (found.key, name): words(text)
            for found in objects.of_kind("ConfigMap")
            for name, text in mapping_at(found.body, "data").items()
        },
        "services": {found.key: ips for found in objects.of_kind("Service") if (ips := found.cluster_ips())},
    }


def words(corefile):
    """Without what only spells out a default."""
    plain = corefile.replace("policy random", "").replace("health :8080", "health")
    return [word for word in plain.split() if word not in "{}"]
