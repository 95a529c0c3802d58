"""Whether Kubespray will get the variables that the plan was made with."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...model.cluster import Cluster
from ...model.findings import Finding
from ...model.messages import Location, message
from ...model.variables import LaterValue

Planned = Mapping[str, Mapping[str, Any]]  # by host, and under "" for all hosts


def overridden(cluster: Cluster, planned: Planned) -> Iterator[Finding]:
    """The operator's values that the plan's would replace."""
    for host, name, later in _unseen(cluster):
        values = {**planned.get("", {}), **planned.get(host, {})}
        if name in values and later.value != values[name]:
            summary = message("kubespray.would-override", name=name, file=Location(later.file))
            fix = message("kubespray.move-to-inventory", name=name)
            yield Finding("change-blocked", summary, fix, (host,), moments=("now",), subject=("set-later", name))


def unpredicted(cluster: Cluster, planned: Planned) -> Iterator[Finding]:
    """Those that Kubespray will get, and that its prediction was made without."""
    for host, name, later in _unseen(cluster):
        if later.is_installers and name not in {*planned.get("", {}), *planned.get(host, {})}:
            summary = message("kubespray.not-predicted", name=name, file=Location(later.file))
            fix = message("kubespray.move-to-inventory", name=name)
            yield Finding(
                "not-inspected", summary, fix, (host,), "warning", ("installed",), subject=("set-later", name)
            )


def _unseen(cluster: Cluster) -> Iterator[tuple[str, str, LaterValue]]:
    for host, node in cluster.nodes.items():
        for name, values in node.variables.later.items():
            yield from ((host, name, later) for later in values if later.value != node.variables.values.get(name))
