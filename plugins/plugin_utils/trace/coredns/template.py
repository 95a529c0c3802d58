"""The template plugin."""

import re
from collections.abc import Iterator, Mapping

from ....module_utils.formats.corefile.parser import Directive
from ...model import go_regex
from ...model.messages import Decision, message
from ...model.names import longest_match, zone_name
from ...model.routing import Block, zones_in
from . import words
from .outcomes import CommonDecision, End, Outcome, step_of
from .versions import Build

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
    return zones_in(template.args[2:]) or block.zones


def takes_type(template: Directive, record_type: str) -> bool:
    if len(template.args) < 2 or template.args[0] not in ("IN", "ANY"):
        return False
    return "ANY" in (template.args[1], record_type) or template.args[1] == record_type


class Template:
    def __init__(self, block: Block, build: Build) -> None:
        self.block, self.build = block, build
        self.templates = words.ZoneIndex((zones_of_template(one, block), one) for one in block.named("template"))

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
                    "unknown", step_of(template, CommonDecision.UNREADABLE_PATTERN, pattern=pattern, error=str(error))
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
        fails = self.build.does("template-miss-is-servfail") or self.block.named("minimal")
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
