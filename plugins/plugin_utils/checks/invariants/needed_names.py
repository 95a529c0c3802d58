"""name-unresolved, for a name that the cluster needs in order to start and that no outside server is known to answer.

Such a name is special by its form, or stands only in an /etc/hosts that the next boot rewrites.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...model.cluster import Node, State
from ...model.findings import Finding
from ...model.messages import Location, Message, message
from ...model.names import host_of, is_name
from ...trace.clients.client import Client
from ...trace.clients.special_names import Kept, Special, has_left, is_special
from ...trace.cluster_names import cluster_name
from ...trace.names_in_use import names_to_start, names_to_start_on
from ...trace.paths import Path
from ...trace.topology import Topology
from ...trace.trace import trace
from ..common import last_word, moments

_CERTAIN = (Kept.NOT_SENT_OUT, Special.RESERVED)


class _Needed(NamedTuple):
    name: str
    client: Client
    who: Message  # a sentence on who needs it, without its full stop
    is_vital: bool = True  # false for a registry, which may have a mirror, and for what a pod dials after its start


def check_needed_names(topology: Topology) -> Iterator[Finding]:
    state = topology.state
    shared = names_to_start(state.facts)
    registries = {host_of(use.name) for use in state.facts.declared.names if use.purpose == "registry"}
    dialled = [(workload, need) for workload in state.workloads for need in workload.needs if is_name(need.host)]
    for node in (node for node in state.nodes.values() if node.snapshot["hosts"]):
        lost = node.snapshot["hosts"].keys() - node.listed(cold=True).keys()
        needed = list(_of_node(state, node, shared, registries, lost))
        for workload, need in dialled:
            is_there = workload.host == node.name or not (workload.host or _keeps_off(workload.role, node))
            if is_there and (need.host in lost or is_special(need.host)):
                who = message("special-names.workload", workload=workload.name, name=need.host, source=need.source)
                needed.append(
                    _Needed(need.host, Client(workload.key, workload, node.name), who, need.source == "auth-url")
                )
        for wanted in needed:
            if wanted.name in lost or not cluster_name(topology, wanted.name):  # those have checks of their own
                yield from _unanswered(topology, node, wanted, wanted.name in lost)


def _keeps_off(role: str, node: Node) -> bool:
    return role in ("API server", "control plane", "cloud controller") and not node.control_plane


def _of_node(state: State, node: Node, shared: list[str], registries: set[str], lost: set[str]) -> Iterator[_Needed]:
    client = Client(f"node/{node.name}", host=node.name)
    endpoints = {use["name"] for use in node.snapshot["names"] if use["purpose"] == "API endpoint"}
    endpoints |= {
        host_of(use.name) for use in (*node.setup.names, *state.facts.declared.names) if use.purpose == "API endpoint"
    }
    mirrors = [use["name"] for use in node.snapshot["names"] if use["purpose"] == "registry"]
    images = [name for workload in state.workloads for name in workload.registries if name in lost]
    own_names = (node.snapshot["hostname"].lower(), node.snapshot["hostname"].lower().partition(".")[0])
    for name in dict.fromkeys(["localhost", *names_to_start_on(node), *shared, *mirrors, *images]):
        if not is_name(name) or name in own_names or name in node.listed(cold=True):
            continue
        if name in endpoints and (name in lost or is_special(name)):
            yield _Needed(name, client, message("special-names.api", name=name))
        elif name in lost or (is_special(name) and name not in registries):
            yield _Needed(name, client, message("special-names.node", name=name), is_vital=False)


def _unanswered(topology: Topology, node: Node, need: _Needed, is_lost: bool) -> Iterator[Finding]:
    state, boot = topology.state, node.snapshot.get("boot_hosts")
    is_lost = is_lost and need.client.reads_hosts_file
    paths = [
        path for path in trace(topology, need.client, need.name, cold=is_lost, once_started=True) if not path.fallback
    ]
    if not paths or not all(_is_in_doubt(path, is_lost) for path in paths):
        return
    path = paths[0]
    last = path.hops[-1]
    why = last.says if isinstance(last.decision, Special) else message("special-names.only-outside")
    why = last_word(path) if isinstance(last.decision, Kept) else why
    summary, fix = message("special-names.summary", who=need.who, why=why), message("special-names.fix", name=need.name)
    if is_lost and boot:
        setting, template = Location(boot["setting"], field="manage_etc_hosts"), Location(boot["template"])
        summary = message("special-names.lost", who=need.who, setting=setting, why=why)
        fix = message("special-names.lost-fix", name=need.name, template=template)
    is_certain = need.is_vital and all(path.hops[-1].decision in _CERTAIN for path in paths)
    yield Finding(
        code="name-unresolved",
        summary=summary,
        fix=fix,
        subject=(
            need.name,
            need.client.workload.key if need.client.workload else "node",
            "lost" if is_lost else "special",
        ),
        hosts=(node.name,),
        severity="error" if is_certain else "warning",
        moments=("cold-start",) if is_lost else moments(state),
        path=path.witness,
    )


def _is_in_doubt(path: Path, is_lost: bool) -> bool:
    """A search domain of the site may well complete a name of one label."""
    decision = path.hops[-1].decision
    if is_lost:
        return has_left(path) or decision is Kept.NOT_SENT_OUT
    return decision in (*Special, *Kept) and decision is not Special.ONE_LABEL_SEARCHED
