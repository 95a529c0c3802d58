"""Plugins with little to model: those with data that we can't see, a build's own, and a few small ones."""

from collections.abc import Iterator
from functools import partial

from ....module_utils.formats.corefile.parser import Directive
from ...model.names import ROOT, is_name, longest_match, zone_name
from ...model.routing import FORWARDERS, Block, zones_in
from . import words
from .clients import subnet
from .outcomes import Outcome, Plugin
from .versions import PLUGINS, Build

CLOUDS = ("route53", "azure", "clouddns")
_STORES = ("file", "auto", "secondary", "etcd")
# They may change a reply, but not where the question goes.
ASSUMED = {
    "autopath": "autopath gives what the asker's own search list would find",
    "dns64": "dns64 changes nothing but empty answers of type AAAA",
    "tsig": "tsig demands no signature",
}
_LOCAL_ZONES = ("localhost", "0.in-addr.arpa", "127.in-addr.arpa", "255.in-addr.arpa")


def is_custom(directive: Directive) -> bool:
    return directive.name not in PLUGINS and directive.name not in FORWARDERS


def data_zones(directive: Directive, block: Block) -> tuple[str, ...]:
    """The zones for which a back end, or a plugin of a custom build, may answer from data of its own."""
    name, args = directive.name, directive.args
    if is_custom(directive):
        named = (word for word in args if word == ROOT or ("." in word and is_name(zone_name(word))) or _is_cidr(word))
        return zones_in(named)
    if name in CLOUDS:
        return zones_in(word.split(":")[-1 if name == "azure" else 0] for word in args)
    if name == "nomad":
        return zones_in(args[:1] or ["service.nomad"])
    if name == "erratic":
        return (ROOT,)
    return (zones_in(args[1:] if name == "file" else args) or block.zones) if name in _STORES else ()


def _is_cidr(word: str) -> bool:
    return "/" in word and subnet(word) is not None


def opaque(directive: Directive, zones: tuple[str, ...]) -> Plugin:
    def run(query: Outcome) -> Iterator[Outcome]:
        zone = longest_match(query.name, zones)
        where = "any name" if zone == ROOT else zone
        says = f"{directive.name} may answer for {where} from data that we can't see."
        yield query.ends("unknown", directive, says) if zone else query

    return run


def with_open_zones(block: Block, *plugins: str) -> Iterator[Plugin]:
    """Those of the plugins for which a placeholder decides which names they take."""
    for directive in block.named(*plugins):
        if words.is_open(*directive.args[: 1 if directive.name in FORWARDERS else None]):
            says = f"We can't tell which names `{' '.join((directive.name, *directive.args))}` takes."
            yield partial(_unknown, directive, says)


def _unknown(directive: Directive, says: str, query: Outcome) -> list[Outcome]:
    return [query.ends("unknown", directive, says)]


def assumption(directive: Directive) -> str:
    """A sentence, or "" for a plugin about which nothing is assumed."""
    if is_custom(directive):
        return f"We assume that {directive.name}, a plugin of this build, passes on names outside the zones it names."
    return f"We assume that {ASSUMED[directive.name]}." if directive.name in ASSUMED else ""


def assumed(directive: Directive) -> Plugin:
    return lambda query: [query.after(directive, assumption(directive), directive.name)]


def any_type(directive: Directive) -> Plugin:
    return lambda query: [query.ends("static", directive, "any answers ANY.") if query.type == "ANY" else query]


def whoami(directive: Directive) -> Plugin:
    return lambda query: [query.ends("nodata", directive, "whoami replies to every question, without an answer.")]


def local(directive: Directive, build: Build) -> Plugin:
    prefix = words.values(directive, "localhost_prefix") != ["off"]

    def run(query: Outcome) -> Iterator[Outcome]:
        name, kind = query.name, query.type
        below = name.endswith(".localhost") and build.does("localhost-subdomains")
        if name == "localhost" or below or (prefix and name.startswith("localhost.")):
            types = ["A", "AAAA", *(["SOA", "NS"] if name == "localhost" else [])]
        elif name in _LOCAL_ZONES or name == "1.0.0.127.in-addr.arpa":
            types = ["SOA", "NS"] if name in _LOCAL_ZONES else ["PTR"]
        else:
            zone = longest_match(name, _LOCAL_ZONES)
            yield query.ends("nxdomain", directive, f"local holds the zone {zone}.") if zone else query
            return
        addresses = words.of_type(["127.0.0.1", "::1"], kind) if kind in types else ()
        yield query.ends("static" if kind in types else "nodata", directive, "local holds the name.", addresses)

    return run
