"""not-inspected: what a run was meant to read, and did not."""

from __future__ import annotations

from collections.abc import Iterator

from .findings import Finding
from .inputs import HostInput, Inputs


def gaps_in(inputs: Inputs) -> list[Finding]:
    hosts = (finding for host in inputs.hosts for finding in _not_inspected(host))
    return [*hosts, *_cluster_gaps(inputs), *inputs.notices]


def _not_inspected(host: HostInput) -> Iterator[Finding]:
    def finding(summary: str, fix: str, fatal: bool = True) -> Finding:
        return Finding("not-inspected", summary, fix, (host.name,), "error" if fatal else "warning", ("now",))

    if host.absence == "limit":
        summary = "The node was left out of this run, so nothing is known about it, and no cluster-wide value changes."
        yield finding(summary, "Run without --limit to judge the whole cluster.", fatal=False)
    elif host.absence == "excluded":
        yield finding("The node is in noloop_exclude, so it was not read.", "Run again once it is back.", fatal=False)
    elif host.snapshot is None:
        yield finding(f"The node could not be read: {host.error}", "Bring it back, or name it in noloop_exclude.")
    else:
        for problem in host.snapshot["problems"]:
            if problem["kind"] == "unreadable":
                yield finding(f"{problem['path']} {problem['message']}.", "Run with --become, or correct the file.")


def _cluster_gaps(inputs: Inputs) -> Iterator[Finding]:
    if inputs.live and inputs.live.error:
        summary = (
            f"The cluster could not be read, so only the nodes and noloop_manifests are judged: {inputs.live.error}"
        )
        yield Finding(
            "not-inspected", summary, "Run again once the API server answers.", severity="warning", moments=("now",)
        )
    elif inputs.live and inputs.live.forbidden:
        summary = f"The kubeconfig may not {', '.join(inputs.live.forbidden)}, so part of the cluster was not read."
        yield Finding("not-inspected", summary, "Use a kubeconfig with those rights.", moments=("now",))
