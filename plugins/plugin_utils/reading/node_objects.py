"""Which of the cluster's Nodes no host of the inventory stands for."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from ..model.addresses import canonical, parse_address
from ..model.documents import records_at, text_at
from ..model.errors import InvalidInput
from ..model.inputs import HostInput
from ..model.installer import Installer
from ..model.objects import KubeObject
from .nodes import ADDRESS_VARIABLES, read_node


def unmatched(
    hosts: Sequence[HostInput], nodes: Iterable[KubeObject], installers: Sequence[Installer]
) -> tuple[list[str], list[HostInput]]:
    """The names of the Nodes, and the hosts, that are left over.

    A host stands for one Node at most, and surer signs go first: clones share a machine id, and sites a short name.
    """
    left, spare = {node.name: node for node in nodes if node.name and not _is_virtual(node)}, list(hosts)
    signs: tuple[tuple[Callable[[HostInput], list[str]], Callable[[KubeObject], list[str]]], ...] = (
        (_names, lambda node: [node.name]),
        (partial(_all_names, installers), _listed_names),
        (lambda host: _short(_names(host)), lambda node: _short([node.name])),
        (
            lambda host: [host.snapshot["machine_id"]] if host.snapshot else [],
            lambda node: [text_at(node.body, "status", "nodeInfo", "machineID")],
        ),
    )
    for of_host, of_node in signs:
        owners: dict[str, list[str]] = {}
        for name, node in sorted(left.items()):
            for sign in filter(None, of_node(node)):
                owners.setdefault(sign.lower(), []).append(name)
        waiting, spare = spare, []
        for host in waiting:
            names = (name for sign in (of_host(host) if left else ()) for name in owners.get(sign.lower(), ()))
            if not left.pop(next((name for name in names if name in left), ""), None):
                spare.append(host)
    return sorted(left), spare


def _is_virtual(node: KubeObject) -> bool:
    return text_at(node.body, "metadata", "labels", "type") == "virtual-kubelet"


def _names(host: HostInput) -> list[str]:
    return [host.name, host.snapshot["hostname"] if host.snapshot else ""]


def _all_names(installers: Sequence[Installer], host: HostInput) -> list[str]:
    """With addresses."""
    signs = [str(host.variables.values.get(name) or "") for name in ("kube_override_hostname", *ADDRESS_VARIABLES)]
    if host.snapshot:
        with suppress(InvalidInput):  # reported where the node is read
            node = read_node(host, host.snapshot, installers)
            signs = [node.setup.node_name, *signs, *sorted(node.addresses)]
    return [canonical(sign.strip()) for sign in (*signs, *_names(host))]


def _listed_names(node: KubeObject) -> list[str]:
    addresses = (canonical(text_at(entry, "address")) for entry in records_at(node.body, "status", "addresses"))
    return [node.name, text_at(node.body, "metadata", "labels", "kubernetes.io/hostname"), *addresses]


def _short(names: Iterable[str]) -> list[str]:
    return [name.partition(".")[0] for name in names if not parse_address(name)]
