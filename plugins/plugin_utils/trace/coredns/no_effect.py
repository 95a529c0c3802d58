"""Lines that CoreDNS takes without a complaint, and that no question ever reaches.

The rules here need the whole process. Those that need one plugin are in its file.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from ....module_utils.dns.addresses import is_within
from ....module_utils.formats.corefile.routing import Block, Forward, Router
from ...model.addresses import parse_address
from ...model.messages import message
from ...model.names import ROOT, any_name_in, is_name
from . import words
from .answer import answer
from .clients import ANYONE
from .facts import ClusterFacts
from .listeners import keys_of
from .outcomes import Outcome, Question
from .plugins import rewrite
from .plugins.forward import Forwards
from .problems import Problem, Source, line_of
from .registry import plugins_of
from .versions import Build


def lines_without_effect(router: Router, cluster: ClusterFacts) -> list[Problem]:
    found: list[Problem] = []
    for block in router.blocks:
        if words.is_open(*block.zones):
            continue
        found += _forwards(router, block, cluster)
        found += [problem for plugin in plugins_of(block) for problem in plugin.idle_lines(block, cluster)]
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


def _forwards(router: Router, block: Block, cluster: ClusterFacts) -> Iterator[Problem]:
    forwards, renames = block.forwards, rewrite.renames(block)
    in_order = Forwards(forwards, cluster.build)
    excepted = [zone for forward in forwards for zone in forward.excepted]
    falling = [zone for directive in block.server.directives for zone in words.fallthrough(directive)]
    for forward in forwards:
        source, zone = forward.directive, forward.zone
        if words.is_open(zone):
            continue
        if parse_address(zone) or "*" in zone:
            says = message("coredns-idle.forward-without-zone", plugin=source.name, zone=zone)
            fix = message("coredns-idle.root-zone-fix") if parse_address(zone) else message("coredns-idle.no-star-fix")
            yield Problem("forward-without-zone", source, says, fix)
            continue
        if not renames and not words.overlaps(zone, block.zones):
            says = message("coredns-idle.forward-outside-block", plugin=source.name, zone=zone, zones=block.zones)
            yield Problem("outside-its-block", source, says, message("coredns-idle.own-block-fix", zone=zone))
            continue
        inner = [zone, *(other for other in (*excepted, *falling, *block.zones) if is_within(other, zone))]
        names = [*map(any_name_in, inner), zone]
        tried = [outcome for name in names for outcome in in_order(Outcome(name, "A", ANYONE))]
        if not any(forward in outcome.forwards for outcome in tried):
            yield from _too_late(forward, tried[0])
        elif zone != ROOT and not renames:
            yield from _taken_earlier(router, block, forward, names, cluster)


def _too_late(forward: Forward, outcome: Outcome) -> Iterator[Problem]:
    source, zone = forward.directive, forward.zone
    if not outcome.forwards:
        yield Problem(
            "forward-excepts-all", source, message("coredns-idle.excepts-all"), message("coredns-idle.excepts-all-fix")
        )
        return
    first = outcome.forwards[-1]
    same = first.zone == zone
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
    zone, first = forward.zone, None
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
