"""How a Corefile's server blocks differ from the declared zones."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ....module_utils.formats.corefile import edits
from ....module_utils.formats.corefile.parser import Directive
from ....module_utils.formats.corefile.routing import Block, Forward
from ....module_utils.formats.corefile.words import parse_key, zones_of
from ...model import stock
from ...model.cluster import DnsServer, Zone
from ...model.messages import Location, Message, message
from ...reading.settings import ZONE_VARIABLES
from ...reading.zones import RECORDS
from ..forward_edits import common_lines, root_block
from . import marks
from .differences import BlockEdit, Difference

Key = tuple[str, int]
_WRITTEN = ("errors", "bind", "prometheus", "forward", "cache")
_UNMARKED_SHAPE = re.compile(r"errors( bind| prometheus)*( rewrite)* forward cache")  # before there were marks
_DEFAULT_CACHE = "30"


class Wanted(NamedTuple):
    zone: Zone
    variable: str


def differences(server: DnsServer, wanted: Sequence[Wanted], complete: Collection[str] = ()) -> Iterator[Difference]:
    """`complete` has the variables whose blocks go unless they are wanted."""
    owners = {block: marks.owner(server, block) for block in server.router.blocks}
    blocks = [block for block, owner in owners.items() if owner != RECORDS]
    holders: dict[Key, list[Block]] = {}
    for block in blocks:
        for key in block.keys:
            holders.setdefault(key, []).append(block)
    inline = _inline_forwards(blocks)
    claimed: set[Block] = set()
    declared: set[Key] = set()
    for item, words in _distinct(server, wanted):
        keys = {key for word in words for key in keys_of(server, word)}
        declared |= keys
        held = list(dict.fromkeys(block for key in sorted(keys) for block in holders.get(key, ())))
        managed = [block for block in held if owners[block] in complete or (owners[block] and set(block.keys) == keys)]
        own = next((block for block in managed if block not in claimed), None)
        claimed |= {own} if own else set()
        theirs = [(block, _forward_for(block, keys)) for block in held if block not in managed]
        if not (item.zone.cache or item.zone.rewrite or own):
            theirs += [inline[key] for key in sorted(keys) if key in inline and key not in holders]
        taken = {key for block, forward in theirs for key in (*block.keys, *(forward.keys if forward else ()))}
        free = _without(server, words, taken)
        parts = [part for block, forward in theirs if (part := _of_theirs(server, item, keys, block, forward))]
        parts += _of_managed(server, item, free, own) if own else [_missing(server, item, free)] if free else []
        if parts:
            yield _joined(parts)
    for block in blocks:
        if owners[block] in complete and block not in claimed:
            yield _undeclared(server, block, owners[block])
        elif complete and not owners[block] and declared.isdisjoint(block.keys) and _may_be_managed(server, block):
            detail = message("declared.unmarked-zone", zones=block.zones)
            fix = message("declared.unmarked-zone-fix", mark=f"# {marks.BLOCK} {max(complete)}")
            yield Difference(max(complete), block.zones, detail, by_hand=fix)


def keys_of(server: DnsServer, word: str) -> list[Key]:
    key = parse_key(_on_main_port(server, word))
    return [(zone, key.port) for zone in key.zones]


def adoptions(server: DnsServer, wanted: Sequence[Wanted]) -> list[BlockEdit]:
    """Marks for the blocks that are word for word what is declared, as those from before there were marks are."""
    unmarked = {
        marks.words(marks.source_of(server, block)): block
        for block in server.router.blocks
        if not (block.server.origin or marks.owner(server, block))
    }
    blocks = (
        (unmarked.get(marks.words(_rendered(server, item, words))), item) for item, words in _distinct(server, wanted)
    )
    return [(block.server, partial(adopted, variable=item.variable)) for block, item in blocks if block]


def in_journal(server: DnsServer, added: Collection[str], domain: str) -> list[BlockEdit]:
    """Marks for the zones' blocks that have none, and whose keys the cluster's journal shows as added."""
    return [
        (block.server, partial(adopted, variable=ZONE_VARIABLES[server.program]))
        for block in server.router.blocks
        if " ".join(block.server.keys) in added and domain not in block.zones
        if not marks.owner(server, block) and _may_be_managed(server, block)
    ]


def adopted(text: str, variable: str) -> str:
    for rule in reversed(marks.named(text, "rewrite")):
        text = edits.set_comment_above(text, rule, marks.LINE, marks.LINE)
    return marks.with_owner(text, variable)


def _distinct(server: DnsServer, wanted: Sequence[Wanted]) -> list[tuple[Wanted, list[str]]]:
    """Each item with its keys. A zone that is named twice is the later item's."""
    taken: set[Key] = set()
    found = []
    for item in reversed(wanted):
        found.append((item, _without(server, [_on_main_port(server, word) for word in item.zone.zones], taken)))
        taken.update(key for word in item.zone.zones for key in keys_of(server, word))
    return [(item, words) for item, words in reversed(found) if words]


