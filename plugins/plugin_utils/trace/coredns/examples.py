"""Names that stand for all the ways in which a Corefile treats names."""

import re
from collections.abc import Iterator

from ...model.addresses import parse_address
from ...model.names import ANY, ROOT, any_name_in, is_name, zone_name
from ...model.routing import Block, Router, zones_in
from . import others, words
from .rewrite import Rule, read_rule

_BEFORE_ZONES = {"acl": 0, "template": 2, "hosts": 1, "k8s_external": 0, "kubernetes": 0}  # how many arguments


def example_zones(router: Router) -> list[str]:
    """Every zone at which its behaviour changes."""
    found = dict.fromkeys(zone for block in router.blocks for zone in _zones(block))
    return [zone for zone in found if zone == ROOT or is_name(any_name_in(zone))]


def example_names(router: Router) -> list[str]:
    """A name in each of those zones, and one for each rule, pattern and list of hosts."""
    singled_out = (name for block in router.blocks for name in _names(block) if is_name(name))
    return list(dict.fromkeys([*map(any_name_in, example_zones(router)), *singled_out]))


def _zones(block: Block) -> Iterator[str]:
    yield from block.zones
    for forward in block.forwards:
        yield from forward.zones + forward.excepted
    for directive in block.server.directives:
        yield from others.data_zones(directive, block) + words.fallthrough(directive)
        if directive.name in _BEFORE_ZONES:
            yield from zones_in(directive.args[_BEFORE_ZONES[directive.name] :])


def _names(block: Block) -> Iterator[str]:
    for rule in map(read_rule, block.named("rewrite")):
        if rule.field == "name" and rule.match:
            yield from _for_rule(rule, block)
    for template in block.named("template"):
        for pattern in words.values(template, "match"):
            yield from _for_pattern(pattern, zones_in(template.args[2:]) or block.zones)
    for hosts in block.named("hosts"):
        yield from [zone_name(line.args[0]) for line in hosts.children if line.args and parse_address(line.name)][:1]
    for view in block.named("view"):
        for operator, text in re.findall(r"name\(\) (\w+|==) '([^']*)'", " ".join(words.values(view, "expr"))):
            yield from _for_pattern(text, block.zones) if operator == "matches" else [zone_name(text), _ending(text)]


def _for_rule(rule: Rule, block: Block) -> list[str]:
    if rule.match == "regex":
        return _for_pattern(rule.pattern, block.zones)
    if rule.match == "prefix":
        return [rule.pattern + any_name_in(block.zones[0]), zone_name(rule.pattern)]
    return [zone_name(rule.pattern)] if rule.match == "exact" else [_ending(rule.pattern)]


def _ending(suffix: str) -> str:
    return any_name_in(zone_name(suffix))


def _for_pattern(pattern: str, zones: tuple[str, ...]) -> list[str]:
    """A likely match: the first of each choice, and a label of ours for each repeated part."""
    text = re.sub(r"\(\?[a-zA-Z]+\)|(?<=\()\?(P?<\w+>|:)", "", pattern).replace("[.]", r"\.")
    text = re.sub(r"(\[0-9\]|\\d)([*+]|\{[\d,]+\})?", "1", text)
    text = re.sub(r"((?<!\\)\.|\[[^]]*\]|\\[wS])([*+]\??|\{[\d,]+\})", ANY, text)
    text = re.sub(r"\|[^()]*", "", text)
    name = zone_name(re.sub(r"[\\()^$?]", "", text))
    return [name if zones[0] in words.parents(name) else f"{name}.{zones[0]}"]
