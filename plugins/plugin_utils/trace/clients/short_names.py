"""A Service's short name that leaves the cluster as it stands.

The library takes an outside server to answer, and stops. None knows such a name, so what the cluster says decides.
"""

from collections.abc import Iterator
from dataclasses import replace

from ...model.hops import Actor, hop
from ...model.messages import Decision, message
from ...model.names import zone_name
from ...model.objects import SYSTEM, Objects
from ..paths import ANSWERED, Path
from .libraries import GLIBC
from .library import Library, Lookup

_IN_EVERY_CLUSTER = (SYSTEM, "default")  # and neither is a top-level domain


class ShortName(Decision):
    ALIAS_NOT_SEARCHED = "clients.alias-not-searched"
    SEARCHED_LATER = "clients.searched-later"
    SEARCHED_FIRST = "clients.searched-first"
    NOT_OUTSIDE = "libraries.not-outside"


def to_the_end(library: Library, name: str, path: Path) -> Iterator[Path]:
    objects = library.network.state.facts.objects
    if path.end == "upstream" and _is_short(objects, path.target):
        last = hop(Actor("other", message("actors.outside")), ShortName.ALIAS_NOT_SEARCHED, name=path.target)
        yield replace(path, hops=(*path.hops, last), end="nxdomain", servers=())
        return
    if path.end == "upstream" and not path.aliased and path.hops[-1].decision is not Lookup.WILDCARD:
        bare, names = zone_name(name), GLIBC.candidates(name, library.conf)
        for full in (candidate for candidate in names if _is_services(objects, bare, candidate)):
            is_outrun = library.rules.asks_all_servers and library.conf.nameservers[1:] and not path.programs
            if is_outrun or full not in library.rules.candidates(name, library.conf):
                last = hop(Actor("other", message("actors.outside")), ShortName.NOT_OUTSIDE, name=bare)
                yield replace(path, hops=(*path.hops, last), end="nxdomain", servers=())
                return
            inside = [found for found in library.looks_up(f"{full}.") if found.programs]
            if inside := [found for found in inside if found.end != "upstream" or found.aliased]:
                yield from (_joined(library.sender.actor, path, found, full, names[0] == bare) for found in inside)
                return
    yield path


def _is_short(objects: Objects, name: str) -> bool:
    labels = name.split(".")
    return labels[-1] == "svc" or (len(labels) == 2 and bool(objects.get("Service", *labels)))


def _is_services(objects: Objects, name: str, candidate: str) -> bool:
    front, is_service, _ = candidate.partition(".svc.")
    labels = front.split(".")
    if candidate == name or not is_service or len(labels) != 2:
        return False
    return bool(objects.get("Service", *labels)) or (front == name and labels[1] in _IN_EVERY_CLUSTER)


def _joined(client: Actor, outside: Path, inside: Path, full: str, is_later: bool) -> Path:
    if is_later and inside.end in ANSWERED:
        return inside.after(*outside.hops, hop(client, ShortName.SEARCHED_LATER, name=full))
    return inside.after(hop(client, ShortName.SEARCHED_FIRST, name=full))