def _on_main_port(server: DnsServer, word: str) -> str:
    return word if ":" in word or server.router.main_port == 53 else f"{word}:{server.router.main_port}"


def _without(server: DnsServer, words: Sequence[str], taken: set[Key]) -> list[str]:
    """CoreDNS doesn't start if a zone is named twice."""
    free: list[str] = []
    seen: set[Key] = set()
    for word in words:
        keys = keys_of(server, word)
        left = [key for key in keys if key not in taken and key not in seen]
        free += [word] if left == keys else [f"{zone}:{port}" for zone, port in left]
        seen.update(keys)
    return free


def _inline_forwards(blocks: Sequence[Block]) -> dict[Key, tuple[Block, Forward]]:
    """Those for one zone in the block of a wider one."""
    pairs = [(block, forward) for block in blocks for forward in reversed(block.forwards)]
    return {key: (block, forward) for block, forward in pairs for key in forward.keys if key not in block.keys}


def _forward_for(block: Block, keys: set[Key]) -> Forward | None:
    return next((forward for forward in block.forwards if keys & set(block.keys) <= set(forward.keys)), None)


def _about(item: Wanted) -> tuple[str, ...]:
    return tuple(sorted({zone for word in item.zone.zones for zone in zones_of(word)}))


def _joined(parts: Sequence[Difference]) -> Difference:
    if stuck := next((part for part in parts if part.refuses), None):
        return stuck
    doable = [part for part in parts if not part.by_hand]
    if not doable:
        return parts[0]
    detail = message("declared.several", details=[part.detail for part in doable]) if doable[1:] else doable[0].detail
    changes = tuple(edit for part in doable for edit in part.edits)
    return replace(doable[0], detail=detail, edits=changes, appended="".join(part.appended for part in doable))


def _missing(server: DnsServer, item: Wanted, words: Sequence[str]) -> Difference:
    detail = message("declared.no-zone", zones=words, servers=item.zone.nameservers)
    return Difference(item.variable, _about(item), detail, appended=_rendered(server, item, words))


def _rendered(server: DnsServer, item: Wanted, words: Sequence[str]) -> str:
    zone = item.zone
    cache = [] if zone.cache == "0" else [f"cache {zone.cache or _DEFAULT_CACHE}"]  # CoreDNS refuses `cache 0`
    head = [f"# {marks.BLOCK} {item.variable}", *common_lines(root_block(server))]
    return stock.server(words, [*head, *_rule_lines(zone.rewrite), f"forward . {' '.join(zone.nameservers)}", *cache])


def _rule_lines(rules: Sequence[str]) -> list[str]:
    return [line for rule in rules for line in (f"# {marks.LINE}", f"rewrite {rule}")]


def _of_managed(server: DnsServer, item: Wanted, words: Sequence[str], block: Block) -> list[Difference]:
    if not words:
        return [_undeclared(server, block, item.variable)]
    item = item._replace(zone=replace(item.zone, cache=item.zone.cache or _DEFAULT_CACHE))
    parts = list(_options(server, item, block, _forward_for(block, set(block.keys))))
    part = partial(Difference, item.variable, _about(item))
    if set(block.keys) != {key for word in words for key in keys_of(server, word)}:
        edit = (block.server, lambda text: edits.set_keys(text, marks.only_block(text), words))
        parts.append(part(message("declared.other-zones", found=block.zones, zones=words), (edit,)))
    if (owner := marks.owner(server, block)) != item.variable:
        edit = (block.server, partial(marks.with_owner, variable=item.variable))
        parts.append(part(message("declared.other-variable", zones=block.zones, other=owner), (edit,)))
    return [_stuck(part, _imported(server, block)) for part in parts] if block.server.origin else parts


def _of_theirs(
    server: DnsServer, item: Wanted, keys: set[Key], block: Block, forward: Forward | None
) -> Difference | None:
    """The block stays theirs. Only what the item states is set in it."""
    if forward is None:
        detail = message("declared.answered-otherwise", zones=_about(item))
        return _stuck(Difference(item.variable, _about(item), detail), message("declared.answered-otherwise-fix"))
    parts = list(_options(server, item, block, forward))
    if parts and not set(forward.keys) <= keys:
        return _stuck(parts[0], message("declared.shared-block-fix", zones=forward.zones))
    rules = {marks.words(rule) for rule in item.zone.rewrite}
    if _may_be_managed(server, block) and any(rule.args not in rules for rule in block.named("rewrite")):
        fix = message("declared.unmarked-rule-fix")
        parts.append(Difference(item.variable, _about(item), message("declared.rules", zones=block.zones), by_hand=fix))
    return _joined(parts) if parts else None


