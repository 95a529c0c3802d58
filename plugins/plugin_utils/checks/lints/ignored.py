"""setting-ignored: what the operator set, and what will have no effect."""

from collections.abc import Iterator

from ...model.documents import mapping_at
from ...model.findings import Finding
from ...reading.kubelet import EXTRA_ARGS, unknown_keys
from ...trace.forecast import Forecast


def check_ignored(forecast: Forecast) -> Iterator[Finding]:
    cluster = forecast.cluster
    notes = [(node.name, why, "Correct or remove it.") for node in cluster.hosts for why in node.setup.ignored]
    given = [(node.name, node.variables.values.get(EXTRA_ARGS), EXTRA_ARGS) for node in cluster.nodes.values()]
    for host, keys, source in [*given, ("", *cluster.facts.declared.kubelet)]:
        notes += [(host, why, "Correct or remove it.") for why in unknown_keys(mapping_at(keys), source)]
    notes += forecast.installer.ignored(cluster)
    if forecast.installer.forwards_are_fixed and cluster.facts.settings.upstreams:
        why = (
            f"upstream_dns_servers reaches only the nodes whose file needs a repair: {forecast.installer.name} "
            "rewrites its Corefile."
        )
        notes.append(("", why, "To send all queries there, set resolv-conf on each node to a file that names them."))
    for host, why, fix in notes:
        yield Finding("setting-ignored", why, fix, (host,) if host else (), "warning", ("installed",))
    for why, fix in forecast.installer.unread(cluster):
        yield Finding("not-inspected", why, fix, severity="warning", moments=("now",))
