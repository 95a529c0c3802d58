"""not-inspected: what a run was meant to read, and did not."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from ..model.findings import Finding, listing
from ..model.inputs import HostInput, Inputs
from ..model.installer import Installer
from ..model.objects import KubeObject
from ..reading.manifests import NO_OBJECT, files_of, rival_versions
from ..reading.node_objects import unmatched
from ..reading.nodes import installer_on

_NEVER_OBJECTS = re.compile(r"(Chart|kustomization|(.*[.-])?values([.-].*)?)\.ya?ml")


def gaps_in(inputs: Inputs, installers: Sequence[Installer]) -> list[Finding]:
    served = [KubeObject(body) for body in inputs.live.objects] if inputs.live else []
    given = [found for file in files_of(inputs) for found in file.objects]
    nodes = [found for found in served if found.kind == "Node"] or [found for found in given if found.kind == "Node"]
    return [
        *(finding for host in inputs.hosts for finding in _not_inspected(host)),
        *_unmanaged_hosts(inputs, installers),
        *_cluster_gaps(inputs),
        *_file_gaps(inputs),
        *_hidden_versions(given, served, installers),
        *_nodes_without_a_host(inputs, nodes, installers),
        *inputs.notices,
    ]


def _gap(summary: str, fix: str, *hosts: str, fatal: bool = False) -> Finding:
    return Finding("not-inspected", summary, fix, hosts, "error" if fatal else "warning", ("now",))


def _not_inspected(host: HostInput) -> Iterator[Finding]:
    def finding(summary: str, fix: str, fatal: bool = True) -> Finding:
        return _gap(summary, fix, host.name, fatal=fatal)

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


def _unmanaged_hosts(inputs: Inputs, installers: Sequence[Installer]) -> Iterator[Finding]:
    """Without groups, such a host may well stand beside the cluster that is meant."""
    snapshots = {host.name: host.snapshot for host in inputs.hosts if host.snapshot}
    is_aside = not inputs.grouped and any(
        installer_on(one, installers) and not one["unmanaged"] for one in snapshots.values()
    )
    for name, snapshot in snapshots.items():
        if found := snapshot["unmanaged"]:
            yield _gap(
                f"The node belongs to {found['product']} ({found['evidence']}), so its kubelet is not judged, and "
                "nothing is written there.",
                f"{found['setting']}. To go on without the node, name it in noloop_exclude.",
                name,
                fatal=not is_aside,
            )


def _cluster_gaps(inputs: Inputs) -> Iterator[Finding]:
    live, again = inputs.live, "Run again once the API server answers."
    if live and live.error and live.objects:
        yield _gap(f"The cluster was read only in part, so none of its objects is changed: {live.error}", again)
    elif live and live.error:
        yield _gap(
            f"The cluster could not be read, so only the nodes and noloop_manifests are judged: {live.error}", again
        )
    if live and live.forbidden:
        summary = f"The kubeconfig may not {', '.join(live.forbidden)}, so part of the cluster was not read."
        yield _gap(summary, "Use a kubeconfig with those rights.", fatal=True)


def _file_gaps(inputs: Inputs) -> Iterator[Finding]:
    """A chart's own files are no gap, unless the operator named them."""
    for file in files_of(inputs):
        name = PurePath(file.path).name
        is_named = name in str(inputs.variables.values.get("noloop_manifests"))
        if file.gap and (file.gap != NO_OBJECT or is_named or not _NEVER_OBJECTS.fullmatch(name)):
            yield _gap(f"{file.path} (from noloop_manifests) {file.gap}.", "Export it again, or leave it out.")


def _hidden_versions(
    given: list[KubeObject], served: list[KubeObject], installers: Sequence[Installer]
) -> Iterator[Finding]:
    running = {(found.kind, found.key) for found in served}
    for copies in rival_versions(given, installers):
        last = copies[-1]
        if (last.kind, last.key) not in running:
            yield _gap(
                f"{last.kind}{f' {last.key}' if last.name else ''} is given in differing versions, in "
                f"{listing(dict.fromkeys(one.path for one in copies))}. Only the last is judged.",
                "Give only the version that the cluster gets. Render overlays first, as with `kubectl kustomize`.",
                fatal=len({one.data("Corefile") for one in copies}) > 1,
            )


def _nodes_without_a_host(
    inputs: Inputs, nodes: list[KubeObject], installers: Sequence[Installer]
) -> Iterator[Finding]:
    """A host that was not read may be any of them, and has a finding of its own."""
    names, hosts = unmatched(inputs.hosts, nodes, installers)
    unread = sum(host.snapshot is None for host in hosts)
    if len(names) > unread:
        doubt = f" Hosts that were not read may account for {unread} of them." if unread else ""
        yield _gap(
            f"The cluster has Nodes that match no host of the inventory, and so were not read: {listing(names, 20)}."
            f"{doubt}",
            "Add them to the inventory, or delete the Nodes that are gone.",
        )
