"""The cluster's policies, read once, and those that select a pod."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ....module_utils.dns.interceptors import KINDS, POLICY, Kind, kind_of
from ....module_utils.kube.objects import INTERCEPTOR, NOT_READ, UNLISTED
from ...model.documents import dig, text_at
from ...model.messages import Location, Value, message
from ...model.objects import KubeObject, Objects
from . import cilium, network_policy
from .enforcement import Enforcement
from .rules import DIRECTIONS, Direction, Peer, Pods, Policy, home_of, is_folder
from .selectors import ADDED_LATER, PLACEHOLDER, Maybe, NotUnderstood

_READERS: dict[str, Callable[[KubeObject], Iterator[Policy]]] = {
    "NetworkPolicy": network_policy.read,
    "CiliumNetworkPolicy": cilium.read,
    "CiliumClusterwideNetworkPolicy": cilium.read,
}
_ALLOWS = ("Allow", "Accept")


class Unread(NamedTuple):
    """Something that is not evaluated, and may allow what the evaluated policies don't."""

    what: Value
    home: str = ""
    directions: tuple[Direction, ...] = DIRECTIONS


@lru_cache(maxsize=4)
def in_table(objects: Objects) -> list[tuple[KubeObject, Kind]]:
    """All that can touch DNS. Every copy counts: manifests that leave the namespace to Kustomize may share a name."""
    return [(found, row) for found in objects.every_copy if (row := _row(found))]


def _row(found: KubeObject) -> Kind | None:
    if (found.kind, found.body.get("apiVersion")) == (INTERCEPTOR, "noloop.dns/v1"):
        return next((row for number, row in enumerate(KINDS) if number == found.body.get("row")), None)
    return kind_of(found.body, found.name)


class Catalog:
    def __init__(self, objects: Objects, enforcement: Enforcement) -> None:
        self.policies: list[Policy] = []
        self.faults: dict[KubeObject, NotUnderstood] = {}
        self.replaced: set[KubeObject] = set()  # manifests of which the live cluster has another version
        self.rivals: set[KubeObject] = set()  # manifests of one name that differ
        self.unread = list(_unread(objects))
        copies: dict[tuple[str, str, str], list[KubeObject]] = {}
        for found, row in in_table(objects):
            if row.traced and row.effect == POLICY and not enforcement.why_idle(row.product):
                home = "" if "Clusterwide" in found.kind else home_of(found)
                copies.setdefault((found.kind, home, found.name), []).append(found)
        for (_, home, _), (*earlier, last) in copies.items():
            others = [found for found in earlier if _substance(found) != _substance(last)]
            if last.live:
                self.replaced.update(others)
            elif others:
                self.rivals.update((*others, last))
            for found in [last] if last.live else [*others, last]:
                self._add(found, home)
        self._index: dict[tuple[str, ...], list[Policy]] = {}
        self._by_home: dict[str, list[Policy]] = {}
        self._order = {policy: number for number, policy in enumerate(self.policies)}
        for policy in self.policies:
            self._by_home.setdefault(policy.subjects.home, []).append(policy)
            for key in _index_keys(policy.subjects):
                self._index.setdefault(key, []).append(policy)
        self.folders = list(filter(is_folder, self._by_home))

    def _add(self, found: KubeObject, home: str) -> None:
        try:
            self.policies += _READERS[found.kind](found)
        except NotUnderstood as fault:
            self.faults[found] = fault
            if not fault.field.endswith("nodeSelector"):
                self.unread.append(Unread(Location(found.source), home))

    def selecting(self, pod: Peer) -> list[tuple[Policy, Maybe]]:
        """Those of its own namespace and of the whole cluster, each with whether it surely applies."""
        homes = dict.fromkeys(("", pod.home, pod.folder))
        if pod.labels.has_no_others and not PLACEHOLDER.search(" ".join(pod.labels.known.values())):
            keys = [(home, *pair) for home in homes for pair in ((), *pod.labels.known.items())]
            near = [policy for key in keys for policy in self._index.get(key, ())]
        else:
            near = [policy for home in homes for policy in self._by_home.get(home, ())]
        return self._applying(sorted(near, key=self._order.__getitem__), pod)

    def from_elsewhere(self, pod: Peer) -> list[tuple[Policy, Maybe]]:
        """Those that may end up in its namespace, since it or they have none yet."""
        homes = self._by_home if is_folder(pod.home) else self.folders
        others = (home for home in homes if home not in ("", pod.home, pod.folder))
        return self._applying((policy for home in others for policy in self._by_home[home]), pod)

    def _applying(self, policies: Iterable[Policy], pod: Peer) -> list[tuple[Policy, Maybe]]:
        answers = ((policy, policy.subjects(pod)) for policy in policies)
        return [
            (policy, None if policy.object in self.rivals else sure) for policy, sure in answers if sure is not False
        ]


@lru_cache(maxsize=4)
def catalog(objects: Objects, enforcement: Enforcement) -> Catalog:
    return Catalog(objects, enforcement)


def _index_keys(pods: Pods) -> list[tuple[str, ...]]:
    """A label that each pod which it selects must have, so that a pod meets few of a namespace's many policies."""
    for term in pods.selector:
        if term.operator == "In" and not (ADDED_LATER.search(term.key) or PLACEHOLDER.search(str(term))):
            return [(pods.home, term.key, value) for value in dict.fromkeys(term.values)]
    return [(pods.home,)]


def _substance(found: KubeObject) -> object:
    return found.body.get("spec"), found.body.get("specs")


def _unread(objects: Objects) -> Iterator[Unread]:
    """A baseline policy yields to NetworkPolicies. The others' Allow comes before them, or beside them."""
    for found, row in in_table(objects):
        if row.effect == POLICY and not row.traced and not row.kind.startswith("Baseline"):
            allows = tuple(way for way in DIRECTIONS if any(w in str(dig(found.body, "spec", way)) for w in _ALLOWS))
            if directions := DIRECTIONS[:1] if row.product in ("Kyverno", "GKE") else allows:
                yield Unread(Location(found.source), found.given_namespace, directions)
    for note in objects.of_kind(NOT_READ):
        if text_at(note.body, "purpose") == UNLISTED and "networkpolicies" in text_at(note.body, "request"):
            yield Unread(message("policies.unlisted", request=text_at(note.body, "request")))
