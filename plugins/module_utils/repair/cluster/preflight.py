"""What must hold before the first write: the cluster is that of these nodes, and the kubeconfig has the rights."""

from __future__ import annotations

from ...kube.client import ApiError, Client, tolerating
from ...kube.objects import JOURNAL, LOCK, Object, Ref, describe, dig, ref, resource
from ..protocol import Patch, Stop
from .change import Change


def require_same_cluster(server: str, nodes: dict[str, Object], inspected: dict[str, list[str]]) -> None:
    """`inspected` has the machine and boot id of each inspected node, by name; none where they were not read."""
    for name, ids in inspected.items():
        known = _ids_of(nodes.get(name))
        if any(ids) and known and known.isdisjoint(ids):
            raise Stop(f"the kubeconfig is for another cluster: the node {name} at {server} is another machine")
    all_ids = {dig(node, "status", "nodeInfo", "machineID") for node in nodes.values()}
    if (
        inspected
        and nodes
        and not any(name in nodes or set(filter(None, ids)) & all_ids for name, ids in inspected.items())
    ):
        raise Stop(f"the kubeconfig is for another cluster: {server} has none of these nodes")


def other_names(nodes: dict[str, Object], inspected: dict[str, list[str]]) -> dict[str, str]:
    """A rollback knows only host names. For each that no Node has: the name of the one Node that is that machine."""
    unclaimed = {name: known for name, node in nodes.items() if not inspected.get(name) and (known := _ids_of(node))}
    matches = {
        host: [name for name, known in unclaimed.items() if known.issubset(ids)]
        for host, ids in inspected.items()
        if host not in nodes
    }
    return {host: names[0] for host, names in matches.items() if len(names) == 1}


def require_rights(client: Client, change: Change) -> None:
    needs = [(verb, target) for verb in ("get", "create", "patch", "delete") for target in (JOURNAL, LOCK)]
    needs.append(("list", ref(LOCK["api_version"], "Lease", "kube-node-lease")))
    needs.append(("get", ref("v1", "Node")))
    for patch in change.patches:
        verbs = ["patch"] if patch["fingerprint"] and not patch["delete"] else ["create", "delete"]
        needs += [(verb, patch["target"]) for verb in verbs]
    for roll in change.rolls:
        needs += [(verb, ref("v1", "Pod", roll["target"]["namespace"])) for verb in ("get", "list", "patch", "delete")]
    lacking = {_right(verb, target): None for verb, target in needs if not client.may(verb, target)}
    for pods in (ref("v1", "Pod", roll["target"]["namespace"]) for roll in change.rolls if "idle" not in roll):
        if not client.may("create", pods, "eviction"):
            lacking[f"create pods/eviction in {pods['namespace']}"] = None
    if lacking:
        raise Stop(f"the kubeconfig lacks these rights: {', '.join(lacking)}")


def require_admitted(client: Client, patch: Patch) -> None:
    """A dry run also meets validation and admission policies."""
    item = client.get(patch["target"])
    try:
        if item is None:
            client.create(patch["target"], patch["fields"], dry_run=True)
        elif not patch["delete"]:
            client.patch(patch["target"], patch["fields"], item["metadata"]["resourceVersion"], dry_run=True)
    except ApiError as error:
        if error.status != 409:
            raise Stop(f"the change to {describe(patch['target'])} would be refused: {error}") from None


def count_api_servers(client: Client) -> int:
    """Those that serve now; 0 if the cluster does not tell."""
    with tolerating(403):
        slices = client.get(ref("discovery.k8s.io/v1", "EndpointSlice", "default", "kubernetes"))
        return len(dig(slices, "endpoints") or [])
    return 0


def _ids_of(node: Object | None) -> set[str]:
    return set(filter(None, (dig(node, "status", "nodeInfo", key) for key in ("machineID", "bootID"))))


def _right(verb: str, target: Ref) -> str:
    return f"{verb} {resource(target)}" + (f" in {target['namespace']}" if target["namespace"] else "")
