"""Plugins with little to model: those with data that we can't see, a build's own, and a few small ones."""

from collections.abc import Iterator
from functools import partial

from ....module_utils.formats.corefile.parser import Directive
from ...model.messages import Decision, message
from ...model.names import ROOT, is_name, longest_match, zone_name
from ...model.routing import FORWARDERS, Block, zones_in
from . import words
from .clients import subnet
from .outcomes import CommonDecision, Outcome, Plugin, Step, step_of
from .versions import PLUGINS, Build

CLOUDS = ("route53", "azure", "clouddns")
_STORES = ("file", "auto", "secondary", "etcd")
_LOCAL_ZONES = ("localhost", "0.in-addr.arpa", "127.in-addr.arpa", "255.in-addr.arpa")


class OtherDecision(Decision):
    AUTOPATH = "coredns.other-autopath"
    DNS64 = "coredns.other-dns64"
    TSIG = "coredns.other-tsig"
    CUSTOM = "coredns.other-custom"
    ANY = "coredns.other-any"
    WHOAMI = "coredns.other-whoami"
    LOCAL_ZONE = "coredns.other-local-zone"
    LOCAL_NAME = "coredns.other-local-name"


# They may change a reply, but not where the question goes.
_ASSUMED = {"autopath": OtherDecision.AUTOPATH, "dns64": OtherDecision.DNS64, "tsig": OtherDecision.TSIG}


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
        where = message("coredns.any-name") if zone == ROOT else zone or ""
        step = step_of(directive, CommonDecision.UNSEEN_DATA, plugin=directive.name, zone=where)
        yield query.ends("unknown", step) if zone else query

    return run


def with_open_zones(block: Block, *plugins: str) -> Iterator[Plugin]:
    """Those of the plugins for which a placeholder decides which names they take."""
    for directive in block.named(*plugins):
        if words.is_open(*directive.args[: 1 if directive.name in FORWARDERS else None]):
            yield partial(
                _unknown, step_of(directive, CommonDecision.OPEN_ZONES, words=(directive.name, *directive.args))
            )


def _unknown(step: Step, query: Outcome) -> list[Outcome]:
    return [query.ends("unknown", step)]


def assumption(directive: Directive) -> Step | None:
    decision = OtherDecision.CUSTOM if is_custom(directive) else _ASSUMED.get(directive.name)
    return step_of(directive, decision, assumes=directive.name, plugin=directive.name) if decision else None


def assumed(directive: Directive) -> Plugin:
    step = assumption(directive)
    return lambda query: [query.after(step) if step else query]


def any_type(directive: Directive) -> Plugin:
    return lambda query: [query.ends("static", step_of(directive, OtherDecision.ANY)) if query.type == "ANY" else query]


def whoami(directive: Directive) -> Plugin:
    return lambda query: [query.ends("nodata", step_of(directive, OtherDecision.WHOAMI))]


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
            yield query.ends("nxdomain", step_of(directive, OtherDecision.LOCAL_ZONE, zone=zone)) if zone else query
            return
        addresses = words.of_type(["127.0.0.1", "::1"], kind) if kind in types else ()
        yield query.ends(
            "static" if kind in types else "nodata", step_of(directive, OtherDecision.LOCAL_NAME), addresses
        )

    return run
