"""not-inspected: what a run was meant to read, and did not."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePath

from ..model.errors import InvalidInput
from ..model.findings import Finding, listing
from ..model.inputs import HostInput, Inputs
from ..model.installer import Installer
from ..model.objects import KubeObject
from ..model.releases import Rendered
from ..reading.manifests import Repository, files_of, read_repository
from ..reading.node_objects import unmatched
from ..reading.nodes import installer_on
from ..reading.objects import clusters_in, corefile_words, rival_versions
from ..reading.releases.rendering import doubts


def gaps_in(inputs: Inputs, installers: Sequence[Installer]) -> list[Finding]:
    served = [KubeObject(body) for body in inputs.live.objects] if inputs.live else []
    repository = read_repository(inputs.manifests)
    given = repository.objects
    nodes = [found for found in served if found.kind == "Node"] or [found for found in given if found.kind == "Node"]
    return [
        *(finding for host in inputs.hosts for finding in _not_inspected(host)),
        *_unmanaged_hosts(inputs, installers),
        *_cluster_gaps(inputs),
        *_file_gaps(inputs),
        *(finding for release in repository.releases for finding in doubts(release)),
        *_several_clusters(repository),
        *_hidden_versions(repository, served, installers),
        *_nodes_without_a_host(inputs, nodes if inputs.hosts else [], installers),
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
    """A repository's other files are no gap, unless the operator named them, or nothing else was read."""
    files, named = files_of(inputs), [PurePath(word).parts for word in _named(inputs)]
    unread = [file for file in files if file.gap and not file.error]
    gaps = [
        file
        for file in unread
        if file.warns or (file.fix and any(PurePath(file.path).parts[-len(parts) :] == parts for parts in named))
    ]
    if not gaps and len(unread) == len(files):
        usual = Counter(file.fix for file in unread if file.fix)
        gaps = sorted(unread, key=lambda file: -usual[file.fix])[:1]
    for file in gaps:
        yield _gap(f"{file.path} (from noloop_manifests) {file.gap}.", file.fix or "Give a file with objects.")


def _named(inputs: Inputs) -> list[str]:
    with suppress(InvalidInput):  # it was reported when the files were looked for
        return [str(item).lstrip("~./") for item in inputs.variables.items("noloop_manifests", ",")]
    return []


def _several_clusters(repository: Repository) -> Iterator[Finding]:
    if len(clusters := clusters_in(repository)) > 1:
        yield _gap(
            f"noloop_manifests seems to hold several clusters, which were judged as one: {listing(clusters, 10)}.",
            "Audit each on its own: name its folders, or leave the others out with noloop_manifests_exclude.",
        )


def _hidden_versions(
    repository: Repository, served: list[KubeObject], installers: Sequence[Installer]
) -> Iterator[Finding]:
    running = {(found.kind, found.key) for found in served}
    for copies in rival_versions(repository, installers):
        last = copies[-1]
        policies = {str(one.pod_spec.get("dnsPolicy")) for one in copies if isinstance(one, Rendered)}
        if (last.kind, last.key) not in running:
            yield _gap(
                f"{last.kind}{f' {last.key}' if last.name else ''} is given in differing versions, in "
                f"{listing(dict.fromkeys(one.path for one in copies))}. Only the last is judged.",
                "Give only the version that the cluster gets, and audit each cluster on its own. Render overlays "
                "first, as with `kubectl kustomize`.",
                fatal=len(set(map(corefile_words, copies))) > 1 or len(policies) > 1,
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
