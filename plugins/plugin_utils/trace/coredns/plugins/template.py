"""The template plugin."""

import re
from collections.abc import Iterator, Mapping

from .....module_utils.formats.corefile.parser import Directive
from .....module_utils.formats.corefile.routing import Block
from ....model import go_regex
from ....model.messages import Decision, message
from ....model.names import longest_match, zone_name
from .. import arguments, patterns, words
from ..arguments import Form
from ..facts import ClusterFacts
from ..outcomes import CommonDecision, End, Handler, Outcome, step_of
from ..plugin import Plugin, open_zones
from ..problems import Problem
from ..versions import Build, releases
from .rewrite import renames

_TEMPLATE_MISS_IS_SERVFAIL = releases(">=1.9.3")
_RCODES: dict[str, End] = {"NXDOMAIN": "nxdomain", "REFUSED": "refused"}
_RECORD = re.compile(r"\S+\s+(?:(?:\d\w*|IN)\s+){0,2}([A-Z]+)\s+(\S.*?)\s*", re.IGNORECASE)
_ACTION = re.compile(r"\{\{\s*(.*?)\s*\}\}")


class TemplateDecision(Decision):
    ANSWERS = "coredns.template-answers"
    ALIAS = "coredns.template-alias"
    LACKS_TYPE = "coredns.template-lacks-type"
    RCODE = "coredns.template-rcode"
    BAD_ADDRESS = "coredns.template-bad-address"
    MAPPED_ADDRESS = "coredns.template-mapped-address"
    UNKNOWN_ANSWER = "coredns.template-unknown-answer"


def zones_of_template(template: Directive, block: Block) -> tuple[str, ...]:
    return words.zones_after(2, template, block)


def takes_type(template: Directive, record_type: str) -> bool:
    if len(template.args) < 2 or template.args[0] not in ("IN", "ANY"):
        return False
    return "ANY" in (template.args[1], record_type) or template.args[1] == record_type


class Template:
    def __init__(self, block: Block, build: Build) -> None:
        self.block, self.build = block, build
        self.templates = words.ZoneIndex((zones_of_template(line, block), line) for line in block.named("template"))

    def __call__(self, query: Outcome) -> Iterator[Outcome]:
        for template in self.templates.holding(query.name):
            if takes_type(template, query.type):
                query = self._applied(template, query)
                if query.end:
                    break
        yield query

    def _applied(self, template: Directive, query: Outcome) -> Outcome:
        name = words.absolute(query.name)
        for pattern in words.values(template, "match") or [".*"]:
            try:
                regex = go_regex.parse(pattern)
            except go_regex.PatternError as error:
                return query.ends(
                    "unknown", step_of(template, CommonDecision.UNREADABLE_PATTERN, pattern=pattern, error=error.reason)
                )
            if groups := regex.search(name):
                zone = longest_match(query.name, zones_of_template(template, self.block)) or ""
                known = {".Name": name, ".Question.Name": name, ".Zone": words.absolute(zone), ".Class": "IN"}
                known[".Type"] = template.args[1] if query.type == "ANY" else query.type
                known |= {f"index .Match {number}": group for number, group in enumerate(groups)}
                known |= {f".Group.{label}": groups[number] for label, number in regex.names.items()}
                return _reply(template, query, known)
        reason = message("coredns.template-misses")
        if longest_match(query.name, words.fallthrough(template)):
            return query.after(step_of(template, CommonDecision.FALLS_THROUGH, reason=reason))
        # Older releases send no reply, which makes the minimal plugin fail.
        fails = self.build.does(_TEMPLATE_MISS_IS_SERVFAIL) or self.block.named("minimal")
        end: End = "servfail" if fails else "dropped"
        return query.ends(end, step_of(template, CommonDecision.NO_FALLTHROUGH, reason=reason))