def _options(server: DnsServer, item: Wanted, block: Block, forward: Forward | None) -> Iterator[Difference]:
    zone, zones = item.zone, forward.zones if forward else block.zones

    def part(detail: Message, edit: partial[str], *touched: Directive) -> Difference:
        found = Difference(item.variable, _about(item), detail, ((block.server, edit),))
        is_editable = not block.server.origin and all(marks.is_inside(block, line) for line in touched)
        return found if is_editable else _stuck(found, _imported(server, block))

    if forward is None:
        line = f"forward . {' '.join(zone.nameservers)}"
        yield part(message("declared.no-zone", zones=zones, servers=zone.nameservers), partial(_with_line, line=line))
    elif not has_servers(forward, zone.nameservers):
        detail = message("declared.servers", zones=zones, found=forward.targets, servers=zone.nameservers)
        yield part(detail, partial(_with_servers, old=forward.directive, new=zone.nameservers), forward.directive)
    caches = block.named("cache")[:1]
    seconds = "0" if not caches else next((word for word in caches[0].args[:1] if word.isdigit()), "3600")
    if zone.cache and zone.cache != seconds:
        detail = message("declared.cache", zones=zones, found=seconds, seconds=zone.cache)
        yield part(detail, partial(_with_cache, seconds=zone.cache), *caches)
    managed = [rule for rule in block.named("rewrite") if marks.has_line_mark(marks.file_of(server, rule), rule)]
    theirs = {rule.args for rule in block.named("rewrite") if rule not in managed}
    rules = [rule for rule in zone.rewrite if marks.words(rule) not in theirs]
    if [rule.args for rule in managed] != [*map(marks.words, rules)]:
        yield part(message("declared.rules", zones=zones), partial(_with_rules, rules=rules), *managed)


def has_servers(forward: Forward, servers: Sequence[str]) -> bool:
    """Their order counts only where the forward heeds it."""
    is_in_order = any(option.args == ("sequential",) for option in forward.directive.children)
    return (
        list(forward.targets) == list(dict.fromkeys(servers)) if is_in_order else set(forward.targets) == set(servers)
    )


def _with_line(text: str, line: str) -> str:
    return edits.add_directive(text, marks.only_block(text), [line])


def _with_servers(text: str, old: Directive, new: Sequence[str]) -> str:
    forward = next(found for found in marks.named(text, old.name) if _spelling(found) == _spelling(old))
    return edits.set_args(text, forward, [forward.args[0], *new])


def _spelling(directive: Directive) -> list[str]:
    return [word.raw for word in directive.span.words]


def _with_cache(text: str, seconds: str) -> str:
    caches = marks.named(text, "cache")
    if not caches:
        return _with_line(text, f"cache {seconds}")
    if seconds == "0":
        return edits.remove_directive(text, caches[0])
    return edits.set_args(text, caches[0], [seconds, *(word for word in caches[0].args if not word.isdigit())])


def _with_rules(text: str, rules: Sequence[str]) -> str:
    for rule in reversed(marks.named(text, "rewrite")):
        text = marks.without_marked(text, rule) if marks.has_line_mark(text, rule) else text
    return edits.add_directive(text, marks.only_block(text), _rule_lines(rules)) if rules else text


def _undeclared(server: DnsServer, block: Block, variable: str) -> Difference:
    """A block to which somebody has added a line is not removed: the line would go with it."""
    detail = message("declared.extra-zone", zones=block.zones)
    if block.server.origin:
        return Difference(variable, block.zones, detail, by_hand=_imported(server, block))
    if added := [line.name for line in block.server.directives if not _is_written(server, line)]:
        return Difference(variable, block.zones, detail, by_hand=message("declared.edited-block-fix", plugins=added))
    return Difference(variable, block.zones, detail, ((block.server, marks.others_comments),))


def _is_written(server: DnsServer, line: Directive) -> bool:
    text = marks.file_of(server, line)
    if line.name == "hosts":
        entries = (entry for entry in line.children if entry.name != "fallthrough")
        return marks.has_line_mark(text, line) and all(marks.has_entry_mark(text, entry) for entry in entries)
    if line.name == "rewrite":
        return marks.has_line_mark(text, line)
    return line.name in _WRITTEN and not line.children and (line.name != "forward" or line.args[:1] == (".",))


def _may_be_managed(server: DnsServer, block: Block) -> bool:
    lines = block.server.directives
    names = " ".join(line.name for line in lines)
    if block.server.origin or not _UNMARKED_SHAPE.fullmatch(names) or any(line.children for line in lines):
        return False
    is_addressed = all(target.kind == "address" for forward in block.forwards for target in forward.targets.values())
    return is_addressed and "." not in block.zones and common_lines(block) == common_lines(root_block(server))


def _imported(server: DnsServer, block: Block) -> Message:
    return message("declared.imported-fix", place=Location(server.source, block.server.origin or "Corefile"))


def _stuck(difference: Difference, fix: Message) -> Difference:
    return replace(difference, edits=(), appended="", by_hand=fix, refuses=True)
