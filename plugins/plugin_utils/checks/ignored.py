"""setting-ignored: what the operator set, and what will have no effect."""

from __future__ import annotations

from collections.abc import Iterator

from ..findings import Finding
from ..picture import Picture


def check_ignored(picture: Picture) -> Iterator[Finding]:
    cluster = picture.cluster
    notes = [(node.name, why, "Correct or remove it.") for node in cluster.hosts for why in node.setup.ignored]
    notes += picture.installer.ignored(cluster)
    if picture.installer.forwards_are_fixed and cluster.facts.settings.upstreams:
        why = (
            f"upstream_dns_servers reaches only the nodes whose file needs a repair: {cluster.facts.installer} "
            "rewrites its Corefile."
        )
        notes.append(("", why, "To send all queries there, set resolv-conf on each node to a file that names them."))
    for host, why, fix in notes:
        yield Finding("setting-ignored", why, fix, (host,) if host else (), "warning", ("installed",))
