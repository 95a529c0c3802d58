"""The pod that a release's chart would render, as far as DNS goes."""

from typing import Any

from ...model.cache_chart import cache_addresses, cache_health_port
from ...model.charts import Chart
from ...model.documents import records_at, text_at
from ...model.releases import Release
from ...model.values import is_open

Record = dict[str, Any]
_COREDNS_PROBES = {"livenessProbe": ("/health", 8080), "readinessProbe": ("/ready", 8181)}


def pod_spec(release: Release, chart: Chart, name: str) -> Record:
    """`name` is that of a DNS server's ConfigMap."""
    env = _records(release, chart.env)
    if _value(release, chart.api_host, "auto") != "auto":
        env.append({"name": "KUBERNETES_SERVICE_HOST", "value": release.value(chart.api_host)})
    container: Record = {"name": name, "command": [chart.workload or release.chart], "env": env}
    spec = {
        "hostNetwork": _value(release, chart.host_network_switch, chart.host_network) is True,
        "dnsPolicy": _policy(release, chart),
        "dnsConfig": _value(release, chart.dns_config),
        "hostAliases": _value(release, chart.host_aliases),
        "tolerations": _value(release, chart.tolerations, list(chart.default_tolerations)),
        "containers": [container],
    }
    if chart.image:
        container["image"] = _image(release, chart)
        container["volumeMounts"] = [{"name": "config-volume", "mountPath": "/etc/coredns"}]
        spec["volumes"] = [{"name": "config-volume", "configMap": {"name": name}}]
    if chart.configuration == "cloud.conf":
        container["args"] = ["--cloud-provider=openstack"]
    elif chart.configuration == "node-cache":
        container["args"] = ["-localip", ",".join(cache_addresses(release))]
        container["livenessProbe"] = {"httpGet": {"path": "/health", "port": cache_health_port(release)}}
    elif chart.configuration == "coredns":
        _add_coredns_parts(release, spec, container)
    return spec


def _add_coredns_parts(release: Release, spec: Record, container: Record) -> None:
    for probe, (path, port) in _COREDNS_PROBES.items():
        if (switch := release.value(f"{probe}.enabled")) is None or (switch and not is_open(switch)):
            container[probe] = {"httpGet": {"path": path, "port": port}}
    for secret in _records(release, "extraSecrets"):
        name = text_at(secret, "name")
        container["volumeMounts"].append({"name": name, "mountPath": text_at(secret, "mountPath")})
        spec["volumes"].append({"name": name, "secret": {"secretName": name}})
    container["volumeMounts"] += _records(release, "extraVolumeMounts")
    spec["volumes"] += records_at(release.values, "extraVolumes")
    spec["containers"] += records_at(release.values, "extraContainers")


def _policy(release: Release, chart: Chart) -> Any:
    if release.value(chart.policy) == "":
        return chart.blank_policy
    default = chart.other_defaults.get(release.pinned, chart.default_policy)
    return _value(release, chart.policy, default)


def _image(release: Release, chart: Chart) -> str:
    tags = [tag for first, tag in chart.image_tags.items() if first <= release.pinned] or [""]
    return f"{_value(release, 'image.repository', chart.image)}:{_value(release, 'image.tag', tags[-1])}".rstrip(":")


def _value(release: Release, path: str, default: Any = None) -> Any:
    given = release.value(path)
    return default if given in (None, "") or is_open(given) else given


def _records(release: Release, path: str) -> list[Any]:
    return [entry for entry in records_at({"items": release.value(path)}, "items") if not is_open(entry)]
