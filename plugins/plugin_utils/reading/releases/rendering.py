"""What a release's chart would render, as far as DNS goes, and what its values leave in doubt."""

from collections.abc import Iterator, Mapping
from typing import Any

from ....module_utils.kube.scrub import AUTH_URL
from ...model.chart_corefiles import cache_addresses, cache_corefile, coredns_corefile
from ...model.charts import CHARTS, Chart
from ...model.documents import mapping_at, records_at, text_at
from ...model.findings import Finding, listing
from ...model.names import host_of
from ...model.releases import Release, Rendered
from ...model.values import is_open
from ..workloads import is_awaited_name

_RENDER = "Render it with `helm template`, and add the output to noloop_manifests."
_OTHER_CACHE_CHARTS = {"zones", "localDnsIp"}  # keys under `config` of other charts with the same name


def chart_of(release: Release) -> Chart | None:
    chart = CHARTS.get(release.chart)
    is_namesake = (
        chart
        and chart.configuration == "node-cache"
        and _OTHER_CACHE_CHARTS & set(mapping_at(release.values, "config"))
    )
    return None if is_namesake or release.value("isClusterService") is False else chart


def matters(release: Release) -> bool:
    """RKE2's own charts are its installer's to predict, and a CoreDNS may be an application's."""
    is_aside = release.chart.startswith("rke2-") or release.value("isClusterService") is False
    return not is_aside and (release.chart in CHARTS or is_awaited_name(release.chart))


def render(release: Release) -> Iterator[Rendered]:
    if not (chart := chart_of(release)):
        return
    name, namespace = chart.workload or _full_name(release), chart.namespace or release.namespace

    def made(kind: str, name: str, remark: str = "", **body: Any) -> Rendered:
        whole = {"kind": kind, "metadata": {"name": name, "namespace": namespace}, **body}
        return Rendered(whole, release.object.path, release.object.line, release=release, remark=remark)

    spec, remark = _pod_spec(release, chart, name), ""
    if spec["dnsPolicy"] == "ClusterFirstWithHostNet" and not release.value(chart.policy):
        remark = f", which leaves {chart.policy} to the default of the chart {release.chart} {release.version}".rstrip()
    if chart.configuration == "cloud.conf":
        secret = text_at(release.values, "secret", "name") or "cloud-config"
        spec["volumes"] = [{"secret": {"secretName": secret}}]
        if release.value("secret.create") is not False and (host := _keystone(release)):
            yield made("Secret", secret, stringData={"cloud.conf": f"auth-url={host}\n"})
    elif chart.configuration:
        spec["volumes"] = [{"name": "config", "configMap": {"name": name}}]
        spec["containers"][0]["volumeMounts"] = [{"name": "config", "mountPath": "/etc/coredns"}]
        if (corefile := _corefile(release, chart)) is not None and not release.value("deployment.skipConfig"):
            files = {
                text_at(one, "filename"): text_at(one, "contents") for one in records_at(release.values, "zoneFiles")
            }
            yield made("ConfigMap", name, data={**files, "Corefile": corefile})
        if address := text_at(release.values, "service", "clusterIP"):
            yield made("Service", name, spec={"clusterIP": address, "selector": {"k8s-app": "kube-dns"}})
    yield made(chart.kind, name, remark, spec={"template": {"spec": spec}})


def doubts(release: Release) -> Iterator[Finding]:
    def gap(summary: str, fix: str) -> Finding:
        return Finding("not-inspected", f"{release.source} {summary}.", fix, severity="warning", moments=("now",))

    if not (chart := chart_of(release)):
        yield gap(f"installs the chart {release.chart}, whose values are not known, so it is not judged", _RENDER)
        return
    if release.missing:
        fix = "Add that to noloop_manifests, decrypted if need be, or give the output of `helm template`."
        yield gap(f"is judged without some of its values: {listing(release.missing)}", fix)
    paths = (chart.policy, chart.host_network_switch, chart.dns_config, chart.host_aliases, chart.api_host)
    left = [path for path in paths if is_open(release.value(path))]
    left += ["the Corefile"] if chart.image and _corefile(release, chart) is None else []
    if left:
        yield gap(f"leaves {listing(left)} to be filled in later, so that is not judged", _RENDER)
    given = release.value(chart.policy)
    if given and _ignores_policy(release, chart) and given != chart.default_policy:
        if (given, chart.host_network) != ("Default", True):  # on the host's network, that is what it gets
            summary = f"{release.source} sets {chart.policy}, which version {release.version} of its chart ignores."
            fix = "Remove the value, or make it Default: a later version of the chart would obey it."
            yield Finding("setting-ignored", summary, fix, severity="warning", moments=("now",))
    elif not given and chart.default_known_to and not (() < release.pinned <= chart.default_known_to):
        unsafe = listing(".".join(map(str, version)) for version in chart.other_defaults)
        yield gap(
            f"leaves {chart.policy} to the chart, whose default is not known for "
            f"{f'version {release.version}' if release.version else 'its newest version'}. In {unsafe} it was unsafe",
            f"Set {chart.policy} to Default in the release's values.",
        )


def _full_name(release: Release) -> str:
    name = text_at(release.values, "nameOverride") or release.chart
    usual = release.name if name in release.name else f"{release.name}-{name}"
    return text_at(release.values, "fullnameOverride") or usual


def _ignores_policy(release: Release, chart: Chart) -> bool:
    return any(first <= release.pinned <= last for first, last in chart.ignores_policy)


def _pod_spec(release: Release, chart: Chart, name: str) -> dict[str, Any]:
    def value(path: str, default: Any = None) -> Any:
        given = release.value(path)
        return default if given in (None, "") or is_open(given) else given

    policy = chart.other_defaults.get(release.pinned, chart.default_policy)
    env = [one for one in records_at({"env": release.value(chart.env)}, "env") if not is_open(one)]
    if value(chart.api_host, "auto") != "auto":
        env.append({"name": "KUBERNETES_SERVICE_HOST", "value": value(chart.api_host)})
    container: dict[str, Any] = {"name": name, "env": env}
    if chart.image:
        container["image"] = f"{value('image.repository', chart.image)}:{value('image.tag', '')}".rstrip(":")
    if chart.configuration == "node-cache":
        container["args"] = ["-localip", ",".join(cache_addresses(release.values))]
    return {
        "hostNetwork": value(chart.host_network_switch, chart.host_network) is True,
        "dnsPolicy": policy if _ignores_policy(release, chart) else value(chart.policy, policy),
        "dnsConfig": value(chart.dns_config),
        "hostAliases": value(chart.host_aliases),
        "tolerations": value(chart.tolerations, list(chart.default_tolerations)),
        "containers": [container],
    }


def _corefile(release: Release, chart: Chart) -> str | None:
    """None if it is not known yet. The node cache's chart takes a custom one as a template."""
    if chart.configuration == "node-cache":
        text = cache_corefile(release.values)
        return None if is_open(text) or "{{" in text else text
    text = coredns_corefile(release.values)
    return None if is_open(text) or is_open(release.value("servers")) else text


def _keystone(release: Release) -> str:
    settings: Mapping[str, Any] = mapping_at(release.values, "cloudConfig", "global")
    text = text_at(release.values, "cloudConfigContents") or "".join(f"{key}={settings[key]}\n" for key in settings)
    found = AUTH_URL.search(text)
    return host_of(found[1]) if found and not is_open(found[1]) else ""
