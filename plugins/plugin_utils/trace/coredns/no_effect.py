"""Lines that CoreDNS takes without a complaint, and that no question ever reaches."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ....module_utils.dns.addresses import is_within
from ...model import go_regex
from ...model.addresses import parse_address
from ...model.messages import message
from ...model.names import ROOT, any_name_in, is_name, longest_match, zone_name
from ...model.routing import Block, Forward, Router, zones_in
from . import words
from .answer import answer
from .clients import ANYONE
from .facts import ClusterFacts
from .forward import Forwards, source_zone
from .listeners import keys_of
from .outcomes import Outcome, Question
from .problems import Problem, Source, line_of
from .rewrite import Rule, read_rule
from .template import takes_type, zones_of_template
from .versions import OPTIONS, Build


def lines_without_effect(router: Router, cluster: ClusterFacts) -> list[Problem]:
    found: list[Problem] = []
    for block in router.blocks:
        if words.is_open(*block.zones):
            continue
        rules = [read_rule(directive) for directive in block.named("rewrite")]
        renames = any(rule.field == "name" for rule in rules)
        found += [*_forwards(router, block, cluster, renames), *_rules(block, rules), *_templates(block, renames)]
        found += [*_hosts(block, cluster), *_tls_options(block)]
    # An imported line may serve several blocks, and is idle only if it is so in each.
    directives = (directive for block in router.blocks for directive in block.server.directives)
    uses = Counter(_place(line) for directive in directives for line in (directive, *directive.children))
    uses.subtract(_place(problem.source) for problem in found)
    idle = {_place(problem.source): problem for problem in found if uses[_place(problem.source)] <= 0}
    return [*_blocks(router, cluster.build), *idle.values()]


def _place(source: Source) -> tuple[str, int]:
    return source.origin, source.line


def _blocks(router: Router, build: Build) -> Iterator[Problem]:
    without_view: dict[object, Block] = {}
    for block in router.blocks:
        for key in keys_of(block, build):
            zone, source = key[1], block.server
            if "*" in zone or (zone.startswith(".") and zone != ROOT):
                fix = message("coredns-idle.wildcard-block-fix", zone=zone.rpartition("*")[2].strip(".") or ROOT)
                yield Problem("wildcard-zone", source, message("coredns-idle.wildcard-block", zone=zone), fix)
            elif zone.isupper() and not words.is_open(zone):
                fix = message("coredns-idle.capitals-fix")
                yield Problem("capitals-in-zone", source, message("coredns-idle.capitals", zone=zone), fix)
            elif not block.named("view"):
                without_view.setdefault((key, block.binds), block)
            elif first := without_view.get((key, block.binds)):
                says = message("coredns-idle.view-too-late", zone=zone, line=first.server.line)
                yield Problem("view-too-late", source, says, message("coredns-idle.view-too-late-fix"))


def _overlaps(zone: str, zones: Sequence[str]) -> bool:
    return any(is_within(zone, other) or is_within(other, zone) for other in zones)


def _forwards(router: Router, block: Block, cluster: ClusterFacts, renames: bool) -> Iterator[Problem]:
    forwards = block.forwards
    in_order = Forwards(forwards, cluster.build)
    excepted = [zone for forward in forwards for zone in forward.excepted]
    falling = [zone for directive in block.server.directives for zone in words.fallthrough(directive)]
    for forward in forwards:
        source, zone = forward.directive, source_zone(forward)
        if words.is_open(zone):
            continue
        if parse_address(zone) or "*" in zone:
            says = message("coredns-idle.forward-without-zone", plugin=source.name, zone=zone)
            fix = message("coredns-idle.root-zone-fix") if parse_address(zone) else message("coredns-idle.no-star-fix")
            yield Problem("forward-without-zone", source, says, fix)
            continue
        if not renames and not _overlaps(zone, block.zones):
            says = message("coredns-idle.forward-outside-block", plugin=source.name, zone=zone, zones=block.zones)
            yield Problem("outside-its-block", source, says, message("coredns-idle.own-block-fix", zone=zone))
            continue
        inner = [zone, *(one for one in (*excepted, *falling, *block.zones) if is_within(one, zone))]
        names = [*map(any_name_in, inner), zone]
        tried = [outcome for name in names for outcome in in_order(Outcome(name, "A", ANYONE))]
        if not any(forward in outcome.forwards for outcome in tried):
            yield from _too_late(forward, tried[0])
        elif zone != ROOT and not renames:
            yield from _taken_earlier(router, block, forward, names, cluster)


def _too_late(forward: Forward, outcome: Outcome) -> Iterator[Problem]:
    source, zone = forward.directive, source_zone(forward)
    if not outcome.forwards:
        yield Problem(
            "forward-excepts-all", source, message("coredns-idle.excepts-all"), message("coredns-idle.excepts-all-fix")
        )
        return
    first = outcome.forwards[-1]
    same = source_zone(first) == zone
    if same and first.directive.origin and not source.origin:
        return  # an imported line is there to override the stock one
    place = line_of(first.directive)
    says = message(
        "coredns-idle.forward-too-late", plugin=source.name, zone=zone, first=first.directive.name, place=place
    )
    fix = message("coredns-idle.keep-one-fix") if same else message("coredns-idle.forward-too-late-fix", zone=zone)
    yield Problem("forward-too-late", source, says, fix)


def _taken_earlier(
    router: Router, block: Block, forward: Forward, names: Sequence[str], cluster: ClusterFacts
) -> Iterator[Problem]:
    """By another block, or by a plugin that runs before forward."""
    zone, first = source_zone(forward), None
    keys = keys_of(block, cluster.build)
    if block.named("view") or not all(is_name(any_name_in(its_zone)) for _, its_zone, _ in keys):
        return
    for scheme, port in dict.fromkeys((scheme, port) for scheme, _, port in keys):
        for server in block.binds or [""]:
            for question in (Question(name, kind, (), server, scheme) for name in names for kind in ("A", "PTR", "MX")):
                for outcome in answer(router, question, port, cluster):
                    first = first or outcome
                    through_view = any(step.plugin == "view" for step in outcome.steps)
                    if (
                        through_view
                        or outcome.end == "unknown"
                        or forward.directive in (s.source for s in outcome.steps)
                    ):
                        return
    if first:
        last = first.steps[0] if first.steps[0].source is not block.server else first.steps[-1]
        says = message(
            "coredns-idle.taken-earlier",
            plugin=forward.directive.name,
            zone=zone,
            place=line_of(last.source or block.server),
            step=last.says,
        )
        fix = message("coredns-idle.taken-earlier-fix", zone=zone)
        yield Problem("forward-too-late", forward.directive, says, fix)


def _lacks_last_dot(pattern: str) -> bool:
    """Names end in a dot, so a pattern that demands a letter at the end fits none."""
    return bool(re.search(r"(?<!\\)[a-z0-9]\)?\$$", pattern)) and "|" not in pattern


def _rules(block: Block, rules: Sequence[Rule]) -> Iterator[Problem]:
    first_exact: dict[str, Rule] = {}
    wider: list[Rule] = []
    renamed = False  # whether a rule above hands a new name on
    for rule in rules:
        source, name = rule.directive, zone_name(rule.pattern)
        if rule.field == "name" and rule.match and not words.is_open(rule.pattern):
            earlier = None if renamed else first_exact.get(rule.pattern) if rule.match == "exact" else None
            earlier = earlier or next((one for one in wider if not renamed and _covers(one, rule)), None)
            if rule.match == "regex" and _lacks_last_dot(rule.pattern):
                says = message("coredns-idle.pattern-without-dot", pattern=rule.pattern)
                yield Problem("pattern-never-fits", source, says, message("coredns-idle.pattern-without-dot-fix"))
            elif rule.match != "regex" and "*" in name:
                says = message("coredns-idle.wildcard-rule", name=name)
                yield Problem("pattern-never-fits", source, says, message("coredns-idle.wildcard-rule-fix"))
            elif rule.match == "exact" and not renamed and not longest_match(name, block.zones):
                says = message("coredns-idle.rule-outside-block", name=name, zones=block.zones)
                yield Problem("outside-its-block", source, says, message("coredns-idle.other-block-fix", name=name))
            elif earlier:
                says = message("coredns-idle.rule-too-late", name=name, line=earlier.directive.line)
                yield Problem("rule-too-late", source, says, message("coredns-idle.rule-too-late-fix"))
        renamed |= rule.field == "name" and not rule.stops
        if rule.stops and rule.match == "exact":
            first_exact.setdefault(rule.pattern, rule)
        elif rule.stops:
            wider.append(rule)


def _covers(earlier: Rule, rule: Rule) -> bool:
    if earlier.field == "cname" or (earlier.field == "edns0" and earlier.args[1:2] == ("set",)):
        return True
    if earlier.match and (rule.match == "exact" or rule.match == earlier.match != "regex"):
        with suppress(go_regex.PatternError):
            return earlier.renamed(rule.pattern) is not None
    return False


def _templates(block: Block, renames: bool) -> Iterator[Problem]:
    templates = block.named("template")
    keep_all = words.ZoneIndex(
        (zones_of_template(one, block), number)
        for number, one in enumerate(templates)
        if not (words.options(one, "match") and words.fallthrough(one))
    )
    for number, template in enumerate(templates):
        if len(template.args) < 2 or not takes_type(template, "ANY") or words.is_open(*template.args):
            continue
        zones, patterns, kind = zones_of_template(template, block), words.values(template, "match"), template.args[1]
        before = [
            [templates[n] for n in keep_all.holding(zone) if n < number and takes_type(templates[n], kind)
             and templates[n].args[1] in ("ANY", kind)]
            for zone in zones
        ]  # fmt: skip
        if patterns and all(map(_lacks_last_dot, patterns)):
            says = message("coredns-idle.pattern-without-dot", pattern=patterns[0])
            yield Problem("pattern-never-fits", template, says, message("coredns-idle.pattern-without-dot-fix"))
        elif all("*" in zone for zone in zones) and template.args[2:]:
            says = message("coredns-idle.wildcard-template", zone=zones[0])
            yield Problem("wildcard-zone", template, says, message("coredns-idle.no-star-fix"))
        elif not renames and not any(_overlaps(zone, block.zones) for zone in zones):
            says = message("coredns-idle.template-outside-block", zone=zones[0], zones=block.zones)
            yield Problem("outside-its-block", template, says, message("coredns-idle.other-block-fix", name=zones[0]))
        elif all(before):
            says = message("coredns-idle.template-too-late", zone=zones[0], line=before[0][0].line)
            yield Problem("rule-too-late", template, says, message("coredns-idle.template-too-late-fix"))


def _hosts(block: Block, cluster: ClusterFacts) -> Iterator[Problem]:
    for hosts in block.named("hosts"):
        zones = zones_in(hosts.args[1:]) or block.zones
        path = words.path_of("".join(hosts.args[:1]), block)
        for entry in (line.partition("#")[0].split() for line in cluster.files.get(path, "").splitlines()):
            yield from _no_address(hosts, entry, path)
        for line in hosts.children:
            if line.name not in OPTIONS["hosts"]:
                yield from _no_address(line, [line.name, *line.args])
            names = [zone_name(name) for name in line.args if parse_address(line.name) and not words.is_open(name)]
            if names and not any(longest_match(name, zones) for name in names):
                says = message("coredns-idle.entry-outside-zones", name=names[0], zones=zones)
                yield Problem(
                    "outside-its-block", line, says, message("coredns-idle.entry-outside-zones-fix", name=names[0])
                )
            elif names and all("*" in name for name in names) and not cluster.build.may("hosts-wildcards"):
                says = message("coredns-idle.wildcard-entry", name=names[0], build=cluster.build.title)
                yield Problem("wildcard-zone", line, says, message("coredns-idle.wildcard-entry-fix"))


def _no_address(source: Source, entry: Sequence[str], path: str = "") -> Iterator[Problem]:
    if len(entry) > 1 and not parse_address(entry[0].partition("%")[0]) and not words.is_open(entry[0]):
        key = "coredns-idle.file-entry-without-address" if path else "coredns-idle.entry-without-address"
        says = message(key, entry=entry, path=path)
        addresses = [word for word in entry if parse_address(word)]
        turned = " ".join([*addresses[:1], *(word for word in entry if word not in addresses)])
        fix = (
            message("coredns-idle.turn-entry-fix", entry=turned)
            if addresses
            else message("coredns-idle.address-first-fix")
        )
        yield Problem("entry-without-address", source, says, fix)


def _tls_options(block: Block) -> Iterator[Problem]:
    for forward in block.named("forward"):
        is_plain = not any("://" in word.removeprefix("dns://") or words.is_open(word) for word in forward.args[1:])
        for line in words.options(forward, "tls_servername")[:1] if is_plain else ():
            says = message("coredns-idle.tls-without-scheme")
            yield Problem("tls-without-scheme", line, says, message("coredns-idle.tls-without-scheme-fix"))
