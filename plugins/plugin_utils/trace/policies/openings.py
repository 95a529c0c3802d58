"""The smallest policy that lets through what others have stopped."""

import hashlib
import re
from collections.abc import Sequence
from ipaddress import ip_network
from typing import Any

from ...model.documents import dig, text_at
from . import cilium, network_policy
from .rules import Peer, is_folder
from .selectors import ADDED_LATER, NAMESPACE_NAME, Term, written
from .verdicts import Filter, Verdict

Body = dict[str, Any]
_LONGEST_NAME = 63


def opening(verdicts: Sequence[Verdict], on_cilium: bool, names: Sequence[str], for_all: bool) -> Body:
    """For verdicts on one pod in one direction. It selects no pod that was free before, so it isolates none.

    `names` are those to allow where a rule on names refused one. `for_all` admits the pods of every namespace.
    """
    first = verdicts[0]
    direction, pod = first.direction, first.flow.ends(first.direction)[0]
    terms = [*_own_terms(pod), *(first.policy.subjects.selector if first.policy else ())]
    peers = [verdict.flow.ends(direction)[1] for verdict in verdicts]
    needs_cilium = any(term.key.startswith("io.cilium.") for term in terms) or any(
        verdict.decision is Filter.REFUSES or peer.kind != "pod" for verdict, peer in zip(verdicts, peers, strict=True)
    )
    is_cilium = on_cilium and (needs_cilium or not first.policy or first.policy.object.kind != "NetworkPolicy")
    write = _cilium_rule if is_cilium else _rule
    every_rule = [write(verdict, peer, names, for_all) for verdict, peer in zip(verdicts, peers, strict=True)]
    rules = [rule for number, rule in enumerate(every_rule) if rule not in every_rule[:number]]
    owner = pod.workload.name if pod.workload else "server"
    suffix = "" if direction == "egress" else f"-from-{'all' if for_all else peers[0].home or 'nodes'}"
    suffix = "-to-api" if peers[0].kind == "api" else suffix
    metadata = {
        "name": object_name(f"allow-dns-{owner}{suffix}"),
        **({} if is_folder(pod.home) else {"namespace": pod.home}),
    }
    if is_cilium:
        spec: Body = {"endpointSelector": written(terms), direction: rules}
        return {"apiVersion": "cilium.io/v2", "kind": "CiliumNetworkPolicy", "metadata": metadata, "spec": spec}
    spec = {"podSelector": written(terms), "policyTypes": [direction.title()], direction: rules}
    return {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": metadata, "spec": spec}


def object_name(text: str) -> str:
    """One that is safe for a file too. Texts that differ give names that differ."""
    plain = re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")
    if plain == text and len(text) <= _LONGEST_NAME:
        return text
    return f"{plain[: _LONGEST_NAME - 7]}-{hashlib.sha256(text.encode('utf-8', 'replace')).hexdigest()[:6]}"


def _own_terms(pod: Peer) -> list[Term]:
    """The workload's own selector, since its other labels may change with each release."""
    found = pod.workload.object if pod.workload else None
    chosen = dig(found.body, "spec", "selector", "matchLabels") if found else None
    labels = {key: value for key, value in pod.labels.known.items() if not ADDED_LATER.search(key)}
    stable = {key: value for key, value in labels.items() if text_at(chosen, key) == value}
    return [Term(key, "In", (value,)) for key, value in (stable or labels).items()]


def _protocols(verdict: Verdict) -> tuple[str, ...]:
    """A reply that is too large for UDP is asked for again over TCP."""
    return ("UDP", "TCP") if verdict.flow.protocol == "UDP" else ("TCP",)


def _cidrs(peer: Peer) -> list[str]:
    return [str(ip_network(address)) for machine in peer.machines for address in machine]


def _rule(verdict: Verdict, peer: Peer, names: Sequence[str], for_all: bool) -> Body:
    """Nodes come and go, and send from a tunnel's address too, so a rule for them names no peer."""
    is_egress, peers = verdict.direction == "egress", list[Body]()
    if peer.kind == "pod":
        is_any = is_folder(peer.home) or (for_all and not is_egress)
        peers = [{"namespaceSelector": {} if is_any else {"matchLabels": {NAMESPACE_NAME: peer.home}}}]
        peers[0] |= {"podSelector": written(_own_terms(peer))} if is_egress else {}
    elif is_egress and not peer.is_own_node:
        peers = [{"ipBlock": {"cidr": cidr}} for cidr in _cidrs(peer)]
    ports = [{"port": verdict.flow.port, "protocol": protocol} for protocol in _protocols(verdict)]
    return {**({network_policy.PEERS[verdict.direction]: peers} if peers else {}), "ports": ports}


def _cilium_rule(verdict: Verdict, peer: Peer, names: Sequence[str], for_all: bool) -> Body:
    is_egress, prefix = verdict.direction == "egress", cilium.PREFIXES[verdict.direction]
    ports: Body = {"ports": [{"port": str(verdict.flow.port), "protocol": each} for each in _protocols(verdict)]}
    if verdict.decision is Filter.REFUSES:
        ports["rules"] = {"dns": [{"matchName": name} for name in names or [verdict.flow.name]]}
    if peer.kind == "pod":
        is_any = is_folder(peer.home) or (for_all and not is_egress)
        namespace = Term(cilium.NAMESPACE, "Exists") if is_any else Term(cilium.NAMESPACE, "In", (peer.home,))
        return {
            f"{prefix}Endpoints": [written([namespace, *(_own_terms(peer) if is_egress else ())])],
            "toPorts": [ports],
        }
    if peer.kind == "outside" and peer.machines:
        return {"toCIDR": _cidrs(peer), "toPorts": [ports]}
    entities = {"api": ["kube-apiserver"], "node": ["host", "remote-node"], "local": ["host", "world"]}
    return {f"{prefix}Entities": entities.get(peer.kind, ["world"]), "toPorts": [ports]}