def _reply(template: Directive, query: Outcome, known: Mapping[str, str]) -> Outcome:
    rcode = (words.values(template, "rcode") or ["NOERROR"])[-1]
    if rcode != "NOERROR":
        return query.ends(_RCODES.get(rcode, "servfail"), step_of(template, TemplateDecision.RCODE, rcode=rcode))
    records = []
    for answer in words.values(template, "answer"):
        record = _RECORD.fullmatch(_ACTION.sub(lambda action: known.get(action[1], "{?}"), answer))
        if not record or (record[1].upper() in ("A", "AAAA", "CNAME") and "{" in record[2]):
            return query.ends("unknown", step_of(template, TemplateDecision.UNKNOWN_ANSWER, answer=answer))
        kind, value = record[1].upper(), record[2]
        if kind in ("A", "AAAA") and not words.of_type([value], kind):
            if kind == "AAAA" and ":" in value and words.of_type([value], "A"):
                return query.ends("unknown", step_of(template, TemplateDecision.MAPPED_ADDRESS, value=value))
            return query.ends("servfail", step_of(template, TemplateDecision.BAD_ADDRESS, value=value, type=kind))
        records.append((kind, value))
    fitting = [value for kind, value in records if query.type in (kind, "ANY")]
    targets = [zone_name(value) for kind, value in records if kind == "CNAME"]
    if targets and query.type in ("A", "AAAA"):
        return query.ends("alias", step_of(template, TemplateDecision.ALIAS, target=targets[0]), target=targets[0])
    if not fitting:
        return query.ends("nodata", step_of(template, TemplateDecision.LACKS_TYPE, type=query.type))
    return query.ends("static", step_of(template, TemplateDecision.ANSWERS), words.of_type(fitting, query.type))


def _handlers(block: Block, cluster: ClusterFacts) -> list[Handler]:
    return [*open_zones(block.named("template")), Template(block, cluster.build)]


def _start_errors(block: Block, build: Build) -> Iterator[Problem]:
    for template in block.named("template"):
        for line in words.closed_options(template):
            corrections = map(patterns.correction, line.args if line.name == "match" else ())
            yield from (arguments.unreadable(line, correction) for correction in corrections if correction)


def _idle_templates(block: Block, cluster: ClusterFacts) -> Iterator[Problem]:
    templates, is_renamed = block.named("template"), renames(block)
    keep_all = words.ZoneIndex(
        (zones_of_template(template, block), number)
        for number, template in enumerate(templates)
        if not (words.options(template, "match") and words.fallthrough(template))
    )
    for number, template in enumerate(templates):
        if len(template.args) < 2 or not takes_type(template, "ANY") or words.is_open(*template.args):
            continue
        zones, matches, kind = zones_of_template(template, block), words.values(template, "match"), template.args[1]
        before = [
            [templates[n] for n in keep_all.holding(zone) if n < number and takes_type(templates[n], kind)
             and templates[n].args[1] in ("ANY", kind)]
            for zone in zones
        ]  # fmt: skip
        if matches and all(map(patterns.lacks_last_dot, matches)):
            says = message("coredns-idle.pattern-without-dot", pattern=matches[0])
            yield Problem("pattern-never-fits", template, says, message("coredns-idle.pattern-without-dot-fix"))
        elif all("*" in zone for zone in zones) and template.args[2:]:
            says = message("coredns-idle.wildcard-template", zone=zones[0])
            yield Problem("wildcard-zone", template, says, message("coredns-idle.no-star-fix"))
        elif not is_renamed and not any(words.overlaps(zone, block.zones) for zone in zones):
            says = message("coredns-idle.template-outside-block", zone=zones[0], zones=block.zones)
            yield Problem("outside-its-block", template, says, message("coredns-idle.other-block-fix", name=zones[0]))
        elif all(before):
            says = message("coredns-idle.template-too-late", zone=zones[0], line=before[0][0].line)
            yield Problem("rule-too-late", template, says, message("coredns-idle.template-too-late-fix"))


def _example_names(block: Block) -> Iterator[str]:
    for template in block.named("template"):
        for pattern in words.values(template, "match"):
            yield from patterns.example(pattern, zones_of_template(template, block))


PLUGIN = Plugin(
    "template",
    node_cache=">=1.15.13",
    options="additional answer authority fallthrough match rcode upstream ederror>=1.10.1",
    forms={
        "": Form("<CLASS> <TYPE><MORE>", "coredns-start.takes-template"),
        "answer": arguments.SOME,
        "match": arguments.SOME,
        "rcode": Form("<RCODE>", "coredns-start.takes-rcode"),
    },
    handlers=_handlers,
    start_errors=_start_errors,
    idle_lines=_idle_templates,
    zones=zones_of_template,
    example_names=_example_names,
)
