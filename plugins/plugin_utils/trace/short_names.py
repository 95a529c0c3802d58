"""A Service's short name that leaves the cluster as it stands.

`resolve` takes an outside server to answer, and stops. None knows such a name, so what the cluster says decides.
"""

from collections.abc import Iterator
from dataclasses import replace

from ..model.findings import Decision
from ..model.names import zone_name
from ..model.objects import SYSTEM, Objects
from .askers import Asker
from .asks import AskGraph
from .paths import ANSWERED, Path, merged
from .resolve import candidates, resolve

_IN_EVERY_CLUSTER = (SYSTEM, "default")  # and neither is a top-level domain


def resolve_to_the_end(graph: AskGraph, asker: Asker, name: str, cold: bool = False) -> list[Path]:
    paths = resolve(graph, asker, name, cold=cold)
    return merged([one for path in paths for one in _continued(graph, asker, name, path, cold)])


def _continued(graph: AskGraph, asker: Asker, name: str, path: Path, cold: bool) -> Iterator[Path]:
    if path.end == "upstream" and _is_short(graph.state.facts.objects, path.target):
        says = f"No search list applies to the target of a CNAME, and we assume that nobody knows {path.target}."
        yield replace(path, steps=(*path.steps, Decision("the outside server", says)), end="nxdomain", servers=())
        return
    if path.end != "upstream" or path.aliased or any(step.who == "the search domain" for step in path.steps):
        yield path
        return
    by_list: dict[tuple[str, ...], list[str]] = {}
    for host in path.hosts:
        by_list.setdefault(tuple(candidates(name, asker.resolv_conf(graph.hosts[host], graph.state))), []).append(host)
    bare = zone_name(name)
    for names, hosts in by_list.items():
        for full in (one for one in names if _is_services(graph.state.facts.objects, bare, one)):
            inside = [one.on(hosts) for one in resolve(graph, asker, f"{full}.", cold=cold) if one.programs]
            inside = [one for one in inside if one.hosts and (one.end != "upstream" or one.aliased)]
            yield from (_joined(asker, path, one, full, is_later=names[0] == bare) for one in inside)
            hosts = [host for host in hosts if not any(host in one.hosts for one in inside)]
        if hosts:
            yield path.on(hosts)


def _is_short(objects: Objects, name: str) -> bool:
    labels = name.split(".")
    return labels[-1] == "svc" or (len(labels) == 2 and bool(objects.get("Service", *labels)))


def _is_services(objects: Objects, name: str, candidate: str) -> bool:
    front, is_service, _ = candidate.partition(".svc.")
    labels = front.split(".")
    if candidate == name or not is_service or len(labels) != 2:
        return False
    return bool(objects.get("Service", *labels)) or (front == name and labels[1] in _IN_EVERY_CLUSTER)


def _joined(asker: Asker, outside: Path, inside: Path, full: str, is_later: bool) -> Path:
    if is_later and inside.end in ANSWERED:
        says = (
            "By its ndots, the name went out first as it stands. We assume that the reply is NXDOMAIN, and then its "
            f"search list makes {full} of the name. musl, as in Alpine, doesn't go on."
        )
        return inside.after(*outside.steps, Decision(asker.title, says))
    says = f"Its search list makes {full} of the name. It tries others too, and we assume that nobody knows them."
    return inside.after(Decision(asker.title, says))
